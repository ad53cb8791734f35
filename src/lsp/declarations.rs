//! The declarations in WGSL that may be half typed, with locals and their scopes.

use std::ops::Range;

use crate::module::{Token, TokenKind, doc_comment, text_at};
use crate::source::Span;

pub struct Declared {
    pub name: String,
    /// Of the name. Ranges are in the file.
    pub range: Range<usize>,
    /// `fn`, `var`, `let`, `const`, `struct`, `alias`, `override`, `import`, or empty for a parameter.
    pub keyword: String,
    /// What stands in `var<…>`.
    pub space: String,
    /// The first word of its type, if that is written.
    pub ty: String,
    /// Its text up to its body or its end, on one line.
    pub signature: String,
    /// Where a local can be used. `None` at the top level.
    pub scope: Option<Range<usize>>,
}

impl Declared {
    pub fn is_visible_at(&self, offset: usize) -> bool {
        self.range.start == offset
            || self
                .scope
                .as_ref()
                .is_none_or(|scope| scope.contains(&offset))
    }
}

const KEYWORDS: [&str; 8] = [
    "fn", "var", "let", "const", "struct", "alias", "override", "import",
];

/// `tokens` have their offsets in `text`.
pub fn declarations(text: &str, tokens: &[Token<'_>]) -> Vec<Declared> {
    let mut all: Vec<Declared> = Vec::new();
    // The first declaration of each open block, and of the header whose block comes next.
    let (mut blocks, mut header) = (Vec::<usize>::new(), None);
    let close = |all: &mut [Declared], end: usize| {
        all.iter_mut()
            .filter_map(|local| local.scope.as_mut())
            .for_each(|scope| scope.end = scope.end.min(end));
    };
    let mut is_in_signature = false;
    for (index, token) in tokens.iter().enumerate() {
        let is_global = matches!(token.text, "fn" | "struct" | "import")
            || token.text == "var"
                && text_at(tokens, index + 1) == "<"
                && text_at(tokens, index + 2) != "function";
        if is_global {
            // A block that is still open lacks its `}`.
            let first = blocks
                .drain(..)
                .chain(header.take())
                .min()
                .unwrap_or(all.len());
            close(&mut all[first..], token.start);
        }
        let is_parameter =
            is_in_signature && token.kind == TokenKind::Name && text_at(tokens, index + 1) == ":";
        if KEYWORDS.contains(&token.text) || is_parameter {
            all.extend(declared(
                text,
                tokens,
                index,
                !blocks.is_empty() || header.is_some(),
            ));
        }
        match token.text {
            "fn" | "for" => (header, is_in_signature) = (Some(all.len()), token.text == "fn"),
            "{" => {
                blocks.push(header.take().unwrap_or(all.len()));
                is_in_signature = false;
            }
            "}" if let Some(first) = blocks.pop() => close(&mut all[first..], token.start),
            _ => {}
        }
    }
    all
}

fn declared(text: &str, tokens: &[Token<'_>], first: usize, is_local: bool) -> Option<Declared> {
    let keyword = Some(tokens[first].text)
        .filter(|word| KEYWORDS.contains(word))
        .unwrap_or("");
    let has_space = keyword == "var" && text_at(tokens, first + 1) == "<";
    let name = match has_space {
        true => {
            (first..tokens.len())
                .take(8)
                .find(|at| tokens[*at].text == ">")?
                + 1
        }
        false => first + usize::from(!keyword.is_empty()),
    };
    let name_token = tokens
        .get(name)
        .filter(|token| token.kind == TokenKind::Name && !KEYWORDS.contains(&token.text))?;

    let mut depth = 0;
    let is_inside = |token: &&Token<'_>| {
        depth += token.nesting();
        // Only a parameter's type has no comparison in it.
        depth += i32::from(keyword.is_empty())
            * (i32::from(token.text == "<") - i32::from(token.text == ">"));
        depth >= 0
            && !matches!(token.text, ";" | "{")
            && !KEYWORDS.contains(&token.text)
            && (depth, token.text) != (0, ",")
            || !keyword.is_empty() && token.text == ","
    };
    let end = tokens[name..].iter().take_while(is_inside).last()?.end();
    // Annotations on the same line belong to it.
    let before = &text[..tokens[first].start];
    let prefix = before.rsplit('\n').next().unwrap_or("").trim_start();
    let is_annotated = prefix.starts_with('@') && !prefix.contains([';', '{']) && !is_local;
    let start = before.len() - if is_annotated { prefix.len() } else { 0 };
    let word_if = |is_there: bool, at: usize| {
        if is_there {
            text_at(tokens, at).into()
        } else {
            String::new()
        }
    };
    Some(Declared {
        name: name_token.text.into(),
        range: name_token.range(),
        keyword: keyword.into(),
        space: word_if(has_space, first + 2),
        ty: word_if(text_at(tokens, name + 1) == ":", name + 2),
        signature: Vec::from_iter(text[start..end].split_whitespace()).join(" "),
        scope: is_local.then_some(end..usize::MAX),
    })
}

/// The comment lines with the marker that stand directly above a declaration.
pub fn comment_above(name: &Span, marker: &str) -> String {
    let before = &name.file.text[..name.line_range().start];
    let is_annotation = |line: &str| line.starts_with('@') && !line.contains([';', '{']);
    let lines = before.split_inclusive('\n').rev().take_while(|line| {
        line.trim_start().starts_with(marker) || is_annotation(line.trim_start())
    });
    doc_comment(
        &before[before.len() - lines.map(str::len).sum::<usize>()..],
        marker,
    )
}
