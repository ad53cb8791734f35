//! Edits of the scene's text in memory, and undo and redo over those and over values.
//!
//! An edit waits in a queue until the builder is free. It counts only once its version has built.

use std::collections::VecDeque;
use std::sync::Arc;

use super::builder::{Build, Trigger};
use super::draft::Draft;
use super::history::Overrides;
use super::{Event, Session};
use crate::scene::{self, Edit};
use crate::source::{Diagnostics, Severity, SourceFile, Vfs};

const MAX_UNDO_STEPS: usize = 1000;

/// What undo goes back to.
struct Snapshot {
    text: Arc<SourceFile>,
    values: Overrides,
    /// Whether the change that followed it was replayed, so that undoing it is too.
    replays: bool,
    gesture: u64,
}

#[derive(Clone, PartialEq)]
enum Operation {
    /// The edits apply together or not at all.
    Edit(Vec<Edit>),
    Undo,
    Redo,
}

/// An operation whose version is being built.
struct Pending {
    operation: Operation,
    before: Snapshot,
    is_changed: bool,
}

#[derive(Default)]
pub struct Editing {
    /// The text of the running version, once there is one.
    pub(super) draft: Option<Draft>,
    /// Whether the next new file on the disk is the session's own.
    pub(super) is_saving: bool,
    /// The changes of one gesture, such as a drag, are undone together.
    gesture: u64,
    queue: VecDeque<(Operation, u64)>,
    pending: Option<Pending>,
    undo: Vec<Snapshot>,
    redo: Vec<Snapshot>,
    /// Why the last operation was refused, until that is collected.
    pub refusal: Option<String>,
}

