//! Sends the session's options to the builder when they change.

use super::session::Session;
use crate::compile::Options;
use crate::program::{Control, Program};

impl Session {
    /// Changes the options. If they differ, the next `poll` starts a build.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Options)) {
        let before = self.options.clone();
        change(&mut self.options);
        self.has_unsent_options |= self.options != before;
    }

    /// Sends one build at a time, so that dragging a curve key does not queue hundreds.
    pub(super) fn send_options(&mut self) {
        if let Some(background) = self
            .background
            .as_mut()
            .filter(|background| !background.has_pending_options())
            && std::mem::take(&mut self.has_unsent_options)
        {
            background.edit(self.options.clone());
        }
    }

    /// Whether the running version has all the options.
    pub fn is_up_to_date(&self) -> bool {
        self.background
            .as_ref()
            .is_none_or(|background| !background.has_pending_options() && !self.has_unsent_options)
    }

    /// Waits until the running version has the current options.
    pub(super) fn await_options(&mut self) {
        while !self.is_up_to_date() {
            self.send_options();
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

    /// Where a save changes something that was changed by hand, the file wins.
    pub(super) fn yield_options(&mut self, old: &Program, new: &Program) {
        let overrides = self.history.overrides.clone();
        let curve_in = |program: &Program, path: &str| {
            program.inputs().find_map(|input| match &input.control {
                Control::Curve(curve) if input.path == path => Some(curve.clone()),
                _ => None,
            })
        };
        self.edit(|options| {
            let items = || new.outline.iter().flat_map(|stack| &stack.items);
            options.switches.retain(|path, on| {
                items().any(|item| item.path == *path && item.enabled_in_file != *on)
            });
            options.given.retain(|path| overrides.contains_key(path));
            options.curves.retain(|path, _| {
                curve_in(new, path).is_some_and(|curve| curve_in(old, path) == Some(curve))
            });
        });
        if old.overlay != new.overlay {
            self.set_overlay(new.overlay.clone());
        }
    }
}
