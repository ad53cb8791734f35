//! Splits WGSL into tokens. Operators come out one character at a time.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Name,
    Number,
    /// Quoted text, which only annotations take.
    Text,
    Symbol,
    /// A `/*` that never ends.
    OpenComment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// How the token changes the bracket depth.
    pub fn nesting(&self) -> i32 {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

const LINE_ENDS: [char; 7] = [
    '\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}',
];

pub fn lex(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        let second = rest[first.len_utf8()..].chars().next().unwrap_or(' ');
        let (kind, length) = match (first, second) {
            (' ' | '\t' | '\u{200e}' | '\u{200f}', _) => (None, first.len_utf8()),
            _ if LINE_ENDS.contains(&first) => (None, first.len_utf8()),
            ('/', '/') => (None, rest.find(LINE_ENDS).unwrap_or(rest.len())),
            ('/', '*') => block_comment(rest)
                .map_or((Some(TokenKind::OpenComment), rest.len()), |end| {
                    (None, end)
                }),
            ('0'..='9', _) | ('.', '0'..='9') => (Some(TokenKind::Number), number(rest)),
            ('"', _) => match rest[1..]
                .find(['"', '\n'])
                .filter(|end| rest[1 + end..].starts_with('"'))
            {
                Some(end) => (Some(TokenKind::Text), end + 2),
                None => (Some(TokenKind::Symbol), 1),
            },
            (':', ':') | ('-', '>') => (Some(TokenKind::Symbol), 2),
            _ if first == '_' || unicode_ident::is_xid_start(first) => (
                Some(TokenKind::Name),
                rest.find(|c| !unicode_ident::is_xid_continue(c))
                    .unwrap_or(rest.len()),
            ),
            _ => (Some(TokenKind::Symbol), first.len_utf8()),
        };
        tokens.extend(kind.map(|kind| Token {
            kind,
            text: &rest[..length],
            start: source.len() - rest.len(),
        }));
        rest = &rest[length..];
    }
    tokens
}

/// The length of a block comment, which may contain nested ones.
fn block_comment(text: &str) -> Option<usize> {
    let (mut depth, mut at) = (0, 0);
    loop {
        match text.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return Some(at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
}

fn number(text: &str) -> usize {
    let bytes = text.as_bytes();
    let exponent = if text.starts_with("0x") || text.starts_with("0X") {
        b'p'
    } else {
        b'e'
    };
    let continues = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte == b'.' || byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len())
        .find(|at| !continues(*at))
        .unwrap_or(bytes.len())
}

/// A hash of the code that ignores comments and spacing.
pub fn fingerprint(source: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let mut operator_end = usize::MAX;
    for token in lex(source) {
        // `a - -b` and `a--b` differ only in spacing.
        let is_operator = token.kind == TokenKind::Symbol && "+-*/%&|^<>=!".contains(token.text);
        (token.text, is_operator && operator_end == token.start).hash(&mut hasher);
        operator_end = if is_operator { token.end() } else { usize::MAX };
    }
    hasher.finish()
}

/// The index of the bracket that closes the one at `open`, or of the last token.
pub fn closing(tokens: &[Token<'_>], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token<'_>| {
        depth += token.nesting();
        depth <= 0
    };
    tokens[open..]
        .iter()
        .position(closes)
        .map_or(tokens.len() - 1, |offset| open + offset)
}

/// The text of a token, or nothing past the end.
pub fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_suffixes_and_exponents() {
        let texts: Vec<_> = lex("1.e-3f+0xe+a.x /* a /* b */ c */ 0x1p-2 .5 // d")
            .iter()
            .map(|t| t.text)
            .collect();
        assert_eq!(
            texts,
            ["1.e-3f", "+", "0xe", "+", "a", ".", "x", "0x1p-2", ".5"]
        );
    }

    #[test]
    fn fingerprints_ignore_only_what_has_no_meaning() {
        assert_eq!(fingerprint("f(a+b); // sum"), fingerprint("f( a + b ) ;"));
        assert_ne!(fingerprint("a & &b"), fingerprint("a && b"));
    }
}
