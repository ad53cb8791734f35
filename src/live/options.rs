//! Sends the session's options and edits to the builder when they change.

use super::Session;
use super::builder::{Builder, Trigger};
use super::draft::Draft;
use crate::compile::Options;

impl Session {
    /// Changes the options. If they differ, the next `poll` starts a build.
    pub(super) fn change_options(&mut self, change: impl FnOnce(&mut Options)) {
        let before = self.options.clone();
        change(&mut self.options);
        self.has_unsent_options |= self.options != before;
    }

    pub(super) fn request_build(&mut self, draft: Option<Draft>, trigger: Trigger) {
        self.has_unsent_options = false;
        self.background.iter_mut().for_each(|background| {
            background.request(self.options.clone(), draft.clone(), trigger)
        });
    }

    pub(super) fn is_building(&self) -> bool {
        self.background
            .as_ref()
            .is_some_and(|background| background.has_pending_options())
    }

    /// Requests one build at a time, so that a drag does not queue hundreds.
    pub(super) fn send_options(&mut self) {
        while !self.is_building() && self.start_next_edit() {}
        if !self.is_building() && self.has_unsent_options {
            self.request_build(self.editing.draft.clone(), Trigger::Options);
        }
    }

    /// Builds the running files again with the present options, and waits for that.
    pub(super) fn build_here(&mut self) {
        let Some(running) = self.running.as_ref().filter(|_| self.has_unsent_options) else {
            return;
        };
        let vfs = running.build.vfs.clone();
        let options = Options {
            stored: running.build.stored(),
            ..self.options.clone()
        };
        let builder = Builder::new(&self.gpu, self.scene.clone(), options);
        self.has_unsent_options = false;
        if let Ok(outcome) = crate::compile::with_deep_stack(|| builder.build(&vfs)) {
            self.receive(outcome);
        }
    }

    /// Whether the running version has all the options and edits.
    pub fn is_up_to_date(&self) -> bool {
        self.background.is_none()
            || !self.is_building() && !self.has_unsent_options && !self.editing.has_queue()
    }

    /// Waits until the running version is up to date.
    pub(super) fn await_options(&mut self) {
        while !self.is_up_to_date() {
            self.send_options();
            if self.is_building() {
                let Some(outcome) = self
                    .background
                    .as_mut()
                    .and_then(|background| background.next(true))
                else {
                    return;
                };
                self.receive(outcome);
            }
        }
    }
}
