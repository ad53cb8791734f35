//! Splits a module into its top-level declarations.

use std::ops::Range;
use std::sync::Arc;

use super::annotation::{ANNOTATIONS, Hints, doc_comment};
use super::imports::Import;
use super::lex::{Token, TokenKind, closing, lex, text_at};
use super::namespace::Namespace;
use super::reference::Reference;
use super::resolve::Resolver;
use super::{Declaration, Handle, Kind, Module, Piece};
use crate::source::{Diagnostic, Diagnostics, Snippet, SourceFile};

const MAX_DECLARATIONS: usize = 4096;
const KEYWORDS: [&str; 8] = [
    "fn",
    "var",
    "const",
    "struct",
    "alias",
    "override",
    "import",
    "const_assert",
];
/// What `var<…>` declares.
pub const SPACES: [(&str, &str); 7] = [
    ("input", "A read-only value that the scene sets."),
    (
        "particle",
        "An attribute of each particle, used as `Particle.name`.",
    ),
    (
        "emitter",
        "An attribute of the emitter, used as `Emitter.name`.",
    ),
    (
        "system",
        "An attribute of the whole scene, used as `System.name`.",
    ),
    (
        "cell",
        "An attribute of each cell of a grid, used as `Cell.name`.",
    ),
    ("event", "An event, which `emit(name)` raises."),
    ("private", "A variable that lasts for one invocation."),
];
/// A pasted shader may declare these.
const RESOURCE_SPACES: [&str; 3] = ["uniform", "storage", "workgroup"];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    File,
    /// A whole module if it has `fn main`. Otherwise statements, which may be mixed with
    /// declarations.
    Scratch,
    /// One expression, which becomes a `main` that computes it.
    Expression,
    /// A distance at `p`: an expression, statements that return it, or a `fn sdf`. It becomes a
    /// `main` that takes `p`.
    Distance,
}

/// A declaration before its names are resolved. Ranges count tokens.
pub struct Outline {
    pub kind: Kind,
    /// The token that names it.
    pub name: usize,
    /// From its first annotation to its end.
    pub tokens: Range<usize>,
    pub keyword: usize,
    pub hints: Hints,
    /// Annotations that naga must not see.
    pub dropped: Vec<Range<usize>>,
}

struct Parser<'a> {
    snippet: &'a Snippet,
    tokens: &'a [Token<'a>],
    sink: &'a mut Diagnostics,
    outlines: Vec<Outline>,
    imports: Vec<Import>,
    statements: Vec<Range<usize>>,
}

pub fn parse(snippet: &Arc<Snippet>, form: Form, sink: &mut Diagnostics) -> Module {
    let tokens = lex(&snippet.text);
    let head = &snippet.text[..tokens
        .first()
        .map_or(snippet.text.len(), |token| token.start)];
    let attribute = |run: &[Token<'_>]| {
        (run[0].text == "var")
            .then_some((Namespace::of_space(run[2].text)?, run[4].text.to_owned()))
    };
    let mut module = Module {
        snippet: snippet.clone(),
        doc: doc_comment(head, "//!"),
        declarations: Vec::new(),
        imports: Vec::new(),
        is_valid: false,
        attribute_names: tokens.windows(5).filter_map(attribute).collect(),
    };
    if sink.accept(super::shape::check(snippet, &tokens)).is_none() {
        return module;
    }
    let defines = |name: &str| {
        tokens
            .windows(2)
            .any(|pair| pair[0].text == "fn" && pair[1].text == name)
    };
    let form = if form == Form::Scratch && defines("main") {
        Form::File
    } else {
        form
    };
    let is_expression = form == Form::Expression
        || form == Form::Distance && !tokens.iter().any(|token| matches!(token.text, ";" | "{"));
    let has_statements =
        !is_expression && (form == Form::Scratch || form == Form::Distance && !defines("sdf"));
    let (outlines, imports, statements) = Default::default();
    let mut parser = Parser {
        snippet,
        tokens: &tokens,
        sink,
        outlines,
        imports,
        statements,
    };
    module.is_valid = if is_expression {
        parser.expression()
    } else {
        parser.top_level(has_statements)
    };
    let Parser {
        outlines,
        imports,
        statements,
        ..
    } = parser;
    if let Some(surplus) = outlines.get(MAX_DECLARATIONS) {
        sink.error(
            &snippet.span(tokens[surplus.keyword].range()),
            format!("this file has more declarations than the limit of {MAX_DECLARATIONS}"),
        );
        return Module {
            is_valid: false,
            ..module
        };
    }

    let mut resolver = Resolver::new(snippet, &tokens, &outlines, sink);
    module.declarations = outlines
        .iter()
        .map(|outline| resolver.declaration(outline))
        .collect();
    if form != Form::File {
        let range =
            tokens.first().map_or(0, |first| first.start)..tokens.last().map_or(0, Token::end);
        let body = (is_expression || has_statements).then(|| resolver.statements(&statements));
        module.declarations.push(Declaration {
            tokens: tokens.len(),
            ..implied_main(form, is_expression, body, range)
        });
    }
    module.is_valid &= resolver.is_valid;
    module.imports = imports;
    if form != Form::File {
        import_what_is_named(&mut module);
    }
    module
}

