//! The triangles that a renderer draws, and the settings that its shaders read.

use super::accessors::StyleUniform;
use crate::program::{Emitter, REMAINS_LIST, Renderer, record};
use crate::scene::{ChainShape, Geometry};

/// As in `shaders/render/tubes.wgsl`.
const CAP_RINGS: u32 = 3;
pub const CUBE_VERTICES: u32 = 36;

pub fn style(renderer: &Renderer, emitter: &Emitter) -> StyleUniform {
    let (geometry, links) = (renderer.style.kind.geometry, emitter.links.unwrap_or(1));
    let death_step = renderer.trail.and_then(|trail| trail.death_step);
    let remains = emitter
        .lists
        .map_or(emitter.record.words.start + record::REMAINS, |lists| {
            lists + REMAINS_LIST
        });
    StyleUniform {
        batch: renderer.batch(),
        death_step: death_step.unwrap_or(0),
        remains: death_step.map_or(u32::MAX, |_| remains),
        tile_length: renderer.style.tile_length.unwrap_or(1.0),
        particles_per_item: if geometry.spans_chain() { links } else { 1 },
        joints: renderer.trail.map_or(links, |trail| trail.points),
        segments: renderer.style.segments,
        sides: renderer.style.sides,
        frames: renderer.style.frames,
        unit: 1.0,
        motion_scale: renderer.style.motion_scale,
        normal_scale: 1.0,
        alpha_scale: 1.0,
        emission: [1.0; 4],
        trail: renderer
            .trail
            .map_or([0; 3], |trail| [trail.start, trail.every, trail.entries()]),
        heading_start: renderer.heading.unwrap_or(0),
        trail_spacing: renderer.trail.map_or(0.0, |trail| trail.spacing),
        ..StyleUniform::default()
    }
}

/// The indices of one instance. `None` for a mesh, which has its own.
pub fn triangles(renderer: &Renderer, style: &StyleUniform, shape: ChainShape) -> Option<Vec<u32>> {
    let quad = |corner: u32, row: u32| {
        [
            corner,
            corner + 1,
            corner + row,
            corner + 1,
            corner + row + 1,
            corner + row,
        ]
    };
    // Joins each ring of vertices to the next.
    let bands = |count: u32, quads: u32| {
        (0..count * quads)
            .flat_map(|at| quad(at + at / quads, quads + 1))
            .collect::<Vec<u32>>()
    };
    // Each particle has its own rings, which no band joins to another particle's.
    let piecewise = |count: u32, quads: u32| {
        let (piece, vertices) = (bands(count, quads), (count + 1) * (quads + 1));
        (0..renderer.ribbon_ids.map_or(shape.links, |_| style.batch))
            .flat_map(|link| piece.iter().map(move |index| index + link * vertices))
            .collect()
    };
    let pieces = (style.joints - 1) * style.segments;
    Some(match renderer.style.kind.geometry {
        Geometry::Mesh => return None,
        Geometry::Decals | Geometry::Lights | Geometry::Volume | Geometry::Slice => {
            (0..CUBE_VERTICES).collect()
        }
        Geometry::Quads => (0..style.batch)
            .flat_map(|sprite| quad(4 * sprite, 2))
            .collect(),
        Geometry::Sheets => bands(shape.rows() - 1, shape.columns - 1),
        _ if renderer.ribbon_ids.is_some() && renderer.style.is_round => {
            piecewise(style.segments + 2 * CAP_RINGS, style.sides)
        }
        _ if renderer.is_piecewise && renderer.style.is_round => {
            piecewise(style.segments + CAP_RINGS, style.sides)
        }
        _ if renderer.is_piecewise || renderer.ribbon_ids.is_some() => piecewise(style.segments, 1),
        _ if renderer.style.is_round => bands(pieces + 2 * CAP_RINGS, style.sides),
        _ => bands(pieces.max(1), 1),
    })
}
