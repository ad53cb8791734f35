//! Chooses what the overlay shows, and draws its legend.

use glam::Vec4;
use imgui::Ui;

use super::theme::{self, Fonts};
use super::viewport::Rect;
use crate::compile::Scalar;
use crate::draw::{RAMP, Subject, subjects};
use crate::live::Session;

const CONTROL_X: f32 = 96.0;
const LEGEND_WIDTH: f32 = 220.0;

pub fn show(ui: &Ui, fonts: Fonts, session: &mut Session) {
    let Some(running) = &session.running else { return };
    let program = running.simulation.program();
    let mut overlay = session.overlay().clone();
    theme::heading(ui, fonts, theme::DIM, "Overlay");
    if choose(ui, "Colour by", &mut overlay.color, || subjects(program)) {
        overlay.range = None;
    }
    if overlay.color.is_some() {
        let mut is_fixed = overlay.range.is_some();
        let mut range = overlay.range.or(running.painter.extent.shade).unwrap_or([0.0, 1.0]);
        label(ui, "Fix range");
        ui.checkbox("##fixed", &mut is_fixed);
        ui.same_line();
        ui.set_next_item_width(-1.0);
        let speed = ((range[1] - range[0]).abs() / 200.0).max(1e-4);
        is_fixed |= imgui::Drag::new("##range").speed(speed).display_format("%.3g").build_array(ui, &mut range);
        overlay.range = is_fixed.then_some(range);
    }
    let is_vector = |subject: &Subject| subject.size > 1 && subject.scalar != Scalar::Bool;
    choose(ui, "Arrows", &mut overlay.arrows, || subjects(program).into_iter().filter(is_vector).collect());
    if overlay.arrows.is_some() {
        label(ui, "Length");
        ui.slider_config("##length", 0.1, 10.0)
            .display_format("%.2g")
            .flags(imgui::SliderFlags::LOGARITHMIC)
            .build(&mut overlay.arrow_scale);
    }
    if overlay != *session.overlay() {
        session.set_overlay(overlay);
    }
}

fn label(ui: &Ui, text: &str) {
    ui.align_text_to_frame_padding();
    ui.text(text);
    ui.same_line_with_pos(CONTROL_X);
    ui.set_next_item_width(-1.0);
}

/// Says whether the choice changed.
fn choose(ui: &Ui, name: &str, chosen: &mut Option<String>, options: impl FnOnce() -> Vec<Subject>) -> bool {
    label(ui, name);
    let preview = chosen.clone().unwrap_or("none".into());
    let Some(_list) = ui.begin_combo_with_flags(format!("##{name}"), preview, imgui::ComboBoxFlags::HEIGHT_LARGE)
    else {
        return false;
    };
    let before = chosen.clone();
    for option in [None].into_iter().chain(options().into_iter().map(|subject| Some(subject.path))) {
        let text = option.as_deref().unwrap_or("none");
        let indent = if text.contains(['.', '[']) { "    " } else { "" };
        if ui.selectable_config(format!("{indent}{text}")).selected(option == before).build() {
            *chosen = option;
        }
    }
    *chosen != before
}

pub fn legend(ui: &Ui, view: Rect, session: &Session) {
    let overlay = session.overlay();
    let Some(running) = session.running.as_ref().filter(|_| overlay.color.is_some() || overlay.arrows.is_some()) else {
        return;
    };
    let extent = running.painter.extent;
    view.card(ui, "legend", [0.0, 1.0], LEGEND_WIDTH, || {
        let width = ui.content_region_avail()[0];
        if let Some(path) = &overlay.color {
            let mut emitters = running.simulation.program().emitters.iter();
            let is_vector = emitters
                .any(|emitter| Subject::find(&emitter.layout, path).is_some_and(|(_, subject)| subject.size > 1));
            ui.text(theme::fit(ui, &if is_vector { format!("length of {path}") } else { path.clone() }, width));
            theme::gradient(ui, ui.cursor_screen_pos(), [width, 10.0], |share| {
                let place = share * (RAMP.len() - 1) as f32;
                let stop = (place as usize).min(RAMP.len() - 2);
                Vec4::from(RAMP[stop]).lerp(RAMP[stop + 1].into(), place - stop as f32).truncate().into()
            });
            ui.dummy([width, 10.0]);
            let [low, high] = overlay
                .range
                .or(extent.shade)
                .map_or(["no particle has it".into(), String::new()], |range| range.map(theme::brief));
            ui.text_disabled(low);
            ui.same_line();
            theme::right_aligned(ui, theme::DIM, &high);
        }
        if let Some(path) = &overlay.arrows {
            ui.text(theme::fit(ui, &format!("→ {path}"), width / 2.0));
            ui.same_line();
            theme::right_aligned(
                ui,
                theme::DIM,
                &format!("up to {}", theme::brief(extent.longest_arrow.unwrap_or(0.0))),
            );
        }
    });
}
