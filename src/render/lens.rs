//! A camera as the draw shaders see it: from an orbit, or from a host's matrices.

use glam::{Mat4, Vec2, Vec3, Vec4};

use super::Orbit;

/// The fields are those of `View` in `shaders/render/view.wgsl`.
#[derive(Clone, Copy)]
pub struct Lens {
    pub to_clip: Mat4,
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
    pub size: Vec2,
    pub pixel: f32,
    pub pixel_aspect: f32,
    pub center: Vec2,
    pub projection: Vec4,
    /// The point that sorting and shadows are most precise around, and its distance.
    pub target: Vec3,
    pub focus: f32,
    /// How much wider the view is there than with the default field of view.
    pub widening: f32,
}

impl Lens {
    pub fn of_orbit(orbit: &Orbit, size: Vec2) -> Self {
        Self {
            to_clip: orbit.clip_matrix(size),
            eye: orbit.eye(),
            right: orbit.right(),
            up: orbit.up(),
            forward: orbit.forward(),
            size,
            pixel: orbit.pixel(size),
            pixel_aspect: 1.0,
            center: size / 2.0,
            projection: Vec4::new(0.0, orbit.near(), 1.0, 0.0),
            target: orbit.target,
            focus: orbit.distance,
            widening: orbit.widening(),
        }
    }

    /// Along the orbit's direction, with `height` metres from the bottom of the picture to its top.
    pub fn orthographic(orbit: &Orbit, height: f32, size: Vec2) -> Result<Self, String> {
        let half = 0.5 * height * size / size.y;
        // Far enough back to have the whole effect in front of it.
        let focus = orbit.distance.max(8.0 * half.max_element());
        let view = glam::camera::rh::view::look_to_mat4(
            orbit.target - orbit.forward() * focus,
            orbit.forward(),
            orbit.up(),
        );
        let projection = glam::camera::rh::proj::directx::orthographic(
            -half.x,
            half.x,
            -half.y,
            half.y,
            4.0 * focus,
            0.0,
        );
        Self::of_matrices(view, projection, size, focus)
    }

    /// The view is right-handed and looks along -z. The projection may be perspective or orthographic,
    /// and off centre.
    pub fn of_matrices(
        view: Mat4,
        projection: Mat4,
        size: Vec2,
        focus: f32,
    ) -> Result<Self, String> {
        let to_world = view.inverse();
        let [right, up, back] =
            [to_world.x_axis, to_world.y_axis, to_world.z_axis].map(Vec4::truncate);
        if !(to_world.is_finite()
            && (right.cross(up).dot(back) - 1.0).abs() < 1e-2
            && right.is_normalized())
        {
            return Err(
                "the view matrix must only move and rotate, with no scale or mirror".into(),
            );
        }
        let scale = Vec2::new(projection.x_axis.x, projection.y_axis.y);
        let terms = Vec4::new(
            -projection.z_axis.z,
            projection.w_axis.z,
            -projection.z_axis.w,
            projection.w_axis.w,
        );
        let is_perspective = (terms.z, terms.w) == (1.0, 0.0);
        if !(projection.is_finite()
            && scale.min_element() > 0.0
            && (is_perspective || (terms.z, terms.w) == (0.0, 1.0)))
        {
            return Err("the projection must be a right-handed perspective or orthographic one, column by column".into());
        }
        let on_axis = if is_perspective {
            -projection.z_axis
        } else {
            projection.w_axis
        };
        let pixel = 2.0 / (scale * size);
        let (eye, half_height) = (
            to_world.w_axis.truncate(),
            (terms.z * focus + terms.w) / scale.y,
        );
        Ok(Self {
            to_clip: projection * view,
            eye,
            right,
            up,
            forward: -back,
            size,
            pixel: pixel.y,
            pixel_aspect: pixel.x / pixel.y,
            center: size / 2.0 * Vec2::new(1.0 + on_axis.x, 1.0 - on_axis.y),
            projection: terms,
            target: eye - back * focus,
            focus,
            widening: half_height
                / focus
                / (crate::scene::Camera::default().fov.to_radians() / 2.0).tan(),
        })
    }

    /// The same picture, with its top left at `corner` in a larger one of `size` pixels.
    pub fn placed(self, corner: Vec2, size: Vec2) -> Self {
        let middle = (2.0 * corner + self.size) / size - 1.0;
        let into_place = Mat4::from_translation(Vec3::new(middle.x, -middle.y, 0.0))
            * Mat4::from_scale((self.size / size).extend(1.0));
        Self {
            to_clip: into_place * self.to_clip,
            size,
            center: self.center + corner,
            ..self
        }
    }

    /// Whether a sphere reaches inside the four sides of the view.
    pub fn may_see(&self, center: Vec3, radius: f32) -> bool {
        let [x, y, w] = [0, 1, 3].map(|row| self.to_clip.row(row));
        [w + x, w - x, w + y, w - y]
            .iter()
            .all(|plane| plane.dot(center.extend(1.0)) >= -radius * plane.truncate().length())
    }

    /// Whether the depth buffer's value falls with distance.
    pub fn is_depth_reversed(&self) -> bool {
        self.projection.x * self.projection.w < self.projection.y * self.projection.z
    }
}
