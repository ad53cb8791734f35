//! Completes a kernel's code with the engine's shaders, and validates it.

use std::sync::Arc;

use crate::compile::wgsl::{Code, analyse};
use crate::module::ShaderLibrary;
use crate::program::{Header, PARAMS_BYTES};
use crate::source::{Diagnostic, Memo, Span};

/// How a kernel finds its uniform block. Direct3D's compilers slow down with an array's size.
#[derive(Clone, Copy, Hash)]
pub enum ParamsBinding {
    /// With this many `vec4u` after the header.
    Own(usize),
    /// Each of up to this many workgroups has a different emitter's block.
    Batch(usize),
}

impl ParamsBinding {
    /// The size grows in steps, so that another key in a curve seldom needs a compile.
    pub fn own(words: &[u32]) -> Self {
        let most = (PARAMS_BYTES as usize / 4 - Header::WORDS) / 4;
        Self::Own(
            (words.len() - Header::WORDS)
                .div_ceil(4)
                .next_power_of_two()
                .clamp(64, most),
        )
    }
}

/// The name that the frame's buffer is bound under, and the shader that finds an invocation's instance.
pub fn instance_support(is_instanced: bool) -> (&'static str, &'static str) {
    if is_instanced {
        ("scene_frame", "instances")
    } else {
        ("frame", "no_instances")
    }
}

#[derive(Default)]
pub struct KernelShader {
    pub code: Arc<str>,
    /// Equal for code that differs only in comments and spacing.
    pub key: u64,
    /// The generated code, kept so that the shader can be rebuilt for a batch.
    pub generated: String,
    pub imports: Vec<&'static str>,
}

impl KernelShader {
    /// Errors without a source span are reported at `site`.
    pub fn new(
        mut code: Code,
        imports: &[&'static str],
        (binding, is_instanced): (ParamsBinding, bool),
        shaders: &ShaderLibrary,
        site: &Span,
        memo: &Memo,
    ) -> Result<Arc<Self>, Diagnostic> {
        let generated = code.text.clone();
        memo.try_get(
            (&generated, imports, binding, is_instanced, shaders.hash),
            |_| {
                let (params, size) = match binding {
                    ParamsBinding::Own(quads) => {
                        ("own_params", format!("const DATA_QUADS = {quads};"))
                    }
                    ParamsBinding::Batch(size) => {
                        ("batch_params", format!("const BATCH_SIZE = {size};"))
                    }
                };
                code.line(size);
                let (frame, instances) = instance_support(is_instanced);
                code.line(format!(
                    "@group(0) @binding(0) var<uniform> {frame}: Frame;"
                ));
                code.include(shaders, &[imports, &[params, instances]].concat())?;
                let analysis = analyse(&code.text, memo);
                match analysis.problems.first() {
                    Some(problem) => Err(problem.diagnostic(&code, site)),
                    None => Ok(Self {
                        code: code.text.into(),
                        key: analysis.fingerprint,
                        generated: generated.clone(),
                        imports: imports.into(),
                    }),
                }
            },
        )
    }
}
