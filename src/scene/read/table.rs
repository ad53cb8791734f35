//! Typed access to TOML values. It reports each error and continues.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use serde_json::json;
use toml::de::{DeTable, DeValue};

use super::notes::{self, Keys, note, reference};
use crate::scene::model::WrittenKeys;
use crate::source::{Diagnostic, Diagnostics, Snippet, SourceFile, Span, Spanned, quoted_list};

/// The limit on the number of emitters, items in a stack, and so on.
pub const MAX_ENTRIES: usize = 1024;

/// A TOML value, with the key that holds it for messages.
#[derive(Clone)]
pub struct Node<'a> {
    pub key: &'a str,
    pub value: &'a DeValue<'a>,
    pub span: Span,
}

type Read<T> = Result<T, Diagnostic>;

impl<'a> Node<'a> {
    pub fn new(
        key: &'a str,
        value: &'a toml::Spanned<DeValue<'a>>,
        file: &Arc<SourceFile>,
    ) -> Self {
        Self {
            key,
            value: value.get_ref(),
            span: file.span(value.span()),
        }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match self.value {
            DeValue::Array(_) => "an array".into(),
            DeValue::Table(_) => "a table".into(),
            DeValue::String(_) => "a string".into(),
            _ => format!("`{}`", self.span.text()),
        };
        Diagnostic::error(
            &self.span,
            format!("`{}` must be {what}, not {found}", self.key),
        )
    }

    pub fn number(&self) -> Read<f64> {
        note(|| json!({"type": "number"}));
        let number = match self.value {
            DeValue::Integer(whole) => i64::from_str_radix(whole.as_str(), whole.radix())
                .ok()
                .map(|n| n as f64),
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => return Err(self.expected("a number")),
        };
        number
            .filter(|n| (*n as f32).is_finite())
            .ok_or_else(|| self.expected("a finite number that fits an f32"))
    }

