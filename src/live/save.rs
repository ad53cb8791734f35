//! Writes the unsaved edits and values into the scene's file.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Session;
use super::builder::Trigger;
use super::draft::Draft;
use super::toml_values::{literal, range_ends};
use crate::compile::{self, Options};
use crate::program::{Control, InputOutline, Program};
use crate::scene::{self, Edit};
use crate::source::{AtomicFile, Memo, Severity, SourceFile, Vfs};

impl Session {
    pub fn has_unsaved_edits(&self) -> bool {
        self.editing.is_busy() || self.editing.draft.as_ref().is_some_and(Draft::is_changed)
    }

    pub fn has_unsaved_changes(&self) -> bool {
        self.has_unsaved_edits() || !self.unsaved_values().is_empty()
    }

    /// The edits that write the values which were set by hand, or only those of one input.
    pub(super) fn edits_of_values(&self, only: Option<&str>) -> Vec<Edit> {
        let Some(simulation) = self.running.as_ref().map(|running| &running.simulation) else {
            return Vec::new();
        };
        let (program, unsaved) = (simulation.program(), self.unsaved_values());
        let inputs = program
            .inputs()
            .filter(|input| only.is_none_or(|only| only == input.path));
        let edit = |input: &InputOutline| {
            let (ty, old) = (
                input.ty.as_ref()?,
                input.written_at.as_ref().map_or("", |span| span.text()),
            );
            let Control::Random { ends, independent } = input.control else {
                return Some(Edit::set_input(
                    &input.path,
                    None,
                    Some(literal(ty, unsaved.get(&input.path)?, input.spelling())),
                ));
            };
            let ends = ends.map(|end| &program.values[end]);
            let set = ends.map(|end| unsaved.get(&end.path));
            let words = [0, 1].map(|end| &set[end].unwrap_or(&ends[end].words)[..]);
            let rest = if independent {
                ", independent = true"
            } else {
                ""
            };
            (set != [None; 2])
                .then(|| part_of_table(program, input, "random", range_ends(ty, words, old), rest))
        };
        inputs.filter_map(edit).collect()
    }

    /// Saves all edits, and all changed values or only those of one input.
    pub fn save(&mut self, only: Option<&str>) -> Result<(), String> {
        self.await_edits()?;
        let vfs = Vfs::on_disk();
        let on_disk = vfs.text(&self.scene).ok();
        // The watcher may not have seen another program's save yet.
        if self
            .editing
            .draft
            .as_ref()
            .is_some_and(|draft| Some(&draft.base) != on_disk.as_ref())
        {
            let had_edits = self.has_unsaved_edits();
            self.refresh();
            if had_edits
                && self
                    .running
                    .as_ref()
                    .is_some_and(|running| running.build.draft.is_none())
            {
                return Err("the file has changed at the same place as the unsaved edits, so nothing was saved".into());
            }
        }
        let Some(draft) = self.editing.draft.clone() else {
            return Ok(());
        };
        let edits = self.edits_of_values(only);
        let text = edits
            .iter()
            .try_fold(draft.text, |text, edit| scene::edited(&text, edit, &vfs))?;
        if !edits.is_empty() {
            check_values(&text, &vfs)?;
        }
        if text != draft.base {
            write(&draft.base, &text.text)?;
            self.options
                .given
                .retain(|path| only.is_some_and(|only| only != path));
            (self.editing.draft, self.editing.is_saving) = (Some(Draft::of(&text)), true);
            self.refresh();
            self.editing.is_saving = false;
        }
        Ok(())
    }

    /// Loads the files as they are now, and waits for that.
    fn refresh(&mut self) {
        self.request_build(self.editing.draft.clone(), Trigger::Refresh);
        self.await_options();
    }

