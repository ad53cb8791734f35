//! The small widgets that panels share.

use imgui::{StyleColor, Ui};

use super::theme::*;
use crate::color::linear_to_srgb;
use crate::live::StageTimes;
use crate::live::Verdict;
use crate::program::{Curve, Emitter, Program};
use crate::render::brief_words;
use crate::scene::EmitterId;
use crate::sim::AttributeValue;

/// A fixed window without a title, from its top left corner and size.
pub fn panel<'a>(
    ui: &'a Ui,
    name: &'a str,
    position: [f32; 2],
    size: [f32; 2],
) -> imgui::Window<'a, 'a, &'a str> {
    let always = imgui::Condition::Always;
    ui.window(name)
        .flags(imgui::WindowFlags::NO_DOCKING | imgui::WindowFlags::NO_SAVED_SETTINGS)
        .position(position, always)
        .size(size, always)
        .title_bar(false)
        .resizable(false)
        .movable(false)
        .no_nav()
        .focus_on_appearing(false)
}

pub fn heading(ui: &Ui, fonts: Fonts, color: [f32; 4], text: &str) {
    let _font = ui.push_font(fonts.small);
    ui.dummy([0.0, 2.0]);
    ui.text_colored(color, text.to_uppercase().replace('_', " "));
}

pub fn wrapped(ui: &Ui, color: [f32; 4], text: &str) {
    let _color = ui.push_style_color(StyleColor::Text, color);
    ui.text_wrapped(text);
}

/// Greys the controls while the result lives. A lower alpha would also show through their popups.
pub fn faded(ui: &Ui) -> [imgui::ColorStackToken<'_>; 3] {
    [
        (StyleColor::Text, DIM),
        (StyleColor::CheckMark, DIM),
        (StyleColor::SliderGrab, BAR),
    ]
    .map(|(part, color)| ui.push_style_color(part, color))
}

pub fn tooltip(ui: &Ui, text: &str) {
    if ui.is_item_hovered() && !text.is_empty() {
        ui.tooltip(|| {
            let _wrap = ui.push_text_wrap_pos_with_pos(380.0);
            ui.text(text);
        });
    }
}

pub fn right_aligned(ui: &Ui, color: [f32; 4], text: &str) {
    let [x, y] = ui.cursor_pos();
    ui.set_cursor_pos([
        x + (ui.content_region_avail()[0] - ui.calc_text_size(text)[0]).max(0.0),
        y,
    ]);
    ui.text_colored(color, text);
}

/// A name on the left, and its value on the right.
pub fn row(ui: &Ui, name: &str, color: [f32; 4], value: &str) {
    ui.text_wrapped(name);
    value_after(ui, name, color, value);
}

/// The value for the name that was just shown. If both do not fit, it goes on the next lines.
pub fn value_after(ui: &Ui, name: &str, color: [f32; 4], value: &str) {
    let spare = ui.content_region_avail()[0] - ui.calc_text_size(value)[0];
    if spare < 0.0 {
        return wrapped(ui, color, value);
    }
    if ui.calc_text_size(name)[0] + 8.0 <= spare {
        ui.same_line();
    }
    right_aligned(ui, color, value);
}

/// The text, cut short with an ellipsis if it is wider than the room.
pub fn fit(ui: &Ui, text: &str, room: f32) -> String {
    let mut fitted: String = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .chars()
        .take(200)
        .collect();
    if ui.calc_text_size(&fitted)[0] > room {
        while fitted.pop().is_some() && ui.calc_text_size(format!("{fitted}…"))[0] > room {}
        fitted.push('…');
    }
    fitted
}

/// Such as `1,048,576`.
pub fn thousands(number: impl Into<u64>) -> String {
    let number: u64 = number.into();
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", thousands(number / 1000), number % 1000)
    }
}

pub fn milliseconds(time: Option<f64>) -> String {
    time.map_or("unavailable".into(), |time| format!("{time:.2} ms"))
}

/// How a stage's time compares with that before the last save. It is grey if noise could explain it.
pub fn change(stage: &StageTimes) -> ([f32; 4], String) {
    // The first few samples after a reload are unreliable.
    let now = stage
        .samples
        .measurement()
        .filter(|_| stage.samples.0.len() >= 8);
    let Some((now, before)) = now.zip(stage.before) else {
        return (DIM, stage.before.map_or("", |_| "…").into());
    };
    let percent = format!("{:+.0}%", 100.0 * now.change_from(before));
    match now.verdict(before) {
        Verdict::Slower => (WARNING, percent),
        Verdict::Faster => (GOOD, percent),
        Verdict::WithinNoise => (DIM, percent),
        Verdict::TooFewSamples => (DIM, "…".into()),
    }
}

pub fn text_of(reading: &AttributeValue) -> String {
    brief_words(reading.scalars().take(16))
}

pub fn color_of(reading: &AttributeValue) -> [f32; 4] {
    if reading.is_finite() { TEXT } else { ERROR }
}

