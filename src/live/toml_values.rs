//! Formats values and curves as TOML, in the style of a hand-written scene file.

use toml_edit::Value;

use super::save::part_of_table;
use crate::color::linear_to_srgb;
use crate::module::{Scalar, Type};
use crate::program::{Curve, InputOutline, Key, Program};
use crate::scene::INTERPOLATIONS;
use crate::scene::{Edit, Interpolation};

/// The array of a curve's keys. What did not change keeps its spelling and its comments.
fn curve_keys(ty: &Type, curve: &Curve, old: &[Key]) -> Option<String> {
    let (text, new) = (curve.keys_at.text(), &curve.keys);
    let mut array = text.parse::<Value>().ok()?.as_array()?.clone();
    let same = |(old, new): &(&Key, &Key)| old == new;
    let head = old.iter().zip(new).take_while(same).count();
    let tail = old[head..]
        .iter()
        .rev()
        .zip(new[head..].iter().rev())
        .take_while(same)
        .count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);
    for _ in new_end..old_end {
        // The parser attaches a key's trailing comment to the next key.
        let removed = array.remove(new_end);
        array
            .get_mut(new_end)
            .into_iter()
            .for_each(|next| *next.decor_mut() = removed.decor().clone());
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
            let spelled = literal(ty, &words[..curve.size], parts.get(1)?.to_string().trim());
            parts.replace(1, spelled.parse::<Value>().ok()?);
        }
        if before.is_none_or(|before| before.interpolation != key.interpolation) {
            parts.get(2).is_some().then(|| parts.remove(2));
            let interpolation = INTERPOLATIONS.iter().find(|(_, interpolation)| {
                *interpolation == key.interpolation
                    && key.interpolation != curve.default_interpolation
            });
            parts.extend(interpolation.map(|(name, _)| *name));
        }
    }
    Some(array.to_string())
}

/// The edit that gives an input's curve new keys. `old` is the curve as the scene has it.
pub fn curve_edit(
    program: &Program,
    input: &InputOutline,
    curve: &Curve,
    old: &Curve,
) -> Option<Edit> {
    let ty = if curve.size == 1 {
        Type::F32
    } else {
        Type::Vector(curve.size, Scalar::F32)
    };
    let keys = curve_keys(
        &ty,
        &Curve {
            keys: curve.keys.clone(),
            ..old.clone()
        },
        &old.keys,
    )?;
    let interpolation = INTERPOLATIONS[old.default_interpolation as usize].0;
    let mut rest = old
        .at
        .as_ref()
        .map(|at| format!(", at = {}", Value::from(at)))
        .unwrap_or_default();
    if old.default_interpolation != Interpolation::Linear {
        rest += &format!(", interpolation = \"{interpolation}\"");
    }
    Some(part_of_table(program, input, "curve", keys, &rest))
}

/// The array of a range's ends. `old` is its whole table.
pub fn range_ends(ty: &Type, ends: [&[u32]; 2], old: &str) -> String {
    let table = old.parse::<Value>().ok();
    let array = table
        .as_ref()
        .and_then(|table| table.as_inline_table()?.get("random")?.as_array());
    let old = |end: usize| {
        array
            .and_then(|array| array.get(end))
            .map(Value::to_string)
            .unwrap_or_default()
    };
    let [low, high] = [0, 1].map(|end| literal(ty, ends[end], old(end).trim()));
    format!("[{low}, {high}]")
}

/// A value of a request. `None` if it has a `null`.
pub fn from_json(json: &serde_json::Value) -> Option<String> {
    let value = serde::Serialize::serialize(json, toml_edit::ser::ValueSerializer::new()).ok()?;
    Some(value.to_string())
}

fn number(value: f32) -> String {
    if value != 0.0 && !(1e-5..1e9).contains(&value.abs()) {
        format!("{value:e}")
    } else {
        (value + 0.0).to_string()
    }
}

/// TOML for a value, formatted like the `old` text where possible.
pub fn literal(ty: &Type, words: &[u32], old: &str) -> String {
    let is_plain_color = matches!(ty, Type::Vector(3 | 4, Scalar::F32))
        && words
            .iter()
            .all(|word| (0.0..=1.0).contains(&f32::from_bits(*word)));
    let mut rest = words;
    let mut parts = ty.parts().into_iter().map(|(selector, part)| {
        (
            selector,
            literal(
                &part,
                rest.split_off(..part.words()).unwrap_or_default(),
                "",
            ),
        )
    });
    match ty {
        _ if is_plain_color && old.get(1..2) == Some("#") => {
            let byte = |(channel, word): (usize, &u32)| {
                (255.0
                    * if channel < 3 {
                        linear_to_srgb(f32::from_bits(*word))
                    } else {
                        f32::from_bits(*word)
                    })
                .round() as u8
            };
            let bytes = words
                .iter()
                .enumerate()
                .map(byte)
                .enumerate()
                .filter(|entry| *entry != (3, 255));
            format!(
                "\"#{}\"",
                bytes
                    .map(|(_, byte)| format!("{byte:02x}"))
                    .collect::<String>()
            )
        }
        Type::Scalar(Scalar::F32) => number(f32::from_bits(words[0])),
        Type::Scalar(Scalar::Bool) => (words[0] != 0).to_string(),
        Type::Scalar(scalar) => scalar.number(words[0]).to_string(),
        Type::Struct(_) => format!(
            "{{ {} }}",
            parts
                .map(|(member, value)| format!("{} = {value}", &member[1..]))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        _ => match old.parse::<Value>() {
            // The components that did not change keep their spelling.
            Ok(Value::Array(mut array)) if array.len() == ty.parts().len() => {
                for (index, (_, new)) in parts.by_ref().enumerate() {
                    let before = array.get(index).and_then(|old| {
                        old.as_float()
                            .or(old.as_integer().map(|whole| whole as f64))
                    });
                    let is_changed = before.is_none_or(|before| number(before as f32) != new);
                    if let Some(new) = new.parse::<Value>().ok().filter(|_| is_changed) {
                        array.replace(index, new);
                    }
                }
                array.to_string()
            }
            _ => format!(
                "[{}]",
                parts.map(|(_, value)| value).collect::<Vec<_>>().join(", ")
            ),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::SourceFile;

    #[test]
    fn a_curve_keeps_the_comments_and_the_spelling_of_what_did_not_change() {
        let text = "[\n  [0, 0.10],  # young\n  [1, 2.0],   # old\n]";
        let keys = |pairs: &[(f32, f32)]| -> Vec<Key> {
            let key = |&(time, value): &(f32, f32)| Key {
                time,
                value: glam::Vec4::X * value,
                interpolation: Interpolation::Linear,
            };
            pairs.iter().map(key).collect()
        };
        let saved = |pairs: &[(f32, f32)]| {
            let keys_at = SourceFile::new("a.toml".into(), text, false).span(0..text.len());
            let curve = Curve {
                keys: keys(pairs),
                size: 1,
                default_interpolation: Interpolation::Linear,
                at: None,
                keys_at,
            };
            curve_keys(&Type::F32, &curve, &keys(&[(0.0, 0.1), (1.0, 2.0)])).unwrap()
        };
        assert_eq!(
            saved(&[(0.0, 0.1), (0.5, 2.0)]),
            text.replace("[1,", "[0.5,")
        );
        assert_eq!(
            saved(&[(0.0, 0.1), (0.5, 3.0), (1.0, 2.0)]),
            text.replace("0.10],", "0.10], [0.5, 3],")
        );
        assert_eq!(
            saved(&[(1.0, 2.0)]),
            text.replace("  [0, 0.10],  # young\n", "")
        );
    }
}
