//! Doc comments, and the `@` annotations that Plunge adds to WGSL.

use super::Kind;
use super::Namespace;
use super::lex::{Token, TokenKind};
use crate::source::{Diagnostic, Snippet};

#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub doc: String,
    /// The ends of a slider. Values outside it are allowed.
    pub range: Option<[f32; 2]>,
    pub unit: Option<String>,
    pub transient: bool,
    /// `@transient(substep)`.
    pub lasts_a_substep: bool,
    /// An attribute that `particle_spawn` writes in the emitter's space, or an input that turns with an instance.
    pub is_direction: bool,
    /// An input that moves with an instance.
    pub is_point: bool,
    /// An input that is a time in the emitter's loop.
    pub is_loop_time: bool,
    /// In `emitter_spawn`, the module also runs at the start of every later `emitter_update`.
    pub continues: bool,
    pub order: Vec<OrderRule>,
}

/// From `@after` or `@before`: the module should run after or before some others.
#[derive(Clone, Debug)]
pub struct OrderRule {
    pub after: bool,
    pub modules: Vec<String>,
    pub reason: String,
}

/// Each name, with what it means.
#[rustfmt::skip]
pub const ANNOTATIONS: [(&str, &str); 9] = [
    ("range", "`@range(low, high)` gives the ends of an input's slider."),
    ("unit", "`@unit(\"m/s\")` is shown in an input's tooltip."),
    ("transient", "The attribute is reset to its default in each pass, and is not stored. `@transient(substep)` lasts through a substep's stages."),
    ("direction", "What `particle_spawn` writes to this `vec3f` is turned with the emitter. An input turns with an effect's instance."),
    ("point", "The `vec3f` input is a place in the scene, so it moves with an effect's instance."),
    ("loop_time", "The input is a time in the emitter's loop."),
    ("continues", "In `emitter_spawn`, the module also runs before each later `emitter_update`."),
    ("after", "`@after(a, b, \"reason\")` warns if this module stands before one of those."),
    ("before", "`@before(a, b, \"reason\")` warns if this module stands after one of those."),
];

impl Hints {
    /// Applies `@name(arguments)`, one of `ANNOTATIONS`, to a declaration.
    pub fn apply(
        &mut self,
        name: &Token<'_>,
        arguments: &[Token<'_>],
        on: (Kind, &str),
        snippet: &Snippet,
    ) -> Result<(), Diagnostic> {
        let error = |message: &str| {
            Diagnostic::error(
                &snippet.span(name.range()),
                format!("`@{}` {message}", name.text),
            )
        };
        let is_value = matches!(on.0, Kind::Input { .. } | Kind::Attribute { .. });
        let is_main = on == (Kind::Function, "main");
        let arguments: Vec<&[Token<'_>]> = arguments
            .split(|token| token.text == ",")
            .filter(|a| !a.is_empty())
            .collect();
        match name.text {
            "range" if is_value => {
                let ends: Option<Vec<f32>> =
                    arguments.iter().map(|argument| number(argument)).collect();
                let ends = ends
                    .and_then(|ends| <[f32; 2]>::try_from(ends).ok())
                    .filter(|[low, high]| low < high);
                self.range = Some(ends.ok_or_else(|| error("takes two numbers, the lower first"))?);
            }
            "unit" if is_value => {
                let unit = arguments
                    .first()
                    .filter(|_| arguments.len() == 1)
                    .and_then(|argument| text(argument));
                self.unit =
                    Some(unit.ok_or_else(|| error("takes a text, as in `@unit(\"m/s\")`"))?);
            }
            "transient" if !arguments.is_empty() => {
                let is_particle = matches!(
                    on.0,
                    Kind::Attribute {
                        namespace: Namespace::Particle,
                        ..
                    }
                );
                if !is_particle || !matches!(arguments[..], [[word]] if word.text == "substep") {
                    return Err(error(
                        "takes no argument, or on a particle attribute `substep`",
                    ));
                }
                self.lasts_a_substep = true;
            }
            "transient" if matches!(on.0, Kind::Attribute { .. }) => self.transient = true,
            "direction"
                if matches!(
                    on.0,
                    Kind::Attribute {
                        namespace: Namespace::Particle,
                        ..
                    }
                ) =>
            {
                self.is_direction = true
            }
            "direction" if matches!(on.0, Kind::Input { .. }) => self.is_direction = true,
            "point" if matches!(on.0, Kind::Input { .. }) => self.is_point = true,
            "loop_time" if matches!(on.0, Kind::Input { .. }) => self.is_loop_time = true,
            "continues" if is_main => self.continues = true,
            "after" | "before" if is_main => {
                let rule = order_rule(name.text == "after", &arguments);
                self.order.push(
                    rule.ok_or_else(|| error("takes modules' names, then the reason in quotes"))?,
                );
            }
            "range" | "unit" => return Err(error("belongs on an input or an attribute")),
            "direction" => return Err(error("belongs on a particle attribute or an input")),
            "loop_time" | "point" => return Err(error("belongs on an input")),
            "transient" => return Err(error("belongs on an attribute")),
            _ => return Err(error("belongs on `fn main`")),
        }
        Ok(())
    }
}

fn order_rule(after: bool, arguments: &[&[Token<'_>]]) -> Option<OrderRule> {
    let (reason, modules) = arguments
        .split_last()
        .filter(|(_, modules)| !modules.is_empty())?;
    let module = |argument: &&[Token<'_>]| match argument {
        [name] if name.kind == TokenKind::Name => Some(name.text.to_owned()),
        _ => None,
    };
    Some(OrderRule {
        after,
        modules: modules.iter().map(module).collect::<Option<_>>()?,
        reason: text(reason)?,
    })
}

fn number(tokens: &[Token<'_>]) -> Option<f32> {
    let text: String = tokens.iter().map(|token| token.text).collect();
    text.trim_end_matches(['f', 'u', 'i'])
        .parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
}

fn text(tokens: &[Token<'_>]) -> Option<String> {
    match tokens {
        [token] if token.kind == TokenKind::Text => Some(token.text.trim_matches('"').into()),
        _ => None,
    }
}

/// Joins the comment lines that start with `marker`. An empty one starts a paragraph.
pub fn doc_comment(between_tokens: &str, marker: &str) -> String {
    let lines: Vec<&str> = between_tokens
        .lines()
        .filter_map(|line| Some(line.trim().strip_prefix(marker)?.trim()))
        .collect();
    lines
        .split(|line| line.is_empty())
        .map(|paragraph| paragraph.join(" "))
        .collect::<Vec<_>>()
        .join("\n\n")
}