/// Whether a file is a module, and not a library.
pub fn has_main(file: &Arc<SourceFile>) -> bool {
    parse(
        &Snippet::whole(file),
        Form::File,
        &mut Diagnostics::default(),
    )
    .main()
    .is_some()
}

/// Generates a `main` for code that has none. Without a body, it calls the code's `sdf`.
fn implied_main(
    form: Form,
    is_expression: bool,
    body: Option<Vec<Piece>>,
    range: Range<usize>,
) -> Declaration {
    let (start, end) = (range.start..range.start, range.end..range.end);
    let text = |text: &str| Piece::Insert(text.into(), start.clone());
    let own = |name: &str| Piece::Reference(Reference::Own(name.into()), start.clone());
    let signature = if form == Form::Distance {
        "(p: vec3f) -> f32 {\n    "
    } else {
        "() {\n    "
    };
    let mut pieces = vec![text("fn "), own("main"), text(signature)];
    if is_expression {
        pieces.push(if form == Form::Distance {
            text("return (")
        } else {
            Piece::Reference(Reference::ExpressionResult, start.clone())
        });
    }
    pieces.extend(body.unwrap_or_else(|| vec![text("return "), own("sdf"), text("(p);")]));
    pieces.push(Piece::Insert(
        if is_expression { ");\n}" } else { "\n}" }.into(),
        end,
    ));
    Declaration {
        kind: Kind::Function,
        name: "main".into(),
        name_range: range,
        hints: Hints::default(),
        pieces,
        tokens: 0,
    }
}

/// Imports the libraries that inline code names, so a one-liner needs no `import`.
fn import_what_is_named(module: &mut Module) {
    for (reference, range) in module.declarations.iter().flat_map(Declaration::references) {
        if let Reference::Imported { library, .. } = reference
            && module.imports.iter().all(|import| import.name != *library)
        {
            module.imports.push(Import {
                name: library.clone(),
                range: range.clone(),
            });
        }
    }
}

