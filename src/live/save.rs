//! Saves what was changed by hand into the scene file.

use std::io::Write;
use std::path::Path;

use super::Session;
use crate::compile::{InputOutline, Program, Scalar, Track, Type};
use crate::scene::{Change, Home, INTERPOLATIONS, Interpolation, linear_to_srgb, rewritten};
use crate::source::SourceFile;

impl Session {
    /// The paths of the values and curves that differ from the file's.
    pub fn unsaved(&self) -> impl Iterator<Item = &String> {
        self.history.overrides.keys().chain(self.edits.curves.keys())
    }

    /// Saves one of them, or all, and says how many.
    pub fn save(&mut self, only: Option<&str>) -> Result<usize, String> {
        let executable = self.require_running()?.simulation.executable.clone();
        let program = &executable.program;
        let paths: Vec<&String> = self.unsaved().filter(|path| only.is_none_or(|only| only == *path)).collect();
        let inputs = program.inputs().filter(|input| paths.contains(&&input.path));
        let changes = inputs.map(|input| self.change(program, input)).collect::<Result<Vec<_>, _>>()?;
        if !changes.is_empty() {
            write(&program.file, &rewritten(&program.file.text, &changes)?)?;
        }
        Ok(changes.len())
    }

    fn change(&self, program: &Program, input: &InputOutline) -> Result<Change, String> {
        let home = input.home.as_ref().ok_or_else(|| format!("`{}` has no place in the file", input.path))?;
        let old = if let Home::At(span) = home { span.text() } else { "" };
        let value = match (self.history.overrides.get(&input.path), program.value_at(&input.path)) {
            (Some(words), Some(index)) => literal(&program.values[index].ty, words, old),
            _ => return Ok(curve_change(program, input, home, &self.edits.curves[&input.path])),
        };
        Ok(match home {
            _ if home.span().file != program.file => inherited(program, input, value),
            Home::At(span) => Change::Replace(span.clone(), value),
            Home::Beside(span) => Change::Set { beside: span.clone(), keys: vec![input.name.clone()], value },
        })
    }
}

/// A parent's file is shared, so the scene gets an `override` instead.
fn inherited(program: &Program, input: &InputOutline, value: String) -> Change {
    let parts: Vec<&str> = input.path.split('/').collect();
    let emitter = program.emitter_named(parts[0]).unwrap_or(0);
    let keys = match parts[1..] {
        ["emitter_update", "transform", name] => vec![name.into()],
        [stack, item, name] => {
            let stacks = program.outline.iter().filter(|outline| outline.emitter == Some(emitter));
            let names = stacks.flat_map(|outline| outline.items.iter().map(|item| &item.name).chain([&outline.name]));
            let is_unique = names
                .filter(|other| *other == item || other.strip_prefix(item).is_some_and(|rest| rest == "_2"))
                .count()
                == 1;
            vec!["override".into(), if is_unique { item.into() } else { format!("{stack}/{item}") }, name.into()]
        }
        _ => ["override"].iter().chain(&parts[1..]).map(|key| (*key).into()).collect(),
    };
    Change::Set { beside: program.emitters[emitter].written_at.clone(), keys, value }
}