pub fn component_color(component: usize, components: usize) -> [f32; 4] {
    if components == 1 {
        ACCENT
    } else {
        [ERROR, GOOD, ACCENT, TEXT][component]
    }
}

/// Whether a key was pressed as a shortcut, and not to type text.
pub fn is_pressed(ui: &Ui, key: imgui::Key) -> bool {
    ui.is_key_pressed_no_repeat(key)
        && !ui.io().want_text_input
        && !ui.io().key_ctrl
        && !ui.io().key_alt
        && !ui.io().key_super
}

/// Whether a key was pressed with Ctrl, or with Command on a Mac.
pub fn is_shortcut(ui: &Ui, key: imgui::Key, with_shift: bool) -> bool {
    // In a slow frame, the modifier can go up in the same frame as the key goes down.
    use imgui::Key::{LeftCtrl, LeftSuper, RightCtrl, RightSuper};
    let was_held = [LeftCtrl, RightCtrl, LeftSuper, RightSuper]
        .into_iter()
        .any(|modifier| ui.is_key_released(modifier));
    let was_shifted =
        ui.is_key_released(imgui::Key::LeftShift) || ui.is_key_released(imgui::Key::RightShift);
    (ui.io().key_ctrl || ui.io().key_super || was_held)
        && (ui.io().key_shift || was_shifted) == with_shift
        && ui.is_key_pressed_no_repeat(key)
}

/// A dialog in the middle of the window, which blocks the rest. It is open while `contents` returns
/// true.
pub fn dialog(ui: &Ui, name: &str, width: f32, contents: impl FnOnce() -> bool) -> bool {
    let [x, y] = ui.io().display_size;
    // SAFETY: these only set values for the next window. imgui-rs has no wrappers for a popup's.
    unsafe {
        imgui::sys::igSetNextWindowPos([x / 2.0, y / 3.0].into(), 0, [0.5; 2].into());
        imgui::sys::igSetNextWindowSize([width.min(x), 0.0].into(), 0);
    }
    ui.open_popup(name);
    let popup = ui
        .modal_popup_config(name)
        .title_bar(false)
        .resizable(false)
        .save_settings(false);
    popup
        .build(|| {
            let is_open = contents();
            if !is_open {
                ui.close_current_popup();
            }
            is_open
        })
        .unwrap_or(true)
}

pub fn menu_button(ui: &Ui, label: &str, entries: impl FnOnce()) {
    if ui.button(label) {
        ui.open_popup(label);
    }
    ui.popup(label, entries);
}

/// Opens a popup when the last item is right-clicked.
pub fn context_menu(ui: &Ui, popup: &str) {
    if ui.is_item_clicked_with_button(imgui::MouseButton::Right) {
        ui.open_popup(popup);
    }
}

pub const END_BUTTON_WIDTH: f32 = 21.0;

/// A small button at the end of the last row. `place` counts from the right.
pub fn end_button(ui: &Ui, place: u8, label: &str, is_on: bool, hint: &str) -> bool {
    ui.same_line_with_pos(
        ui.content_region_max()[0] - f32::from(place + 1) * END_BUTTON_WIDTH + 2.0,
    );
    let _padding = ui.push_style_var(imgui::StyleVar::FramePadding([
        0.0,
        ui.clone_style().frame_padding[1],
    ]));
    let colors = if is_on {
        [WARNING, WARNING, BAR]
    } else {
        [[0.0; 4], FILL, DIM]
    };
    let style = [
        StyleColor::Button,
        StyleColor::ButtonHovered,
        StyleColor::Text,
    ]
    .into_iter()
    .zip(colors);
    let style: Vec<_> = style
        .map(|(part, color)| ui.push_style_color(part, color))
        .collect();
    let is_clicked = ui.button_with_size(label, [END_BUTTON_WIDTH - 2.0, 0.0]);
    drop(style);
    tooltip(ui, hint);
    is_clicked
}

/// The popup that a click on a `label` opens.
pub const LABEL_MENU: &str = "label menu";
/// Where controls start, from the panel's left edge.
const CONTROL_X: f32 = 122.0;

/// The name in front of a control, and the width that is left for it. The control goes on the next
/// line if less than `needed` would be.
pub fn label(ui: &Ui, name: &str, color: [f32; 4], hint: &str, needed: f32) -> f32 {
    ui.align_text_to_frame_padding();
    let end = ui.cursor_pos()[0] + ui.calc_text_size(name)[0];
    wrapped(ui, color, name);
    tooltip(ui, hint);
    context_menu(ui, LABEL_MENU);
    if ui.is_item_hovered() {
        ui.set_mouse_cursor(Some(imgui::MouseCursor::Hand));
    }
    if ui.is_item_clicked() {
        ui.open_popup(LABEL_MENU);
    }
    let start = CONTROL_X.max(end + 6.0);
    if ui.content_region_max()[0] - start >= needed {
        ui.same_line_with_pos(start);
    }
    ui.content_region_avail()[0].max(1.0)
}

