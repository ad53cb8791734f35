//! All that a scene's modules can name: its namespaces, emitters, grids and data.

use std::collections::{BTreeMap, BTreeSet};

use super::attributes::{Attribute, Table};
use super::curve::Curve;
use super::data::BoundData;
use super::literal::{natural_type, to_words};
use super::load::LinkedModule;
use super::program::Value;
use super::types::{MAX_WORDS, Scalar, Type};
use crate::module::{Kind, Namespace};
use crate::scene::{self, Input, Literal};
use crate::source::{Diagnostic, Diagnostics, Span, Spanned, quoted_list};

/// Each name in `Engine`, its type, and how a kernel gets it.
pub const ENGINE: [(&str, Type, &str); 18] = [
    ("dt", Type::F32, "1.0 / pass_rate()"),
    ("time", Type::F32, "frame.time + f32(substep) / pass_rate()"),
    ("step", Type::U32, "frame.step"),
    ("step_rate", Type::F32, "frame.step_rate"),
    ("substep", Type::U32, "substep"),
    ("substeps", Type::U32, "params.substeps"),
    ("iteration", Type::U32, "iteration"),
    ("links", Type::U32, "LINKS"),
    ("timeline", Type::F32, "frame.timeline"),
    ("loop_index", Type::U32, "frame.loop_index"),
    ("spawn_index", Type::U32, "spawn_index"),
    ("spawn_total", Type::U32, "spawn_total"),
    ("spawn_origin", Type::VEC3, "spawn_origin"),
    ("camera_position", Type::VEC3, "frame.camera_position"),
    ("camera_forward", Type::VEC3, "frame.camera_forward"),
    ("mouse_origin", Type::VEC3, "frame.mouse_origin"),
    ("mouse_direction", Type::VEC3, "frame.mouse_direction"),
    ("mouse_down", Type::BOOL, "frame.mouse_down != 0u"),
];

/// Each name in `Surface`, in the order of the struct in `shaders/render/light.wgsl`.
pub const SURFACE: [(&str, Type); 9] = [
    ("color", Type::VEC4),
    ("emission", Type::VEC3),
    ("normal", Type::VEC3),
    ("roughness", Type::F32),
    ("metallic", Type::F32),
    ("position", Type::VEC3),
    ("tangent", Type::VEC3),
    ("view", Type::VEC3),
    ("uv", Type::Vector(2, Scalar::F32)),
];

pub struct EmitterTables {
    pub name: String,
    pub links: Option<u32>,
    pub emitter: Table,
    pub particle: Table,
    /// The events that its modules declare.
    pub events: BTreeSet<String>,
    /// Each grid's name and the attributes of its cells.
    pub grids: Vec<(String, Table)>,
}

/// An emitter, and one of its grids.
pub type GridId = (usize, usize);

pub struct Symbols {
    pub engine: Table,
    pub surface: Table,
    pub user: Table,
    /// The value of each attribute of `user`, in the same order.
    pub user_values: Vec<Value>,
    pub system: Table,
    /// `None` for a source that is broken.
    pub data: BTreeMap<String, Option<BoundData>>,
    pub emitters: Vec<EmitterTables>,
}

impl Symbols {
    pub fn new(builtins: &LinkedModule) -> Self {
        let engine = ENGINE.into_iter().map(|(name, ty, _)| Attribute::plain(name, ty)).collect();
        Self {
            engine: Table { attributes: engine, ..Table::default() },
            surface: Table {
                attributes: SURFACE.into_iter().map(|(name, ty)| Attribute::plain(name, ty)).collect(),
                ..Table::default()
            },
            user: Table::default(),
            user_values: Vec::new(),
            data: BTreeMap::new(),
            system: Table::builtin(builtins, Namespace::System, false),
            emitters: Vec::new(),
        }
    }

