//! Creates pipelines from the engine's shaders and generated code, and caches them in the `Memo`.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;

use super::device::Gpu;
use crate::compile::STACK_BYTES;
use crate::module::{ShaderLibrary, fingerprint};
use crate::source::{Diagnostic, Memo, Span};

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

pub const SAMPLES: u32 = 4;

/// What a render pipeline draws into, and how.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Output {
    /// `None` to draw only depth.
    pub format: Option<wgpu::TextureFormat>,
    /// Whether it writes depth, if the pass has any.
    pub depth: Option<bool>,
    pub depth_format: wgpu::TextureFormat,
    /// Whether nearer is greater. Plunge's own depth is, for precision far away.
    pub is_depth_reversed: bool,
    pub samples: u32,
    pub blends: bool,
    /// If given, it adds to the colour channels instead, and does this to the fourth.
    pub sums: Option<wgpu::BlendOperation>,
    /// Further colour targets.
    pub others: &'static [(wgpu::TextureFormat, wgpu::BlendState)],
    pub culls: bool,
    /// Whether it draws points, and not triangles.
    pub has_points: bool,
    /// Whether the fragment shader can discard.
    pub is_alpha_tested: bool,
}

impl Output {
    /// Blended, without depth.
    pub fn flat(format: wgpu::TextureFormat) -> Self {
        Self {
            format: Some(format),
            depth: None,
            depth_format: DEPTH_FORMAT,
            is_depth_reversed: true,
            samples: 1,
            blends: true,
            sums: None,
            others: &[],
            culls: false,
            has_points: false,
            is_alpha_tested: false,
        }
    }

    pub fn shadow(is_alpha_tested: bool) -> Self {
        Self {
            format: None,
            depth: Some(true),
            blends: false,
            is_alpha_tested,
            ..Self::flat(DEPTH_FORMAT)
        }
    }
}

/// A pipeline that most runs never use, so that its creation need not delay the first frame.
pub type Lazy<T> = Arc<LazyLock<T, Box<dyn FnOnce() -> T + Send>>>;

/// A shader with all that it imports, followed by generated code.
struct Source {
    code: String,
    /// Equal for code that differs only in comments and spacing.
    key: u64,
    /// Where an error is reported.
    span: Span,
}

/// The `Memo` must never have been used with another device.
#[derive(Clone, Copy)]
pub struct PipelineCache<'a> {
    pub gpu: &'a Gpu,
    pub memo: &'a Memo,
    pub shaders: &'a ShaderLibrary,
}

