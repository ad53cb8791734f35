//! Begins a render pass, or records a compute pass.

use crate::gpu::Encoder;
use crate::gpu::Timers;

/// What a render pass draws into.
pub struct Pass<'a> {
    pub color: Option<&'a wgpu::TextureView>,
    pub resolved: Option<&'a wgpu::TextureView>,
    /// The depth buffer, and whether the pass writes it.
    pub depth: Option<(&'a wgpu::TextureView, bool)>,
    /// The clear colour, if the pass clears. Depth is then cleared too.
    pub cleared_to: Option<wgpu::Color>,
    pub others: &'a [OtherTarget],
    /// Whether it is the first and the last of several passes with the same attachments. Only the first
    /// clears, and only the last resolves.
    pub is_first: bool,
    pub is_last: bool,
}

/// A further colour attachment.
pub struct OtherTarget {
    pub view: wgpu::TextureView,
    pub resolved: Option<wgpu::TextureView>,
    pub cleared_to: wgpu::Color,
}

impl<'a> Pass<'a> {
    /// A pass that keeps the texture's contents.
    pub fn over(view: &'a wgpu::TextureView) -> Self {
        Self {
            color: Some(view),
            resolved: None,
            depth: None,
            cleared_to: None,
            others: &[],
            is_first: true,
            is_last: true,
        }
    }

    pub fn onto(view: &'a wgpu::TextureView) -> Self {
        Self {
            cleared_to: Some(wgpu::Color::TRANSPARENT),
            ..Self::over(view)
        }
    }

    pub fn begin<'e>(
        &self,
        encoder: &'e mut Encoder,
        name: &str,
        timers: Option<&mut Timers>,
    ) -> wgpu::RenderPass<'e> {
        fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
            wgpu::Operations {
                load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear),
                store: wgpu::StoreOp::Store,
            }
        }
        let others = self
            .others
            .iter()
            .map(|other| (&other.view, other.resolved.as_ref(), Some(other.cleared_to)));
        let colors = self
            .color
            .map(|view| (view, self.resolved, self.cleared_to))
            .into_iter()
            .chain(others);
        let colors = Vec::from_iter(colors.map(|(view, resolved, cleared_to)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: resolved.filter(|_| self.is_last),
                ops: operations(cleared_to.filter(|_| self.is_first)),
            })
        }));
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(name),
            color_attachments: &colors,
            depth_stencil_attachment: self.depth.map(|(view, is_written)| {
                wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: is_written.then(|| {
                        operations((self.cleared_to.is_some() && self.is_first).then_some(0.0))
                    }),
                    stencil_ops: None,
                }
            }),
            timestamp_writes: timers.and_then(|timers| timers.render(name, 1)),
            ..Default::default()
        })
    }
}

#[derive(Clone)]
pub struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    groups: Vec<wgpu::BindGroup>,
    workgroups: [u32; 2],
}

impl Dispatch {
    pub fn new(
        pipeline: &wgpu::ComputePipeline,
        groups: &[&wgpu::BindGroup],
        workgroups: [u32; 2],
    ) -> Self {
        Self {
            pipeline: pipeline.clone(),
            groups: groups.iter().copied().cloned().collect(),
            workgroups,
        }
    }
}

pub fn compute(
    encoder: &mut Encoder,
    name: &str,
    dispatches: &[Dispatch],
    timers: Option<&mut Timers>,
) {
    let timestamp_writes = timers.and_then(|timers| timers.compute(name, dispatches.len() as u32));
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some(name),
        timestamp_writes,
    });
    for Dispatch {
        pipeline,
        groups,
        workgroups: [x, y],
    } in dispatches
    {
        pass.set_pipeline(pipeline);
        (0..)
            .zip(groups)
            .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        pass.dispatch_workgroups(*x, *y, 1);
    }
}

/// The timers, set to count the next passes for a renderer.
pub fn charged_to<'t>(
    timers: &'t mut Option<&mut Timers>,
    renderer: Option<&str>,
) -> Option<&'t mut Timers> {
    timers
        .as_deref_mut()
        .map(|timers| timers.charged_to(renderer))
}
