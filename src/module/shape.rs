//! Checks the brackets and the depth of code, before anything recurses over it.

use super::lex::{Token, TokenKind, text_at};
use crate::source::{Diagnostic, Snippet};

/// WGSL asks implementations for 127 levels of braces.
const MAX_NESTING: usize = 127;
/// Each chained operator adds a level to an expression tree, and each `else` to a statement tree.
const MAX_DEPTH: usize = 2048;

/// What lies between two brackets.
#[derive(Default)]
struct Level {
    /// Since the last `,` or `;`.
    operators: usize,
    /// The depth of the deepest brackets among those operators.
    inner: usize,
    deepest: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.deepest.max(self.operators + self.inner)
    }

    fn start_again(&mut self) {
        *self = Self {
            deepest: self.depth(),
            ..Self::default()
        };
    }
}

pub fn check(snippet: &Snippet, tokens: &[Token<'_>]) -> Result<(), Diagnostic> {
    check_brackets(snippet, tokens)?;
    too_deep(tokens).map_or(Ok(()), |token| {
        let message =
            format!("this chains more operators and `else` branches than the limit of {MAX_DEPTH}");
        Err(Diagnostic::error(&snippet.span(token.range()), message)
            .note("split it with `let`, or use a loop"))
    })
}

fn check_brackets(snippet: &Snippet, tokens: &[Token<'_>]) -> Result<(), Diagnostic> {
    let error = |token: &Token<'_>, message: String| {
        Diagnostic::error(&snippet.span(token.start..token.start + 1), message)
    };
    let unclosed =
        |token: &Token<'_>| error(token, format!("this `{}` is never closed", token.text));
    let mut open: Vec<&Token<'_>> = Vec::new();
    for token in tokens {
        match token.nesting() {
            _ if token.kind == TokenKind::OpenComment => {
                return Err(error(token, "this comment is never closed".into()));
            }
            1 if open.len() == MAX_NESTING => {
                return Err(error(
                    token,
                    format!("brackets nest deeper than the limit of {MAX_NESTING}"),
                ));
            }
            1 => open.push(token),
            -1 => match open.pop() {
                Some(opener)
                    if matches!(
                        (opener.text, token.text),
                        ("(", ")") | ("[", "]") | ("{", "}")
                    ) => {}
                Some(opener) if opener.text != "{" => {
                    return Err(unclosed(opener)
                        .related(&snippet.span(token.range()), "this does not match it"));
                }
                _ => {
                    return Err(error(
                        token,
                        format!("this `{}` closes nothing", token.text),
                    ));
                }
            },
            _ => {}
        }
    }
    open.last().map_or(Ok(()), |opener| Err(unclosed(opener)))
}

/// The first token that lies too deep. The brackets must match.
fn too_deep<'a>(tokens: &'a [Token<'a>]) -> Option<&'a Token<'a>> {
    let (mut outer, mut level) = (Vec::new(), Level::default());
    // The commas in `array<array<f32, 2>, 2>` do not end an expression.
    let mut open_types = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => outer.push(std::mem::take(&mut level)),
            ")" | "]" | "}" => {
                let inner = std::mem::replace(&mut level, outer.pop()?).depth();
                level.inner = level.inner.max(inner + 1);
                level.operators += usize::from(token.text == "]");
                if token.text == "}" && text_at(tokens, index + 1) != "else" {
                    level.start_again();
                }
            }
            "," if open_types > 0 => {}
            "," | ";" => {
                level.start_again();
                open_types = 0;
            }
            "<" if index > 0 && matches!(tokens[index - 1].text, "array" | "ptr") => {
                open_types += 1;
                level.operators += 1;
            }
            ">" if open_types > 0 => open_types -= 1,
            _ => {
                level.operators +=
                    usize::from(token.kind == TokenKind::Symbol || token.text == "else")
            }
        }
        if level.depth() > MAX_DEPTH {
            return Some(token);
        }
    }
    None
}
