//! The `import name;` statement, which modules and the engine's own shaders both use.

use std::ops::Range;

use super::lex::{Token, TokenKind};
use crate::source::{Diagnostic, Snippet};

#[derive(Clone)]
pub struct Import {
    pub name: String,
    /// The bytes of the name.
    pub range: Range<usize>,
}

impl Import {
    /// `statement` is the tokens from `import` to its `;`.
    pub fn parse(snippet: &Snippet, statement: &[Token<'_>]) -> Result<Self, Diagnostic> {
        match statement {
            [_, name, _] if name.kind == TokenKind::Name => Ok(Self {
                name: name.text.into(),
                range: name.range(),
            }),
            _ => {
                let place = statement
                    .get(1)
                    .or(statement.first())
                    .map_or(0..0, Token::range);
                Err(Diagnostic::error(
                    &snippet.span(place),
                    "an import names one library, as in `import noise;`",
                ))
            }
        }
    }
}
