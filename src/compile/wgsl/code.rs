//! Generated WGSL with a source map.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::names;
use crate::module::{ShaderLibrary, Type};
use crate::source::{Diagnostic, Snippet, Span};

#[derive(Default)]
pub struct Code {
    pub text: String,
    origins: Vec<Origin>,
    /// The shared structs that are declared so far, by generated name.
    structs: BTreeMap<String, Type>,
}

struct Origin {
    output: Range<usize>,
    snippet: Arc<Snippet>,
    source: Range<usize>,
    /// Whether the text is the same, byte for byte.
    copied: bool,
}

impl Code {
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.text += text.as_ref();
        self.text.push('\n');
    }

    pub fn copy(&mut self, snippet: &Arc<Snippet>, source: &Range<usize>) {
        self.append(&snippet.text[source.clone()], snippet, source, true);
    }

    pub fn splice(&mut self, text: &str, snippet: &Arc<Snippet>, source: &Range<usize>) {
        self.append(text, snippet, source, false);
    }

    /// Adds some of the engine's shaders, with all that they import.
    pub fn include(&mut self, shaders: &ShaderLibrary, names: &[&str]) -> Result<(), Diagnostic> {
        for shader in shaders.with_imports(names)? {
            self.copy(shader, &(0..shader.text.len()));
            self.line("");
        }
        Ok(())
    }

    fn append(&mut self, text: &str, snippet: &Arc<Snippet>, source: &Range<usize>, copied: bool) {
        let output = self.text.len()..self.text.len() + text.len();
        self.origins.push(Origin {
            output,
            snippet: snippet.clone(),
            source: source.clone(),
            copied,
        });
        self.text += text;
    }

    /// Declares the structs that a type needs, and returns its name. Call this between
    /// declarations.
    pub fn declare(&mut self, ty: &Type) -> String {
        for needed in ty.structs() {
            if self.structs.insert(needed.wgsl(), needed.clone()).is_none() {
                let members: Vec<String> = needed
                    .parts()
                    .iter()
                    .map(|(name, ty)| format!("{}: {}", &name[1..], ty.wgsl()))
                    .collect();
                self.line(format!(
                    "struct {} {{ {} }}",
                    needed.wgsl(),
                    members.join(", ")
                ));
            }
        }
        ty.wgsl()
    }

    pub fn variable(&mut self, name: &str, ty: &Type) {
        let ty = self.declare(ty);
        self.line(format!("var<private> {name}: {ty};"));
    }

    /// The source of a range of the output, unless it was generated.
    pub fn locate(&self, range: &Range<usize>) -> Option<Span> {
        let origin_of = |offset: usize| {
            let index = self
                .origins
                .partition_point(|origin| origin.output.end <= offset);
            self.origins
                .get(index)
                .filter(|origin| origin.output.start <= offset)
        };
        let first = origin_of(range.start)?;
        let start = first.source.start
            + if first.copied {
                range.start - first.output.start
            } else {
                0
            };
        let last = origin_of(range.end.saturating_sub(1))
            .filter(|last| Arc::ptr_eq(&last.snippet, &first.snippet));
        let end = match last {
            Some(last) if last.copied => last.source.start + (range.end - last.output.start),
            Some(last) => last.source.end,
            None => first.source.end,
        };
        Some(first.snippet.span(start..end.max(start)))
    }

    /// Replaces the generated names in a naga message with the user's names.
    pub fn demangle(&self, message: &str) -> String {
        names::demangle(
            &self
                .structs
                .iter()
                .fold(message.into(), |text: String, (name, ty)| {
                    text.replace(name, &ty.to_string())
                }),
        )
    }
}
