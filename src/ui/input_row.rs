//! One input or user value: its name, and a control that suits its type.

use imgui::{ColorEditFlags, Drag, MouseButton, SliderFlags, Ui};

use super::curve_editor::CurveEditor;
use super::{theme, widgets};
use crate::color::{linear_to_srgb, srgb_to_linear};
use crate::live::{Event, Session};
use crate::module::{Scalar, Type};
use crate::program::{Control, Curve, InputOutline, Value};
use crate::render::brief;

/// Where controls start, from the panel's left edge.
const CONTROL_X: f32 = 134.0;

pub fn show(ui: &Ui, input: &InputOutline, session: &mut Session, curves: &mut CurveEditor) {
    let _id = ui.push_id(&input.name);
    let values = match (&input.control, &session.running) {
        (Control::Value(index), Some(running)) => Some((
            running.simulation.values()[*index].clone(),
            running.simulation.program().values[*index].words.clone(),
        )),
        _ => None,
    };
    let is_set_by_hand = session.is_set_by_hand(&input.path);
    let is_unset = values.as_ref().is_some_and(|(value, _)| value.awaits_given);
    ui.align_text_to_frame_padding();
    let color = if is_set_by_hand {
        theme::ACCENT
    } else {
        theme::DIM
    };
    ui.text_colored(
        color,
        widgets::fit(ui, &input.name, CONTROL_X - ui.cursor_pos()[0] - 4.0),
    );
    widgets::tooltip(ui, &description(input, is_set_by_hand, is_unset));
    if is_set_by_hand && ui.is_item_clicked_with_button(MouseButton::Right) {
        ui.open_popup("changed");
    }
    ui.popup("changed", || menu(ui, &input.path, session));
    ui.same_line_with_pos(CONTROL_X);
    let width = ui.content_region_avail()[0].max(1.0);
    let _faded = is_unset.then(|| ui.push_style_var(imgui::StyleVar::Alpha(0.5)));
    match (&input.control, values) {
        (Control::Expression(text), _) => {
            ui.text_colored(theme::CODE, widgets::fit(ui, text, width));
            widgets::tooltip(ui, text);
        }
        (Control::Curve(curve), _) => curve_row(ui, input, curve, width, session, curves),
        (
            _,
            Some((
                Value {
                    path,
                    ty,
                    mut words,
                    ..
                },
                in_file,
            )),
        ) => {
            if ui.group(|| edit(ui, input, &ty, &mut words, &in_file, width)) {
                session.set_words(&path, Some(words));
            }
        }
        (_, None) => ui.new_line(),
    }
}

fn menu(ui: &Ui, path: &str, session: &mut Session) {
    if ui.menu_item("Save it to the file") {
        let saved = session.save(Some(path));
        session.events.extend(saved.err().map(Event::Notice));
    }
    if ui.menu_item("Go back to the file's value") {
        session.set_words(path, None);
        session.set_curve(path, None);
    }
}

fn description(input: &InputOutline, is_set_by_hand: bool, is_unset: bool) -> String {
    let mut lines = vec![
        input
            .hints
            .unit
            .as_ref()
            .map_or(input.name.clone(), |unit| {
                format!("{} ({unit})", input.name)
            }),
    ];
    lines.extend(Some(input.hints.doc.clone()).filter(|doc| !doc.is_empty()));
    lines.extend(is_unset.then(|| "Not set. Changing it sets it.".into()));
    lines
        .extend(is_set_by_hand.then(|| {
            "Changed here, not in the file. Right-click to save it or to go back.".into()
        }));
    lines.join("\n")
}

/// Says whether the words changed.
fn edit(
    ui: &Ui,
    input: &InputOutline,
    ty: &Type,
    words: &mut [u32],
    in_file: &[u32],
    width: f32,
) -> bool {
    match *ty {
        Type::Vector(3 | 4, Scalar::F32) if widgets::is_color(&input.name) => color(ui, words),
        Type::Scalar(scalar) => number(ui, input, scalar, &mut words[0], in_file, width),
        _ => {
            let in_a_row = matches!(ty, Type::Vector(..));
            let parts = ty.parts();
            let width = if in_a_row {
                (width + 3.0) / parts.len() as f32 - 3.0
            } else {
                width
            };
            let (mut changed, mut at) = (false, 0);
            for (selector, part) in parts {
                let _id = ui.push_id(selector);
                if in_a_row && at > 0 {
                    ui.same_line_with_spacing(0.0, 3.0);
                }
                let range = at..at + part.words();
                // A vector's components share one range.
                changed |= edit(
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
    // Without a declared range, the slider reaches a few times the file's value.
    let largest = in_file
        .iter()
        .map(|word| scalar.number(*word).abs())
        .fold(0.0, f64::max)
        .min(1e30);
    let reach = if largest == 0.0 && scalar == Scalar::F32 {
        1.0
    } else {
        4.0 * largest.max(f64::from(scalar != Scalar::F32))
    };
    let is_signed = in_file.len() > 1 || scalar.number(in_file[0]) < 0.0;
    let [low, high] = input
        .hints
        .range
        .map_or([if is_signed { -reach } else { 0.0 }, reach], |range| {
            range.map(f64::from)
        });
    let mut value = scalar.number(*word);
    let is_fraction = scalar == Scalar::F32;
    ui.set_next_item_width(width);
    let changed = if in_file.len() > 1 {
        Drag::new("##value")
            .speed((high - low) as f32 / 400.0)
            .display_format(if is_fraction { "%.3g" } else { "%.0f" })
            .build(ui, &mut value)
    } else {
        let decimals = if is_fraction && value != 0.0 {
            (2.0 - value.abs().log10().floor()).clamp(0.0, 8.0) as usize
        } else {
            0
        };
        let spans_decades = low >= 0.0 && high >= 1000.0;
        let flags = SliderFlags::NO_ROUND_TO_FORMAT
            | if spans_decades {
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
        *word = match scalar {
            // A dragged value is rounded as it is shown, so that it is tidy when saved. A typed one
            // is kept.
            Scalar::F32 if ui.is_mouse_down(MouseButton::Left) && in_file.len() == 1 => {
                brief(value as f32)
                    .parse()
                    .unwrap_or(value as f32)
                    .to_bits()
            }
            Scalar::F32 => (value as f32).to_bits(),
            Scalar::I32 => value.round() as i32 as u32,
            _ => value.round() as u32,
        };
    }
    changed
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
        *word = if channel < 3 {
            srgb_to_linear(shown[channel].into()) as f32
        } else {
            shown[channel]
        }
        .to_bits();
    }
    changed
}

fn curve_row(
    ui: &Ui,
    input: &InputOutline,
    in_file: &Curve,
    width: f32,
    session: &mut Session,
    editor: &mut CurveEditor,
) {
    let mut curve = session.edited_curve(&input.path).unwrap_or(in_file).clone();
    let (corner, size, is_color) = (
        ui.cursor_screen_pos(),
        [width, ui.frame_height()],
        widgets::is_color(&input.name) && curve.size >= 3,
    );
    if ui.invisible_button("curve", size) {
        ui.open_popup("keys");
    }
    widgets::tooltip(ui, "Click to edit its keys.");
    widgets::curve(ui, &curve, curve.time_range(), is_color, corner, size);
    if let Some(_popup) = ui.begin_popup("keys")
        && editor.show(ui, &mut curve, is_color)
    {
        session.set_curve(&input.path, Some(curve));
    }
}
