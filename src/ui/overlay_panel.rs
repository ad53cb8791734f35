//! Chooses what the overlay shows.

use imgui::Ui;

use super::{theme, widgets};
use crate::live::Session;
use crate::module::Scalar;
use crate::program::{FILTER, Program};
use crate::render::components;
use crate::scene::{COLOR_MAPS, DistanceSlice, LINK_STRETCH, Overlay};

const CONTROL_X: f32 = 88.0;

pub fn show(ui: &Ui, session: &mut Session) {
    let Some(running) = &session.running else {
        return;
    };
    let (program, mut overlay) = (running.simulation.program(), session.overlay().clone());
    let stretch = program
        .emitters
        .iter()
        .any(|emitter| emitter.layout.column("rest_length").is_some())
        .then(|| LINK_STRETCH.to_owned());
    if choose(ui, "Colour by", &mut overlay.color, || {
        stretch.into_iter().chain(paths(program, 1)).collect()
    }) {
        overlay.range = None;
    }
    if overlay.color.is_some() {
        coloring(
            ui,
            &mut overlay,
            running.scene_renderer.measurements().shade,
        );
    }
    choose(ui, "Arrows", &mut overlay.arrows, || paths(program, 2));
    if overlay.arrows.is_some() || overlay.contacts || overlay.frames {
        label(ui, "Length");
        ui.slider_config("##length", 0.1, 10.0)
            .display_format("%.2g")
            .flags(imgui::SliderFlags::LOGARITHMIC)
            .build(&mut overlay.arrow_scale);
    }
    choose(ui, "Labels", &mut overlay.labels, || paths(program, 1));
    label(ui, "Filter");
    widgets::condition(ui, &mut overlay.filter);
    program
        .debugging
        .probe_errors
        .get(FILTER)
        .inspect(|error| widgets::wrapped(ui, theme::ERROR, error));
    extras(ui, &mut overlay);
    if overlay != *session.overlay() {
        session.set_overlay(overlay);
    }
}

fn paths(program: &Program, least_size: usize) -> Vec<String> {
    let found = components(program).into_iter().filter(|subject| {
        least_size == 1 || subject.size >= least_size && subject.scalar != Scalar::Bool
    });
    found.map(|subject| subject.path).collect()
}

fn coloring(ui: &Ui, overlay: &mut Overlay, measured: Option<[f32; 2]>) {
    label(ui, "Colours");
    ui.combo_simple_string("##map", &mut overlay.color_map, &COLOR_MAPS);
    let (mut is_fixed, mut range) = (
        overlay.range.is_some(),
        overlay.range.or(measured).unwrap_or([0.0, 1.0]),
    );
    label(ui, "Fix range");
    ui.checkbox("##fixed", &mut is_fixed);
    ui.same_line();
    ui.set_next_item_width(-1.0);
    let speed = ((range[1] - range[0]).abs() / 200.0).max(1e-4);
    is_fixed |= imgui::Drag::new("##range")
        .speed(speed)
        .display_format("%.3g")
        .build_array(ui, &mut range);
    overlay.range = is_fixed.then_some(range);
}

fn extras(ui: &Ui, overlay: &mut Overlay) {
    let mut has_slice = overlay.distance.is_some();
    let flags = [
        (
            "Paths",
            &mut overlay.paths,
            "Where some particles have been, from now on.",
        ),
        (
            "Contacts",
            &mut overlay.contacts,
            "The particles that touch a collider, and the normal there.",
        ),
        ("Bounds", &mut overlay.bounds, "A box around each emitter."),
        (
            "Overdraw",
            &mut overlay.overdraw,
            "How many fragments are drawn at each pixel.",
        ),
        (
            "Neighbours",
            &mut overlay.neighbours,
            "The cells of the neighbour grid that hold particles.",
        ),
        (
            "Distance",
            &mut has_slice,
            "A slice of the distance to the colliders.",
        ),
        (
            "Debug lines",
            &mut overlay.debug_lines,
            "What modules draw with debug_line and debug_point.",
        ),
        (
            "Frames",
            &mut overlay.frames,
            "The axes of each particle's orientation.",
        ),
        (
            "Ties",
            &mut overlay.ties,
            "Where each tied particle is held.",
        ),
    ];
    for (index, (name, flag, hint)) in flags.into_iter().enumerate() {
        if index % 2 == 1 {
            ui.same_line_with_pos(136.0);
        }
        ui.checkbox(name, flag);
        widgets::tooltip(ui, hint);
    }
    overlay.distance = has_slice.then(|| {
        overlay
            .distance
            .unwrap_or(DistanceSlice { axis: 2, at: 0.0 })
    });
    if let Some(slice) = &mut overlay.distance {
        for (name, axis) in ["x", "y", "z"].into_iter().zip(0..) {
            ui.radio_button(name, &mut slice.axis, axis);
            ui.same_line();
        }
        ui.set_next_item_width(-1.0);
        imgui::Drag::new("##at")
            .speed(0.01)
            .display_format("at %.2f m")
            .build(ui, &mut slice.at);
    }
}

fn label(ui: &Ui, text: &str) {
    ui.align_text_to_frame_padding();
    ui.text(text);
    ui.same_line_with_pos(CONTROL_X);
    ui.set_next_item_width(-1.0);
}

/// Says whether the choice changed.
fn choose(
    ui: &Ui,
    name: &str,
    chosen: &mut Option<String>,
    options: impl FnOnce() -> Vec<String>,
) -> bool {
    label(ui, name);
    let preview = chosen.clone().unwrap_or("none".into());
    let Some(_list) = ui.begin_combo_with_flags(
        format!("##{name}"),
        preview,
        imgui::ComboBoxFlags::HEIGHT_LARGE,
    ) else {
        return false;
    };
    let before = chosen.clone();
    for option in [None].into_iter().chain(options().into_iter().map(Some)) {
        let text = option.as_deref().unwrap_or("none");
        let indent = if text.contains(['.', '[']) {
            "    "
        } else {
            ""
        };
        if ui
            .selectable_config(format!("{indent}{text}"))
            .selected(option == before)
            .build()
        {
            *chosen = option;
        }
    }
    *chosen != before
}
