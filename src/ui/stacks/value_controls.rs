//! The sliders, fields and swatches for a literal, or for the two ends of a random range.

use imgui::{ColorEditFlags, Drag, MouseButton, SliderFlags, Ui};

use crate::color::{linear_to_srgb, srgb_to_linear};
use crate::module::{Scalar, Type};
use crate::program::{InputOutline, Value};
use crate::render::brief;
use crate::ui::{theme, widgets};

const GAP: f32 = 3.0;

/// The width at which no number is cut off. It does not change during a drag.
pub fn width_needed(ui: &Ui, input: &InputOutline, value: &Value) -> f32 {
    let components = match &value.ty {
        _ if input.is_color() => 1,
        Type::Vector(size, _) | Type::Matrix { rows: size, .. } => *size,
        _ => 2,
    };
    components as f32 * (ui.calc_text_size("-0.000")[0] + 2.0 * GAP)
}

/// `ends` has one value, or the two of a range. Returns whether any changed.
pub fn edit(
    ui: &Ui,
    input: &InputOutline,
    ty: &Type,
    ends: &mut [Vec<u32>],
    in_file: &[&[u32]],
    width: f32,
) -> bool {
    if let (Type::Scalar(scalar), [low, high]) = (ty, &mut *ends) {
        let limits = Limits::new(input, *scalar, &in_file.concat(), false);
        return range(ui, *scalar, [&mut low[0], &mut high[0]], limits, width);
    }
    let mut is_changed = false;
    for (index, (words, in_file)) in ends.iter_mut().zip(in_file).enumerate() {
        let _id = ui.push_id_usize(index);
        if index > 0 && input.is_color() {
            ui.same_line();
        }
        is_changed |= value(ui, input, ty, words, in_file, width);
    }
    is_changed
}

fn value(
    ui: &Ui,
    input: &InputOutline,
    ty: &Type,
    words: &mut [u32],
    in_file: &[u32],
    width: f32,
) -> bool {
    match *ty {
        _ if input.is_color() => color(ui, words),
        Type::Scalar(scalar) => number(ui, input, scalar, &mut words[0], in_file, width),
        _ => {
            let (in_a_row, parts) = (matches!(ty, Type::Vector(..)), ty.parts());
            let width = if in_a_row {
                (width + GAP) / parts.len() as f32 - GAP
            } else {
                width
            };
            let (mut changed, mut at) = (false, 0);
            for (selector, part) in parts {
                let _id = ui.push_id(selector);
                if in_a_row && at > 0 {
                    ui.same_line_with_spacing(0.0, GAP);
                }
                let range = at..at + part.words();
                // A vector's components share one range.
                changed |= value(
                    ui,
                    input,
                    &part,
                    &mut words[range.clone()],
                    if in_a_row { in_file } else { &in_file[range] },
                    width,
                );
                at += part.words();
            }
            changed
        }
    }
}

/// The ends of a slider.
#[derive(Clone, Copy)]
struct Limits {
    low: f64,
    high: f64,
}

impl Limits {
    /// Without a declared range, the slider reaches a few times the file's value.
    fn new(input: &InputOutline, scalar: Scalar, in_file: &[u32], is_vector: bool) -> Self {
        let numbers = || in_file.iter().map(|word| scalar.number(*word));
        let largest = numbers().map(f64::abs).fold(0.0, f64::max).min(1e30);
        let reach = if largest == 0.0 && scalar == Scalar::F32 {
            1.0
        } else {
            4.0 * largest.max(f64::from(scalar != Scalar::F32))
        };
        let is_signed = is_vector || numbers().any(|number| number < 0.0);
        let [low, high] = input
            .hints
            .range
            .map_or([if is_signed { -reach } else { 0.0 }, reach], |range| {
                range.map(f64::from)
            });
        Self { low, high }
    }

    fn spans_decades(self) -> bool {
        self.low >= 0.0 && self.high >= 1000.0
    }

    /// A range slider gives more room to small values, since lifetimes and sizes are mostly small.
    fn power(self) -> f64 {
        if self.spans_decades() {
            4.0
        } else if self.low >= 0.0 {
            2.0
        } else {
            1.0
        }
    }

    fn share_of(self, number: f64) -> f32 {
        ((number - self.low) / (self.high - self.low))
            .clamp(0.0, 1.0)
            .powf(self.power().recip()) as f32
    }

    fn at(self, share: f32) -> f64 {
        self.low + (self.high - self.low) * f64::from(share.clamp(0.0, 1.0)).powf(self.power())
    }
}

/// A dragged value is rounded as it is shown, so that it is tidy when saved. A typed one is kept.
fn word_of(ui: &Ui, scalar: Scalar, number: f64) -> u32 {
    match scalar {
        Scalar::F32 if ui.is_mouse_down(MouseButton::Left) => brief(number as f32)
            .parse()
            .unwrap_or(number as f32)
            .to_bits(),
        Scalar::F32 => (number as f32).to_bits(),
        Scalar::I32 => number.round() as i32 as u32,
        _ => number.round() as u32,
    }
}

