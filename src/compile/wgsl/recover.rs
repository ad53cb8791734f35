//! Blanks out the code that has an error, keeping all offsets, so that the next error can be found.

use std::ops::Range;

use crate::module::{Token, closing, lex, text_at};

pub struct Recovery {
    pub text: String,
    /// Names whose declarations were removed. Errors about them are only follow-on errors.
    pub removed_names: Vec<String>,
}

impl Recovery {
    pub fn new(code: &str) -> Self {
        Self {
            text: code.into(),
            removed_names: Vec::new(),
        }
    }

    /// Removes the statement or declaration around an offset, and says whether there was one.
    pub fn remove(&mut self, offset: usize) -> bool {
        let text = self.text.clone();
        let tokens = lex(&text);
        let Some(offender) = tokens.iter().position(|token| token.end() > offset) else {
            return false;
        };
        let Some(declaration) = enclosing(&tokens, 0..tokens.len(), offender) else {
            return false;
        };
        let body = declaration.clone().find(|at| tokens[*at].text == "{");
        let header = &tokens[declaration.start..body.unwrap_or(declaration.end)];
        let keyword = header.iter().position(|token| token.text == "fn");
        let (Some(keyword), Some(_)) = (keyword, body.filter(|body| offender > *body)) else {
            self.blank(&tokens[declaration], header);
            return true;
        };
        let statement = innermost(&tokens, declaration.clone(), offender);
        let result = header.iter().position(|token| token.text == "->");
        let returns = result.is_some()
            && tokens[statement.clone()]
                .iter()
                .any(|token| token.text == "return");
        if statement == declaration || returns {
            // Without its `return` the function would be invalid, so a stub with its signature
            // takes its place.
            let spelled = |tokens: &[Token<'_>]| {
                tokens
                    .iter()
                    .map(|token| token.text)
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let stub = result.map_or(String::new(), |arrow| {
                format!("return {}();", spelled(&header[arrow + 1..]))
            });
            self.blank(&tokens[declaration], &[]);
            self.text += &format!("\n{} {{ {stub} }}", spelled(&header[keyword..]));
        } else {
            self.blank(&tokens[statement.clone()], &tokens[statement]);
        }
        true
    }

    fn blank(&mut self, tokens: &[Token<'_>], declaring: &[Token<'_>]) {
        for (index, token) in declaring.iter().enumerate() {
            if matches!(
                token.text,
                "let" | "var" | "const" | "fn" | "struct" | "alias"
            ) {
                let name = if text_at(declaring, index + 1) == "<" {
                    index + 4
                } else {
                    index + 1
                };
                self.removed_names.push(text_at(declaring, name).into());
            }
        }
        let bytes = tokens[0].start..tokens[tokens.len() - 1].end();
        self.text
            .replace_range(bytes.clone(), &" ".repeat(bytes.len()));
    }
}

/// Among the statements that make up `within`, the one that holds the token `offender`, or ends
/// just before a final `}`.
fn enclosing(tokens: &[Token<'_>], within: Range<usize>, offender: usize) -> Option<Range<usize>> {
    let (mut start, mut at) = (within.start, within.start);
    while at < within.end {
        let opener = tokens[at].text;
        at = closing(tokens, at) + 1;
        if opener == ";" || opener == "{" && text_at(tokens, at) != "else" || at >= within.end {
            if offender < at || at >= within.end && !matches!(opener, ";" | "{") {
                return Some(start..at);
            }
            start = at;
        }
    }
    None
}

/// The smallest statement inside `outer` that holds the token `offender` and can be removed alone.
fn innermost(tokens: &[Token<'_>], outer: Range<usize>, offender: usize) -> Range<usize> {
    let mut at = outer.start;
    while at < outer.end {
        let close = closing(tokens, at);
        if tokens[at].text == "{" && (at + 1..=close).contains(&offender) {
            let Some(statement) = enclosing(tokens, at + 1..close, offender) else {
                break;
            };
            let inner = innermost(tokens, statement, offender);
            return if matches!(tokens[inner.start].text, "case" | "default") {
                outer
            } else {
                inner
            };
        }
        at = close + 1;
    }
    outer
}
