//! The toolbar: playback, saving, the list of panels, and the status of the last reload.

use imgui::{Key, StyleColor, Ui};

use super::layout::{Layout, PANELS, Panel};
use super::messages::Messages;
use super::theme::{self, Fonts};
use super::widgets;
use crate::live::{OnReload, Session};

const PANEL_KEYS: [Key; 11] = [
    Key::Alpha1,
    Key::Alpha2,
    Key::Alpha3,
    Key::Alpha4,
    Key::Alpha5,
    Key::Alpha6,
    Key::Alpha7,
    Key::Alpha8,
    Key::Alpha9,
    Key::H,
    Key::B,
];

/// The actions that the toolbar's caller must carry out.
#[derive(Default)]
pub struct Actions {
    pub step: bool,
    pub frame: bool,
    pub keep_camera: bool,
    pub gallery: bool,
}

fn button(ui: &Ui, label: &str, key: Key, hint: &str) -> bool {
    let clicked = ui.button_with_size(label, [57.0, 0.0]);
    widgets::tooltip(ui, hint);
    ui.same_line_with_spacing(0.0, 5.0);
    // Only stepping repeats while its key is held.
    let repeats = matches!(key, Key::Period | Key::Comma)
        && ui.is_key_pressed(key)
        && !ui.io().want_text_input;
    clicked || repeats || widgets::is_pressed(ui, key)
}

pub fn show(
    ui: &Ui,
    fonts: Fonts,
    size: [f32; 2],
    session: &mut Session,
    messages: &mut Messages,
    layout: &mut Layout,
) -> Actions {
    let _background = ui.push_style_color(StyleColor::WindowBg, theme::BAR);
    let contents = || {
        session.playing ^= button(
            ui,
            if session.playing {
                "Pause###play"
            } else {
                "Play###play"
            },
            Key::Space,
            "Play or pause (Space)",
        );
        if button(ui, "Back", Key::Comma, "Go one step back (,)") {
            let now = session.goal().or(session
                .running
                .as_ref()
                .map(|running| running.simulation.step));
            now.inspect(|now| session.scrub(now.saturating_sub(1)));
        }
        let step = button(ui, "Step", Key::Period, "Take one step (.)");
        if button(ui, "Restart", Key::R, "Start again from step 0 (R)") {
            messages.notify_of(session.restart());
        }
        let frame = button(
            ui,
            "Frame",
            Key::F,
            "Reset the camera (F). Right-click to make this view the scene's.",
        );
        widgets::context_menu(ui, "camera");
        let mut keep_camera = widgets::is_pressed(ui, Key::C);
        ui.popup("camera", || {
            keep_camera |= ui
                .menu_item_config("Make this view the scene's camera")
                .shortcut("C")
                .build()
        });
        debugging(ui, layout);
        panels(ui, layout);
        on_reload(ui, session);
        undo_and_redo(ui, session);
        save(ui, session, messages);
        let bold = ui.push_font(fonts.bold);
        let name = widgets::fit(
            ui,
            &session
                .scene
                .file_name()
                .unwrap_or_default()
                .to_string_lossy(),
            200.0,
        );
        let gallery = ui.button(format!("{name} ▾###gallery")) || widgets::is_pressed(ui, Key::L);
        bold.pop();
        widgets::tooltip(ui, "Pick a scene of the gallery (L)");
        if let Some(simulation) = session.running.as_ref().map(|running| &running.simulation) {
            ui.same_line_with_spacing(0.0, 16.0);
            ui.text_disabled(match session.goal().filter(|_| session.is_catching_up()) {
                _ if simulation.warmup_left() > 0 => format!(
                    "warming up, {} steps left",
                    widgets::thousands(simulation.warmup_left())
                ),
                Some(goal) => format!(
                    "replaying to step {}, {}%",
                    widgets::thousands(goal),
                    100 * simulation.step / goal.max(1)
                ),
                None => format!(
                    "{:.2} s   step {}",
                    simulation.time(),
                    widgets::thousands(simulation.step)
                ),
            });
        }
        let (color, status) = messages.status(session);
        ui.same_line_with_spacing(0.0, 24.0);
        // What follows a `;` is left to the tooltip if there is no room.
        let room = ui.content_region_avail()[0];
        let short = status
            .split(';')
            .next()
            .filter(|_| ui.calc_text_size(format!("● {status}"))[0] > room);
        widgets::right_aligned(
            ui,
            color,
            &widgets::fit(ui, &format!("● {}", short.unwrap_or(&status)), room),
        );
        widgets::tooltip(ui, &status);
        Actions {
            step,
            frame,
            keep_camera,
            gallery,
        }
    };
    widgets::panel(ui, "toolbar", [0.0, 0.0], size)
        .scroll_bar(false)
        .scrollable(false)
        .build(contents)
        .unwrap_or_default()
}