    pub fn add_emitter<'a>(
        &mut self,
        builtins: &LinkedModule,
        name: &str,
        links: Option<u32>,
        grids: impl Iterator<Item = &'a str>,
    ) {
        let [emitter, particle, cells] = [Namespace::Emitter, Namespace::Particle, Namespace::Cell]
            .map(|n| Table::builtin(builtins, n, links.is_some()));
        let grids = grids.map(|grid| (grid.into(), cells.clone())).collect();
        self.emitters.push(EmitterTables {
            name: name.into(),
            links,
            emitter,
            particle,
            events: BTreeSet::new(),
            grids,
        });
    }

    /// Adds a module's declarations to the system, to its emitter if it stands in one, and to the grids that it uses.
    pub fn declare(
        &mut self,
        linked: &LinkedModule,
        emitter: Option<usize>,
        grids: &[GridId],
        item: &Span,
        sink: &mut Diagnostics,
    ) {
        self.system.declare(linked, Namespace::System, item, sink);
        if let Some(tables) = emitter.map(|index| &mut self.emitters[index]) {
            tables.emitter.declare(linked, Namespace::Emitter, item, sink);
            tables.particle.declare(linked, Namespace::Particle, item, sink);
            let declarations = linked.unit.places().map(|place| linked.unit.at(place));
            tables.events.extend(declarations.filter(|d| d.kind == Kind::Event).map(|event| event.name.clone()));
        }
        for (emitter, grid) in grids {
            self.emitters[*emitter].grids[*grid].1.declare(linked, Namespace::Cell, item, sink);
        }
    }

    pub fn cells(&self, (emitter, grid): GridId) -> &Table {
        &self.emitters[emitter].grids[grid].1
    }

    pub fn emitter_named(&self, name: &str, at: &Span) -> Result<usize, Diagnostic> {
        let names = || self.emitters.iter().map(|emitter| emitter.name.as_str());
        let unknown = || Diagnostic::error(at, format!("there is no emitter `{name}`")).suggest(name, names());
        names().position(|known| known == name).ok_or_else(unknown)
    }

    /// Finds `grid` or `emitter/grid`, or without a name the only grid. Those of the `own` emitter come first.
    pub fn grid_named(&self, name: Option<&str>, own: Option<usize>, at: &Span) -> Result<GridId, Diagnostic> {
        let of_emitter = |emitter: usize| (0..self.emitters[emitter].grids.len()).map(move |grid| (emitter, grid));
        let all: Vec<GridId> = (0..self.emitters.len()).flat_map(of_emitter).collect();
        let bare = |(emitter, grid): GridId| self.emitters[emitter].grids[grid].0.as_str();
        let path = |id: GridId| format!("{}/{}", self.emitters[id.0].name, bare(id));
        let mut found = all.clone();
        found.retain(|id| name.is_none_or(|name| name == bare(*id) || name == path(*id)));
        if found.iter().any(|(emitter, _)| Some(*emitter) == own) {
            found.retain(|(emitter, _)| Some(*emitter) == own);
        }
        match (&found[..], name) {
            ([id], _) => Ok(*id),
            ([], None) => Err(Diagnostic::error(at, "this needs a grid, and no emitter has an `[[emitter.grid]]`")),
            ([], Some(name)) => {
                Err(Diagnostic::error(at, format!("there is no grid `{name}`"))
                    .suggest(name, all.into_iter().map(bare)))
            }
            _ => {
                let paths: Vec<String> = found.into_iter().map(path).collect();
                Err(Diagnostic::error(
                    at,
                    format!("say which grid is meant: {}", quoted_list(paths.iter().map(String::as_str))),
                ))
            }
        }
    }

    pub fn add_user_value(&mut self, user: &scene::UserValue, sink: &mut Diagnostics) {
        let name = &user.name.value;
        match user.value.as_ref().and_then(|value| sink.accept(user_value(name, value))) {
            Some(value) => {
                self.user.attributes.push(Attribute::plain(name, value.ty.clone()));
                self.user_values.push(value);
            }
            None => drop(self.user.broken.insert(name.clone())),
        }
    }
}

fn user_value(name: &str, input: &Spanned<Input>) -> Result<Value, Diagnostic> {
    let path = format!("User.{name}");
    let first: &Literal = match &input.value {
        Input::Literal(literal) => literal,
        Input::Curve(curve) => &curve.keys[0].value.value,
        Input::Expression(_) => return Err(Diagnostic::error(&input.span, "a user value cannot be an expression")),
    };
    let ty = natural_type(first).filter(|ty| ty.words() <= MAX_WORDS).ok_or_else(|| {
        Diagnostic::error(
            &input.span,
            format!("`{path}` must be a number, a bool, a colour, or an array of 1 to {MAX_WORDS} of them"),
        )
    })?;
    let words = to_words(first, &ty).map_err(|why| Diagnostic::error(&input.span, format!("`{path}` {why}")))?;
    let curve = match &input.value {
        Input::Curve(curve) => Some(Curve::new(curve, &ty, &path, &input.span)?),
        _ => None,
    };
    Ok(Value { path, ty, words, curve, awaits_given: false, in_use: true, restarts: None })
}
