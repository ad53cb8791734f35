//! Resolves each name, following WGSL's scoping rules.

mod handles;
mod locals;
mod others;

use std::ops::Range;

use self::locals::Locals;
use super::builtins::FUNCTIONS;
use super::lex::{Token, TokenKind, closing, text_at};
use super::namespace::Namespace;
use super::parse::Outline;
use super::reference::{DataName, Reference};
use super::{Declaration, Handle, Kind, PREFIX, Piece};
use crate::source::{Diagnostic, Diagnostics, Snippet};

pub struct Resolver<'a> {
    pub is_valid: bool,
    snippet: &'a Snippet,
    tokens: &'a [Token<'a>],
    outlines: &'a [Outline],
    sink: &'a mut Diagnostics,
    locals: Locals<'a>,
    pieces: Vec<Piece>,
    /// The offset up to which the text has been converted to pieces.
    copied: usize,
    /// For each open `Chain[`, `reader[` or `grid[`: the tokens that end it, and what takes their
    /// place.
    endings: Vec<(Range<usize>, Ending)>,
    loop_body_is_next: bool,
    asserts: usize,
}

enum Ending {
    Reference(Reference),
    Text(&'static str),
}

impl<'a> Resolver<'a> {
    pub fn new(
        snippet: &'a Snippet,
        tokens: &'a [Token<'a>],
        outlines: &'a [Outline],
        sink: &'a mut Diagnostics,
    ) -> Self {
        let (locals, pieces, endings) = Default::default();
        Self {
            is_valid: true,
            snippet,
            tokens,
            outlines,
            sink,
            locals,
            pieces,
            copied: 0,
            endings,
            loop_body_is_next: false,
            asserts: 0,
        }
    }

    pub fn declaration(&mut self, outline: &Outline) -> Declaration {
        self.locals = Locals::default();
        let name = self.tokens[outline.name];
        let end = outline.tokens.end;
        if outline.kind.is_plain() || outline.kind == Kind::Assertion {
            self.head(outline);
        } else {
            self.copied = name.end();
        }
        match outline.kind {
            Kind::Function => self.function(outline),
            Kind::Assertion => self.walk(outline.keyword..end, false),
            Kind::Handle(_) | Kind::Event => {}
            kind => self.walk(outline.name + 1..end, kind == Kind::Struct),
        }
        self.copy_to(self.tokens[end - 1].end());
        let pieces = std::mem::take(&mut self.pieces);
        Declaration {
            kind: outline.kind,
            name: name.text.into(),
            name_range: name.range(),
            hints: outline.hints.clone(),
            tokens: outline.tokens.len(),
            pieces,
        }
    }

    /// The body of an implicit `main`.
    pub fn statements(&mut self, statements: &[Range<usize>]) -> Vec<Piece> {
        self.locals = Locals::default();
        self.locals.open(false);
        let mut previous_end = usize::MAX;
        for range in statements.iter().filter(|range| !range.is_empty()) {
            if range.start != previous_end {
                self.copied = self.tokens[range.start].start;
            }
            self.walk(range.clone(), false);
            self.copy_to(self.tokens[range.end - 1].end());
            previous_end = range.end;
        }
        std::mem::take(&mut self.pieces)
    }

    /// The annotations, the keyword and the name.
    fn head(&mut self, outline: &Outline) {
        let mut at = outline.tokens.start;
        self.copied = self.tokens[at].start;
        for dropped in &outline.dropped {
            self.walk(at..dropped.start, false);
            self.copy_to(self.tokens[dropped.start].start);
            (at, self.copied) = (dropped.end, self.tokens[dropped.end].start);
        }
        self.walk(at..outline.keyword, false);
        if self.text(outline.keyword) == "override" && outline.kind == Kind::Value {
            // Nothing can set it, so its default is its value.
            self.insert(outline.keyword..outline.keyword + 1, "const");
        }
        if outline.kind != Kind::Assertion {
            self.refer(
                outline.name..outline.name + 1,
                Reference::Own(self.text(outline.name).into()),
            );
        }
    }

