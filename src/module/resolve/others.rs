//! Resolves the syntax that accesses other particles: `Chain[i].name`, and readers.

use super::{Ending, Resolver};
use crate::module::PREFIX;
use crate::module::lex::closing;
use crate::module::namespace::Namespace;
use crate::module::reference::{Query, Reference, Subscript};

impl<'a> Resolver<'a> {
    /// In `x[…].name`, with `x` at `at`: the closing bracket and the name.
    pub(super) fn subscripted_member(&self, at: usize) -> Option<(usize, &'a str)> {
        let close = (self.text(at + 1) == "[").then(|| closing(self.tokens, at + 1))?;
        (self.text(close + 1) == "." && self.is_name(close + 2))
            .then(|| (close, self.text(close + 2)))
    }

    /// The `;` of the statement that starts at a token, if one does.
    pub(super) fn statement_from(&self, at: usize) -> Option<usize> {
        let starts = matches!(
            at.checked_sub(1).map_or(";", |before| self.text(before)),
            ";" | "{" | "}"
        ) && !self
            .locals
            .scopes
            .last()
            .is_some_and(|scope| scope.is_header);
        (at..self.tokens.len())
            .find(|end| matches!(self.text(*end), ";" | "}"))
            .filter(|end| starts && self.text(*end) == ";")
    }

    pub(super) fn chain(&mut self, at: usize) -> usize {
        if let Some((close, attribute)) = self.subscripted_member(at) {
            let before = at.checked_sub(1).map_or(";", |before| self.text(before));
            let opens_operand = |before: usize| matches!(self.text(before), "(" | "," | "=" | "*");
            if before == "&" && at.checked_sub(2).is_some_and(opens_operand) {
                return self.fail(
                    at,
                    "there can be no pointer into `Chain`; copy the value into a `var`, and back"
                        .into(),
                );
            }
            let part =
                |part: Subscript| Ending::Reference(Reference::Subscript(part, attribute.into()));
            // A statement that starts with it can only be an assignment to it.
            let end = self.statement_from(at);
            self.endings
                .extend(end.map(|end| (end..end + 1, part(Subscript::EndWrite))));
            let (open, shut) = if end.is_some() {
                (Subscript::OpenWrite, Subscript::CloseWrite)
            } else {
                (Subscript::OpenRead, Subscript::CloseRead)
            };
            self.endings.push((close..close + 3, part(shut)));
            self.refer(
                at..at + 1,
                Reference::Attribute(Namespace::Chain, attribute.into()),
            );
            self.refer(at + 1..at + 2, Reference::Subscript(open, attribute.into()))
        } else if let Some(constant) =
            chain_constant(self.text(at + 2)).filter(|_| self.text(at + 1) == ".")
        {
            self.refer(at..at + 3, constant)
        } else {
            self.fail(
                at,
                "`Chain` is used as `Chain[i].attribute`, or with `.count`, `.columns` or `.is_tree`".into(),
            )
        }
    }

    fn spells(&self, from: usize, words: &[&str]) -> bool {
        (from..).zip(words).all(|(at, word)| self.text(at) == *word)
    }

    /// Whether the file uses a name only to search with one reader, and to read what was found.
    /// Its `id` then always belongs to its `entry`.
    fn is_search_of(&self, search: &str, reader: &str) -> bool {
        let before = |at: usize, back: usize| at.checked_sub(back).map_or(";", |at| self.text(at));
        let is_harmless = |at: usize| {
            let outside = (1..).find(|back| before(at, *back) != "(").unwrap_or(1);
            let may_be_written = match before(at, outside) {
                "&" => matches!(before(at, outside + 1), "(" | "," | "=" | "*"),
                token => matches!(token, ";" | "{" | "}" | "for"),
            };
            self.spells(at + 1, &["=", reader, ".", "near", "("])
                || at >= 5 && self.spells(at - 5, &[reader, ".", "next", "(", "&"])
                || self.text(at + 1) == "." && !may_be_written
        };
        let mut mentions =
            (0..self.tokens.len()).filter(|at| self.text(*at) == search && before(*at, 1) != ".");
        self.locals.contains(search) && mentions.all(is_harmless)
    }

    pub(super) fn reader(&mut self, at: usize) -> usize {
        let name = self.text(at);
        let reference = |query: Query| Reference::Reader {
            input: name.into(),
            query,
        };
        if let Some((close, attribute)) = self.subscripted_member(at)
            && close == at + 5
            && self.spells(at + 3, &[".", "id"])
            && self.is_search_of(self.text(at + 2), name)
        {
            self.endings
                .push((at + 3..close + 3, Ending::Text(".entry)")));
            self.refer(at..at + 1, reference(Query::Found(attribute.into())));
            return self.insert(at + 1..at + 2, "(");
        }
        if let Some((close, attribute)) = self.subscripted_member(at) {
            self.endings.push((close..close + 3, Ending::Text("))")));
            self.refer(at..at + 1, reference(Query::Attribute(attribute.into())));
            // An id may be any integer, as an index may.
            return self.insert(at + 1..at + 2, &format!("({PREFIX}as_u32("));
        }
        if [self.text(at + 1), self.text(at + 2), self.text(at + 3)] == [".", "at", "("] {
            let close = closing(self.tokens, at + 3);
            if self.text(close + 1) == "." && self.is_name(close + 2) {
                self.endings.push((close..close + 3, Ending::Text("))")));
                self.refer(
                    at..at + 3,
                    reference(Query::AttributeAt(self.text(close + 2).into())),
                );
                return self.insert(at + 3..at + 4, &format!("({PREFIX}as_u32("));
            }
        }
        let queries = [
            ("count", Query::Count),
            ("id_at", Query::IdAt),
            ("index_of", Query::IndexOf),
            ("has", Query::Has),
            ("is_own", Query::IsOwn),
            ("is_ahead", Query::IsAhead),
            ("near", Query::Near),
            ("next", Query::Next),
        ];
        match queries
            .into_iter()
            .find(|(member, _)| [self.text(at + 1), self.text(at + 2)] == [".", member])
        {
            Some((_, query)) => self.refer(at..at + 3, reference(query)),
            None => {
                let members = "`.count`, `.at(i).attribute`, `.id_at(i)`, `.index_of(id)`, `.has(id)`, `.is_own`, `.is_ahead`, `.near(position, radius)` or `.next(&search)`";
                self.fail(
                    at,
                    format!("a reader is used as `{name}[id].attribute`, or with {members}"),
                )
            }
        }
    }
}

fn chain_constant(name: &str) -> Option<Reference> {
    match name {
        "count" => Some(Reference::ChainCount),
        "columns" => Some(Reference::ChainColumns),
        "is_tree" => Some(Reference::ChainIsTree),
        _ => None,
    }
}
