//! Saves what was changed by hand into the scene file.

use std::io::Write;

use toml_edit::Value;

use super::Session;
use super::toml_values::{curve_keys, literal};
use crate::module::{Scalar, Type};
use crate::program::{Control, Curve, InputOutline, Program};
use crate::scene::{Change, EmitterId, INTERPOLATIONS, Interpolation, SaveLocation, rewritten};
use crate::source::{AtomicFile, SourceFile, Vfs};

impl Session {
    /// The paths of the values and curves that differ from the file's.
    pub fn unsaved(&self) -> impl Iterator<Item = String> {
        self.history
            .latest()
            .into_keys()
            .chain(self.options.curves.keys().cloned())
    }

    /// Saves one changed value, or all of them, and returns how many.
    pub fn save(&mut self, only: Option<&str>) -> Result<usize, String> {
        let executable = self.require_running()?.simulation.executable.clone();
        let program = &executable.program;
        let paths: Vec<String> = self
            .unsaved()
            .filter(|path| only.is_none_or(|only| only == path))
            .collect();
        let inputs = program.inputs().filter(|input| paths.contains(&input.path));
        let changes = inputs
            .map(|input| self.change(program, input))
            .collect::<Result<Vec<_>, _>>()?;
        if !changes.is_empty() {
            write(&program.file, &rewritten(&program.file.text, &changes)?)?;
        }
        self.saved.extend(paths);
        Ok(changes.len())
    }

    fn change(&self, program: &Program, input: &InputOutline) -> Result<Change, String> {
        let save_location = input
            .save_location
            .as_ref()
            .ok_or_else(|| format!("`{}` has no place in the file", input.path))?;
        let old = if let SaveLocation::At(span) = save_location {
            span.text()
        } else {
            ""
        };
        let value = match (
            self.history.latest().get(&input.path),
            program.value_at(&input.path),
        ) {
            (Some(words), Some(index)) => literal(&program.values[index].ty, words, old),
            _ => {
                return curve_change(
                    program,
                    input,
                    save_location,
                    &self.options.curves[&input.path],
                );
            }
        };
        Ok(match save_location {
            _ if save_location.span().file != program.file => inherited(program, input, value),
            SaveLocation::At(span) => Change::Replace(span.clone(), value),
            SaveLocation::Beside(span) => Change::Set {
                beside: span.clone(),
                keys: vec![input.name.clone()],
                value,
            },
        })
    }
}

/// A parent's file is shared, so the scene gets an `override` instead.
fn inherited(program: &Program, input: &InputOutline, value: String) -> Change {
    let parts: Vec<&str> = input.path.split('/').collect();
    let emitter = program.emitter_named(parts[0]).unwrap_or(EmitterId::new(0));
    let mut items = program.outline.iter().flat_map(|stack| &stack.items);
    let is_transform =
        items.any(|item| item.is_transform && item.inputs.iter().any(|own| own.path == input.path));
    let keys = match parts[1..] {
        [_, _, name] if is_transform => vec![name.into()],
        [stack, item, name] => {
            let stacks = program
                .outline
                .iter()
                .filter(|outline| outline.emitter == Some(emitter));
            let names = stacks.flat_map(|outline| {
                outline
                    .items
                    .iter()
                    .map(|item| &item.name)
                    .chain([&outline.name])
            });
            let is_unique = names
                .filter(|other| {
                    *other == item || other.strip_prefix(item).is_some_and(|rest| rest == "_2")
                })
                .count()
                == 1;
            vec![
                "override".into(),
                if is_unique {
                    item.into()
                } else {
                    format!("{stack}/{item}")
                },
                name.into(),
            ]
        }
        _ => ["override"]
            .iter()
            .chain(&parts[1..])
            .map(|key| (*key).into())
            .collect(),
    };
    Change::Set {
        beside: program.emitters[emitter].written_at.clone(),
        keys,
        value,
    }
}

fn curve_change(
    program: &Program,
    input: &InputOutline,
    save_location: &SaveLocation,
    curve: &Curve,
) -> Result<Change, String> {
    let (span, ty) = (
        save_location.span(),
        if curve.size == 1 {
            Type::F32
        } else {
            Type::Vector(curve.size, Scalar::F32)
        },
    );
    let old_keys = if let Control::Curve(old) = &input.control {
        &old.keys[..]
    } else {
        &[]
    };
    let keys =
        curve_keys(&ty, curve, old_keys).ok_or("the curve is not written as an array of keys")?;
    if span.file == program.file {
        return Ok(Change::Replace(curve.keys_at.clone(), keys));
    }
    let default_interpolation = INTERPOLATIONS.iter().find(|(_, default_interpolation)| {
        *default_interpolation == curve.default_interpolation
            && curve.default_interpolation != Interpolation::Linear
    });
    let default_interpolation = default_interpolation
        .map(|(name, _)| format!("interpolation = \"{name}\", "))
        .unwrap_or_default();
    let at = curve
        .at
        .as_ref()
        .map(|at| format!("at = {}, ", Value::from(at)))
        .unwrap_or_default();
    Ok(inherited(
        program,
        input,
        format!("{{ {at}{default_interpolation}curve = {keys} }}"),
    ))
}

/// The file keeps its byte-order mark and its line ends.
fn write(file: &SourceFile, text: &str) -> Result<(), String> {
    let path = &file.path;
    let failed = |error: std::io::Error| format!("cannot save {}: {error}", path.display());
    if file.is_built_in() {
        return Err(
            "this scene is built into Plunge, so it cannot be saved; start one of your own with `plunge new`".into()
        );
    }
    let bytes = Vfs::on_disk()
        .bytes(path)
        .map_err(|why| format!("cannot save {}: {why}", path.display()))?;
    let on_disk = String::from_utf8_lossy(&bytes);
    if SourceFile::new(path.clone(), &on_disk, false).text != file.text {
        return Err(format!(
            "{} has changed since it last loaded, so nothing was saved",
            path.display()
        ));
    }
    let body = on_disk.trim_start_matches('\u{feff}');
    let usual_end = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let mut saved = on_disk[..on_disk.len() - body.len()].to_owned();
    // A save replaces and inserts lines. Unchanged lines are found in order, and keep their endings.
    let mut old_lines: Vec<&str> = body.split_inclusive('\n').rev().collect();
    let mut inserted = text.lines().count().saturating_sub(old_lines.len());
    for line in text.split_inclusive('\n') {
        let is_new = inserted > 0
            && old_lines
                .last()
                .is_none_or(|old| old.trim_end() != line.trim_end());
        inserted -= usize::from(is_new);
        let old = old_lines
            .pop_if(|_| !is_new)
            .filter(|old| old.ends_with('\n'));
        saved += &line.replace(
            '\n',
            old.map_or(
                usual_end,
                |old| if old.ends_with("\r\n") { "\r\n" } else { "\n" },
            ),
        );
    }
    let mut output = AtomicFile::new(path)?;
    output
        .writer
        .write_all(saved.as_bytes())
        .and_then(|()| output.writer.flush())
        .and_then(|()| output.writer.get_ref().sync_all())
        .map_err(failed)?;
    output.finish()
}