fn curve_change(program: &Program, input: &InputOutline, home: &Home, track: &Track) -> Change {
    let (span, ty) = (home.span(), if track.size == 1 { Type::F32 } else { Type::Vector(track.size, Scalar::F32) });
    let style = if span.text().contains(r##""#"##) || span.text().contains("'#") { "'#" } else { "" };
    let keys = track.keys.iter().map(|key| {
        let onward = INTERPOLATIONS.iter().find(|(_, onward)| *onward == key.onward && key.onward != track.usual);
        let value = literal(&ty, &key.value.to_array().map(f32::to_bits)[..track.size], style);
        format!(
            "[{}, {value}{}]",
            number(key.time),
            onward.map(|(name, _)| format!(", \"{name}\"")).unwrap_or_default()
        )
    });
    let keys = format!("[{}]", keys.collect::<Vec<_>>().join(", "));
    if span.file == program.file {
        return Change::Replace(track.keys_at.clone(), keys);
    }
    let usual = INTERPOLATIONS.iter().find(|(_, usual)| *usual == track.usual && track.usual != Interpolation::Linear);
    let usual = usual.map(|(name, _)| format!("interpolation = \"{name}\", ")).unwrap_or_default();
    let at = track.at.as_ref().map(|at| format!("at = {}, ", toml_edit::Value::from(at))).unwrap_or_default();
    inherited(program, input, format!("{{ {at}{usual}curve = {keys} }}"))
}

fn number(value: f32) -> String {
    if value != 0.0 && !(1e-5..1e9).contains(&value.abs()) { format!("{value:e}") } else { (value + 0.0).to_string() }
}

/// TOML for a value, spelled like the `old` text where it can be.
fn literal(ty: &Type, words: &[u32], old: &str) -> String {
    let is_plain_color = matches!(ty, Type::Vector(3 | 4, Scalar::F32))
        && words.iter().all(|word| (0.0..=1.0).contains(&f32::from_bits(*word)));
    let mut rest = words;
    let mut parts = ty
        .parts()
        .into_iter()
        .map(|(selector, part)| (selector, literal(&part, rest.split_off(..part.words()).unwrap_or_default(), "")));
    match ty {
        _ if is_plain_color && old.get(1..2) == Some("#") => {
            let byte = |(channel, word): (usize, &u32)| {
                (255.0 * if channel < 3 { linear_to_srgb(f32::from_bits(*word)) } else { f32::from_bits(*word) })
                    .round() as u8
            };
            let bytes = words.iter().enumerate().map(byte).enumerate().filter(|entry| *entry != (3, 255));
            format!("\"#{}\"", bytes.map(|(_, byte)| format!("{byte:02x}")).collect::<String>())
        }
        Type::Scalar(Scalar::F32) => number(f32::from_bits(words[0])),
        Type::Scalar(Scalar::Bool) => (words[0] != 0).to_string(),
        Type::Scalar(scalar) => scalar.number(words[0]).to_string(),
        Type::Struct(_) => format!(
            "{{ {} }}",
            parts.map(|(member, value)| format!("{} = {value}", &member[1..])).collect::<Vec<_>>().join(", ")
        ),
        _ => match old.parse::<toml_edit::Value>() {
            // The components that did not change keep their spelling.
            Ok(toml_edit::Value::Array(mut array)) if array.len() == ty.parts().len() => {
                for (index, (_, new)) in parts.by_ref().enumerate() {
                    let before =
                        array.get(index).and_then(|old| old.as_float().or(old.as_integer().map(|whole| whole as f64)));
                    let is_changed = before.is_none_or(|before| number(before as f32) != new);
                    if let Some(new) = new.parse::<toml_edit::Value>().ok().filter(|_| is_changed) {
                        array.replace(index, new);
                    }
                }
                array.to_string()
            }
            _ => format!("[{}]", parts.map(|(_, value)| value).collect::<Vec<_>>().join(", ")),
        },
    }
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
    let on_disk = std::fs::read_to_string(path).map_err(failed)?;
    if SourceFile::new(path.clone(), &on_disk, false).text != file.text {
        return Err(format!("{} has changed since it last loaded, so nothing was saved", path.display()));
    }
    let body = on_disk.trim_start_matches('\u{feff}');
    let usual_end = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let mut saved = on_disk[..on_disk.len() - body.len()].to_owned();
    let mut old_lines = body.split_inclusive('\n');
    let is_aligned = body.lines().count() == text.lines().count();
    for line in text.split_inclusive('\n') {
        let end = old_lines
            .next()
            .filter(|_| is_aligned)
            .map_or(usual_end, |old| if old.ends_with("\r\n") { "\r\n" } else { "\n" });
        saved += &line.replace('\n', end);
    }
    replace(&path.canonicalize().map_err(failed)?, &saved).map_err(failed)
}

/// All or nothing.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(std::io::ErrorKind::PermissionDenied.into());
    }
    let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(permissions)?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
