//! Saves what was changed by hand into the scene file.

use std::io::Write;

use toml_edit::Value;

use super::Session;
use crate::compile::{Control, InputOutline, Key, Program, Scalar, Track, Type};
use crate::scene::{Change, Home, INTERPOLATIONS, Interpolation, linear_to_srgb, rewritten};
use crate::source::{Draft, SourceFile};

impl Session {
    /// The paths of the values and curves that differ from the file's.
    pub fn unsaved(&self) -> impl Iterator<Item = String> {
        self.history.latest().into_keys().chain(self.edits.curves.keys().cloned())
    }

    /// Saves one of them, or all, and says how many.
    pub fn save(&mut self, only: Option<&str>) -> Result<usize, String> {
        let executable = self.require_running()?.simulation.executable.clone();
        let program = &executable.program;
        let paths: Vec<String> = self.unsaved().filter(|path| only.is_none_or(|only| only == path)).collect();
        let inputs = program.inputs().filter(|input| paths.contains(&input.path));
        let changes = inputs.map(|input| self.change(program, input)).collect::<Result<Vec<_>, _>>()?;
        if !changes.is_empty() {
            write(&program.file, &rewritten(&program.file.text, &changes)?)?;
        }
        Ok(changes.len())
    }

    fn change(&self, program: &Program, input: &InputOutline) -> Result<Change, String> {
        let home = input.home.as_ref().ok_or_else(|| format!("`{}` has no place in the file", input.path))?;
        let old = if let Home::At(span) = home { span.text() } else { "" };
        let value = match (self.history.latest().get(&input.path), program.value_at(&input.path)) {
            (Some(words), Some(index)) => literal(&program.values[index].ty, words, old),
            _ => return curve_change(program, input, home, &self.edits.curves[&input.path]),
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

fn curve_change(program: &Program, input: &InputOutline, home: &Home, track: &Track) -> Result<Change, String> {
    let (span, ty) = (home.span(), if track.size == 1 { Type::F32 } else { Type::Vector(track.size, Scalar::F32) });
    let old_keys = if let Control::Curve(old) = &input.control { &old.keys[..] } else { &[] };
    let keys = curve_keys(&ty, track, old_keys).ok_or("the curve is not written as an array of keys")?;
    if span.file == program.file {
        return Ok(Change::Replace(track.keys_at.clone(), keys));
    }
    let usual = INTERPOLATIONS.iter().find(|(_, usual)| *usual == track.usual && track.usual != Interpolation::Linear);
    let usual = usual.map(|(name, _)| format!("interpolation = \"{name}\", ")).unwrap_or_default();
    let at = track.at.as_ref().map(|at| format!("at = {}, ", Value::from(at))).unwrap_or_default();
    Ok(inherited(program, input, format!("{{ {at}{usual}curve = {keys} }}")))
}

/// The array of a curve's keys. What did not change keeps its spelling and its comments.
fn curve_keys(ty: &Type, track: &Track, old: &[Key]) -> Option<String> {
    let (text, new) = (track.keys_at.text(), &track.keys);
    let mut array = text.parse::<Value>().ok()?.as_array()?.clone();
    let same = |(old, new): &(&Key, &Key)| old == new;
    let head = old.iter().zip(new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    for _ in new_end..old_end {
        // The comment behind a key belongs to the key after it.
        let removed = array.remove(new_end);
        array.get_mut(new_end).into_iter().for_each(|next| *next.decor_mut() = removed.decor().clone());
    }
    for (index, key) in new.iter().enumerate().take(new_end).skip(head) {
        let before = old.get(index).filter(|_| index < old_end);
        if before.is_none() {
            let like = array.get(index.saturating_sub(1))?.clone();
            array.insert_formatted(index, like.decorated(if index == 0 { "" } else { " " }, ""));
        }
        let parts = array.get_mut(index)?.as_array_mut()?;
        if before.is_none_or(|before| before.time != key.time) {
            parts.replace(0, number(key.time).parse::<Value>().ok()?);
        }
        if before.is_none_or(|before| before.value != key.value) {
            let words = key.value.to_array().map(f32::to_bits);
            let spelled = literal(ty, &words[..track.size], parts.get(1)?.to_string().trim());
            parts.replace(1, spelled.parse::<Value>().ok()?);
        }
        if before.is_none_or(|before| before.onward != key.onward) {
            parts.get(2).is_some().then(|| parts.remove(2));
            let onward = INTERPOLATIONS.iter().find(|(_, onward)| *onward == key.onward && key.onward != track.usual);
            parts.extend(onward.map(|(name, _)| *name));
        }
    }
    Some(array.to_string())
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
        _ => match old.parse::<Value>() {
            // The components that did not change keep their spelling.
            Ok(Value::Array(mut array)) if array.len() == ty.parts().len() => {
                for (index, (_, new)) in parts.by_ref().enumerate() {
                    let before =
                        array.get(index).and_then(|old| old.as_float().or(old.as_integer().map(|whole| whole as f64)));
                    let is_changed = before.is_none_or(|before| number(before as f32) != new);
                    if let Some(new) = new.parse::<Value>().ok().filter(|_| is_changed) {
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
    let mut draft = Draft::new(path)?;
    draft
        .writer
        .write_all(saved.as_bytes())
        .and_then(|()| draft.writer.flush())
        .and_then(|()| draft.writer.get_ref().sync_all())
        .map_err(failed)?;
    draft.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_keeps_the_comments_and_the_spelling_of_what_did_not_change() {
        let text = "[\n  [0, 0.10],  # young\n  [1, 2.0],   # old\n]";
        let keys = |pairs: &[(f32, f32)]| -> Vec<Key> {
            let key =
                |&(time, value): &(f32, f32)| Key { time, value: glam::Vec4::X * value, onward: Interpolation::Linear };
            pairs.iter().map(key).collect()
        };
        let saved = |pairs: &[(f32, f32)]| {
            let keys_at = SourceFile::new("a.toml".into(), text, false).span(0..text.len());
            let track = Track { keys: keys(pairs), size: 1, usual: Interpolation::Linear, at: None, keys_at };
            curve_keys(&Type::F32, &track, &keys(&[(0.0, 0.1), (1.0, 2.0)])).unwrap()
        };
        assert_eq!(saved(&[(0.0, 0.1), (0.5, 2.0)]), text.replace("[1,", "[0.5,"));
        assert_eq!(saved(&[(0.0, 0.1), (0.5, 3.0), (1.0, 2.0)]), text.replace("0.10],", "0.10], [0.5, 3],"));
        assert_eq!(saved(&[(1.0, 2.0)]), text.replace("  [0, 0.10],  # young\n", ""));
    }
}
