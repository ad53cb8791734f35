//! The keys and values of a TOML file, however broken. A parser drops the half-typed key that an
//! editor asks about, so this works on tokens.

use std::ops::Range;

use toml_parser::lexer::{Token, TokenKind};

index_vec::define_index_type! {
    pub struct TableId = u32;
}

pub const ROOT: TableId = TableId::from_raw_unchecked(0);
/// TOML's parser refuses deeper nesting too.
const MAX_DEPTH: usize = 80;

pub struct Table<'a> {
    pub parent: Option<TableId>,
    /// The key that holds it, alone or in an array.
    pub key: &'a str,
    depth: usize,
}

/// A key, or a value that is not a table or an array.
pub struct Word<'a> {
    /// Without quotes. Escapes are as written.
    pub text: &'a str,
    pub start: usize,
    pub table: TableId,
    /// For a value, the key that holds it, alone or in an array.
    pub value_of: Option<&'a str>,
    /// The quotes that open it, if it is a string.
    pub quotes: &'a str,
    pub is_in_array: bool,
    pub is_in_header: bool,
}

impl Word<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub struct Tree<'a> {
    pub tables: index_vec::IndexVec<TableId, Table<'a>>,
    pub words: Vec<Word<'a>>,
}

impl<'a> Tree<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut tokens = toml_parser::Source::new(text).lex().into_vec();
        tokens.retain(|token| !matches!(token.kind(), TokenKind::Whitespace | TokenKind::Comment));
        let root = Table {
            parent: None,
            key: "",
            depth: 0,
        };
        let tree = Self {
            tables: index_vec::index_vec![root],
            words: Vec::new(),
        };
        let mut parser = Parser {
            text,
            tokens,
            at: 0,
            tree,
        };
        parser.document();
        parser.tree
    }

    pub fn keys(&self, table: TableId) -> impl Iterator<Item = &Word<'a>> {
        self.words
            .iter()
            .filter(move |word| word.table == table && word.value_of.is_none())
    }

    pub fn value(&self, table: TableId, key: &str) -> Option<&Word<'a>> {
        self.words
            .iter()
            .find(|word| word.table == table && word.value_of == Some(key))
    }

    pub fn children(&self, parent: TableId, key: &str) -> impl DoubleEndedIterator<Item = TableId> {
        self.tables.indices().filter(move |id| {
            self.tables[*id].parent == Some(parent) && self.tables[*id].key == key
        })
    }

    /// The table itself, and then those that hold it.
    pub fn ancestors(&self, table: TableId) -> impl Iterator<Item = TableId> {
        std::iter::successors(Some(table), |id| self.tables[*id].parent)
    }

    fn add_table(&mut self, parent: TableId, key: &'a str) -> TableId {
        match self.tables[parent].depth + 1 {
            depth @ ..=MAX_DEPTH => self.tables.push(Table {
                parent: Some(parent),
                key,
                depth,
            }),
            _ => parent,
        }
    }

    fn last_or_new_table(&mut self, parent: TableId, key: &'a str) -> TableId {
        let last = self.children(parent, key).next_back();
        last.unwrap_or_else(|| self.add_table(parent, key))
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    at: usize,
    tree: Tree<'a>,
}

impl<'a> Parser<'a> {
    fn kind(&self, ahead: usize) -> TokenKind {
        self.tokens
            .get(self.at + ahead)
            .map_or(TokenKind::Eof, Token::kind)
    }

    fn is_word(&self, ahead: usize) -> bool {
        self.kind(ahead) == TokenKind::Atom || self.kind(ahead).encoding().is_some()
    }

    fn skip(&mut self, kind: TokenKind) -> bool {
        let is_next = self.kind(0) == kind;
        self.at += usize::from(is_next);
        is_next
    }

