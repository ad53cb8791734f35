//! The names in WGSL.

use std::rc::Rc;

use super::{Name, Set};
use crate::lsp::declarations::{Declared, declarations};
use crate::module::{Namespace, Token, TokenKind, lex, text_at};

pub fn declarations_of(text: &str) -> Vec<Declared> {
    declarations(text, &lex(text))
}

/// `code` stands at `start` in the file's `text`.
pub fn names(text: &str, code: &str, start: usize) -> Vec<Name> {
    let mut tokens = lex(code);
    tokens.iter_mut().for_each(|token| token.start += start);
    let declarations: Rc<[Declared]> = declarations(text, &tokens).into();
    let code = Code {
        tokens: &tokens,
        declarations: &declarations,
    };
    let names = (0..tokens.len())
        .filter(|at| tokens[*at].kind == TokenKind::Name)
        .filter_map(|at| {
            let found = declarations
                .binary_search_by_key(&tokens[at].start, |declared| declared.range.start);
            let declared = found.ok().map(|index| &declarations[index]);
            let set = declared.map_or_else(
                || code.set_of_use(at),
                |declared| Some(set_of_declaration(declared)),
            )?;
            Some(Name {
                is_declaration: declared.is_some_and(|declared| declared.keyword != "import"),
                declarations: declarations.clone(),
                ..Name::new(tokens[at].range(), set)
            })
        });
    names.collect()
}

fn set_of_declaration(declared: &Declared) -> Set {
    match Namespace::of_space(&declared.space) {
        Some(namespace) => Set::Attributes(namespace),
        None if declared.space == "event" => Set::Events,
        None if declared.keyword == "import" => Set::Libraries,
        None => Set::Code {
            is_called: declared.keyword == "fn",
        },
    }
}

struct Code<'a> {
    tokens: &'a [Token<'a>],
    declarations: &'a [Declared],
}

impl Code<'_> {
    fn before(&self, at: usize, distance: usize) -> &str {
        at.checked_sub(distance)
            .map_or("", |index| self.tokens[index].text)
    }

    /// The bracket that is still open before a token.
    fn enclosing_bracket(&self, at: usize) -> Option<usize> {
        let mut depth = 0;
        let mut statement = (0..at)
            .rev()
            .take_while(|index| !matches!(self.tokens[*index].text, ";" | "{" | "}"));
        statement.find(|index| {
            depth += self.tokens[*index].nesting();
            depth > 0
        })
    }

    fn set_of_use(&self, at: usize) -> Option<Set> {
        let after = text_at(self.tokens, at + 1);
        let is_in_order_rule = || {
            self.enclosing_bracket(at).is_some_and(|open| {
                matches!(
                    [2, 1].map(|distance| self.before(open, distance)),
                    ["@", "after" | "before"]
                )
            })
        };
        Some(match [2, 1].map(|distance| self.before(at, distance)) {
            [_, "."] => self.members_after(at.checked_sub(2)?)?,
            [library, "::"] => Set::ItemsOfLibrary(library.into()),
            [_, "@"] => Set::Annotations,
            ["var", "<"] => Set::Spaces,
            ["emit", "("] => Set::Events,
            _ if after == "::" => Set::Libraries,
            [_, "(" | ","] if is_in_order_rule() => Set::Modules,
            // A struct's member.
            [_, previous] if after == ":" && previous != "case" => return None,
            _ => Set::Code {
                is_called: after == "(",
            },
        })
    }

    /// The type of the input that a token names.
    fn input_type(&self, at: usize) -> Option<&str> {
        let token = &self.tokens[at];
        let mut named = self
            .declarations
            .iter()
            .filter(|declared| declared.name == token.text && declared.keyword != "fn");
        let is_meant = |declared: &&Declared| {
            declared.is_visible_at(token.start) && Namespace::of_space(&declared.space).is_none()
        };
        let declared = named.rfind(is_meant)?;
        (declared.space == "input").then_some(&declared.ty)
    }

    /// What can follow the expression that ends at `last`, and a dot.
    fn members_after(&self, last: usize) -> Option<Set> {
        let is_bracketed = matches!(self.tokens[last].text, "]" | ")");
        let end = if is_bracketed {
            self.enclosing_bracket(last)?.checked_sub(1)?
        } else {
            last
        };
        let mut first = end;
        while self.before(first, 1) == "." && first >= 2 {
            first -= 2;
        }
        let path = Vec::from_iter(
            self.tokens[first..=end]
                .iter()
                .step_by(2)
                .map(|token| token.text),
        );
        let bracket = if is_bracketed {
            self.tokens[last].text
        } else {
            ""
        };
        Some(match (&path[..], bracket, self.input_type(first)) {
            ([_], "]", Some("Reader")) | ([_, "at"], ")", Some("Reader")) => {
                Set::AttributesAnywhere(Namespace::Particle)
            }
            ([_], "]", Some("Grid")) | ([_, "at"], ")", Some("Grid")) => {
                Set::AttributesAnywhere(Namespace::Cell)
            }
            ([_], "", Some(ty)) => Set::Members(ty.into()),
            (["Chain"], "", _) => Set::Members("Chain".into()),
            (["Chain"], "]", _) => Set::Attributes(Namespace::Chain),
            (["Data"], "", _) => Set::Data,
            (["Data", name], "", _) => Set::MembersOfData((*name).into()),
            (["Data", name], "]", _) | (["Data", name, "node"], "", _) => {
                Set::PartsOfData((*name).into())
            }
            ([name], "", _) => Set::Attributes(Namespace::named(name)?),
            _ => return None,
        })
    }
}
