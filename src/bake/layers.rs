//! Draws the layers of one frame.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};

use crate::live::Replica;
use crate::render::{
    self, Backdrop, Drawn, DrawnPose, GeometryReader, Layer, Lens, Orbit, Pipelines, Purpose,
    SceneRenderer, Shown,
};
use crate::sim::Simulation;
use crate::source::Memo;

#[derive(Clone, Copy)]
pub struct View {
    pub orbit: Orbit,
    /// The metres over the picture's height, if it is orthographic.
    pub ortho: Option<f32>,
}

impl View {
    pub fn lens(&self, size: [u32; 2]) -> Result<Lens, String> {
        let size = Vec2::from(size.map(|side| side as f32));
        self.ortho
            .map_or(Ok(Lens::of_orbit(&self.orbit, size)), |height| {
                Lens::orthographic(&self.orbit, height, size)
            })
    }

    /// In metres, at the camera's target.
    pub fn height(&self) -> f32 {
        self.ortho.unwrap_or(self.orbit.height())
    }
}

/// Makes the renderers of a bake, which share what they can.
pub struct Renderers<'a> {
    pub replica: &'a Replica,
    memo: Memo,
}

impl<'a> Renderers<'a> {
    pub fn new(replica: &'a Replica) -> Self {
        Self {
            replica,
            memo: Memo::default(),
        }
    }

    fn renderer(&self, layer: Layer, simulation: &Simulation) -> Result<SceneRenderer, String> {
        let Replica { gpu, hidden, .. } = self.replica;
        let pipelines = Pipelines::new(
            self.replica.program(),
            gpu,
            &self.memo,
            Purpose::Bake(layer),
        )
        .map_err(|error| error.message)?;
        let mut renderer =
            SceneRenderer::new(gpu, simulation, Arc::new(pipelines), &Default::default());
        renderer.hide(hidden.clone());
        renderer.is_saved = true;
        Ok(renderer)
    }

    pub fn reader(&self, simulation: &Simulation, camera: Orbit) -> Result<GeometryReader, String> {
        Ok(GeometryReader {
            gpu: self.replica.gpu.clone(),
            renderer: self.renderer(Layer::Geometry, simulation)?,
            camera,
        })
    }

    /// For frames of `size`, with so many `samples` along each side of a pixel.
    pub fn layer(
        &self,
        layer: Layer,
        simulation: &Simulation,
        backdrop: Backdrop,
        size: [u32; 2],
        samples: u32,
    ) -> Result<LayerRenderer, String> {
        let mut renderer = self.renderer(layer, simulation)?;
        renderer.views.supersampling = samples;
        // Colliders have only a colour.
        let hides = layer != Layer::Color && backdrop.colliders == Shown::Drawn;
        renderer.views.backdrop = Backdrop {
            colliders: if hides {
                Shown::Holdout
            } else {
                backdrop.colliders
            },
            ..backdrop
        };
        let target = render::color_texture(
            &self.replica.gpu,
            size.map(|side| side * samples),
            render::HDR_FORMAT,
        );
        Ok(LayerRenderer {
            gpu: self.replica.gpu.clone(),
            renderer,
            target,
            samples,
        })
    }
}

pub struct LayerRenderer {
    pub renderer: SceneRenderer,
    gpu: crate::gpu::Gpu,
    target: wgpu::Texture,
    samples: u32,
}

impl LayerRenderer {
    /// The frame's premultiplied pixels, row by row.
    pub fn draw(&mut self, simulation: &Simulation, view: &View) -> Result<Vec<Vec4>, String> {
        let (gpu, width, samples) = (
            &self.gpu,
            self.target.width() as usize,
            self.samples as usize,
        );
        let (lens, target) = (
            view.lens([self.target.width(), self.target.height()])?,
            self.target.create_view(&Default::default()),
        );
        gpu.with_error_scope(|| {
            gpu.submit(|encoder| {
                self.renderer
                    .draw_scene(encoder, simulation, &lens, &target, None)
            })
        })?;
        let texels = render::read_floats(gpu, &self.target)?;
        let mut pixels = vec![Vec4::ZERO; texels.len() / samples.pow(2)];
        for (index, texel) in texels.into_iter().enumerate() {
            // Additive light can overflow the target.
            let finite = Vec4::select(
                texel.is_nan_mask(),
                Vec4::ZERO,
                texel.clamp(Vec4::splat(-60000.0), Vec4::splat(60000.0)),
            );
            pixels[index / width / samples * (width / samples) + index % width / samples] +=
                finite / samples.pow(2) as f32;
        }
        Ok(pixels)
    }

    /// Three channels, each under a white sun from one direction, and the alpha.
    pub fn draw_lit_from(
        &mut self,
        simulation: &Simulation,
        view: &View,
        directions: [Vec3; 3],
    ) -> Result<Vec<Vec4>, String> {
        let mut pixels = Vec::new();
        for (channel, direction) in directions.into_iter().enumerate() {
            self.renderer.views.lone_sun = Some(direction);
            let lit = self.draw(simulation, view)?;
            pixels.resize(lit.len(), Vec4::ZERO);
            pixels
                .iter_mut()
                .zip(lit)
                .for_each(|(pixel, lit)| (pixel[channel], pixel.w) = (lit.x, lit.w));
        }
        Ok(pixels)
    }
}

/// For each draw and slot: the transform from one frame's pose to the next one's, less the identity. A
/// particle that dies in between goes on as it came.
pub type Moves = Vec<Vec<(u32, Affine3A)>>;

pub fn moves(before: &[Vec<DrawnPose>], now: &[Vec<DrawnPose>], next: &[Vec<DrawnPose>]) -> Moves {
    let by_identity = |poses: Option<&Vec<DrawnPose>>| {
        HashMap::<_, _>::from_iter(
            poses
                .into_iter()
                .flatten()
                .map(|pose| (pose.identity, *pose)),
        )
    };
    let between = |start: &DrawnPose, end: &DrawnPose| {
        let change = end.axes() * start.axes().inverse() - Mat3::IDENTITY;
        Affine3A::from_mat3_translation(
            if change.abs_diff_eq(Mat3::ZERO, 100.0) {
                change
            } else {
                Mat3::ZERO
            },
            end.center - start.center,
        )
    };
    let of_draw = |(index, poses): (usize, &Vec<DrawnPose>)| {
        let (before, next) = (by_identity(before.get(index)), by_identity(next.get(index)));
        let own = |pose: &DrawnPose| {
            let onward = next.get(&pose.identity).map(|next| between(pose, next));
            (
                pose.slot,
                onward
                    .or_else(|| Some(between(before.get(&pose.identity)?, pose)))
                    .unwrap_or(Affine3A::ZERO),
            )
        };
        poses.iter().map(own).collect()
    };
    now.iter().enumerate().map(of_draw).collect()
}

pub fn only_poses(drawn: Vec<Drawn<'_, DrawnPose>>) -> Vec<Vec<DrawnPose>> {
    drawn.into_iter().map(|draw| draw.values).collect()
}
