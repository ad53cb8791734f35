//! The help panel: keyboard and mouse controls.

use imgui::Ui;

use super::theme::{self, Fonts};
use super::widgets;

const SECTIONS: [(&str, &[(&str, &str)]); 4] = [
    (
        "Time",
        &[
            ("Space", "Play or pause"),
            (".  ,", "One step forward, or back"),
            ("R", "Restart"),
            ("Drag the ruler", "Scrub"),
            ("Drag a bar", "Move or trim an emitter"),
        ],
    ),
    (
        "View",
        &[
            ("Drag", "Orbit; on a rope, pull it"),
            ("Ctrl-drag", "Pull any particle"),
            ("Right- or Shift-drag", "Pan"),
            ("Wheel", "Zoom"),
            ("F", "Reset the camera"),
            ("C", "Make this view the scene's"),
            ("Click", "Select a particle"),
            ("Shift-click", "Start an instance of an effect"),
            ("G", "Follow it"),
            ("Esc", "Select nothing"),
            ("P", "Save a picture of the view"),
            ("L", "List the gallery"),
            ("Page Up, Page Down", "Its previous or next scene"),
        ],
    ),
    (
        "Editing",
        &[
            ("Ctrl-click a slider", "Type a number"),
            ("Click a curve", "Edit its keys"),
            ("Click an input's name", "Value, range, curve or code"),
            ("Drag a module", "Move it in its stack"),
            ("Right-click a row", "Its menu"),
            ("Click an emitter", "Show its gizmo"),
            ("W, E, S", "Move, turn or scale"),
            ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
            ("Ctrl+S", "Save"),
            ("Ctrl+Q", "Quit"),
            ("Click an error's place", "Open it in your editor"),
        ],
    ),
    (
        "Panels",
        &[
            ("1 to 9", "Show or close a panel"),
            ("D", "The debugging panels"),
            ("B", "Bake a flipbook"),
            ("Tab", "Hide or show them all"),
            ("Drag a tab", "Dock it elsewhere"),
            ("H or F1", "This help"),
        ],
    ),
];

pub fn show(ui: &Ui, fonts: Fonts) {
    for (title, rows) in SECTIONS {
        widgets::heading(ui, fonts, theme::DIM, title);
        for (input, effect) in rows {
            ui.text_colored(theme::ACCENT, input);
            ui.same_line_with_pos(180.0);
            ui.text(effect);
        }
    }
}