    fn function(&mut self, outline: &Outline) {
        let end = outline.tokens.end;
        let body = (outline.name..end)
            .find(|at| self.text(*at) == "{")
            .unwrap_or(end);
        self.walk(outline.name + 1..body, true);
        self.locals.open(false);
        self.locals.activate();
        self.walk(body..end, false);

        // naga requires a `return` even after a loop that only exits by returning. The loop
        // budget's guard can also exit such a loop.
        let is_endless =
            |at: usize| self.text(at) == "loop" || self.text(at) == ";" && self.text(at + 1) == ";";
        let arrow = (outline.name..body).find(|at| self.text(*at) == "->");
        if let Some(arrow) =
            arrow.filter(|_| (body..end).any(is_endless) && self.text(outline.name + 1) == "(")
        {
            let result = Reference::ResultOf(self.text(outline.name).into());
            let brace = self.tokens[end - 1].range();
            self.copy_to(brace.start);
            let mut add = |before: &str, after: &str| {
                self.pieces
                    .push(Piece::Insert(before.into(), brace.clone()));
                self.pieces
                    .push(Piece::Reference(result.clone(), brace.clone()));
                self.pieces.push(Piece::Insert(after.into(), brace.clone()));
            };
            add("return ", "; }\n");
            // Not an alias, because naga gives the alias of an array a distinct type in SPIR-V.
            add("var<private> ", ": ");
            let mut result_type = arrow + 1;
            while self.text(result_type) == "@" && result_type + 2 < body {
                result_type = if self.text(result_type + 2) == "(" {
                    closing(self.tokens, result_type + 2) + 1
                } else {
                    result_type + 2
                };
            }
            self.locals = Locals::default();
            self.copied = self.tokens[result_type].start;
            self.walk(result_type..body, false);
            self.copy_to(self.tokens[body].start);
            self.pieces.push(Piece::Insert(";".into(), brace.clone()));
            self.copied = brace.end;
        }
    }

