//! The built-in meshes. Each is one metre across, and points along z.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::{Face, Vertex};

pub const SHAPES: [&str; 9] = [
    "sphere", "box", "cone", "cylinder", "capsule", "torus", "crystal", "link", "quad",
];

pub fn faces(name: &str) -> Option<Vec<Face>> {
    let arc = |center: Vec2, radius: f32, from: f32, to: f32, steps: u32| -> Vec<Vec2> {
        let point = |step| {
            center + radius * Vec2::from_angle(from + (to - from) * step as f32 / steps as f32)
        };
        (0..=steps).map(point).collect()
    };
    let outline = |points: &[[f32; 2]]| points.iter().copied().map(Vec2::from).collect::<Vec<_>>();
    Some(match name {
        "sphere" => turned(&arc(Vec2::ZERO, 0.5, -PI / 2.0, PI / 2.0, 10), 16),
        "cone" => turned(&outline(&[[0.0, -0.5], [0.5, -0.5], [0.0, 0.5]]), 16),
        "cylinder" => turned(
            &outline(&[[0.0, -0.5], [0.5, -0.5], [0.5, 0.5], [0.0, 0.5]]),
            16,
        ),
        "capsule" => turned(
            &[
                arc(-0.25 * Vec2::Y, 0.25, -PI / 2.0, 0.0, 4),
                arc(0.25 * Vec2::Y, 0.25, 0.0, PI / 2.0, 4),
            ]
            .concat(),
            12,
        ),
        "torus" => turned(&arc(0.375 * Vec2::X, 0.125, -PI, PI, 10), 20),
        "crystal" => turned(&outline(&[[0.0, -0.5], [0.5, 0.0], [0.0, 0.5]]), 4),
        "box" => (0..6).flat_map(box_side).collect(),
        "quad" => patch(1, 1, |u, v| Vec3::new(u - 0.5, 0.5 - v, 0.0)),
        "link" => patch(22, 10, link_point),
        _ => return None,
    })
}

/// Tessellates a parametric surface into quads.
fn patch(columns: u32, rows: u32, point: impl Fn(f32, f32) -> Vec3) -> Vec<Face> {
    let vertex = |column: u32, row: u32| {
        let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
        // Rounded, so that the two sides of a seam are the same points and are shaded as one
        // surface.
        Vertex {
            uv,
            ..Vertex::at((point(uv.x, uv.y) * 1e4).round() / 1e4 + 0.0)
        }
    };
    let quad = |at: u32| {
        let [a, b, c, d] =
            [0, 1, 2, 3].map(|corner| vertex(at % columns + corner % 2, at / columns + corner / 2));
        [[a, c, b], [b, c, d]]
    };
    (0..columns * rows).flat_map(quad).collect()
}

/// A surface of revolution about z, from a profile of radii and heights listed bottom to top.
fn turned(outline: &[Vec2], sides: u32) -> Vec<Face> {
    let last = outline.len() as f32 - 1.0;
    patch(sides, last as u32, |u, v| {
        let point = outline[((1.0 - v) * last).round() as usize];
        (point.x * Vec2::from_angle(TAU * u)).extend(point.y)
    })
}

fn box_side(side: usize) -> Vec<Face> {
    let sign = if side.is_multiple_of(2) { 1.0 } else { -1.0 };
    let [normal, right, up] = [0, 1, 2].map(|turn| Vec3::AXES[(side / 2 + turn) % 3]);
    patch(1, 1, |u, v| {
        sign * (normal / 2.0 + right * (u - 0.5)) + up * (0.5 - v)
    })
}

/// A chain link. Its hole is one metre long, so links one metre apart just interlock.
fn link_point(u: f32, v: f32) -> Vec3 {
    const WIRE: f32 = 0.125;
    const BEND: f32 = 0.29;
    // Each end is half a circle of eleven rings.
    let ring = (u * 22.0).round() as u32 % 22;
    let (end, angle) = (
        if ring < 11 { 1.0 } else { -1.0 },
        PI * (ring % 11) as f32 / 10.0,
    );
    let outward = end * Vec3::new(angle.cos(), 0.0, angle.sin());
    let (sine, cosine) = (TAU * v).sin_cos();
    end * (0.5 + WIRE - BEND) * Vec3::Z + outward * (BEND + WIRE * cosine) + Vec3::Y * WIRE * sine
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn closed_shapes_face_outward_and_have_about_their_ideal_volume() {
        let link = PI * 0.125 * 0.125 * (TAU * 0.29 + 4.0 * 0.335);
        let torus = PI * 0.125 * 0.125 * TAU * 0.375;
        let ideal = [
            PI / 6.0,
            1.0,
            PI / 12.0,
            PI / 4.0,
            5.0 * PI / 96.0,
            torus,
            1.0 / 6.0,
            link,
        ];
        for (name, ideal) in SHAPES.into_iter().zip(ideal) {
            let cones = faces(name)
                .unwrap()
                .into_iter()
                .map(|[a, b, c]| a.position.cross(b.position).dot(c.position));
            let volume = cones.sum::<f32>() / 6.0;
            assert!(
                (0.9..1.001).contains(&(volume / ideal)),
                "{name}: {volume} for {ideal}"
            );
        }
    }
}
