//! Records the passes of a frame: shadows, then opaque draws, decals, blended draws, and distortion.

use super::distortion::NO_BEND;
use super::draws::{Draw, Draws};
use super::pass::{Pass, charged_to, compute};
use super::purpose::Shown;
use super::targets::{DepthGroups, Targets};
use super::views::Views;
use super::{Lens, Pipelines};
use crate::gpu::{Encoder, Timers};
use crate::scene::Phase;

/// What a frame's renderers are drawn into.
pub struct Attachments<'a> {
    pub color: &'a wgpu::TextureView,
    /// Where a multisampled `color` is resolved to.
    pub resolved: Option<&'a wgpu::TextureView>,
    pub depth: Option<&'a wgpu::TextureView>,
    /// `None` keeps the colour and the depth that are there.
    pub cleared_to: Option<wgpu::Color>,
    /// The corner and the size of the only area that is drawn to.
    pub scissor: Option<[glam::UVec2; 2]>,
}

/// Something that is drawn and timed as one.
struct Part<'a> {
    name: &'a str,
    /// The renderer or the sort group that its time counts for.
    owner: Option<&'a str>,
    record: Box<dyn Fn(&mut wgpu::RenderPass<'_>) + 'a>,
}

impl<'a> Part<'a> {
    fn new(name: &'a str, record: impl Fn(&mut wgpu::RenderPass<'_>) + 'a) -> Self {
        Self {
            name,
            owner: None,
            record: Box::new(record),
        }
    }

    fn of(
        draw: &'a Draw,
        pipeline: Option<&'a wgpu::RenderPipeline>,
        depth: &'a wgpu::BindGroup,
    ) -> Option<Self> {
        let pipeline = pipeline?;
        Some(Self {
            owner: Some(&draw.name),
            ..Self::new(&draw.name, move |pass| {
                draw.record(pass, pipeline, depth, None)
            })
        })
    }

    fn fullscreen(
        name: &'a str,
        pipeline: &'a wgpu::RenderPipeline,
        groups: Vec<&'a wgpu::BindGroup>,
    ) -> Self {
        Self::new(name, move |pass| {
            pass.set_pipeline(pipeline);
            (1..)
                .zip(&groups)
                .for_each(|(index, group)| pass.set_bind_group(index, *group, &[]));
            pass.draw(0..3, 0..1);
        })
    }
}

/// Parts that share a pass, unless each is timed.
struct Stage<'a> {
    pass: Pass<'a>,
    view: &'a wgpu::BindGroup,
    scissor: Option<[glam::UVec2; 2]>,
    parts: Vec<Part<'a>>,
}

impl<'a> Stage<'a> {
    fn record_and_copy(
        mut self,
        encoder: &mut Encoder,
        copy: &'a wgpu::TextureView,
        timers: &mut Option<&mut Timers>,
    ) {
        let plain = self
            .pass
            .color
            .map(wgpu::TextureView::texture)
            .filter(|color| color.sample_count() == 1);
        self.pass.resolved = Some(copy).filter(|_| plain.is_none());
        // So the stage is never empty, and its resolve is timed as distortion.
        self.parts.push(Part::new("draw/distortion", |_| {}));
        self.record(encoder, timers);
        if let Some(color) = plain {
            encoder.copy_texture_to_texture(
                color.as_image_copy(),
                copy.texture().as_image_copy(),
                color.size(),
            );
        }
    }

    fn record(&self, encoder: &mut Encoder, timers: &mut Option<&mut Timers>) {
        let passes =
            Vec::from_iter(
                self.parts
                    .chunks(if timers.is_some() { 1 } else { usize::MAX }),
            );
        for (index, parts) in passes.iter().enumerate() {
            let pass = Pass {
                is_first: index == 0,
                is_last: index + 1 == passes.len(),
                ..self.pass
            };
            let mut pass = pass.begin(encoder, parts[0].name, charged_to(timers, parts[0].owner));
            if let Some([corner, size]) = self.scissor {
                pass.set_scissor_rect(corner.x, corner.y, size.x, size.y);
            }
            pass.set_bind_group(0, self.view, &[]);
            parts.iter().for_each(|part| (part.record)(&mut pass));
        }
    }
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub pipelines: &'a Pipelines,
    pub views: &'a Views,
    pub targets: &'a Targets,
    pub draws: &'a Draws,
    /// One bind group for each collider that is drawn.
    pub colliders: &'a [wgpu::BindGroup],
}