impl Parser<'_> {
    fn text(&self, index: usize) -> &str {
        text_at(self.tokens, index)
    }

    fn error(&self, index: usize, message: impl Into<String>) -> Diagnostic {
        let end = self.tokens.last().map_or(0, Token::end);
        Diagnostic::error(
            &self
                .snippet
                .span(self.tokens.get(index).map_or(end..end, Token::range)),
            message,
        )
    }

    fn expression(&mut self) -> bool {
        self.statements.push(0..self.tokens.len());
        let stray = self
            .tokens
            .iter()
            .position(|token| matches!(token.text, ";" | "{"));
        if let Some(index) = stray.or(self.tokens.is_empty().then_some(0)) {
            self.sink
                .push(self.error(index, "expected one WGSL expression"));
            return false;
        }
        true
    }

    /// Whether all of it could be read.
    fn top_level(&mut self, statements_allowed: bool) -> bool {
        let (mut at, mut is_valid) = (0, true);
        while at < self.tokens.len() {
            let keyword = self.after_annotations(at);
            if statements_allowed && !self.is_declaration_among_statements(keyword) {
                let end = self.statement_end(at);
                self.statements.push(at..end);
                at = end;
                continue;
            }
            at = match self.declaration(at, keyword) {
                Ok(end) => end,
                Err(error) => {
                    self.sink.push(error);
                    is_valid = false;
                    self.next_keyword(keyword)
                }
            };
        }
        is_valid
    }

    fn after_annotations(&self, mut at: usize) -> usize {
        while self.text(at) == "@" {
            at = if self.text(at + 2) == "(" {
                closing(self.tokens, at + 2) + 1
            } else {
                at + 2
            };
        }
        at
    }

    fn is_declaration_among_statements(&self, keyword: usize) -> bool {
        match self.text(keyword) {
            "var" => self.text(keyword + 1) == "<" && self.text(keyword + 2) != "function",
            "const_assert" => false,
            other => KEYWORDS.contains(&other),
        }
    }

    /// Just past the next `;` or block, or past a bracketed group that ends the text.
    fn statement_end(&self, mut at: usize) -> usize {
        while let Some(token) = self.tokens.get(at) {
            at = closing(self.tokens, at) + 1;
            if matches!(token.text, ";" | "{") {
                break;
            }
        }
        at
    }

    /// The next token outside brackets that starts a declaration, or the end.
    fn next_keyword(&self, mut at: usize) -> usize {
        while at < self.tokens.len() {
            at = closing(self.tokens, at) + 1;
            if KEYWORDS.contains(&self.text(at)) || self.text(at) == "@" {
                break;
            }
        }
        at
    }

    /// Just past the `}` that ends the declaration.
    fn block_end(&self, keyword: usize) -> Result<usize, Diagnostic> {
        let end = self.statement_end(keyword);
        let missing = || {
            self.error(
                keyword,
                format!("this `{}` has no body in `{{ … }}`", self.text(keyword)),
            )
        };
        if self.text(end - 1) == "}" {
            Ok(end)
        } else {
            Err(missing())
        }
    }

    /// Just past the `;` that ends the declaration.
    fn semicolon(&self, keyword: usize) -> Result<usize, Diagnostic> {
        let end = self.statement_end(keyword).min(self.next_keyword(keyword));
        let last = self.tokens[end - 1];
        let missing = || {
            Diagnostic::error(
                &self.snippet.span(last.end()..last.end()),
                "expected `;` after this declaration",
            )
        };
        if last.text == ";" {
            Ok(end)
        } else {
            Err(missing())
        }
    }

    /// Parses one declaration and returns where the next starts.
    fn declaration(&mut self, start: usize, keyword: usize) -> Result<usize, Diagnostic> {
        let mut name = keyword + 1;
        let (kind, end) = match self.text(keyword) {
            ";" => return Ok(keyword + 1),
            // These directives only silence lints, or name features that are always on.
            "diagnostic" | "requires" => return self.semicolon(keyword),
            "enable" => {
                return Err(self.error(
                    name,
                    "modules run on every GPU, so they cannot enable extensions",
                ));
            }
            "import" => return self.import(keyword),
            "fn" => (Kind::Function, self.block_end(keyword)?),
            "struct" => (Kind::Struct, self.block_end(keyword)?),
            "alias" => (Kind::Alias, self.semicolon(keyword)?),
            // Without a default, it needs a value from outside, as a binding does.
            "override" if !(keyword..self.semicolon(keyword)?).any(|at| self.text(at) == "=") => {
                (Kind::Resource, self.semicolon(keyword)?)
            }
            "const" | "override" => (Kind::Value, self.semicolon(keyword)?),
            "const_assert" => (Kind::Assertion, self.semicolon(keyword)?),
            "var" => {
                let end = self.semicolon(keyword)?;
                if self.text(name) == "<" {
                    name = (name..end)
                        .find(|at| self.text(*at) == ">")
                        .map_or(end, |close| close + 1);
                }
                (self.variable_kind(keyword, name, end)?, end)
            }
            "" => return Err(self.error(keyword, "expected a declaration after this annotation")),
            found => {
                let error = self.error(keyword, format!("expected a declaration, found `{found}`"));
                return Err(error
                    .note("statements go inside `fn main() { … }`")
                    .suggest(found, KEYWORDS));
            }
        };
        if kind != Kind::Assertion && (name >= end || self.tokens[name].kind != TokenKind::Name) {
            return Err(self.error(
                name,
                format!("expected a name after `{}`", self.text(keyword)),
            ));
        }
        let mut outline = Outline {
            kind,
            name,
            tokens: start..end,
            keyword,
            hints: Hints::default(),
            dropped: Vec::new(),
        };
        self.annotations(&mut outline);
        self.refuse_clash(&outline)?;
        let returns_nothing = [1, 2, 3].map(|offset| self.text(name + offset)) == ["(", ")", "{"];
        if kind == Kind::Function && self.text(name) == "main" && !returns_nothing {
            return Err(self.error(
                name,
                "a module's `main` takes no parameters and returns nothing: `fn main() { … }`",
            ));
        }
        self.outlines.push(outline);
        Ok(end)
    }

    fn import(&mut self, keyword: usize) -> Result<usize, Diagnostic> {
        let end = self.semicolon(keyword)?;
        self.imports
            .push(Import::parse(self.snippet, &self.tokens[keyword..end])?);
        Ok(end)
    }

    fn variable_kind(&self, keyword: usize, name: usize, end: usize) -> Result<Kind, Diagnostic> {
        if name == keyword + 1 {
            let is_handle = self.text(name + 2).starts_with("texture_")
                || self.text(name + 2).starts_with("sampler");
            let message = "a variable outside a function needs `<input>`, `<particle>`, `<emitter>`, `<system>`, `<cell>`, `<event>` or `<private>`";
            return if is_handle {
                Ok(Kind::Resource)
            } else {
                Err(self.error(keyword, message))
            };
        }
        let has_default = (name..end).any(|at| self.text(at) == "=");
        let is_own_type = |name: &str| {
            self.tokens
                .windows(2)
                .any(|pair| matches!(pair[0].text, "struct" | "alias") && pair[1].text == name)
        };
        let names =
            |handle: &Handle| [1, 2].map(|offset| self.text(name + offset)) == [":", handle.name()];
        let handle = Handle::all().find(|handle| names(handle) && !is_own_type(handle.name()));
        let space = self.text(keyword + 2);
        Ok(match (space, Namespace::of_space(space)) {
            (_, Some(namespace)) => Kind::Attribute {
                namespace,
                has_default,
            },
            ("event", _) if name + 2 < end => {
                let error = self.error(
                    name + 1,
                    "an event has only a name, as in `var<event> landed;`",
                );
                return Err(error.note(
                    "a handler reads any attribute of the particle that raised it as `Event.name`",
                ));
            }
            ("event", _) => Kind::Event,
            ("input", _) if let Some(handle) = handle => {
                if has_default {
                    return Err(self.error(
                        name,
                        format!("a `{}` has no default: the scene names it", handle.name()),
                    ));
                }
                Kind::Handle(handle)
            }
            ("input", _) => Kind::Input { has_default },
            ("private", _) => Kind::Value,
            _ if RESOURCE_SPACES.contains(&space) => Kind::Resource,
            _ => {
                return Err(self
                    .error(keyword + 2, format!("unknown kind of variable `{space}`"))
                    .suggest(
                        space,
                        SPACES
                            .map(|(name, _)| name)
                            .into_iter()
                            .chain(RESOURCE_SPACES),
                    ));
            }
        })
    }

    fn annotations(&mut self, outline: &mut Outline) {
        let first = outline.tokens.start;
        let gap_start = first
            .checked_sub(1)
            .map_or(0, |previous| self.tokens[previous].end());
        outline.hints.doc = doc_comment(
            &self.snippet.text[gap_start..self.tokens[first].start],
            "///",
        );
        let on = (outline.kind, text_at(self.tokens, outline.name));
        let mut at = first;
        while at < outline.keyword {
            let name = &self.tokens[at + 1];
            let end = if self.text(at + 2) == "(" {
                closing(self.tokens, at + 2) + 1
            } else {
                at + 2
            };
            let known = ANNOTATIONS.map(|(name, _)| name);
            if known.contains(&name.text) {
                let arguments = self.tokens.get(at + 3..end - 1).unwrap_or_default();
                self.sink
                    .accept(outline.hints.apply(name, arguments, on, self.snippet));
                outline.dropped.push(at..end);
            } else if !outline.kind.is_plain() {
                let error = self.error(at + 1, format!("unknown annotation `@{}`", name.text));
                self.sink.push(error.suggest(name.text, known));
            } else if name.text == "id"
                || on == (Kind::Function, "main")
                    && matches!(name.text, "compute" | "workgroup_size")
            {
                outline.dropped.push(at..end);
            }
            at = end;
        }
    }

    fn refuse_clash(&self, new: &Outline) -> Result<(), Diagnostic> {
        let clashes = |old: &&Outline| match (old.kind, new.kind) {
            _ if self.text(old.name) != self.text(new.name) => false,
            (Kind::Attribute { .. } | Kind::Assertion, _)
            | (_, Kind::Attribute { .. } | Kind::Assertion) => false,
            (Kind::Event, _) | (_, Kind::Event) => false,
            (Kind::Function, other) | (other, Kind::Function) => !other.is_input(),
            _ => true,
        };
        self.outlines.iter().find(clashes).map_or(Ok(()), |old| {
            let error = self.error(
                new.name,
                format!("`{}` is declared twice", self.text(new.name)),
            );
            Err(error.related(
                &self.snippet.span(self.tokens[old.name].range()),
                "first declared here",
            ))
        })
    }
}
