//! The uniforms of every draw shader: the camera, the sun's view and the scenery.

use glam::{Mat4, Vec2, Vec3, Vec4};
use wgpu::BufferUsages as Usage;

use super::Lens;
use super::Orbit;
use super::layouts::Layouts;
use super::overlay::RAMPS;
use super::purpose::{Backdrop, Shown};
use crate::gpu::{Encoder, Gpu};
use crate::program::Frame;
use crate::scene::{Camera, Overlay, Scenery};
use crate::sim::Simulation;

/// The radius of the shadowed area around the camera's target, per metre of camera distance.
const SHADOW_REACH: f32 = 0.8;
/// The sun's camera is this many shadow radii away, so its rays are nearly parallel. As in
/// `shaders/render/shadows.wgsl`.
const SUN_DISTANCE: f32 = 60.0;
/// In texels of the shadow map. Smoke's shadows are soft, and it has many layers to fill.
pub const OPACITY_TEXEL: u32 = 4;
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
    pixel_aspect: f32,
    host_albedo: f32,
    shows: Vec2,
    frame_seconds_and_supersampling: Vec4,
    scenery: [Vec4; 8],
    extent: [u32; 4],
}

pub struct Views {
    pub camera: wgpu::Buffer,
    /// For passes that need neither shadows nor lights.
    pub unlit: wgpu::BindGroup,
    /// For the shadow map, and for the opacity map.
    pub of_sun: [wgpu::BindGroup; 2],
    /// The share of a light that a host's surfaces reflect.
    pub host_albedo: f32,
    pub backdrop: Backdrop,
    /// For a bake: the time to the next frame, and the direction of a white sun that is the only light.
    pub frame_seconds: f32,
    pub lone_sun: Option<Vec3>,
    pub supersampling: u32,
    sun: [wgpu::Buffer; 2],
    frame: wgpu::Buffer,
}

/// What a view's bind group has for lighting.
#[derive(Clone, Copy)]
pub struct Lighting<'a> {
    pub shadow_map: Option<&'a wgpu::TextureView>,
    pub opacity_map: Option<&'a wgpu::TextureView>,
    pub lights: &'a [wgpu::TextureView; 2],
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
    [view, frame]: [&wgpu::Buffer; 2],
    lighting: Lighting<'_>,
) -> wgpu::BindGroup {
    use wgpu::BindingResource::{Sampler, TextureView};
    gpu.bind_group(
        &layouts.view,
        [
            view.as_entire_binding(),
            TextureView(lighting.shadow_map.unwrap_or(&layouts.blank_depths[0])),
            Sampler(&layouts.comparing),
            frame.as_entire_binding(),
            TextureView(lighting.opacity_map.unwrap_or(&layouts.blank)),
            Sampler(&layouts.smooth),
            TextureView(&lighting.lights[0]),
            TextureView(&lighting.lights[1]),
        ],
    )
}

impl Views {
    pub fn new(gpu: &Gpu, layouts: &Layouts) -> Self {
        let uniform = || {
            gpu.buffer(
                "view",
                size_of::<View>() as u64,
                Usage::UNIFORM | Usage::COPY_DST,
            )
        };
        let (camera, sun) = (uniform(), [uniform(), uniform()]);
        let frame = gpu.buffer(
            "frame",
            size_of::<Frame>() as u64,
            Usage::STORAGE | Usage::COPY_DST,
        );
        let dark = Lighting {
            shadow_map: None,
            opacity_map: None,
            lights: &layouts.no_lights,
        };
        let [unlit, of_sun @ ..] =
            [&camera, &sun[0], &sun[1]].map(|view| bind(gpu, layouts, [view, &frame], dark));
        Self {
            camera,
            unlit,
            of_sun,
            host_albedo: 0.0,
            backdrop: Backdrop::SCENERY,
            frame_seconds: 0.0,
            lone_sun: None,
            supersampling: 1,
            sun,
            frame,
        }
    }

    pub fn lit(&self, gpu: &Gpu, layouts: &Layouts, lighting: Lighting<'_>) -> wgpu::BindGroup {
        bind(gpu, layouts, [&self.camera, &self.frame], lighting)
    }

    pub fn upload(
        &self,
        encoder: &mut Encoder,
        simulation: &Simulation,
        overlay: &Overlay,
        camera: &Lens,
    ) {
        let side = shadow_side(camera.size.y as u32) as f32;
        let mut scenery = simulation.program().scenery;
        if let Some(direction) = self.lone_sun {
            (
                scenery.sun.direction,
                scenery.sun.color,
                scenery.sun.intensity,
            ) = (direction, Vec3::ONE, 1.0);
            (scenery.sky.ambient, scenery.sky.bounce) = (Vec3::ZERO, Vec3::ZERO);
        }
        let (sun, texel) = sun_camera(scenery.sun.direction, camera, side);
        let [sun, coarse_sun] =
            [1, OPACITY_TEXEL].map(|texel| Lens::of_orbit(&sun, Vec2::splat(side / texel as f32)));
        for (buffer, camera) in [
            (&self.camera, camera),
            (&self.sun[0], &sun),
            (&self.sun[1], &coarse_sun),
        ] {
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
                pixel_aspect: camera.pixel_aspect,
                host_albedo: self.host_albedo,
                shows: [self.backdrop.ground, self.backdrop.colliders]
                    .map(|shown| f32::from(shown == Shown::Drawn))
                    .into(),
                frame_seconds_and_supersampling: Vec4::new(
                    self.frame_seconds,
                    self.supersampling as f32,
                    0.0,
                    0.0,
                ),
                scenery: scenery_words(&scenery),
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