impl<'a> Frame<'a> {
    fn in_phase(&self, phase: Phase) -> impl Iterator<Item = &'a Draw> + use<'a> {
        self.draws
            .all
            .iter()
            .filter(move |draw| draw.phase == phase)
    }

    /// Casts the shadows, and fills the grids' textures.
    pub fn light(&self, encoder: &mut Encoder, lens: &Lens, mut timers: Option<&mut Timers>) {
        let Self {
            pipelines, targets, ..
        } = *self;
        let from_sun = |pass: Pass<'a>, first: Part<'a>, phase: Phase| {
            let casters = self
                .in_phase(phase)
                .filter_map(|draw| Part::of(draw, draw.shadow.as_ref(), &targets.no_depth));
            let parts = [first].into_iter().chain(casters).map(|part| Part {
                name: "draw/shadows",
                ..part
            });
            Stage {
                pass,
                view: &self.views.of_sun[usize::from(phase == Phase::Blended)],
                scissor: None,
                parts: parts.collect(),
            }
        };
        if let Some(map) = &targets.shadow_map {
            let groups = self.colliders;
            let colliders = Part::new("", move |pass| {
                for (collider, group) in pipelines.colliders.iter().zip(groups) {
                    collider
                        .shadow
                        .iter()
                        .for_each(|pipeline| collider.draw(pass, pipeline, group));
                }
            });
            from_sun(
                Pass {
                    color: None,
                    depth: Some((map, true)),
                    ..Pass::onto(map)
                },
                colliders,
                Phase::Opaque,
            )
            .record(encoder, &mut timers);
        }
        if let Some(map) = &targets.opacity_map {
            self.shade_cells(
                encoder,
                pipelines.cell_density.as_ref(),
                |draw| draw.shadow.is_some(),
                &mut timers,
            );
            from_sun(Pass::onto(map), Part::new("", |_| {}), Phase::Blended)
                .record(encoder, &mut timers);
        }
        let may_be_seen = |draw: &Draw| draw.grid().is_some_and(|grid| grid.may_be_seen(lens));
        self.shade_cells(
            encoder,
            pipelines.shade_cells.as_ref(),
            may_be_seen,
            &mut timers,
        );
    }

    fn shade_cells(
        &self,
        encoder: &mut Encoder,
        pipeline: Option<&wgpu::ComputePipeline>,
        is_needed: impl Fn(&Draw) -> bool,
        timers: &mut Option<&mut Timers>,
    ) {
        for draw in self.draws.all.iter().filter(|draw| is_needed(draw)) {
            if let Some((grid, pipeline)) = draw.grid().zip(pipeline) {
                compute(
                    encoder,
                    "draw/cells",
                    &[grid.shade(pipeline, &self.targets.view)],
                    charged_to(timers, Some(&draw.name)),
                );
            }
        }
    }

    /// Decals, volumes and soft edges read the depth buffer, so they are drawn in passes that do not write
    /// it. With `lights_host`, the lights fall on what the attachments already hold.
    pub fn draw(
        &self,
        encoder: &mut Encoder,
        attachments: &Attachments<'a>,
        depths: &'a DepthGroups,
        lights_host: bool,
        mut timers: Option<&mut Timers>,
    ) {
        let Self {
            pipelines, targets, ..
        } = *self;
        let stage = |writes_depth: bool, parts: Vec<Part<'a>>| Stage {
            pass: Pass {
                depth: attachments.depth.map(|depth| (depth, writes_depth)),
                ..Pass::over(attachments.color)
            },
            view: &targets.view,
            scissor: attachments.scissor,
            parts,
        };
        if let Some(pipeline) = pipelines
            .lights
            .as_ref()
            .and_then(|lights| lights.on_host.as_ref())
            .filter(|_| lights_host)
        {
            stage(
                false,
                vec![Part::fullscreen(
                    "draw/lights",
                    pipeline,
                    vec![&depths.alone],
                )],
            )
            .record(encoder, &mut timers);
        }
        let mut opaque = stage(true, self.opaque_parts());
        opaque.pass.cleared_to = attachments.cleared_to;
        let decals = self
            .in_phase(Phase::Decal)
            .filter_map(|draw| Part::of(draw, draw.pipeline.as_ref(), &depths.alone));
        let (mut last, blended) = (
            stage(false, decals.collect()),
            self.blended_parts(&depths.with_bends),
        );
        let is_resolved_at_once = last.parts.is_empty()
            && blended.is_empty()
            && targets.distortion.is_none()
            && timers.is_none();
        opaque.pass.resolved = attachments.resolved.filter(|_| is_resolved_at_once);
        opaque.record(encoder, &mut timers);

