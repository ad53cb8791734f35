//! Asks before the window leaves a scene that has unsaved changes.

use std::path::PathBuf;

use imgui::{Key, Ui};

use super::{theme, widgets};
use crate::live::Session;

pub enum Destination {
    Exit,
    Scene(PathBuf),
}

#[derive(Default)]
pub struct Leaving {
    wanted: Option<Destination>,
    /// Whether the user has been asked, and has said yes.
    is_asked: bool,
    is_confirmed: bool,
    failure: Option<String>,
}

impl Leaving {
    pub fn ask_for(&mut self, destination: Destination) {
        self.wanted = Some(destination);
    }

    /// Where to go, once nothing would be lost without the user's word.
    pub fn take(&mut self, session: &Session) -> Option<Destination> {
        let may_leave = self.wanted.is_some()
            && (self.is_confirmed || !self.is_asked && !session.has_unsaved_changes());
        may_leave.then(|| std::mem::take(self).wanted)?
    }

    pub fn show(&mut self, ui: &Ui, session: &mut Session) {
        if self.wanted.is_none()
            || self.is_confirmed
            || !self.is_asked && !session.has_unsaved_changes()
        {
            return;
        }
        self.is_asked = true;
        let name = session
            .scene
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        let is_open = widgets::dialog(ui, "leaving", 380.0, || {
            widgets::wrapped(
                ui,
                theme::TEXT,
                &format!("{name} has changes that are not saved."),
            );
            self.failure
                .iter()
                .for_each(|why| widgets::wrapped(ui, theme::ERROR, why));
            ui.spacing();
            if ui.button_with_size("Save", [110.0, 0.0]) || ui.is_key_pressed(Key::Enter) {
                self.failure = session.save(None).err();
                self.is_confirmed = self.failure.is_none();
            }
            ui.same_line();
            self.is_confirmed |= ui.button_with_size("Discard", [110.0, 0.0]);
            ui.same_line();
            !ui.button_with_size("Cancel", [110.0, 0.0])
                && !ui.is_key_pressed(Key::Escape)
                && !self.is_confirmed
        });
        if !is_open && !self.is_confirmed {
            *self = Self::default();
        }
    }
}