/// Code, wrapped. Returns whether it was clicked.
pub fn code(ui: &Ui, text: &str) -> bool {
    wrapped(ui, CODE, text);
    if ui.is_item_hovered() {
        ui.set_mouse_cursor(Some(imgui::MouseCursor::TextInput));
        tooltip(ui, "Click to edit it.");
    }
    ui.is_item_clicked()
}

/// A choice that is made when the last item is pressed, and that holds until it is released.
pub fn held_for_drag(ui: &Ui, choose: impl FnOnce() -> usize) -> usize {
    thread_local! {
        static HELD: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
    }
    if ui.is_item_activated() {
        HELD.set(choose());
    }
    HELD.get()
}

/// Text that can be clicked.
pub fn link(ui: &Ui, color: [f32; 4], text: &str) -> bool {
    ui.text_colored(color, text);
    if ui.is_item_hovered() {
        ui.set_mouse_cursor(Some(imgui::MouseCursor::Hand));
        tooltip(ui, "Open it in your editor");
    }
    ui.is_item_clicked()
}

/// A field for a WGSL condition, which changes when the typing is done.
pub fn condition(ui: &Ui, text: &mut String) {
    let mut typed = text.clone();
    ui.input_text("##condition", &mut typed)
        .hint("Particle.age > 1.0")
        .build();
    if ui.is_item_deactivated_after_edit() {
        *text = typed.trim().into();
    }
}

pub fn choose_emitter<'a>(
    ui: &Ui,
    program: &'a Program,
    chosen: &mut EmitterId,
) -> Option<&'a Emitter> {
    let mut index = chosen.index().min(program.emitters.len().checked_sub(1)?);
    ui.set_next_item_width(120.0);
    ui.combo("##emitter", &mut index, &program.emitters.raw, |emitter| {
        emitter.name.as_str().into()
    });
    *chosen = EmitterId::new(index);
    program.emitters.get(*chosen)
}

/// Sets up a table's columns by their titles and shares of the width, and shows the titles. With a
/// share of 0, a column is as wide as its contents.
pub fn columns(ui: &Ui, columns: &[(&str, f32)]) {
    for &(title, init_width_or_weight) in columns {
        let flags = if init_width_or_weight == 0.0 {
            imgui::TableColumnFlags::WIDTH_FIXED
        } else {
            imgui::TableColumnFlags::WIDTH_STRETCH
        };
        ui.table_setup_column_with(imgui::TableColumnSetup {
            flags,
            init_width_or_weight,
            ..imgui::TableColumnSetup::new(title)
        });
    }
    ui.table_setup_scroll_freeze(0, 1);
    ui.table_headers_row();
}

/// Fills a rectangle with linear colours, from the left to the right.
pub fn gradient(ui: &Ui, corner: [f32; 2], size: [f32; 2], color_at: impl Fn(f32) -> [f32; 3]) {
    const BANDS: u8 = 30;
    let list = ui.get_window_draw_list();
    let edge = |band: u8| {
        (
            corner[0] + size[0] * f32::from(band) / f32::from(BANDS),
            color_at(f32::from(band) / f32::from(BANDS)).map(linear_to_srgb),
        )
    };
    for ((left, from), (right, to)) in (0..BANDS).map(|band| (edge(band), edge(band + 1))) {
        list.add_rect_filled_multicolor(
            [left, corner[1]],
            [right, corner[1] + size[1]],
            from,
            to,
            to,
            from,
        );
    }
}

/// Draws a curve between two times, as a gradient or as a line for each component.
pub fn curve(
    ui: &Ui,
    curve: &Curve,
    [start, end]: [f32; 2],
    is_color: bool,
    corner: [f32; 2],
    [width, height]: [f32; 2],
) {
    let sample = |share: f32| curve.sample(start + (end - start) * share);
    if is_color && curve.size >= 3 {
        return gradient(ui, corner, [width, height], |share| {
            let color = sample(share);
            (color.truncate().min(glam::Vec3::ONE) * if curve.size == 4 { color.w } else { 1.0 })
                .into()
        });
    }
    let numbers = curve.keys.iter().flat_map(|key| key.value.to_array());
    let (low, high) = numbers.fold((0.0, 1e-9), |(low, high), number| {
        (number.min(low), number.max(high))
    });
    let list = ui.get_window_draw_list();
    list.add_rect(corner, [corner[0] + width, corner[1] + height], BAR)
        .filled(true)
        .rounding(3.0)
        .build();
    for component in 0..curve.size {
        let point = |x: f32| {
            [
                corner[0] + x,
                corner[1]
                    + 2.0
                    + (height - 4.0) * (high - sample(x / width)[component]) / (high - low),
            ]
        };
        list.add_polyline(
            (0..=width as u32).map(|x| point(x as f32)).collect(),
            ACCENT,
        )
        .build();
    }
}