        if let Some((own, bend)) = targets.distortion.as_ref().zip(pipelines.bend.as_ref()) {
            last.record_and_copy(encoder, &own.opaque, &mut timers);
            let sprites = self
                .in_phase(Phase::Distortion)
                .filter_map(|draw| Part::of(draw, draw.pipeline.as_ref(), &depths.alone));
            let parts = [Part::new("draw/distortion", |_| {})]
                .into_iter()
                .chain(sprites)
                .collect();
            Stage {
                pass: Pass {
                    others: &own.farthest,
                    cleared_to: Some(NO_BEND),
                    ..Pass::over(&own.bends)
                },
                ..stage(false, parts)
            }
            .record(encoder, &mut timers);
            let mut split = stage(false, blended);
            split.pass.others = &own.split;
            split.record_and_copy(encoder, &own.whole, &mut timers);
            last = stage(
                false,
                vec![Part::fullscreen(
                    "draw/distortion",
                    bend,
                    vec![&depths.with_bends, &own.group],
                )],
            );
        } else {
            last.parts.extend(blended);
        }
        last.pass.resolved = attachments.resolved;
        // Or the last renderer's time would include it.
        if timers.is_some() && attachments.resolved.is_some() {
            last.parts.push(Part::new("draw/resolve", |_| {}));
        }
        last.record(encoder, &mut timers);
    }

    fn opaque_parts(&self) -> Vec<Part<'a>> {
        let ground = self.views.backdrop.ground;
        let background = self.pipelines.background.as_ref().filter(|_| {
            ground == Shown::Drawn || ground == Shown::Holdout && self.pipelines.features.has_ground
        });
        // Without a background this still clears the attachments.
        let mut parts = vec![
            background.map_or(Part::new("draw/background", |_| {}), |pipeline| {
                Part::fullscreen("draw/background", pipeline, Vec::new())
            }),
        ];
        for (collider, group) in self.pipelines.colliders.iter().zip(self.colliders) {
            parts.push(Part::new("draw/colliders", move |pass| {
                collider.draw(pass, &collider.pipeline, group)
            }));
        }
        parts.extend(
            self.in_phase(Phase::Opaque)
                .filter_map(|draw| Part::of(draw, draw.pipeline.as_ref(), &self.targets.no_depth)),
        );
        parts
    }

    /// A sort group is drawn in the place of its first member.
    fn blended_parts(&self, depth: &'a wgpu::BindGroup) -> Vec<Part<'a>> {
        let Draws { all, groups, .. } = self.draws;
        let part = |(index, draw): (usize, &'a Draw)| {
            let Some(group) = groups.iter().find(|group| group.members.contains(&index)) else {
                return Part::of(draw, draw.pipeline.as_ref(), depth);
            };
            let record = move |pass: &mut wgpu::RenderPass<'_>| {
                for slice in 0..group.slices {
                    for (member, draw) in group.members.iter().map(|index| &all[*index]).enumerate()
                    {
                        let own = Some((slice, group.arguments(slice, member)));
                        draw.pipeline
                            .iter()
                            .for_each(|pipeline| draw.record(pass, pipeline, depth, own));
                    }
                }
            };
            (group.members[0] == index).then(|| Part {
                owner: Some(&group.name),
                ..Part::new(&group.name, record)
            })
        };
        all.iter()
            .enumerate()
            .filter(|(_, draw)| draw.phase == Phase::Blended)
            .filter_map(part)
            .collect()
    }
}
