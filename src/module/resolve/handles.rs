//! Resolves the syntax that accesses a grid, or data from a file.

use std::ops::Range;

use super::{Ending, Resolver};
use crate::module::PREFIX;
use crate::module::lex::closing;
use crate::module::reference::{DataName, DataQuery, GridQuery, Reference};

impl Resolver<'_> {
    pub(super) fn grid(&mut self, at: usize) -> usize {
        let name = self.text(at);
        let reference = |query: GridQuery| Reference::Grid {
            input: name.into(),
            query,
        };
        let member = if self.text(at + 1) == "." {
            self.text(at + 2)
        } else {
            ""
        };
        match member {
            "resolution" => return self.refer(at..at + 3, reference(GridQuery::Resolution)),
            "cell_size" => return self.refer(at..at + 3, reference(GridQuery::CellSize)),
            "axes" => return self.refer(at..at + 3, reference(GridQuery::Axes)),
            "corner" => return self.refer(at..at + 3, reference(GridQuery::Corner)),
            _ => {}
        }
        let open = if member == "at" { at + 3 } else { at + 1 };
        let is_open = self.text(open) == if member == "at" { "(" } else { "[" };
        let close = is_open.then(|| closing(self.tokens, open));
        let Some(close) =
            close.filter(|close| self.text(close + 1) == "." && self.is_name(close + 2))
        else {
            let forms = format!("`{name}[cell].attribute` or `{name}.at(position).attribute`");
            return self.fail(
                at,
                format!(
                    "a grid is used as {forms}, or with `.resolution`, `.cell_size`, `.corner` or `.axes`"
                ),
            );
        };
        let (attribute, is_cell) = (self.text(close + 2).to_owned(), member != "at");
        let query = match self.statement_from(at) {
            None => {
                self.endings.push((close..close + 3, Ending::Text("))")));
                if is_cell {
                    GridQuery::Read(attribute)
                } else {
                    GridQuery::Sample(attribute)
                }
            }
            Some(end)
                if matches!(
                    [3, 4].map(|offset| self.text(close + offset)),
                    ["+" | "-", "="]
                ) =>
            {
                self.endings.push((end..end + 1, Ending::Text("));")));
                self.endings.push((
                    close..close + 5,
                    Ending::Text(if self.text(close + 3) == "+" {
                        "), ("
                    } else {
                        "), -("
                    }),
                ));
                if is_cell {
                    GridQuery::Add(attribute)
                } else {
                    GridQuery::Scatter(attribute)
                }
            }
            Some(_) => {
                let why = "many may write one cell, so a grid takes only `+=` and `-=` of a whole attribute";
                return self.fail(
                    at,
                    format!("{why}; a stage over the grid can set `Cell.{attribute}`"),
                );
            }
        };
        self.refer(at..open, reference(query));
        self.insert(
            open..open + 1,
            &if is_cell {
                format!("({PREFIX}as_cell(")
            } else {
                "((".into()
            },
        )
    }

    /// `named` is the tokens that name the data.
    pub(super) fn data(&mut self, named: Range<usize>, source: DataName) -> usize {
        let (at, after) = (named.start, named.end);
        let reference = |query: DataQuery| Reference::Data { source, query };
        if let Some((close, column)) = self.subscripted_member(after - 1) {
            self.endings.push((close..close + 3, Ending::Text("))")));
            self.refer(named, reference(DataQuery::Column(column.into())));
            return self.insert(after..after + 1, &format!("({PREFIX}as_u32("));
        }
        let member = |dot: usize| {
            (self.text(dot) == "." && self.is_name(dot + 1)).then(|| self.text(dot + 1))
        };
        match (member(after), member(after + 2)) {
            (Some("node"), Some(node)) => {
                self.refer(at..after + 4, reference(DataQuery::Node(node.into())))
            }
            (Some(name), _) => self.refer(
                at..after + 2,
                reference(DataQuery::Member(name.into(), self.text(after + 2) == "(")),
            ),
            _ => self.fail(
                at,
                "data is read through its members, as in `table.count` or `table[row].mass`".into(),
            ),
        }
    }
}