    /// Whether the file ends here, or a line starts that is unlikely to continue an open bracket.
    fn is_at_top_level(&self, is_in_array: bool) -> bool {
        let Some(token) = self
            .tokens
            .get(self.at)
            .filter(|token| token.kind() != TokenKind::Eof)
        else {
            return true;
        };
        let (before, rest) = self.text.split_at(token.span().start());
        let is_header = rest.starts_with('[')
            && rest
                .trim_start_matches('[')
                .starts_with(char::is_alphabetic);
        let is_key = self.is_word(0) && self.kind(1) == TokenKind::Equals;
        before.ends_with('\n') && (is_header || is_key && is_in_array)
    }

    fn word(&mut self, table: TableId, value_of: Option<&'a str>) -> &mut Word<'a> {
        let token = self.tokens[self.at];
        let whole = &self.text[token.span().start()..token.span().end()];
        let quotes = match token.kind() {
            TokenKind::Atom => "",
            TokenKind::MlBasicString | TokenKind::MlLiteralString => &whole[..3],
            _ => &whole[..1],
        };
        self.at += 1;
        let inner = &whole[quotes.len()..];
        self.tree.words.push_mut(Word {
            text: inner.strip_suffix(quotes).unwrap_or(inner),
            start: token.span().start() + quotes.len(),
            table,
            value_of,
            quotes,
            is_in_array: false,
            is_in_header: false,
        })
    }

    /// Reads `a.b.c`. Returns the table that has the last key, and that key.
    fn key(&mut self, mut table: TableId, is_in_header: bool) -> (TableId, &'a str) {
        loop {
            let word = self.word(table, None);
            word.is_in_header = is_in_header;
            let key = word.text;
            if !(self.skip(TokenKind::Dot) && self.is_word(0)) {
                return (table, key);
            }
            table = self.tree.last_or_new_table(table, key);
        }
    }

    fn document(&mut self) {
        let mut section = ROOT;
        while self.kind(0) != TokenKind::Eof {
            if self.skip(TokenKind::LeftSquareBracket) {
                let is_array = self.skip(TokenKind::LeftSquareBracket);
                if self.is_word(0) {
                    let (table, key) = self.key(ROOT, true);
                    section = if is_array {
                        self.tree.add_table(table, key)
                    } else {
                        self.tree.last_or_new_table(table, key)
                    };
                }
            } else if self.is_word(0) {
                self.entry(section, 0);
            } else {
                self.at += 1;
            }
        }
    }

    fn entry(&mut self, table: TableId, depth: usize) {
        let (table, key) = self.key(table, false);
        if self.skip(TokenKind::Equals) {
            self.value(table, key, false, depth);
        }
    }

    /// Returns whether there was a value.
    fn value(&mut self, table: TableId, key: &'a str, is_in_array: bool, depth: usize) -> bool {
        if self.is_word(0) {
            self.word(table, Some(key)).is_in_array = is_in_array;
            // The lexer splits a number at its point.
            while self.skip(TokenKind::Dot) && self.skip(TokenKind::Atom) {}
        } else if depth < MAX_DEPTH && self.skip(TokenKind::LeftSquareBracket) {
            while !self.is_at_top_level(true) && !self.skip(TokenKind::RightSquareBracket) {
                self.at += usize::from(!self.value(table, key, true, depth + 1));
            }
        } else if depth < MAX_DEPTH && self.skip(TokenKind::LeftCurlyBracket) {
            let inner = self.tree.add_table(table, key);
            self.inline_table(inner, depth + 1);
        } else {
            return false;
        }
        true
    }

    fn inline_table(&mut self, table: TableId, depth: usize) {
        while !self.is_at_top_level(false) && !self.skip(TokenKind::RightCurlyBracket) {
            match self.kind(0) {
                // The `}` is missing, and the enclosing array goes on or ends.
                TokenKind::LeftCurlyBracket | TokenKind::RightSquareBracket => return,
                _ if self.is_word(0) => self.entry(table, depth),
                _ => self.at += 1,
            }
        }
    }
}