    /// Keeps a version of the scene in a file beside it, and returns a notice that says where.
    pub(super) fn set_aside(&self, text: &Arc<SourceFile>) -> String {
        let name = |number: u32| {
            let suffix = if number == 1 {
                "unsaved".into()
            } else {
                format!("unsaved-{number}")
            };
            self.scene.with_added_extension(suffix)
        };
        let path: PathBuf = (1..)
            .map(name)
            .find(|path| !path.exists())
            .unwrap_or_default();
        let place = match std::fs::write(&path, &text.text) {
            Ok(()) => format!("in {}", path.display()),
            Err(error) => format!(
                "below, since {} cannot be written ({error}):\n{}",
                path.display(),
                text.text
            ),
        };
        format!(
            "the file changed at the same place as the unsaved edits, and now runs as it is; the edited version is {place}"
        )
    }
}

/// Sets one key of an input's table. An inherited table is written anew, with `rest` after the key.
pub fn part_of_table(
    program: &Program,
    input: &InputOutline,
    key: &'static str,
    value: String,
    rest: &str,
) -> Edit {
    match input
        .written_at
        .as_ref()
        .is_some_and(|span| span.file == program.file)
    {
        true => Edit::set_input(&input.path, Some(key), Some(value)),
        false => Edit::set_input(
            &input.path,
            None,
            Some(format!("{{ {key} = {value}{rest} }}")),
        ),
    }
}

/// A value that is set by hand needs no build, so it can be one that a file may not have.
fn check_values(text: &Arc<SourceFile>, vfs: &Vfs) -> Result<(), String> {
    let options = Options {
        text: Some(text.clone()),
        ..Options::default()
    };
    let first_error = || {
        let diagnostics = compile::check(&text.path, &options, vfs, &Memo::default()).diagnostics;
        let error = diagnostics
            .iter()
            .find(|found| found.severity == Severity::Error && found.span.file.path == text.path);
        error.map(|error| format!("{}, so nothing was saved", error.message))
    };
    compile::with_deep_stack(first_error)
        .map_err(|error| error.to_string())?
        .map_or(Ok(()), Err)
}
fn write(base: &SourceFile, text: &str) -> Result<(), String> {
    let path = &base.path;
    if base.is_built_in() {
        return Err("this scene is built into Plunge, so it cannot be saved; start one of your own with `plunge new`".into());
    }
    let bytes = Vfs::on_disk()
        .bytes(path)
        .map_err(|why| format!("cannot save {}: {why}", path.display()))?;
    let on_disk = String::from_utf8_lossy(&bytes);
    if base.with_text(&on_disk).text != base.text {
        return Err(format!(
            "{} has changed since it last loaded, so nothing was saved",
            path.display()
        ));
    }
    let mut output = AtomicFile::new(path)?;
    let written = output
        .writer
        .write_all(in_form_of(&on_disk, &base.text, text).as_bytes());
    let synced = written
        .and_then(|()| output.writer.flush())
        .and_then(|()| output.writer.get_ref().sync_all());
    synced.map_err(|error| output.failure(error))?;
    output.finish()
}

/// New text with the byte-order mark and the line ends of a file, whose plain text is `old`.
fn in_form_of(file: &str, old: &str, new: &str) -> String {
    let body = file.strip_prefix('\u{feff}').unwrap_or(file);
    let (old_lines, new_lines): (Vec<&str>, Vec<&str>) = (
        body.split_inclusive('\n').collect(),
        new.split_inclusive('\n').collect(),
    );
    let mut saved = file[..file.len() - body.len()].to_owned();
    let operations = capture_diff_slices(
        Algorithm::Myers,
        &Vec::from_iter(old.split_inclusive('\n')),
        &new_lines,
    );
    for (tag, from, to) in operations.iter().map(|operation| operation.as_tag_tuple()) {
        for (nth, line) in new_lines[to].iter().enumerate() {
            let counterpart = old_lines[from.clone()]
                .get(nth)
                .filter(|old| tag != DiffTag::Insert && old.ends_with('\n'));
            let has_return = counterpart.map_or(body.contains("\r\n"), |old| old.ends_with("\r\n"));
            saved += &line.replace('\n', if has_return { "\r\n" } else { "\n" });
        }
    }
    saved
}