    fn text(&self, index: usize) -> &'a str {
        text_at(self.tokens, index)
    }

    fn is_name(&self, index: usize) -> bool {
        self.tokens
            .get(index)
            .is_some_and(|token| token.kind == TokenKind::Name)
    }

    fn copy_to(&mut self, offset: usize) {
        if offset > self.copied {
            self.pieces.push(Piece::Copy(self.copied..offset));
            self.copied = offset;
        }
    }

    /// Leaves some tokens out of the copied text, and gives their bytes.
    fn cut(&mut self, tokens: &Range<usize>) -> Range<usize> {
        let bytes = self.tokens[tokens.start].start..self.tokens[tokens.end - 1].end();
        self.copy_to(bytes.start);
        self.copied = bytes.end;
        bytes
    }

    fn refer(&mut self, tokens: Range<usize>, reference: Reference) -> usize {
        let bytes = self.cut(&tokens);
        self.pieces.push(Piece::Reference(reference, bytes));
        tokens.end
    }

    fn insert(&mut self, tokens: Range<usize>, text: &str) -> usize {
        let bytes = self.cut(&tokens);
        self.pieces.push(Piece::Insert(text.into(), bytes));
        tokens.end
    }

    fn fail(&mut self, index: usize, message: String) -> usize {
        self.sink
            .error(&self.snippet.span(self.tokens[index].range()), message);
        self.is_valid = false;
        index + 1
    }

    /// Resolves a run of tokens. In a struct or a signature, `name:` declares a member or a
    /// parameter.
    fn walk(&mut self, range: Range<usize>, declares_with_colon: bool) {
        let mut at = range.start;
        while at < range.end {
            at = if declares_with_colon && self.is_name(at) && self.text(at + 1) == ":" {
                self.declare(at)
            } else {
                self.token(at)
            };
        }
    }

    fn declare(&mut self, at: usize) -> usize {
        self.locals.pending.push(self.text(at));
        self.keep(at)
    }

    /// Copies a user's name that is not renamed, escaping it if it could clash with a generated
    /// name.
    fn keep(&mut self, at: usize) -> usize {
        let name = self.text(at);
        if name.starts_with(PREFIX) {
            self.insert(at..at + 1, &format!("{PREFIX}own_{name}"))
        } else {
            at + 1
        }
    }

    /// Resolves the construct that starts at a token, and returns the index of the next token.
    fn token(&mut self, at: usize) -> usize {
        match self.endings.pop_if(|(tokens, _)| tokens.start == at) {
            Some((tokens, Ending::Reference(reference))) => return self.refer(tokens, reference),
            Some((tokens, Ending::Text(text))) => return self.insert(tokens, text),
            None => {}
        }
        match self.text(at) {
            "{" => {
                self.locals.open(false);
                if std::mem::take(&mut self.loop_body_is_next) {
                    self.locals
                        .scopes
                        .last_mut()
                        .into_iter()
                        .for_each(|scope| scope.is_loop = true);
                    let inside = self.tokens[at].end();
                    self.copy_to(inside);
                    self.pieces
                        .push(Piece::Reference(Reference::LoopGuard, inside..inside));
                }
            }
            "}" => self.locals.close(),
            ";" => self.locals.activate(),
            "." if self.is_name(at + 1) => return self.keep(at + 1),
            // The arguments of these attributes are keywords, not names to resolve.
            "@" if matches!(self.text(at + 1), "builtin" | "interpolate" | "diagnostic")
                && self.text(at + 2) == "(" =>
            {
                return closing(self.tokens, at + 2) + 1;
            }
            "@" if self.is_name(at + 1) => return at + 2,
            "for" => {
                self.locals.open(true);
                self.loop_body_is_next = true;
            }
            "loop" | "while" => self.loop_body_is_next = true,
            "let" | "var" | "const" => {
                let name = if self.text(at + 1) == "<" {
                    at + 4
                } else {
                    at + 1
                };
                if self.is_name(name) {
                    let next = self.declare(name);
                    return if self.text(at) == "var" {
                        self.zero_in_loops(next)
                    } else {
                        next
                    };
                }
            }
            "ptr"
                if self.text(at + 1) == "<"
                    && self.is_name(at + 2)
                    && self.kind_of("ptr").is_none()
                    && !self.locals.contains("ptr") =>
            {
                return at + 3;
            }
            _ if self.is_name(at) => return self.name(at),
            _ => {}
        }
        at + 1
    }

    /// naga zeroes an uninitialised `var` once per call, but WGSL requires it in every loop
    /// iteration.
    fn zero_in_loops(&mut self, colon: usize) -> usize {
        let end = (colon..)
            .find(|at| matches!(self.text(*at), ";" | "=" | "{" | "}" | ""))
            .unwrap_or(colon);
        if self.text(colon) != ":"
            || self.text(end) != ";"
            || end == colon + 1
            || !self.locals.scopes.iter().any(|scope| scope.is_loop)
        {
            return colon;
        }
        let semicolon = self.tokens[end].start;
        for after in [" = ", "()"] {
            self.walk(colon + 1..end, false);
            self.copy_to(semicolon);
            self.pieces
                .push(Piece::Insert(after.into(), semicolon..semicolon));
            self.copied = self.tokens[colon + 1].start;
        }
        self.copied = semicolon;
        end
    }

    /// The plain declaration of that name in this file.
    fn kind_of(&self, name: &str) -> Option<Kind> {
        self.outlines
            .iter()
            .find(|o| o.kind.is_plain() && self.text(o.name) == name)
            .map(|outline| outline.kind)
    }

    fn inputs(&self) -> impl Iterator<Item = (&'a str, Kind)> + use<'a> {
        let tokens = self.tokens;
        let inputs = self
            .outlines
            .iter()
            .filter(|outline| outline.kind.is_input());
        inputs.map(move |outline| (tokens[outline.name].text, outline.kind))
    }

    fn name(&mut self, at: usize) -> usize {
        let (name, next) = (self.text(at), self.text(at + 1));
        if next == "::" && self.is_name(at + 2) {
            return self.refer(
                at..at + 3,
                Reference::Imported {
                    library: name.into(),
                    name: self.text(at + 2).into(),
                },
            );
        }
        if self.locals.contains(name) {
            return self.keep(at);
        }
        match self
            .inputs()
            .find(|(input, _)| *input == name && next != "(")
        {
            Some((_, Kind::Handle(Handle::Reader))) => return self.reader(at),
            Some((_, Kind::Handle(Handle::Grid))) => return self.grid(at),
            Some((_, Kind::Handle(Handle::Data(_)))) => {
                return self.data(at..at + 1, DataName::Input(name.into()));
            }
            Some(_) => return self.refer(at..at + 1, Reference::Input(name.into())),
            None => {}
        }
        let own = self.kind_of(name);
        // Pasted code often has a `struct Particle`. A type or a function is never followed by a
        // member.
        let is_value = matches!(own, Some(Kind::Value | Kind::Resource));
        match Namespace::named(name).filter(|_| !is_value) {
            Some(Namespace::Chain) if matches!(next, "." | "[") => self.chain(at),
            Some(namespace) if next == "." && self.is_name(at + 2) => self.refer(
                at..at + 3,
                Reference::Attribute(namespace, self.text(at + 2).into()),
            ),
            None if name == "Data" && !is_value && next == "." && self.is_name(at + 2) => {
                self.data(at..at + 3, DataName::Scene(self.text(at + 2).into()))
            }
            _ if own.is_some() => self.refer(at..at + 1, Reference::Own(name.into())),
            Some(_) => self.fail(
                at,
                format!("`{name}` is a namespace: write `{name}.` and a name"),
            ),
            None if name == "given" && next == "(" => self.given(at),
            None if name == "assert" && next == "(" => {
                self.asserts += 1;
                self.refer(at..at + 1, Reference::Assert(self.asserts))
            }
            None if name == "emit" && next == "(" => self.emit(at),
            None => match FUNCTIONS
                .iter()
                .find(|builtin| builtin.name == name && next == "(")
            {
                Some(builtin) => self.refer(at..at + 1, Reference::Builtin(builtin)),
                None => self.keep(at),
            },
        }
    }

    fn emit(&mut self, at: usize) -> usize {
        let event = self.text(at + 2);
        if self.is_name(at + 2) && self.text(at + 3) == ")" {
            self.refer(at..at + 3, Reference::Emit(event.into()));
            return self.insert(at + 3..at + 4, "(0u)");
        }
        if self.is_name(at + 2) && self.text(at + 3) == "," {
            let close = closing(self.tokens, at + 1);
            self.endings.push((close..close + 1, Ending::Text("))")));
            self.refer(at..at + 3, Reference::Emit(event.into()));
            return self.refer(at + 3..at + 4, Reference::EmitAt);
        }
        self.fail(
            at,
            "`emit` takes the bare name of an event, as in `emit(landed)`".into(),
        )
    }

    fn given(&mut self, at: usize) -> usize {
        let input = self.text(at + 2);
        if self.text(at + 3) == ")" && self.inputs().any(|(name, _)| name == input) {
            return self.refer(at..at + 4, Reference::Given(input.into()));
        }
        let span = self.snippet.span(self.tokens[at + 2].range());
        let error = Diagnostic::error(
            &span,
            format!("`given` takes the name of an input, which `{input}` is not"),
        );
        self.sink
            .push(error.suggest(input, self.inputs().map(|(name, _)| name)));
        self.is_valid = false;
        at + 1
    }
}
