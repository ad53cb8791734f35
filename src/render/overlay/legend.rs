//! The parts of the overlay that have text: labels, bounds and the legend.

use glam::{BVec3, Vec2, Vec3, Vec4};

use super::Measurements;
use super::draw_list::DrawList;
use crate::module::Scalar;
use crate::program::Program;
use crate::render::{Component, Orbit};
use crate::scene::{LINK_STRETCH, Overlay};

/// In the order of `COLOR_MAPS`: from low to high, in linear RGB. They stay bright, to show on a
/// dark background.
pub const RAMPS: [[[f32; 3]; 6]; 4] = [
    [
        [0.07, 0.10, 0.75],
        [0.01, 0.50, 0.80],
        [0.10, 0.85, 0.20],
        [0.85, 0.75, 0.03],
        [0.97, 0.22, 0.02],
        [0.80, 0.02, 0.03],
    ],
    [
        [0.04, 0.02, 0.14],
        [0.22, 0.02, 0.25],
        [0.60, 0.04, 0.12],
        [0.92, 0.17, 0.02],
        [0.98, 0.55, 0.03],
        [1.0, 1.0, 0.6],
    ],
    [
        [0.02, 0.10, 0.80],
        [0.16, 0.35, 0.90],
        [0.60, 0.68, 0.85],
        [0.85, 0.68, 0.60],
        [0.90, 0.25, 0.13],
        [0.75, 0.02, 0.02],
    ],
    [
        [0.03; 3], [0.09; 3], [0.2; 3], [0.39; 3], [0.65; 3], [1.0; 3],
    ],
];
const TEXT: Vec4 = Vec4::new(0.75, 0.78, 0.82, 1.0);
const DIM: Vec4 = Vec4::new(0.3, 0.33, 0.4, 1.0);
const BACKING: Vec4 = Vec4::new(0.007, 0.008, 0.011, 0.92);
const BOUNDS: Vec4 = Vec4::new(0.9, 0.55, 0.1, 1.0);

/// About three significant digits.
pub fn brief(number: f32) -> String {
    match number.abs() {
        size if size != 0.0 && !(1e-3..1e7).contains(&size) => format!("{number:.2e}"),
        size => {
            let decimals = (2.0 - size.log10().floor()).clamp(0.0, 5.0) as usize;
            (format!("{number:.decimals$}")
                .parse::<f32>()
                .unwrap_or(number)
                + 0.0)
                .to_string()
        }
    }
}

/// The numbers of a value, in brief.
pub fn brief_words(words: impl IntoIterator<Item = (Scalar, u32)>) -> String {
    let text = |(scalar, word): (Scalar, u32)| match scalar {
        Scalar::F32 => brief(f32::from_bits(word)),
        Scalar::Bool => (word != 0).to_string(),
        _ => scalar.number(word).to_string(),
    };
    words.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

pub fn draw_list(
    draw_list: &mut DrawList,
    measurements: &Measurements,
    overlay: &Overlay,
    program: &Program,
    camera: &Orbit,
    size: Vec2,
) {
    let project = |point: Vec3| camera.project(point, size);
    for (emitter, corners) in program
        .emitters
        .iter()
        .zip(&measurements.boxes)
        .filter(|_| overlay.bounds)
    {
        corners.inspect(|corners| bounds(draw_list, &emitter.name, *corners, project));
    }
    if overlay.labels.is_some() {
        labels(draw_list, measurements, project);
    }
    legend(draw_list, measurements, overlay, program, size);
}

fn bounds(
    draw_list: &mut DrawList,
    name: &str,
    [low, high]: [Vec3; 2],
    project: impl Fn(Vec3) -> Option<Vec2>,
) {
    let corner = |bits: u32| {
        project(Vec3::select(
            BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)),
            high,
            low,
        ))
    };
    for (bits, along) in (0..8)
        .flat_map(|bits| [1, 2, 4].map(|along| (bits, along)))
        .filter(|(bits, along)| bits & along == 0)
    {
        corner(bits)
            .zip(corner(bits | along))
            .inspect(|(start, end)| draw_list.line(*start, *end, BOUNDS));
    }
    let text = format!(
        "{name}  {} m",
        (high - low).to_array().map(brief).join(" × ")
    );
    corner(2)
        .inspect(|top| draw_list.text(*top - Vec2::Y * draw_list.line_height(), BOUNDS, &text));
}

fn labels(
    draw_list: &mut DrawList,
    measurements: &Measurements,
    project: impl Fn(Vec3) -> Option<Vec2>,
) {
    let mut taken: Vec<[Vec2; 2]> = Vec::new();
    for label in &measurements.labels {
        let Some(point) = project(label.position).map(Vec2::round) else {
            continue;
        };
        let text = brief_words(label.words.iter().map(|word| (label.scalar, *word)));
        let size = Vec2::new(draw_list.width(&text) + 6.0, draw_list.line_height());
        let corner = point + Vec2::new(3.0, -size.y - 2.0);
        if taken
            .iter()
            .all(|[low, high]| corner.cmpgt(*high).any() || (corner + size).cmplt(*low).any())
        {
            taken.push([corner - 3.0, corner + size + 3.0]);
            draw_list.rectangle(point - 1.0, Vec2::splat(3.0), TEXT);
            draw_list.rectangle(corner, size, BACKING);
            draw_list.text(corner + Vec2::new(3.0, 1.0), TEXT, &text);
        }
    }
}