fn debugging(ui: &Ui, layout: &mut Layout) {
    let _color = ui.push_style_color(
        StyleColor::Button,
        if layout.is_debugging() {
            theme::FILL
        } else {
            theme::FIELD
        },
    );
    if button(
        ui,
        "Debug",
        Key::D,
        "Show or close Overlay, Inspector and Stats (D)",
    ) {
        layout.toggle_debugging();
    }
}

fn panels(ui: &Ui, layout: &mut Layout) {
    layout.is_bare ^= widgets::is_pressed(ui, Key::Tab);
    PANELS
        .iter()
        .zip(PANEL_KEYS)
        .filter(|(_, key)| widgets::is_pressed(ui, *key))
        .for_each(|((panel, _), _)| layout.toggle(*panel));
    if widgets::is_pressed(ui, Key::F1) {
        layout.toggle(Panel::Help);
    }
    if ui.button("Panels") {
        ui.open_popup("panels");
    }
    ui.popup("panels", || {
        for ((panel, title), key) in PANELS.into_iter().zip("123456789HB".chars()) {
            if ui
                .menu_item_config(title)
                .shortcut(key.to_string())
                .selected(layout.is_open(panel))
                .build()
            {
                if layout.is_open(panel) {
                    layout.close(panel)
                } else {
                    layout.raise(panel)
                }
            }
        }
        ui.separator();
        if ui.menu_item("Reset the layout") {
            *layout = Layout::initial();
        }
    });
    ui.same_line_with_spacing(0.0, 5.0);
}

fn on_reload(ui: &Ui, session: &mut Session) {
    let mut mode = session.on_reload as usize;
    ui.set_next_item_width(152.0);
    if ui.combo_simple_string(
        "##on_reload",
        &mut mode,
        &["Changes: keep", "Changes: restart", "Changes: replay"],
    ) {
        session.on_reload = [OnReload::Keep, OnReload::Restart, OnReload::Replay][mode];
    }
    widgets::tooltip(
        ui,
        "What an edit or a save does: keep the particles, start afresh, or simulate again up to this step. \
         While paused, a changed value replays too.",
    );
    ui.same_line_with_spacing(0.0, 5.0);
}

/// A button that can be disabled. Each shortcut is a key with Ctrl, and whether it takes Shift.
fn command(ui: &Ui, label: &str, is_possible: bool, hint: &str, shortcuts: &[(Key, bool)]) -> bool {
    let disabled = ui.begin_disabled(!is_possible);
    let clicked = ui.button_with_size(label, [50.0, 0.0]);
    disabled.end();
    widgets::tooltip(ui, hint);
    ui.same_line_with_spacing(0.0, 5.0);
    clicked
        || is_possible
            && shortcuts
                .iter()
                .any(|(key, with_shift)| widgets::is_shortcut(ui, *key, *with_shift))
}

fn undo_and_redo(ui: &Ui, session: &mut Session) {
    // A text field has an undo of its own.
    let is_free = !ui.io().want_text_input;
    if command(
        ui,
        "Undo",
        is_free && session.editing.can_undo(),
        "Ctrl+Z",
        &[(Key::Z, false)],
    ) {
        session.undo();
    }
    if command(
        ui,
        "Redo",
        is_free && session.editing.can_redo(),
        "Ctrl+Shift+Z, or Ctrl+Y",
        &[(Key::Z, true), (Key::Y, false)],
    ) {
        session.redo();
    }
}

fn save(ui: &Ui, session: &mut Session, messages: &mut Messages) {
    let is_unsaved = session.has_unsaved_changes();
    let _color = ui.push_style_color(
        StyleColor::Button,
        if is_unsaved {
            theme::FILL
        } else {
            theme::FIELD
        },
    );
    if command(
        ui,
        "Save",
        is_unsaved,
        "Write your changes into the scene file (Ctrl+S)",
        &[(Key::S, false)],
    ) {
        messages.notify_of(session.save(None));
    }
    ui.same_line_with_spacing(0.0, 16.0);
}
