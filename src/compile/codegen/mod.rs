//! Generates the WGSL of every kernel that runs the user's code, and of every renderer.

mod cache_key;
mod colliders;
mod emitter;
mod fingerprint;
mod generator;
mod handlers;
mod params;
mod renderers;
mod shader;
mod spec;
mod system;
mod writer;

use std::sync::Arc;

use index_vec::IndexVec;

pub use self::colliders::drawing_code;
pub use self::emitter::EmitterCode;
pub use self::fingerprint::fingerprint;
pub use self::generator::FusedKernel;
use self::generator::Generator;
pub use self::params::{Params, check_params};
pub use self::renderers::RendererCode;
pub use self::shader::{KernelShader, ParamsBinding};
use self::system::SystemCode;
use crate::compile::plan::Plan;
use crate::scene::EmitterId;
use crate::source::{Diagnostics, Memo};

pub struct Generated {
    pub system: SystemCode,
    pub emitters: IndexVec<EmitterId, Arc<EmitterCode>>,
}

pub fn generate(plan: &Plan<'_>, memo: &Memo, sink: &mut Diagnostics) -> Generated {
    let mut generator = Generator::new(plan, None, memo);
    let system = generator.system();
    sink.extend(generator.problems);

    let scene_key = cache_key::scene(plan);
    let emitters = plan.checked.emitters.iter().map(|emitter| {
        // An error can point outside the emitter's own text, so code with errors is not cached.
        let code = memo.try_get((scene_key, cache_key::emitter(plan, emitter)), |_| {
            let mut generator = Generator::new(plan, Some(emitter.id), memo);
            let code = generator.emitter(emitter);
            sink.extend_relocated(
                &generator.problems,
                &plan.checked.scene.emitters[emitter.id].relocation,
            );
            if generator.problems.has_errors() {
                Err(Arc::new(code))
            } else {
                Ok(code)
            }
        });
        code.unwrap_or_else(|with_errors| with_errors)
    });
    Generated {
        system,
        emitters: emitters.collect(),
    }
}