fn notes(measurements: &Measurements, overlay: &Overlay, program: &Program) -> Vec<String> {
    let has_neighbours = program
        .emitters
        .iter()
        .any(|emitter| emitter.neighbours.is_some());
    let is_filtered = program.is_filtered();
    let notes = [
        overlay.arrows.as_ref().map(|path| {
            format!(
                "→ {path}, up to {}",
                brief(measurements.longest_arrow.unwrap_or(0.0))
            )
        }),
        overlay
            .labels
            .as_ref()
            .map(|path| format!("labels: {path}")),
        is_filtered.then(|| format!("{} pass the filter", measurements.shown)),
        overlay.neighbours.then(|| {
            if has_neighbours {
                "cells: 1 to 16 or more particles"
            } else {
                "no module searches for neighbours"
            }
            .into()
        }),
    ];
    notes.into_iter().flatten().collect()
}

fn legend(
    draw_list: &mut DrawList,
    measurements: &Measurements,
    overlay: &Overlay,
    program: &Program,
    size: Vec2,
) {
    let (notes, row, margin) = (
        notes(measurements, overlay, program),
        draw_list.line_height(),
        (10.0 * draw_list.scale).round(),
    );
    let color = overlay.color.as_ref().filter(|_| !overlay.overdraw);
    let rows = notes.len() + 5 * usize::from(color.is_some()) + 3 * usize::from(overlay.overdraw);
    let bars = 48.0 * (4.0 * draw_list.scale).round();
    let width = notes
        .iter()
        .map(|note| draw_list.width(note))
        .fold(bars, f32::max);
    let card = Vec2::new(width, rows as f32 * row) + 2.0 * margin;
    // Skip the legend if the image is too small for it.
    if rows == 0 || (1.5 * card).cmpgt(size).any() {
        return;
    }
    let mut pen = Vec2::new(margin, size.y - margin - card.y);
    draw_list.rectangle(pen, card, BACKING);
    pen += margin;
    if overlay.overdraw {
        draw_list.text(pen, TEXT, "fragments for each pixel");
        histogram(
            draw_list,
            &[0; 48],
            &RAMPS[overlay.color_map],
            pen + Vec2::Y * row,
            Vec2::new(width, row - 2.0),
        );
        for (stop, label) in (0u8..).zip(["1", "2", "4", "8", "16", "32+"]) {
            let x = f32::from(stop) / 5.0 * (width - draw_list.width(label));
            draw_list.text(pen + Vec2::new(x.round(), 2.0 * row), DIM, label);
        }
        pen.y += 3.0 * row;
    }
    if let Some(path) = color {
        let is_vector = program.emitters.iter().any(|emitter| {
            Component::find(&emitter.layout, path).is_some_and(|(_, found)| found.size > 1)
        });
        let title = match path.as_str() {
            LINK_STRETCH => "stretch of each link, in %".into(),
            _ if is_vector => format!("length of {path}"),
            _ => path.clone(),
        };
        draw_list.text(pen, TEXT, &title);
        histogram(
            draw_list,
            &measurements.histogram,
            &RAMPS[overlay.color_map],
            pen + Vec2::Y * (row + 2.0),
            Vec2::new(width, 3.0 * row - 4.0),
        );
        let [low, high] = overlay
            .range
            .or(measurements.shade)
            .map_or(["no particle has it".into(), String::new()], |range| {
                range.map(brief)
            });
        let high_x = width - draw_list.width(&high);
        draw_list.text(pen + Vec2::Y * 4.0 * row, DIM, &low);
        draw_list.text(pen + Vec2::new(high_x, 4.0 * row), DIM, &high);
        pen.y += 5.0 * row;
    }
    notes
        .iter()
        .zip(0u8..)
        .for_each(|(note, line)| draw_list.text(pen + Vec2::Y * row * f32::from(line), TEXT, note));
}

/// Draws histogram bars, coloured by value, above a strip of the colour map.
fn histogram(
    draw_list: &mut DrawList,
    counts: &[u32],
    ramp: &[[f32; 3]; 6],
    corner: Vec2,
    size: Vec2,
) {
    let (most, width, strip) = (
        counts.iter().copied().max().unwrap_or(0).max(1),
        size.x / counts.len() as f32,
        (7.0 * draw_list.scale).round(),
    );
    for (bin, count) in counts.iter().enumerate() {
        let place = 5.0 * (bin as f32 + 0.5) / counts.len() as f32;
        let color = Vec3::from(ramp[place as usize])
            .lerp(ramp[place as usize + 1].into(), place.fract())
            .extend(1.0);
        let (x, height) = (
            width * bin as f32,
            ((size.y - strip - 2.0) * *count as f32 / most as f32).ceil(),
        );
        draw_list.rectangle(
            corner + Vec2::new(x, size.y - strip),
            Vec2::new(width, strip),
            color,
        );
        draw_list.rectangle(
            corner + Vec2::new(x, size.y - strip - 2.0 - height),
            Vec2::new(width - 1.0, height),
            color,
        );
    }
}
