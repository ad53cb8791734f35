//! Play, pause, step and restart, the clock, and how the last save went.

use imgui::{Key, StyleColor, Ui};

use super::messages::Messages;
use super::theme::{self, Fonts};
use crate::live::Session;

/// What the toolbar leaves to others.
#[derive(Default)]
pub struct Actions {
    pub step: bool,
    pub frame: bool,
}

pub fn show(ui: &Ui, fonts: Fonts, size: [f32; 2], session: &mut Session, messages: &mut Messages) -> Actions {
    let _background = ui.push_style_color(StyleColor::WindowBg, theme::BAR);
    let contents = || {
        let button = |label: &str, key: Key, hint: &str| {
            let clicked = ui.button_with_size(label, [68.0, 0.0]);
            theme::tooltip(ui, hint);
            ui.same_line();
            // Only stepping repeats while its key is held.
            let pressed = if key == Key::Period { ui.is_key_pressed(key) } else { ui.is_key_pressed_no_repeat(key) };
            clicked || pressed && !ui.io().want_text_input
        };
        session.playing ^=
            button(if session.playing { "Pause###play" } else { "Play###play" }, Key::Space, "Play or pause (Space)");
        let step = button("Step", Key::Period, "Take one step (.)");
        if button("Restart", Key::R, "Start again from step 0 (R)")
            && let Err(why) = session.restart()
        {
            messages.notify(why);
        }
        let frame = button(
            "Frame",
            Key::F,
            "Reset the camera (F)\nDrag to orbit, right-drag to pan, scroll to zoom. Tab hides the panels.",
        );

        ui.same_line_with_spacing(0.0, 20.0);
        let bold = ui.push_font(fonts.bold);
        ui.text(theme::fit(ui, &session.scene.file_name().unwrap_or_default().to_string_lossy(), 240.0));
        bold.pop();
        if let Some(simulation) = session.running.as_ref().map(|running| &running.simulation) {
            ui.same_line_with_spacing(0.0, 16.0);
            ui.text_disabled(format!("{:.2} s   step {}", simulation.time(), theme::thousands(simulation.step)));
        }
        let (color, status) = messages.status(session);
        ui.same_line_with_spacing(0.0, 24.0);
        theme::right_aligned(ui, color, &theme::fit(ui, &format!("● {status}"), ui.content_region_avail()[0]));
        Actions { step, frame }
    };
    theme::panel(ui, "toolbar", [0.0, 0.0], size)
        .scroll_bar(false)
        .scrollable(false)
        .build(contents)
        .unwrap_or_default()
}
