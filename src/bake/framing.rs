//! Finds a view that holds all frames, and what a frame covers.

use glam::{Mat3, Vec2, Vec3, Vec4};

use super::Settings;
use super::layers::{Renderers, View};
use super::run::{Progress, Run};
use crate::render::{Backdrop, Layer, Orbit, Shown};
use crate::scene::Phase;

/// The longer side of the pictures that a view is searched with.
const PROBE_SIDE: f32 = 192.0;
/// In metres. A particle beyond it has flown off.
const FARTHEST: f32 = 1e5;
const MAX_ROUNDS: u32 = 7;
/// Light or alpha below this rounds to nothing in 8 bits.
pub const VISIBLE: f32 = 0.5 / 255.0;

/// The top left and the bottom right of the pixels with more than `least`, as shares of the picture.
pub fn covered(pixels: &[Vec4], [width, height]: [u32; 2], least: f32) -> Option<[Vec2; 2]> {
    let size = Vec2::new(width as f32, height as f32);
    let filled = (0..)
        .zip(pixels)
        .filter(|(_, pixel)| pixel.max_element() > least);
    filled
        .map(|(at, _)| Vec2::new((at % width) as f32, (at / width) as f32))
        .map(|corner| [corner / size, (corner + 1.0) / size])
        .reduce(joined)
}

fn joined([low, high]: [Vec2; 2], other: [Vec2; 2]) -> [Vec2; 2] {
    [low.min(other[0]), high.max(other[1])]
}

pub fn touched_edges([low, high]: [Vec2; 2]) -> impl Iterator<Item = &'static str> {
    let edges = [
        ("left", low.x <= 0.0),
        ("top", low.y <= 0.0),
        ("right", high.x >= 1.0),
        ("bottom", high.y >= 1.0),
    ];
    edges
        .into_iter()
        .filter(|(_, touches)| *touches)
        .map(|(name, _)| name)
}

/// The box around all frames' particles, along the view's right, up and forward from its target. One that jumps
/// out of a view between two frames touches no edge, so pixels alone would miss it.
fn particle_bounds(
    renderers: &Renderers<'_>,
    from: u32,
    orbit: Orbit,
    [frames, every]: [u32; 2],
    progress: Progress<'_>,
) -> Result<Option<[Vec3; 2]>, String> {
    let (mut run, mut bounds) = (Run::new(renderers.replica, from, every)?, None::<[Vec3; 2]>);
    let (mut reader, to_view) = (
        renderers.reader(run.simulation()?, orbit)?,
        axes(orbit).transpose(),
    );
    for frame in
        (0..frames).take_while(|_| renderers.replica.shown().any(|own| own.cells.is_none()))
    {
        for draw in
            reader.poses(run.advance_to(frame, frames, |share| progress("framing", share))?)?
        {
            for pose in draw.values.iter().filter(|pose| {
                pose.is_drawn != 0 && (pose.color[3] > 0.0 || draw.renderer.style.is_opaque())
            }) {
                let (center, radius) = (
                    to_view * (pose.center - orbit.target),
                    0.5 * pose.axes().x_axis.length(),
                );
                if center.length() + radius < FARTHEST {
                    let [low, high] = bounds.unwrap_or([center; 2]);
                    bounds = Some([low.min(center - radius), high.max(center + radius)]);
                }
            }
        }
    }
    Ok(bounds)
}

fn axes(orbit: Orbit) -> Mat3 {
    Mat3::from_cols(orbit.right(), orbit.up(), orbit.forward())
}

/// The camera's view. Without a camera, or if asked, an orthographic one is fitted to so many `frames`.
pub fn view(
    renderers: &Renderers<'_>,
    settings: &Settings,
    [frames, every]: [u32; 2],
    progress: Progress<'_>,
) -> Result<View, String> {
    let (replica, frame_size) = (renderers.replica, settings.frame_size());
    let orbit = match settings
        .camera
        .or(replica.program().camera.map(Orbit::from))
    {
        Some(orbit) if !settings.fits => {
            return Ok(View {
                orbit,
                ortho: settings.ortho,
            });
        }
        Some(orbit) => orbit,
        None => replica.start()?.framing_of_run(
            frame_size,
            settings.from..=settings.from.saturating_add(frames.saturating_mul(every)),
        )?,
    };
    let shape = Vec2::from(frame_size.map(|side| side as f32));
    let probe = (shape * PROBE_SIDE / shape.max_element())
        .round()
        .max(Vec2::splat(4.0));
    let (mut view, size) = (View { orbit, ortho: None }, probe.as_uvec2().to_array());
    let backdrop = if settings.has_holdout {
        Backdrop::HOLDOUT
    } else {
        Backdrop {
            ground: Shown::Absent,
            colliders: Shown::Absent,
        }
    };
    // What a renderer draws is known only from its pixels. So the view widens until it holds them all, and then closes in.
    let near_height = 2.0 * view.height();
    let mut height = near_height;
    if let Some([low, high]) =
        particle_bounds(renderers, settings.from, orbit, [frames, every], progress)?
    {
        let (mut middle, mut extent) = (low.midpoint(high), high - low);
        // Grids and decals have no poses, so the camera's view has to be searched too.
        if replica
            .shown()
            .any(|own| own.cells.is_some() || own.style.phase() == Phase::Decal)
        {
            (middle, extent) = (
                Vec3::ZERO,
                (2.0 * low.abs().max(high.abs())).max(Vec3::Y * near_height / 1.5),
            );
        }
        view.orbit.target += axes(orbit) * middle;
        view.orbit.distance = orbit.distance.max(extent.z);
        height = (1.5 * extent.y.max(extent.x * shape.y / shape.x)).max(1e-4);
    }
    for round in 0..MAX_ROUNDS {
        view.ortho = Some(height);
        let mut run = Run::new(replica, settings.from, every)?;
        let (mut layer, mut whole) = (
            renderers.layer(Layer::Color, run.simulation()?, backdrop, size, 1)?,
            None,
        );
        for frame in 0..frames {
            let pixels = layer.draw(
                run.advance_to(frame, frames, |share| progress("framing", share))?,
                &view,
            )?;
            whole = whole
                .into_iter()
                .chain(covered(&pixels, size, VISIBLE / 2.0))
                .reduce(joined);
        }
        let Some([low, high]) = whole.filter(|whole| touched_edges(*whole).next().is_none()) else {
            // A few far particles can make the view too wide to see the rest.
            let is_too_wide = whole.is_none() && round == 0 && height > near_height;
            (view.orbit, height) = if is_too_wide {
                (orbit, near_height)
            } else {
                (view.orbit, 4.0 * height)
            };
            continue;
        };
        let metres = height * probe / probe.y;
        let (middle, extent) = (
            (low.midpoint(high) - 0.5) * metres,
            (high - low + 2.0 / probe) * metres,
        );
        view.orbit.target += view.orbit.right() * middle.x - view.orbit.up() * middle.y;
        let needed = extent.y.max(extent.x * shape.y / shape.x);
        if needed > 0.3 * height {
            // A margin of two pixels keeps neighbouring frames apart under filtering.
            let fitted = needed * (1.0 + 4.0 / shape.min_element()).min(1.5);
            return Ok(View {
                ortho: settings.ortho.or(Some(fitted)),
                ..view
            });
        }
        height = 1.5 * needed;
    }
    Ok(View {
        orbit,
        ortho: settings.ortho.or(Some(orbit.height())),
    })
}
