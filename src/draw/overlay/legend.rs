//! The parts of the overlay that have text: labels, bounds and the legend.

use glam::{BVec3, Vec2, Vec3, Vec4};

use super::Findings;
use super::sketch::Sketch;
use crate::compile::{Program, Scalar};
use crate::draw::{Orbit, Subject};
use crate::scene::{LINK_STRETCH, Overlay};

/// In the order of `COLOR_MAPS`: from low to high, in linear RGB. They stay bright, to show on a dark background.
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
    [[0.03; 3], [0.09; 3], [0.2; 3], [0.39; 3], [0.65; 3], [1.0; 3]],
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
            (format!("{number:.decimals$}").parse::<f32>().unwrap_or(number) + 0.0).to_string()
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

pub fn sketch(
    sketch: &mut Sketch,
    findings: &Findings,
    overlay: &Overlay,
    program: &Program,
    camera: &Orbit,
    size: Vec2,
) {
    let project = |point: Vec3| camera.project(point, size);
    for (emitter, corners) in program.emitters.iter().zip(&findings.boxes).filter(|_| overlay.bounds) {
        corners.inspect(|corners| bounds(sketch, &emitter.name, *corners, project));
    }
    if overlay.labels.is_some() {
        labels(sketch, findings, project);
    }
    legend(sketch, findings, overlay, program, size);
}

fn bounds(sketch: &mut Sketch, name: &str, [low, high]: [Vec3; 2], project: impl Fn(Vec3) -> Option<Vec2>) {
    let corner = |bits: u32| project(Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), high, low));
    for (bits, along) in
        (0..8).flat_map(|bits| [1, 2, 4].map(|along| (bits, along))).filter(|(bits, along)| bits & along == 0)
    {
        corner(bits).zip(corner(bits | along)).inspect(|(start, end)| sketch.line(*start, *end, BOUNDS));
    }
    let text = format!("{name}  {} m", (high - low).to_array().map(brief).join(" × "));
    corner(2).inspect(|top| sketch.text(*top - Vec2::Y * sketch.line_height(), BOUNDS, &text));
}

fn labels(sketch: &mut Sketch, findings: &Findings, project: impl Fn(Vec3) -> Option<Vec2>) {
    let mut taken: Vec<[Vec2; 2]> = Vec::new();
    for label in &findings.labels {
        let Some(point) = project(label.position).map(Vec2::round) else { continue };
        let text = brief_words(label.words.iter().map(|word| (label.scalar, *word)));
        let size = Vec2::new(sketch.width(&text) + 6.0, sketch.line_height());
        let corner = point + Vec2::new(3.0, -size.y - 2.0);
        if taken.iter().all(|[low, high]| corner.cmpgt(*high).any() || (corner + size).cmplt(*low).any()) {
            taken.push([corner - 3.0, corner + size + 3.0]);
            sketch.rectangle(point - 1.0, Vec2::splat(3.0), TEXT);
            sketch.rectangle(corner, size, BACKING);
            sketch.text(corner + Vec2::new(3.0, 1.0), TEXT, &text);
        }
    }
}

fn notes(findings: &Findings, overlay: &Overlay, program: &Program) -> Vec<String> {
    let has_neighbours = program.emitters.iter().any(|emitter| !emitter.neighbours.is_empty());
    let is_filtered = program.is_filtered();
    let notes = [
        overlay.arrows.as_ref().map(|path| format!("→ {path}, up to {}", brief(findings.longest_arrow.unwrap_or(0.0)))),
        overlay.labels.as_ref().map(|path| format!("labels: {path}")),
        is_filtered.then(|| format!("{} pass the filter", findings.shown)),
        overlay.neighbours.then(|| {
            if has_neighbours { "cells: 1 to 16 or more particles" } else { "no module searches for neighbours" }.into()
        }),
    ];
    notes.into_iter().flatten().collect()
}

fn legend(sketch: &mut Sketch, findings: &Findings, overlay: &Overlay, program: &Program, size: Vec2) {
    let (notes, row, margin) = (notes(findings, overlay, program), sketch.line_height(), (10.0 * sketch.scale).round());
    let rows = notes.len() + if overlay.color.is_some() { 5 } else { 0 };
    let bars = 48.0 * (4.0 * sketch.scale).round();
    let width = notes.iter().map(|note| sketch.width(note)).fold(bars, f32::max);
    let card = Vec2::new(width, rows as f32 * row) + 2.0 * margin;
    // A thumbnail has no room for it.
    if rows == 0 || (1.5 * card).cmpgt(size).any() {
        return;
    }
    let mut pen = Vec2::new(margin, size.y - margin - card.y);
    sketch.rectangle(pen, card, BACKING);
    pen += margin;
    if let Some(path) = &overlay.color {
        let is_vector = program
            .emitters
            .iter()
            .any(|emitter| Subject::find(&emitter.layout, path).is_some_and(|(_, found)| found.size > 1));
        let title = match path.as_str() {
            LINK_STRETCH => "stretch of each link, in %".into(),
            _ if is_vector => format!("length of {path}"),
            _ => path.clone(),
        };
        sketch.text(pen, TEXT, &title);
        histogram(
            sketch,
            &findings.histogram,
            &RAMPS[overlay.color_map],
            pen + Vec2::Y * (row + 2.0),
            Vec2::new(width, 3.0 * row - 4.0),
        );
        let [low, high] = overlay
            .range
            .or(findings.shade)
            .map_or(["no particle has it".into(), String::new()], |range| range.map(brief));
        let high_x = width - sketch.width(&high);
        sketch.text(pen + Vec2::Y * 4.0 * row, DIM, &low);
        sketch.text(pen + Vec2::new(high_x, 4.0 * row), DIM, &high);
        pen.y += 5.0 * row;
    }
    notes.iter().zip(0u8..).for_each(|(note, line)| sketch.text(pen + Vec2::Y * row * f32::from(line), TEXT, note));
}

/// Bars in the colours of their values, which stand on a strip of the colour map.
fn histogram(sketch: &mut Sketch, counts: &[u32], ramp: &[[f32; 3]; 6], corner: Vec2, size: Vec2) {
    let (most, width, strip) =
        (counts.iter().copied().max().unwrap_or(0).max(1), size.x / counts.len() as f32, (7.0 * sketch.scale).round());
    for (bin, count) in counts.iter().enumerate() {
        let place = 5.0 * (bin as f32 + 0.5) / counts.len() as f32;
        let color = Vec3::from(ramp[place as usize]).lerp(ramp[place as usize + 1].into(), place.fract()).extend(1.0);
        let (x, height) = (width * bin as f32, ((size.y - strip - 2.0) * *count as f32 / most as f32).ceil());
        sketch.rectangle(corner + Vec2::new(x, size.y - strip), Vec2::new(width, strip), color);
        sketch.rectangle(corner + Vec2::new(x, size.y - strip - 2.0 - height), Vec2::new(width - 1.0, height), color);
    }
}
