//! Adds "did you mean" to naga's errors about unknown names.

use super::unit::Unit;
use crate::compile::wgsl::{Code, Problem};
use crate::module::{FUNCTIONS, Namespace, lex};
use crate::source::{Diagnostic, Span, closest};

impl Problem {
    /// For an unknown name, it suggests what `qualify` returns, or else a similar name.
    pub fn explained(
        &self,
        code: &Code,
        unit: &Unit,
        fallback: &Span,
        qualify: impl Fn(&str) -> Option<String>,
    ) -> Diagnostic {
        let diagnostic = self.diagnostic(code, fallback);
        let Some(name) = &self.undefined else {
            return diagnostic;
        };
        let file = unit
            .files
            .iter()
            .find(|file| file.snippet.file == diagnostic.span.file);
        let tokens = file.map(|file| lex(&file.snippet.text)).unwrap_or_default();
        let declared = tokens
            .windows(2)
            .filter_map(|pair| match (pair[0].text, pair[1].text) {
                ("let" | "var" | "const" | "fn" | "struct" | "alias" | ">", name) | (name, ":") => {
                    Some(name)
                }
                _ => None,
            });
        let supplied = FUNCTIONS
            .iter()
            .map(|function| function.name)
            .chain(Namespace::ALL.map(Namespace::name))
            .chain(["given", "emit", "assert", "vec2f", "vec3f", "vec4f"]);
        let candidates = declared
            .chain(supplied)
            .chain(naga::keywords::wgsl::BUILTIN_IDENTIFIERS.iter().copied());
        let qualified = qualify(name);
        diagnostic.did_you_mean(
            name,
            qualified.as_deref().or_else(|| closest(name, candidates)),
        )
    }
}