    pub fn number_in(&self, range: RangeInclusive<f64>) -> Read<f64> {
        note(|| json!({"type": "number", "minimum": range.start(), "maximum": range.end()}));
        let number = Some(self.number()?).filter(|number| range.contains(number));
        number.ok_or_else(|| {
            self.expected(&format!(
                "a number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    pub fn whole(&self, range: RangeInclusive<u32>) -> Read<u32> {
        note(|| json!({"type": "integer", "minimum": range.start(), "maximum": range.end()}));
        let fits = |n: &f64| f64::from(*n as u32) == *n && range.contains(&(*n as u32));
        let whole = self.number().ok().filter(fits).map(|n| n as u32);
        whole.ok_or_else(|| {
            self.expected(&format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    pub fn boolean(&self) -> Read<bool> {
        note(|| json!({"type": "boolean"}));
        self.value
            .as_bool()
            .ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn string(&self) -> Read<Spanned<String>> {
        note(|| json!({"type": "string"}));
        Ok(self.span.holding(
            self.value
                .as_str()
                .ok_or_else(|| self.expected("a string"))?
                .into(),
        ))
    }

    /// A name that is valid in a path such as `sparks/particle_update`.
    pub fn name(&self) -> Read<Spanned<String>> {
        let name = self.string()?;
        if name.value.is_empty() || name.value.contains(['/', '\0']) {
            return Err(Diagnostic::error(
                &self.span,
                "a name cannot be empty or contain `/` or NUL",
            ));
        }
        Ok(name)
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Read<T> {
        let names = || choices.iter().map(|(name, _)| *name);
        note(|| json!({"enum": names().collect::<Vec<_>>()}));
        let given = self
            .value
            .as_str()
            .ok_or_else(|| self.expected(&format!("one of {}", quoted_list(names()))))?;
        let unknown = || {
            Diagnostic::error(&self.span, format!("unknown {} `{given}`", self.key))
                .suggest(given, names())
        };
        choices
            .iter()
            .find(|(name, _)| *name == given)
            .map(|(_, value)| *value)
            .ok_or_else(unknown)
    }

    pub fn array(&self) -> Read<Vec<Self>> {
        note(|| json!({"type": "array"}));
        let array = self
            .value
            .as_array()
            .ok_or_else(|| self.expected("an array"))?;
        Ok(array
            .iter()
            .map(|element| Self::new(self.key, element, &self.span.file))
            .collect())
    }

    pub fn numbers<const N: usize>(&self) -> Read<[f32; N]> {
        note(
            || json!({"type": "array", "items": {"type": "number"}, "minItems": N, "maxItems": N}),
        );
        let wrong = || {
            Diagnostic::error(
                &self.span,
                format!("`{}` must be an array of {N} numbers", self.key),
            )
        };
        let numbers = self
            .array()
            .map_err(|_| wrong())?
            .into_iter()
            .map(|node| Ok(node.number()? as f32));
        numbers
            .collect::<Read<Vec<f32>>>()?
            .try_into()
            .map_err(|_| wrong())
    }

    pub fn table(&self) -> Read<Table<'a>> {
        note(|| reference(self.key));
        let table = Table::new(
            self.value
                .as_table()
                .ok_or_else(|| self.expected("a table"))?,
            self.span.clone(),
        );
        Ok(Table {
            key: self.key,
            ..table
        })
    }

    /// A string of WGSL, with the file offset of each of its bytes.
    pub fn snippet(&self) -> Read<Arc<Snippet>> {
        let text = self.string()?.value;
        let offsets = string_offsets(self.span.text(), &text)
            .iter()
            .map(|at| at + self.span.range.start)
            .collect();
        Ok(Snippet::embedded(text, &self.span.file, offsets))
    }
}

/// For each byte of `decoded` and for its end, the offset in the quoted and escaped `raw`.
fn string_offsets(raw: &str, decoded: &str) -> Vec<usize> {
    let rest = |at: usize| raw.get(at..).unwrap_or("");
    let escapes = raw.starts_with('"');
    let multiline = raw.starts_with("\"\"\"") || raw.starts_with("'''");
    let mut at = if multiline {
        3 + usize::from(rest(3).starts_with('\n'))
    } else {
        1
    };
    let mut offsets = Vec::with_capacity(decoded.len() + 1);
    for character in decoded.chars() {
        // A backslash at the end of a line swallows the white space after it.
        while escapes
            && let Some(after) = rest(at)
                .strip_prefix('\\')
                .filter(|s| s.starts_with([' ', '\t', '\n']))
        {
            at = raw.len() - after.trim_start_matches([' ', '\t', '\n']).len();
        }
        offsets.extend(std::iter::repeat_n(at, character.len_utf8()));
        at += match rest(at).as_bytes() {
            [b'\\', b'x', ..] if escapes => 4,
            [b'\\', b'u', ..] if escapes => 6,
            [b'\\', b'U', ..] if escapes => 10,
            [b'\\', ..] if escapes => 2,
            _ => character.len_utf8(),
        };
    }
    offsets.push(at);
    offsets
}

/// A table whose keys are consumed one by one. Leftover keys are reported as unknown.
pub struct Table<'a> {
    pub span: Span,
    entries: Vec<(Span, Node<'a>)>,
    known: Vec<&'static str>,
    missing: Vec<&'static str>,
    /// The key that holds it, and the schemas of its own while a schema is being made.
    key: &'a str,
    described: Keys,
}

impl<'a> Table<'a> {
    pub fn new(table: &'a DeTable<'a>, span: Span) -> Self {
        let file = &span.file;
        let entries = table
            .iter()
            .map(|(key, value)| (file.span(key.span()), Node::new(key.get_ref(), value, file)));
        Self {
            entries: entries.collect(),
            span,
            known: Vec::new(),
            missing: Vec::new(),
            key: "",
            described: Keys::new(),
        }
    }

    /// Where a key's value is, or else the table.
    pub fn span_of(&self, key: &str) -> Span {
        self.entries
            .iter()
            .find(|(_, node)| node.key == key)
            .map_or(&self.span, |(_, node)| &node.span)
            .clone()
    }

    /// The text from the table's start to the end of its last value, sub-tables included.
    pub fn extent(&self) -> Span {
        fn widen(extent: &mut Range<usize>, range: Range<usize>, value: &DeValue<'_>) {
            *extent = extent.start.min(range.start)..extent.end.max(range.end);
            let members = value.as_table().into_iter().flat_map(DeTable::values);
            for child in members.chain(value.as_array().into_iter().flatten()) {
                widen(extent, child.span(), child.get_ref());
            }
        }
        let mut extent = self.span.range.clone();
        self.entries
            .iter()
            .for_each(|(_, node)| widen(&mut extent, node.span.range.clone(), node.value));
        self.span.file.span(extent)
    }

    /// Lays the keys that are not yet taken over earlier ones.
    pub fn note_keys(&self, keys: &mut WrittenKeys) {
        keys.retain(|(key, _)| !self.has(key));
        keys.extend(
            self.entries
                .iter()
                .map(|(_, node)| (node.key.into(), node.span.clone())),
        );
    }

    /// A string that is given, without taking it.
    pub fn peek(&self, key: &str) -> Option<&'a str> {
        self.entries
            .iter()
            .find(|(_, node)| node.key == key)?
            .1
            .value
            .as_str()
    }

    /// Makes `finish` report the key if it is missing.
    pub fn require(&mut self, key: &'static str) {
        if !self.has(key) {
            self.missing.push(key);
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.entries.iter().any(|(_, node)| node.key == key)
    }

    /// For the schema: learns a key's type by calling `read` with a dummy value.
    pub fn describe(&mut self, key: &'static str, read: impl FnOnce(&Node<'a>)) {
        static NOTHING: DeValue<'static> = DeValue::Datetime(toml::value::Datetime {
            date: None,
            time: None,
            offset: None,
        });
        if !self.described.contains_key(key) {
            let found = notes::asked_by(|| {
                read(&Node {
                    key,
                    value: &NOTHING,
                    span: self.span.clone(),
                })
            });
            self.described
                .extend(found.map(|found| (key.into(), found)));
        }
    }

    pub fn take(&mut self, key: &'static str) -> Option<Node<'a>> {
        self.known.push(key);
        self.describe(key, |_| note(|| reference("input")));
        Some(
            self.entries
                .remove(self.entries.iter().position(|(_, node)| node.key == key)?)
                .1,
        )
    }

    pub fn optional<T>(
        &mut self,
        key: &'static str,
        sink: &mut Diagnostics,
        read: impl Fn(&Node<'a>) -> Read<T>,
    ) -> Option<T> {
        self.describe(key, |node| drop(read(node)));
        sink.accept(read(&self.take(key)?))
    }

    /// Replaces a default, or an inherited value, if the key is given.
    pub fn update<T>(
        &mut self,
        key: &'static str,
        value: &mut T,
        sink: &mut Diagnostics,
        read: impl Fn(&Node<'a>) -> Read<T>,
    ) {
        if let Some(given) = self.optional(key, sink, read) {
            *value = given;
        }
    }

    pub fn required<T>(
        &mut self,
        key: &'static str,
        sink: &mut Diagnostics,
        read: impl Fn(&Node<'a>) -> Read<T>,
    ) -> Option<T> {
        self.require(key);
        self.optional(key, sink, read)
    }

    /// Reads the key that decides which other keys are valid. Without it, the others cannot be
    /// checked.
    pub fn kind<T: Copy>(
        &mut self,
        key: &'static str,
        place: &str,
        choices: &[(&str, T)],
        sink: &mut Diagnostics,
    ) -> Option<T> {
        if !self.has(key) {
            let missing = Diagnostic::error(&self.span, format!("{place} needs the key `{key}`"));
            sink.push(missing.note(format!(
                "it is one of {}",
                quoted_list(choices.iter().map(|(name, _)| *name))
            )));
        }
        let given = self.peek(key);
        self.describe(key, |_| note(|| json!({"const": given})));
        self.optional(key, sink, |node| node.choice(choices))
    }

    /// The tables of an array of tables.
    pub fn tables(&mut self, key: &'static str, sink: &mut Diagnostics) -> Vec<Table<'a>> {
        self.tables_of(key, key, MAX_ENTRIES, sink)
    }

    /// Like `tables`, for at `most` this many, which the schema calls `definition`.
    pub fn tables_of(
        &mut self,
        key: &'static str,
        definition: &'static str,
        most: usize,
        sink: &mut Diagnostics,
    ) -> Vec<Table<'a>> {
        let hint = |error: Diagnostic| {
            error.note(
                "write each entry as a `{ … }` in `[ … ]`, or under a heading in double brackets",
            )
        };
        self.describe(key, |_| {
            note(|| json!({"type": "array", "items": reference(definition)}))
        });
        let nodes = self
            .optional(key, sink, |node| node.array().map_err(hint))
            .unwrap_or_default();
        if let Some(surplus) = nodes.get(most) {
            sink.error(
                &surplus.span,
                format!("`{key}` has more entries than the limit of {most}"),
            );
            return Vec::new();
        }
        let entry = |node: &Node<'a>| {
            node.table()
                .map(|table| Table {
                    key: definition,
                    ..table
                })
                .map_err(|_| hint(node.expected("an array of tables")))
        };
        nodes
            .iter()
            .filter_map(|node| sink.accept(entry(node)))
            .collect()
    }

    /// The entries that have not been taken, with the spans of their keys.
    pub fn rest(&mut self) -> Vec<(Spanned<String>, Node<'a>)> {
        notes::note_table(self.key, std::mem::take(&mut self.described));
        self.entries
            .drain(..)
            .map(|(span, node)| (span.holding(node.key.into()), node))
            .collect()
    }

    /// Reports unknown and missing keys. `place` completes "unknown key in …".
    pub fn finish(mut self, place: &str, sink: &mut Diagnostics) {
        for (key, _) in self.rest() {
            // A misspelt key is one mistake, not also a missing key.
            let meant = crate::source::closest(&key.value, self.known.iter().copied());
            self.missing.retain(|missing| Some(*missing) != meant);
            let error =
                Diagnostic::error(&key.span, format!("unknown key `{}` in {place}", key.value));
            sink.push(error.suggest(&key.value, self.known.iter().copied()));
        }
        for key in self.missing {
            sink.error(&self.span, format!("{place} needs the key `{key}`"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::string_offsets;

    #[test]
    fn offsets_follow_quotes_and_escapes() {
        assert_eq!(
            string_offsets(r#""a\nb\u0041c""#, "a\nbAc"),
            [1, 2, 4, 5, 11, 12]
        );
        assert_eq!(string_offsets(r"'a\n'", r"a\n"), [1, 2, 3, 4]);
        assert_eq!(string_offsets("'''\né'''", "é"), [4, 4, 6]);
        assert_eq!(string_offsets("\"\"\"a\\\n  b\"\"\"", "ab"), [3, 8, 9]);
    }
}