impl Editing {
    pub fn end_gesture(&mut self) {
        self.gesture += 1;
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub(super) fn has_queue(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Whether an edit has been asked for and does not run yet.
    pub fn is_busy(&self) -> bool {
        self.has_queue() || self.pending.is_some()
    }

    /// Whether the pending operation takes back, or repeats, a change that was replayed.
    pub(super) fn must_replay(&self) -> bool {
        let target = self
            .pending
            .as_ref()
            .and_then(|pending| self.target(&pending.operation));
        target.is_some_and(|target| target.replays)
    }

    fn target(&self, operation: &Operation) -> Option<&Snapshot> {
        match operation {
            Operation::Edit(_) => None,
            Operation::Undo => self.undo.last(),
            Operation::Redo => self.redo.last(),
        }
    }

    fn record(&mut self, before: Snapshot) {
        self.redo.clear();
        if self
            .undo
            .last()
            .is_none_or(|last| last.gesture != before.gesture)
        {
            self.undo.push(before);
            self.undo
                .drain(..self.undo.len().saturating_sub(MAX_UNDO_STEPS));
        }
    }

    /// Undo must not take back what another program changed, so each snapshot gets that change too.
    /// History ends at one that clashes with it.
    fn rebase_history(&mut self, base: &Arc<SourceFile>, disk: &Arc<SourceFile>) {
        for snapshots in [&mut self.undo, &mut self.redo] {
            let rebased = snapshots.drain(..).rev().map_while(|snapshot| {
                let text = Draft {
                    base: base.clone(),
                    text: snapshot.text,
                }
                .rebased(disk)?
                .text;
                Some(Snapshot { text, ..snapshot })
            });
            *snapshots = rebased.collect();
            snapshots.reverse();
        }
    }
}

/// The key that a `Set` changes.
fn changed_key(edit: &Edit) -> Option<(&str, &str, Option<&str>)> {
    match edit {
        Edit::Set {
            part, key, inner, ..
        } => Some((part, key, *inner)),
        _ => None,
    }
}

/// A file without keys is an error, since an editor leaves one behind in the middle of a save.
fn not_empty(text: Arc<SourceFile>) -> Arc<SourceFile> {
    match text
        .text
        .parse::<toml::Table>()
        .is_ok_and(|table| table.is_empty())
    {
        true => text.with_text(&format!("format = 1\n{}", text.text)),
        false => text,
    }
}

impl Session {
    /// Queues edits that apply together. `editing.refusal` tells if they break the scene.
    pub fn edit(&mut self, edits: Vec<Edit>) {
        let gesture = self.editing.gesture;
        // During a drag, only the latest value is built.
        let is_outdated = |(operation, earlier): &mut (Operation, u64)| {
            matches!(operation, Operation::Edit(old) if *earlier == gesture
                && old.iter().all(|edit| changed_key(edit).is_some())
                && old.iter().map(changed_key).eq(edits.iter().map(changed_key)))
        };
        self.editing.queue.pop_back_if(is_outdated);
        self.editing
            .queue
            .push_back((Operation::Edit(edits), gesture));
    }

    pub fn undo(&mut self) {
        self.editing
            .queue
            .push_back((Operation::Undo, self.editing.gesture));
    }

    pub fn redo(&mut self) {
        self.editing
            .queue
            .push_back((Operation::Redo, self.editing.gesture));
    }

    /// Waits for the queued edits.
    pub(super) fn await_edits(&mut self) -> Result<(), String> {
        self.await_options();
        self.editing.refusal.take().map_or(Ok(()), Err)
    }

    /// Call it before a value changes.
    pub(super) fn record_for_undo(&mut self, replays: bool) {
        if let Some(draft) = &self.editing.draft {
            self.editing
                .record(self.snapshot(draft, replays, self.editing.gesture));
        }
    }

    fn snapshot(&self, draft: &Draft, replays: bool, gesture: u64) -> Snapshot {
        Snapshot {
            text: draft.text.clone(),
            values: self.history.latest(),
            replays,
            gesture,
        }
    }

    /// Returns whether there was an operation to start.
    pub(super) fn start_next_edit(&mut self) -> bool {
        let Some((operation, gesture)) = self.editing.queue.pop_front() else {
            return false;
        };
        if let Err(why) = self.start_operation(operation, gesture) {
            self.editing.refusal = Some(why);
        }
        true
    }

    fn start_operation(&mut self, operation: Operation, gesture: u64) -> Result<(), String> {
        let vfs = Vfs::on_disk();
        let draft = match &self.editing.draft {
            Some(draft) => draft.clone(),
            None => Draft::of(&vfs.text(&self.scene)?),
        };
        let text = match (&operation, self.editing.target(&operation)) {
            (Operation::Edit(edits), _) => {
                // A copy, or a part with a new name, keeps the values that were set by hand.
                let changes_path = |edit: &Edit| {
                    matches!(edit, Edit::Duplicate { .. })
                        || changed_key(edit).is_some_and(|(_, key, _)| key == "name")
                };
                let values = if edits.iter().any(changes_path) {
                    self.edits_of_values(None)
                } else {
                    Vec::new()
                };
                values
                    .iter()
                    .chain(edits)
                    .try_fold(draft.text.clone(), |text, edit| {
                        scene::edited(&text, edit, &vfs)
                    })?
            }
            (_, Some(target)) => target.text.clone(),
            (Operation::Undo, None) => return Err("there is nothing to undo".into()),
            (Operation::Redo, None) => return Err("there is nothing to redo".into()),
        };
        let (before, edited) = (
            self.snapshot(&draft, false, gesture),
            Draft {
                text: not_empty(text),
                ..draft.clone()
            },
        );
        if edited != draft {
            self.editing.pending = Some(Pending {
                operation,
                before,
                is_changed: edited.is_changed(),
            });
            self.request_build(Some(edited), Trigger::Edit);
        } else if !matches!(operation, Operation::Edit(_)) {
            self.complete(&operation, before);
        }
        Ok(())
    }

    /// Updates the history, once the text is that of the operation.
    fn complete(&mut self, operation: &Operation, before: Snapshot) {
        let Editing { undo, redo, .. } = &mut self.editing;
        let (from, to) = match operation {
            Operation::Edit(_) => return self.editing.record(before),
            Operation::Undo => (undo, redo),
            Operation::Redo => (redo, undo),
        };
        if let Some(target) = from.pop() {
            to.push(Snapshot {
                replays: target.replays,
                ..before
            });
            self.restore_values(target.values, target.replays);
        }
    }

    /// Whether the pending edit has built, or else has been refused.
    pub(super) fn accepts_edit(
        &mut self,
        build: Option<&Build>,
        diagnostics: &Diagnostics,
    ) -> bool {
        let is_changed = self
            .editing
            .pending
            .as_ref()
            .is_some_and(|pending| pending.is_changed);
        let errors = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error);
        let why = match build {
            Some(build) if build.draft.is_some() || !is_changed => return true,
            Some(_) => "the file changed at the same place meanwhile".into(),
            None => Vec::from_iter(errors.map(|error| error.message.as_str())).join("\n"),
        };
        self.refuse_edit(why);
        false
    }

    pub(super) fn refuse_edit(&mut self, why: String) {
        (self.editing.pending, self.editing.refusal) = (None, Some(why));
    }

    /// Takes over the text of a version that now runs. Returns a notice if edits had to give way.
    pub(super) fn adopt_text(&mut self, build: &Build, trigger: Trigger) -> Option<String> {
        // A build from before the session's own save is out of date.
        if self.editing.is_saving && trigger != Trigger::Refresh {
            return None;
        }
        let new = build
            .draft
            .clone()
            .unwrap_or_else(|| Draft::of(&build.executable.program.file));
        let old = self.editing.draft.replace(new.clone());
        if let Some(Pending {
            operation, before, ..
        }) = self.editing.pending.take_if(|_| trigger == Trigger::Edit)
        {
            self.complete(&operation, before);
        }
        let old = old.filter(|old| old.base != new.base)?;
        self.editing.rebase_history(&old.base, &new.base);
        (old.is_changed() && build.draft.is_none()).then(|| self.set_aside(&old.text))
    }

    /// Shows the refusal of an edit that nobody waits for.
    pub fn announce_refusal(&mut self) {
        self.events.extend(
            self.editing
                .refusal
                .take()
                .map(|why| Event::Notice(format!("not changed: {why}"))),
        );
    }
}
