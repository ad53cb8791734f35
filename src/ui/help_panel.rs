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
            ("Drag the timeline", "Scrub"),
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
            ("Click", "Select a particle"),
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
            (
                "Right-click an input",
                "Save it, or go back to the file's value",
            ),
            ("Ctrl+S", "Save all changed values"),
            ("Right-click a module", "Open it in your editor"),
            ("Click an error's place", "Open it in your editor"),
        ],
    ),
    (
        "Panels",
        &[
            ("1 to 9", "Show or close a panel"),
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
