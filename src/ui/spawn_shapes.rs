//! Outlines of the shapes in which the standard location modules place an emitter's particles.

use std::f32::consts::TAU;

use glam::Vec3;
use imgui::Ui;

use super::placement::{Placement, numbers_of};
use super::viewport::Rect;
use crate::live::Running;
use crate::program::ItemOutline;
use crate::render::Orbit;
use crate::scene::StackId;

const COLOR: [f32; 4] = [0.44, 0.82, 0.55, 0.8];
const CIRCLE_SEGMENTS: u8 = 48;

type Polyline = Vec<Vec3>;

/// Unit vectors around an axis, the first one again at the end.
fn around(axis: Vec3, count: u8) -> impl Iterator<Item = Vec3> {
    let (first, second) = axis.any_orthonormal_pair();
    (0..=count).map(move |step| {
        let (sine, cosine) = (TAU * f32::from(step) / f32::from(count)).sin_cos();
        first * cosine + second * sine
    })
}

fn circle(center: Vec3, axis: Vec3, radius: f32) -> Polyline {
    around(axis, CIRCLE_SEGMENTS)
        .map(|outward| center + outward * radius)
        .collect()
}

/// Two circles and the lines between them. Each end is a centre and a radius.
fn frustum(axis: Vec3, ends: [(Vec3, f32); 2]) -> Vec<Polyline> {
    let sides = around(axis, 4).skip(1).map(|outward| {
        ends.map(|(center, radius)| center + outward * radius)
            .into()
    });
    ends.iter()
        .map(|(center, radius)| circle(*center, axis, *radius))
        .chain(sides)
        .collect()
}

fn cuboid(center: Vec3, size: Vec3) -> Vec<Polyline> {
    let corner = |bits: u8| {
        center + size * (Vec3::from([1, 2, 4].map(|bit| f32::from(bits & bit != 0))) - 0.5)
    };
    let edges = (0..8).flat_map(|bits| {
        [1, 2, 4]
            .into_iter()
            .filter(move |bit| bits & bit == 0)
            .map(move |bit| [bits, bits | bit])
    });
    edges.map(|ends| ends.map(corner).into()).collect()
}

/// `None` for another module, and if an input that matters is an expression or a curve.
fn outline(running: &Running, item: &ItemOutline) -> Option<Vec<Polyline>> {
    let number = |name: &str| Some(numbers_of(running, item, name)?[0]);
    let vector = |name: &str| Some(Vec3::from_slice(numbers_of(running, item, name)?.get(..3)?));
    let direction = |name: &str| Some(vector(name)?.normalize_or(Vec3::Y));
    Some(match item.kind.as_deref()? {
        "sphere_location" => {
            let (center, radius) = (vector("center")?, number("radius")?);
            Vec3::AXES.map(|axis| circle(center, axis, radius)).into()
        }
        "box_location" => cuboid(vector("center")?, vector("size")?),
        "grid_location" => cuboid(
            vector("center")?,
            (vector("count")? - 1.0).max(Vec3::ZERO) * number("spacing")?,
        ),
        "disc_location" => {
            let (center, normal) = (vector("center")?, direction("normal")?);
            [number("radius")?, number("inner_radius")?]
                .map(|radius| circle(center, normal, radius))
                .into()
        }
        "cone_location" => {
            let (apex, axis) = (vector("apex")?, direction("axis")?);
            frustum(
                axis,
                [
                    (apex, 0.0),
                    (apex + axis * number("height")?, number("radius")?),
                ],
            )
        }
        "cylinder_location" => {
            let (center, axis, height, radius) = (
                vector("center")?,
                direction("axis")?,
                number("height")?,
                number("radius")?,
            );
            frustum(
                axis,
                [-0.5, 0.5].map(|side| (center + axis * height * side, radius)),
            )
        }
        "torus_location" => {
            let (center, axis, radius, tube) = (
                vector("center")?,
                direction("axis")?,
                number("radius")?,
                number("tube_radius")?,
            );
            let sections = around(axis, 8)
                .skip(1)
                .map(|outward| circle(center + outward * radius, outward.cross(axis), tube));
            [-tube, tube]
                .map(|side| circle(center, axis, radius + side))
                .into_iter()
                .chain(sections)
                .collect()
        }
        "chain_line" | "beam" => vec![vec![vector("start")?, vector("end")?]],
        _ => return None,
    })
}

pub fn draw(ui: &Ui, view: Rect, camera: &Orbit, running: &Running, placement: &Placement) {
    let stacks = running.simulation.program().outline.iter();
    let spawn = stacks.filter(|stack| {
        stack.emitter == placement.emitter && stack.id == Some(StackId::ParticleSpawn)
    });
    // Shapes add to the position that `initialize` sets.
    let (mut offset, to_world, list) =
        (Vec3::ZERO, placement.to_world(), ui.get_window_draw_list());
    for item in spawn
        .flat_map(|stack| &stack.items)
        .filter(|item| item.enabled_in_file)
    {
        if let Some(position) = numbers_of(running, item, "position")
            .filter(|_| item.kind.as_deref() == Some("initialize"))
        {
            offset = Vec3::from_slice(&position);
        }
        for line in outline(running, item).unwrap_or_default() {
            let points: Vec<_> = line
                .iter()
                .map(|point| view.project(camera, to_world.transform_point3(*point + offset)))
                .collect();
            // A point behind the camera breaks the line.
            for part in points.split(Option::is_none) {
                list.add_polyline(part.iter().flatten().copied().collect(), COLOR)
                    .thickness(1.5)
                    .build();
            }
        }
    }
}