impl PipelineCache<'_> {
    /// Creates GPU objects, or reuses those of the last build. A driver error is reported at
    /// `site`.
    pub fn get<T: Clone + Send + Sync + 'static>(
        &self,
        key: impl Hash,
        site: &Span,
        create: impl FnOnce() -> T,
    ) -> Result<T, Diagnostic> {
        let made = self
            .memo
            .try_get(key, |_| self.gpu.with_error_scope(create));
        made.map(|made| T::clone(&made))
            .map_err(|why| Diagnostic::error(site, why))
    }

    /// Like `get` for each item. A driver compiles on the calling thread, so this spreads what is new over the cores.
    pub fn get_all<I: Sync, T: Clone + Send + Sync + 'static>(
        &self,
        items: &[I],
        key: fn(&I) -> u64,
        create: impl Fn(&I) -> T + Sync,
    ) -> Vec<Result<T, String>> {
        let mut made = HashMap::new();
        let is_new = |item: &&I| {
            !self.memo.has::<T>(key(item)) && made.insert(key(item), OnceLock::new()).is_none()
        };
        let (queue, next): (Vec<_>, _) =
            (items.iter().filter(is_new).collect(), AtomicUsize::new(0));
        let work = || {
            while let Some(item) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
                made[&key(item)].get_or_init(|| self.gpu.with_error_scope(|| create(item)));
            }
        };
        // A running version keeps one core for its frames.
        let cores = thread::available_parallelism().map_or(1, usize::from)
            - usize::from(self.memo.has_built());
        thread::scope(|scope| {
            for _ in 1..cores.min(queue.len()) {
                // This thread does the share of any that cannot start.
                _ = thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, work);
            }
            work();
        });
        let get = |item| {
            self.memo
                .try_get(key(item), |_| made[&key(item)].wait().clone())
        };
        items
            .iter()
            .map(|item| Ok(T::clone(&*get(item)?)))
            .collect()
    }

    /// Several shaders can be joined by `+`.
    fn source(&self, shader: &str, generated: &[&str]) -> Result<Arc<Source>, Diagnostic> {
        self.memo
            .try_get((shader, generated, self.shaders.hash), |_| {
                let files = self
                    .shaders
                    .with_imports(&Vec::from_iter(shader.split('+')))?;
                let code = files
                    .iter()
                    .map(|file| file.text.as_str())
                    .chain(generated.iter().copied())
                    .collect::<Vec<_>>()
                    .join("\n");
                Ok(Source {
                    key: fingerprint(&code),
                    code,
                    span: files[0].span(0..0),
                })
            })
    }

    /// The code of a shader that needs no generated code.
    pub fn code(&self, shader: &str) -> Result<String, Diagnostic> {
        Ok(self.source(shader, &[])?.code.clone())
    }

    /// Without `groups`, the layout is derived from the shader.
    pub fn compute(
        &self,
        shader: &str,
        generated: &[&str],
        groups: &[&wgpu::BindGroupLayout],
    ) -> Result<wgpu::ComputePipeline, Diagnostic> {
        let (Source { code, key, span }, gpu) = (&*self.source(shader, generated)?, self.gpu);
        self.get(key, span, || {
            gpu.compute_pipeline(
                shader,
                code,
                (!groups.is_empty())
                    .then(|| gpu.pipeline_layout(groups))
                    .as_ref(),
            )
        })
    }

    /// After the first build it is created at once, so that an edit that breaks its shader is refused.
    fn lazy<T: Send + Sync + 'static>(
        &self,
        shader: &'static str,
        groups: &[&wgpu::BindGroupLayout],
        create: impl FnOnce(&Gpu, &str, &[&wgpu::BindGroupLayout]) -> T + Send + 'static,
    ) -> Result<Lazy<T>, Diagnostic> {
        let (source, gpu) = (self.source(shader, &[])?, self.gpu.clone());
        let groups: Vec<_> = groups.iter().copied().cloned().collect();
        self.get(source.key, &source.span.clone(), || {
            let lazy: Lazy<T> = Arc::new(LazyLock::new(Box::new(move || {
                create(&gpu, &source.code, &Vec::from_iter(&groups))
            })));
            if self.memo.has_built() || Gpu::dump_folder().is_some() {
                LazyLock::force(&lazy);
            }
            lazy
        })
    }

    pub fn lazy_compute(
        &self,
        shader: &'static str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> Result<Lazy<wgpu::ComputePipeline>, Diagnostic> {
        self.lazy(shader, groups, move |gpu, code, groups| {
            gpu.compute_pipeline(shader, code, Some(&gpu.pipeline_layout(groups)))
        })
    }

    /// A shader must always be given the same `output`.
    pub fn lazy_render(
        &self,
        shader: &'static str,
        groups: &[&wgpu::BindGroupLayout],
        output: Output,
    ) -> Result<Lazy<wgpu::RenderPipeline>, Diagnostic> {
        self.lazy(shader, groups, move |gpu, code, groups| {
            render_pipeline(gpu, shader, code, groups, output)
        })
    }

    pub fn render(
        &self,
        shader: &str,
        generated: &[&str],
        groups: &[&wgpu::BindGroupLayout],
        output: Output,
    ) -> Result<wgpu::RenderPipeline, Diagnostic> {
        let Source { code, key, span } = &*self.source(shader, generated)?;
        self.get((key, output), span, || {
            render_pipeline(self.gpu, shader, code, groups, output)
        })
    }
}

fn render_pipeline(
    gpu: &Gpu,
    label: &str,
    code: &str,
    groups: &[&wgpu::BindGroupLayout],
    output: Output,
) -> wgpu::RenderPipeline {
    let module = &gpu.shader(label, code);
    let combined = |operation| wgpu::BlendComponent {
        dst_factor: wgpu::BlendFactor::One,
        operation,
        ..wgpu::BlendComponent::REPLACE
    };
    let sums = output.sums.map(|fourth| wgpu::BlendState {
        color: combined(wgpu::BlendOperation::Add),
        alpha: combined(fourth),
    });
    let blend = sums.or(output
        .blends
        .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING));
    let others = output
        .others
        .iter()
        .map(|(format, blend)| (*format, Some(*blend)));
    let targets = output
        .format
        .map(|format| (format, blend))
        .into_iter()
        .chain(others);
    let targets = Vec::from_iter(targets.map(|(format, blend)| {
        Some(wgpu::ColorTargetState {
            format,
            blend,
            write_mask: wgpu::ColorWrites::ALL,
        })
    }));
    let fragment = wgpu::FragmentState {
        module,
        entry_point: None,
        compilation_options: Default::default(),
        targets: &targets,
    };
    gpu.device
        .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(label),
            layout: Some(&gpu.pipeline_layout(groups)),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: (output.format.is_some() || output.is_alpha_tested).then_some(fragment),
            primitive: wgpu::PrimitiveState {
                topology: if output.has_points {
                    wgpu::PrimitiveTopology::PointList
                } else {
                    wgpu::PrimitiveTopology::TriangleList
                },
                cull_mode: output.culls.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: output.depth.map(|writes| wgpu::DepthStencilState {
                format: output.depth_format,
                depth_write_enabled: Some(writes),
                depth_compare: Some(if output.is_depth_reversed {
                    wgpu::CompareFunction::GreaterEqual
                } else {
                    wgpu::CompareFunction::LessEqual
                }),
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
}