fn number(
    ui: &Ui,
    input: &InputOutline,
    scalar: Scalar,
    word: &mut u32,
    in_file: &[u32],
    width: f32,
) -> bool {
    if scalar == Scalar::Bool {
        let clicked = ui.checkbox("##value", &mut (*word != 0));
        *word ^= u32::from(clicked);
        return clicked;
    }
    let (limits @ Limits { low, high }, mut value) = (
        Limits::new(input, scalar, in_file, in_file.len() > 1),
        scalar.number(*word),
    );
    let is_fraction = scalar == Scalar::F32;
    ui.set_next_item_width(width);
    let changed = if in_file.len() > 1 {
        let format = if is_fraction { "%.3g" } else { "%.0f" };
        Drag::new("##value")
            .speed((high - low) as f32 / 400.0)
            .display_format(format)
            .build(ui, &mut value)
    } else {
        let decimals = if is_fraction && value != 0.0 {
            (2.0 - value.abs().log10().floor()).clamp(0.0, 8.0) as usize
        } else {
            0
        };
        let flags = SliderFlags::NO_ROUND_TO_FORMAT
            | if limits.spans_decades() {
                SliderFlags::LOGARITHMIC
            } else {
                SliderFlags::empty()
            };
        ui.slider_config("##value", low, high)
            .display_format(format!("%.{decimals}f"))
            .flags(flags)
            .build(&mut value)
    };
    let changed = changed && (value as f32).is_finite();
    if changed {
        *word = word_of(ui, scalar, value);
    }
    changed
}

/// A slider with two handles. A drag moves the nearer one, and Ctrl-click opens fields for both.
fn range(ui: &Ui, scalar: Scalar, words: [&mut u32; 2], limits: Limits, width: f32) -> bool {
    let ([left, top], height) = (ui.cursor_screen_pos(), ui.frame_height());
    let before = [*words[0], *words[1]].map(|word| scalar.number(word));
    let (mut ends, x_of) = (before, |number: f64| {
        left + GAP + (width - 2.0 * GAP) * limits.share_of(number)
    });
    ui.invisible_button("range", [width, height]);
    if ui.is_item_activated() && ui.io().key_ctrl {
        ui.open_popup("ends");
    } else if ui.is_item_active() && !ui.io().key_ctrl {
        let mouse = ui.io().mouse_pos[0];
        // The end that the drag began nearer to. Two that coincide part in the direction of the drag.
        let held = widgets::held_for_drag(ui, || {
            usize::from(mouse > x_of(ends[0]).midpoint(x_of(ends[1])))
        });
        let pointed = limits.at((mouse - left - GAP) / (width - 2.0 * GAP));
        ends[held] = pointed;
        // A handle pushes the other.
        ends[1 - held] = if held == 0 {
            ends[1].max(pointed)
        } else {
            ends[0].min(pointed)
        };
    } else {
        widgets::tooltip(ui, "Drag either end. Ctrl-click to type them.");
    }
    ui.popup("ends", || {
        if ui.is_window_appearing() {
            ui.set_keyboard_focus_here();
        }
        ui.set_next_item_width(160.0);
        ui.input_scalar_n("##ends", &mut ends)
            .display_format("%g")
            .build();
        if ui.is_key_pressed(imgui::Key::Enter) {
            ui.close_current_popup();
        }
    });
    let (list, [from, to]) = (ui.get_window_draw_list(), ends.map(x_of));
    list.add_rect([left, top], [left + width, top + height], theme::FIELD)
        .filled(true)
        .rounding(3.0)
        .build();
    list.add_rect(
        [from, top + 2.0],
        [to, top + height - 2.0],
        [0.18, 0.37, 0.54, 0.45],
    )
    .filled(true)
    .build();
    for x in [from, to] {
        list.add_rect(
            [x - 2.0, top + 2.0],
            [x + 2.0, top + height - 2.0],
            theme::FILL,
        )
        .filled(true)
        .rounding(2.0)
        .build();
    }
    let [low, high] = ends.map(|end| {
        if scalar == Scalar::F32 {
            brief(end as f32)
        } else {
            end.round().to_string()
        }
    });
    let text = format!("{low} to {high}");
    list.add_text(
        [
            left + (width - ui.calc_text_size(&text)[0]) / 2.0,
            top + 2.0,
        ],
        theme::TEXT,
        text,
    );
    let changed = words
        .into_iter()
        .zip(ends.into_iter().zip(before))
        .filter(|(_, (end, before))| end != before && (*end as f32).is_finite());
    changed
        .map(|(word, (end, _))| *word = word_of(ui, scalar, end))
        .count()
        > 0
}

pub fn color(ui: &Ui, words: &mut [u32]) -> bool {
    let mut shown = [1.0; 4];
    for (channel, word) in words.iter().enumerate() {
        shown[channel] = if channel < 3 {
            linear_to_srgb(f32::from_bits(*word))
        } else {
            f32::from_bits(*word)
        };
    }
    let alpha = if words.len() == 4 {
        ColorEditFlags::ALPHA_BAR | ColorEditFlags::ALPHA_PREVIEW_HALF
    } else {
        ColorEditFlags::NO_ALPHA
    };
    let flags = ColorEditFlags::NO_INPUTS | ColorEditFlags::FLOAT | ColorEditFlags::HDR | alpha;
    let changed = ui
        .color_edit4_config("##value", &mut shown)
        .flags(flags)
        .build();
    for (channel, word) in words.iter_mut().enumerate().filter(|_| changed) {
        // A colour that `#rrggbb` can hold is rounded to that, so that a save does not change it.
        let value = if shown[channel] <= 1.0 {
            (f64::from(shown[channel]) * 255.0).round() / 255.0
        } else {
            shown[channel].into()
        };
        *word = (if channel < 3 {
            srgb_to_linear(value)
        } else {
            value
        } as f32)
            .to_bits();
    }
    changed
}
