//! Sends the session's options to the builder when they change.

use super::renames::{Dropped, Renames};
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

    /// Like `History::carry_over`, for the switches and curves.
    pub(super) fn carry_options_over(
        &mut self,
        old: &Program,
        new: &Program,
        renames: &Renames,
    ) -> Vec<Dropped> {
        let (values, mut dropped) = (self.history.latest(), Vec::new());
        let curve_in = |program: &Program, path: &str| {
            program.inputs().find_map(|input| match &input.control {
                Control::Curve(curve) if input.path == path => Some(curve.clone()),
                _ => None,
            })
        };
        self.edit(|options| {
            let items = || new.outline.iter().flat_map(|stack| &stack.items);
            let carry_switch = |(path, is_on): (String, bool)| {
                let path = renames.apply(&path)?;
                items()
                    .any(|item| item.path == path && item.enabled_in_file != is_on)
                    .then_some((path, is_on))
            };
            options.switches = std::mem::take(&mut options.switches)
                .into_iter()
                .filter_map(carry_switch)
                .collect();
            let given = options.given.iter().filter_map(|path| renames.apply(path));
            options.given = given.filter(|path| values.contains_key(path)).collect();
            for (path, edited) in std::mem::take(&mut options.curves) {
                match renames
                    .apply(&path)
                    .and_then(|moved| Some((curve_in(new, &moved)?, moved)))
                {
                    Some((in_file, moved)) if curve_in(old, &path).as_ref() == Some(&in_file) => {
                        drop(options.curves.insert(moved, edited))
                    }
                    Some((in_file, _)) if in_file == edited => {}
                    found => dropped.push(Dropped {
                        path,
                        is_in_file: found.is_some(),
                    }),
                }
            }
        });
        if old.overlay != new.overlay {
            self.set_overlay(new.overlay.clone());
        }
        dropped
    }
}
