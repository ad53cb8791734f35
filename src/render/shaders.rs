//! Makes pipelines from the files in `shaders/`, and keeps those of the last build.
//!
//! A file names the others that it needs in a line such as `// Uses draw/view, render/accessors.`

use std::hash::Hash;
use std::sync::Arc;

use crate::module::fingerprint;
use crate::sim::Gpu;
use crate::source::{Diagnostic, Span, Store, Vfs};

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub const SAMPLES: u32 = 4;

/// Creates an object of the driver's, unless the last build had it.
pub fn reuse<T: Clone>(
    store: &mut Store<T>,
    key: impl Hash,
    gpu: &Gpu,
    blamed: &Span,
    create: impl FnOnce() -> T,
) -> Result<T, Diagnostic> {
    store
        .get(key, |_| gpu.with_error_scope(create))
        .map(|made| T::clone(&made))
        .map_err(|why| Diagnostic::error(blamed, why))
}

/// What a render pipeline draws into, and how.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Output {
    /// `None` to draw only depth.
    pub format: Option<wgpu::TextureFormat>,
    /// Whether it writes depth, if the pass has any.
    pub depth: Option<bool>,
    pub samples: u32,
    pub blends: bool,
    pub culls: bool,
    /// Whether its pixels decide what it covers.
    pub is_alpha_tested: bool,
}

impl Output {
    /// Blended over a picture, with no depth.
    pub fn flat(format: wgpu::TextureFormat) -> Self {
        Self { format: Some(format), depth: None, samples: 1, blends: true, culls: false, is_alpha_tested: false }
    }

    pub fn shadow(is_alpha_tested: bool) -> Self {
        Self { format: None, depth: Some(true), samples: 1, blends: false, culls: false, is_alpha_tested }
    }
}

struct Joined {
    code: String,
    span: Span,
    key: u64,
}

pub struct Shaders {
    pub gpu: Gpu,
    render: Store<wgpu::RenderPipeline>,
    compute: Store<wgpu::ComputePipeline>,
    /// Of this build alone, since the next may read other files.
    joined: Store<Joined>,
    /// Hashing a text is far quicker than reading its tokens again.
    fingerprints: Store<u64>,
}

impl Shaders {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            render: Store::default(),
            compute: Store::default(),
            joined: Store::default(),
            fingerprints: Store::default(),
        }
    }

    pub fn start_build(&mut self) {
        self.joined = Store::default();
    }

    fn join(&mut self, vfs: &mut Vfs, shader: &str, generated: &str) -> Result<Arc<Joined>, Diagnostic> {
        self.joined.get((shader, generated), |_| {
            let (code, span) = join(vfs, shader, generated)?;
            Ok(Joined { key: *self.fingerprints.get_or_make(&code, || fingerprint(&code)), code, span })
        })
    }

    pub fn forget_unused(&mut self) {
        self.render.forget_unused();
        self.compute.forget_unused();
        self.fingerprints.forget_unused();
    }

    pub fn compute(
        &mut self,
        vfs: &mut Vfs,
        shader: &str,
        generated: &str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> Result<wgpu::ComputePipeline, Diagnostic> {
        let (joined, gpu) = (self.join(vfs, shader, generated)?, &self.gpu);
        let Joined { code, span, key } = &*joined;
        reuse(&mut self.compute, key, gpu, span, || {
            gpu.compute_pipeline(shader, code, Some(&gpu.pipeline_layout(groups)))
        })
    }

    pub fn render(
        &mut self,
        vfs: &mut Vfs,
        shader: &str,
        generated: &str,
        groups: &[&wgpu::BindGroupLayout],
        output: Output,
    ) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let (joined, gpu) = (self.join(vfs, shader, generated)?, &self.gpu);
        let Joined { code, span, key } = &*joined;
        reuse(&mut self.render, (key, output), gpu, span, || {
            let (module, blend) =
                (&gpu.shader(shader, code), output.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
            let target = output
                .format
                .map(|format| Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL }));
            let targets = target.as_slice();
            let fragment =
                wgpu::FragmentState { module, entry_point: None, compilation_options: Default::default(), targets };
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(shader),
                layout: Some(&gpu.pipeline_layout(groups)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: (output.format.is_some() || output.is_alpha_tested).then_some(fragment),
                primitive: wgpu::PrimitiveState {
                    cull_mode: output.culls.then_some(wgpu::Face::Back),
                    ..Default::default()
                },
                // Depth is reversed, for precision far away.
                depth_stencil: output.depth.map(|writes| wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(writes),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: output.samples,
                    alpha_to_coverage_enabled: output.is_alpha_tested && output.samples > 1,
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

/// The code of a shader with all that it uses, and the place to blame for it.
fn join(vfs: &mut Vfs, shader: &str, generated: &str) -> Result<(String, Span), Diagnostic> {
    let (mut names, mut sources) = (vec![shader.to_owned()], Vec::new());
    while let Some(name) = names.get(sources.len()) {
        let file = vfs.shader(&format!("{name}.wgsl"))?;
        let used = file
            .text
            .lines()
            .filter_map(|line| line.strip_prefix("// Uses ")?.strip_suffix('.'))
            .flat_map(|list| list.split(", "));
        for name in used.map(String::from) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        sources.push(file);
    }
    let code = sources.iter().map(|file| file.text.as_str()).chain([generated]).collect::<Vec<_>>().join("\n");
    Ok((code, sources[0].span(0..0)))
}
