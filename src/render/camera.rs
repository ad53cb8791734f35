//! An orbit camera.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Vec2, Vec3};

use crate::scene::Camera;

/// Just short of straight up or down, where the right vector is undefined.
const MAX_PITCH: f32 = FRAC_PI_2 - 1e-3;

#[derive(Clone, Copy, PartialEq)]
pub struct Orbit {
    pub target: Vec3,
    pub distance: f32,
    yaw: f32,
    pitch: f32,
    /// Vertical, in radians.
    fov: f32,
}

impl From<Camera> for Orbit {
    fn from(camera: Camera) -> Self {
        let away = camera.position - camera.target;
        let pitch = away
            .y
            .atan2(away.x.hypot(away.z))
            .clamp(-MAX_PITCH, MAX_PITCH);
        Self {
            target: camera.target,
            distance: away.length(),
            yaw: away.x.atan2(away.z),
            pitch,
            fov: camera.fov.to_radians(),
        }
    }
}

impl Orbit {
    pub fn forward(&self) -> Vec3 {
        -Vec3::new(
            self.yaw.sin() * self.pitch.cos(),
            self.pitch.sin(),
            self.yaw.cos() * self.pitch.cos(),
        )
    }

    pub fn right(&self) -> Vec3 {
        Vec3::new(self.yaw.cos(), 0.0, -self.yaw.sin())
    }

    pub fn up(&self) -> Vec3 {
        self.right().cross(self.forward())
    }

    pub fn eye(&self) -> Vec3 {
        self.target - self.forward() * self.distance
    }

    pub fn near(&self) -> f32 {
        self.distance * 0.005
    }

    /// The view matrix, and a projection in OpenGL's convention.
    pub fn view_and_projection(&self, size: Vec2) -> [Mat4; 2] {
        let (near, far) = (self.near(), self.distance * 500.0);
        [
            glam::camera::rh::view::look_to_mat4(self.eye(), self.forward(), self.up()),
            glam::camera::rh::proj::opengl::perspective(self.fov, size.x / size.y, near, far),
        ]
    }

    /// The size of a pixel at a depth of one metre.
    pub fn pixel(&self, size: Vec2) -> f32 {
        2.0 * (self.fov / 2.0).tan() / size.y
    }

    /// The metres over the view's height, at the target.
    pub fn height(&self) -> f32 {
        self.pixel(Vec2::ONE) * self.distance
    }

    /// A power of ten whose steps are about as fine as pixels are at the target.
    pub fn steps_per_metre(&self) -> f32 {
        10_f32.powf(3.0 - self.distance.max(1e-3).log10().ceil())
    }

    /// How much wider its view is than with the default field of view.
    pub fn widening(&self) -> f32 {
        (self.fov / 2.0).tan() / (Camera::default().fov.to_radians() / 2.0).tan()
    }

    pub fn clip_matrix(&self, size: Vec2) -> Mat4 {
        let projection = glam::camera::rh::proj::directx::perspective_infinite_reverse(
            self.fov,
            size.x / size.y,
            self.near(),
        );
        projection * glam::camera::rh::view::look_to_mat4(self.eye(), self.forward(), self.up())
    }

    /// The direction through a point of the view, counted from its top left.
    pub fn ray(&self, point: Vec2, size: Vec2) -> Vec3 {
        let offset = (point - size / 2.0) * self.pixel(size);
        (self.forward() + offset.x * self.right() - offset.y * self.up()).normalize()
    }

    /// Where a point is in the view, unless it is behind the camera.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let (away, pixel) = (point - self.eye(), self.pixel(size));
        let depth =
            Some(away.dot(self.forward())).filter(|depth| *depth > 1e-6 && depth.is_finite())?;
        Some(size / 2.0 + Vec2::new(away.dot(self.right()), -away.dot(self.up())) / (depth * pixel))
    }

    pub fn turn(&mut self, radians: Vec2) {
        self.yaw -= radians.x;
        self.pitch = (self.pitch + radians.y).clamp(-MAX_PITCH, MAX_PITCH);
    }

    pub fn pan(&mut self, pixels: Vec2, size: Vec2) {
        self.target +=
            (self.up() * pixels.y - self.right() * pixels.x) * self.pixel(size) * self.distance;
    }

    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance * factor).clamp(1e-3, 1e6);
    }

    /// Moves the camera a fraction of the way toward framing the whole box.
    pub fn frame(&mut self, [low, high]: [Vec3; 2], aspect: f32, share: f32) {
        let radius = ((high - low).length() / 2.0).clamp(0.25, 1e9);
        let half_angle = ((self.fov / 2.0).tan() * aspect.min(1.0)).atan();
        self.target = self.target.lerp(low.midpoint(high), share);
        self.distance += (1.05 * radius / half_angle.sin() - self.distance) * share;
    }
}
