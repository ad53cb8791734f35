//! The uniforms of every draw shader: the camera, the sun's view and the scenery.

use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::BufferUsages as Usage;

use super::Lens;
use super::Orbit;
use super::layouts::Layouts;
use super::overlay::RAMPS;
use crate::gpu::{Encoder, Gpu};
use crate::program::Frame;
use crate::scene::{Camera, Overlay, Scenery};
use crate::sim::Simulation;

/// The radius of the shadowed area around the camera's target, per metre of camera distance.
const SHADOW_REACH: f32 = 0.8;
/// The sun's camera is this many shadow radii away, so its rays are nearly parallel.
const SUN_DISTANCE: f32 = 60.0;
/// The GPU writes the fields from this offset on.
pub const EXTENT_OFFSET: usize = std::mem::offset_of!(View, extent);

/// As in `shaders/render/view.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct View {
    to_clip: Mat4,
    to_shadow: Mat4,
    eye_and_pixel: Vec4,
    right_and_focus: Vec4,
    up_and_arrow_length: Vec4,
    forward: Vec3,
    step: u32,
    ramp: [Vec4; 6],
    size: Vec2,
    shade_range: [f32; 2],
    shadow_texel_and_side: Vec2,
    center: Vec2,
    projection: Vec4,
    pixel_aspect: Vec4,
    scenery: [Vec4; 8],
    extent: [u32; 4],
}

pub struct Views {
    pub camera: wgpu::Buffer,
    /// For passes that do not sample the shadow map, including the shadow pass itself.
    pub without_shadows: wgpu::BindGroup,
    pub of_sun: wgpu::BindGroup,
    gpu: Gpu,
    sun: wgpu::Buffer,
    frame: wgpu::Buffer,
}

/// The side of the shadow map for an image of this height.
pub fn shadow_side(height: u32) -> u32 {
    (2 * height).next_multiple_of(128).clamp(512, 4096)
}

/// As in `shaders/render/scenery.wgsl`.
fn scenery_words(
    Scenery {
        image,
        sun,
        sky,
        ground,
    }: &Scenery,
) -> [Vec4; 8] {
    [
        sun.direction.extend(sun.softness),
        (sun.color * sun.intensity).extend(ground.height),
        sky.top.extend(ground.roughness),
        sky.horizon.extend(ground.reach),
        sky.ambient.extend(ground.grid.into()),
        sky.bounce.extend(image.is_filmic.into()),
        ground
            .color
            .unwrap_or_default()
            .extend(image.exposure.exp2()),
        Vec4::new(image.bloom, image.vignette, 0.0, 0.0),
    ]
}

fn bind(
    gpu: &Gpu,
    layouts: &Layouts,
    view: &wgpu::Buffer,
    frame: &wgpu::Buffer,
    map: &wgpu::TextureView,
) -> wgpu::BindGroup {
    let (map, sampler) = (
        wgpu::BindingResource::TextureView(map),
        wgpu::BindingResource::Sampler(&layouts.comparing),
    );
    gpu.bind_group(
        &layouts.view,
        [
            view.as_entire_binding(),
            map,
            sampler,
            frame.as_entire_binding(),
        ],
    )
}

impl Views {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let [camera, sun] = [(); 2].map(|()| {
            gpu.buffer(
                "view",
                size_of::<View>() as u64,
                Usage::UNIFORM | Usage::COPY_DST,
            )
        });
        let frame = gpu.buffer(
            "frame",
            size_of::<Frame>() as u64,
            Usage::STORAGE | Usage::COPY_DST,
        );
        let [without_shadows, of_sun] =
            [&camera, &sun].map(|view| bind(gpu, layouts, view, &frame, &layouts.blank_depths[0]));
        Self {
            gpu: gpu.clone(),
            camera,
            sun,
            frame,
            without_shadows,
            of_sun,
        }
    }

    pub fn with_shadows(&self, layouts: &Layouts, map: &wgpu::TextureView) -> wgpu::BindGroup {
        bind(&self.gpu, layouts, &self.camera, &self.frame, map)
    }

    pub fn upload(
        &self,
        encoder: &mut Encoder,
        simulation: &Simulation,
        overlay: &Overlay,
        camera: &Lens,
    ) {
        let side = shadow_side(camera.size.y as u32) as f32;
        let (sun, texel) = sun_camera(simulation.program().scenery.sun.direction, camera, side);
        let sun = Lens::of_orbit(&sun, Vec2::splat(side));
        for (buffer, camera) in [(&self.camera, camera), (&self.sun, &sun)] {
            let view = View {
                to_clip: camera.to_clip,
                to_shadow: sun.to_clip,
                eye_and_pixel: camera.eye.extend(camera.pixel),
                right_and_focus: camera.right.extend(camera.focus),
                up_and_arrow_length: camera.up.extend(0.06 * camera.focus * overlay.arrow_scale),
                forward: camera.forward,
                step: simulation.steps_with_warmup() as u32,
                ramp: RAMPS[overlay.color_map].map(|color| Vec3::from(color).extend(1.0)),
                size: camera.size,
                shade_range: overlay.range.unwrap_or_default(),
                shadow_texel_and_side: Vec2::new(texel, side),
                center: camera.center,
                projection: camera.projection,
                pixel_aspect: Vec4::splat(camera.pixel_aspect),
                scenery: scenery_words(&simulation.program().scenery),
                extent: [0; 4],
            };
            encoder.write(
                buffer,
                0,
                &bytemuck::cast_slice(&[view])[..EXTENT_OFFSET / 4],
            );
        }
        let frame = simulation.last_frame(camera.eye, camera.forward);
        encoder.write(&self.frame, 0, bytemuck::cast_slice(&[frame]));
    }
}

/// The view that casts shadows around the camera's target, and the size of its texels in metres.
fn sun_camera(toward_sun: Vec3, camera: &Lens, side: f32) -> (Orbit, f32) {
    // Quantise the radius, and snap the centre to whole texels, so shadow edges do not shimmer as
    // the camera moves.
    let reach =
        ((4.0 * (SHADOW_REACH * camera.focus * camera.widening).log2()).round() / 4.0).exp2();
    let (texel, fov) = (
        2.0 * reach / side,
        (2.0 * SUN_DISTANCE.recip().atan()).to_degrees(),
    );
    let mut sun = Orbit::from(Camera {
        position: toward_sun * SUN_DISTANCE * reach,
        target: Vec3::ZERO,
        fov,
    });
    let snapped = |axis: Vec3| axis * (camera.target.dot(axis) / texel).round() * texel;
    sun.target = [sun.right(), sun.up(), sun.forward()]
        .map(snapped)
        .iter()
        .sum();
    (sun, texel)
}
