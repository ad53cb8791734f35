//! The attributes of every namespace: those built in, and those that modules declare.

use std::collections::{BTreeMap, BTreeSet};

use super::data::BoundData;

use super::layout::record;
use super::literal::{natural_type, to_words};
use super::load::{Loaded, blame_user};
use super::program::Value;
use super::track::Track;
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

/// Each name in `Surface`, in the order of the struct in `shaders/draw/light.wgsl`.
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

/// What the engine does with a built-in attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Id,
    Alive,
    Age,
    Lifetime,
    Position,
    PreviousPosition,
    Velocity,
    SpawnCount,
    NormalizedAge,
    LinkIndex,
    LinkOrder,
    ChainId,
    CellCoordinates,
    CellPosition,
    /// A condition that the user is watching.
    Probe,
    /// A ring of past positions.
    Trail,
    /// The engine keeps it in this word of the emitter's record.
    Kept(u32),
}

impl Role {
    fn of(namespace: Namespace, name: &str, in_chains: bool) -> Option<Self> {
        Some(match name {
            "coordinates" => Self::CellCoordinates,
            "position" if namespace == Namespace::Cell => Self::CellPosition,
            "position" | "previous_position" | "velocity" if namespace == Namespace::Emitter => return None,
            "loop_age" => Self::Kept(record::LOOP_AGE),
            "loop_index" => Self::Kept(record::LOOP_INDEX),
            "loop_share" => Self::Kept(record::LOOP_SHARE),
            "id" => Self::Id,
            "alive" => Self::Alive,
            "age" => Self::Age,
            "lifetime" => Self::Lifetime,
            "position" => Self::Position,
            "previous_position" => Self::PreviousPosition,
            "velocity" => Self::Velocity,
            "spawn_count" => Self::SpawnCount,
            "normalized_age" => Self::NormalizedAge,
            "link_index" => Self::LinkIndex,
            "link_order" => Self::LinkOrder,
            "ribbon_id" if in_chains => Self::ChainId,
            _ => return None,
        })
    }

    /// Whether it is worked out from other attributes.
    pub fn is_computed(self) -> bool {
        matches!(
            self,
            Self::NormalizedAge
                | Self::LinkIndex
                | Self::LinkOrder
                | Self::ChainId
                | Self::CellCoordinates
                | Self::CellPosition
                | Self::Kept(_)
                | Self::Probe
        )
    }

    pub fn is_read_only(self) -> bool {
        self == Self::Id || self.is_computed()
    }
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    pub transient: bool,
    pub role: Option<Role>,
    /// Where a module declares it, unless it is only built in.
    pub declared_at: Option<Span>,
    /// The declaration that gives its default.
    default_at: Option<Span>,
}

impl Attribute {
    /// Whether kernels get its value from somewhere other than its column, which only watchers read.
    pub fn is_worked_out(&self) -> bool {
        self.role.is_some_and(|role| role.is_computed() || role == Role::Alive)
    }

    fn plain(name: &str, ty: Type) -> Self {
        let default = vec![0; ty.words()];
        Self { name: name.into(), ty, default, transient: false, role: None, declared_at: None, default_at: None }
    }
}

#[derive(Clone, Default)]
pub struct Table {
    pub attributes: Vec<Attribute>,
    /// Names whose declarations are broken. Using one is not a second error.
    pub doubtful: BTreeSet<String>,
    /// Whether any name may turn out to be in it, once the file that is being checked is part of a scene.
    pub is_open: bool,
}

impl Table {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        Some(&self.attributes[self.find(name)?])
    }

    /// Adds an attribute that only the engine uses.
    pub fn add_hidden(&mut self, name: &str, ty: Type, role: Role) {
        self.attributes.push(Attribute { role: Some(role), ..Attribute::plain(name, ty) });
    }

    pub fn with_role(&self, role: Role) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.role == Some(role))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|attribute| attribute.name.as_str()).filter(|name| !super::is_hidden(name))
    }

    fn builtin(builtins: &Loaded, namespace: Namespace, in_chains: bool) -> Self {
        let attributes = declared(builtins, namespace).into_iter().map(|attribute| Attribute {
            role: Role::of(namespace, &attribute.name, in_chains),
            declared_at: None,
            default_at: None,
            ..attribute
        });
        let applies =
            |attribute: &Attribute| in_chains || !matches!(attribute.role, Some(Role::LinkIndex | Role::LinkOrder));
        Self { attributes: attributes.filter(applies).collect(), ..Self::default() }
    }

    /// Adds what a module declares in the namespace. `item` is where the scene uses the module.
    pub fn declare(&mut self, loaded: &Loaded, namespace: Namespace, item: &Span, sink: &mut Diagnostics) {
        let named = loaded.unit.files.iter().flat_map(|file| &file.attribute_names);
        self.doubtful.extend(named.filter(|(of, _)| *of == namespace).map(|(_, name)| name.clone()));
        for attribute in declared(loaded, namespace) {
            if let Err(problem) = self.merge(attribute, namespace) {
                sink.push(blame_user(problem, item));
            }
        }
    }

    fn merge(&mut self, new: Attribute, namespace: Namespace) -> Result<(), Diagnostic> {
        let Some(index) = self.find(&new.name) else {
            self.attributes.push(new);
            return Ok(());
        };
        let old = &mut self.attributes[index];
        let (Some(first), Some(second)) = (&old.declared_at, &new.declared_at) else {
            // A declaration beats a built-in. The engine goes on using it if it can, or else keeps its own aside.
            match old.role {
                Some(role) if old.ty != new.ty || role.is_computed() => {
                    old.name = format!("builtin_{}", old.name);
                    self.attributes.push(new);
                }
                role => *old = Attribute { role, transient: new.transient && role.is_none(), ..new },
            }
            return Ok(());
        };
        let name = format!("`{namespace}.{}`", new.name);
        if old.ty != new.ty {
            let (here, there) = (new.ty.to_string(), old.ty.to_string());
            let other = if here == there { "with other members".into() } else { format!("as `{there}`") };
            let error =
                Diagnostic::error(second, format!("{name} is declared as `{here}` here, but {other} elsewhere"));
            return Err(error.related(first, "the other declaration"));
        }
        if old.transient != new.transient && old.role.is_none() {
            old.transient = false;
            let warning =
                Diagnostic::warning(second, format!("{name} is `@transient` in only one declaration, so it is stored"));
            return Err(warning.related(first, "the other declaration"));
        }
        match (&old.default_at, &new.default_at) {
            (Some(first), Some(_)) if old.default != new.default => {
                Err(Diagnostic::warning(second, format!("{name} already has another default"))
                    .related(first, "this one is used"))
            }
            (None, Some(_)) => {
                (old.default, old.default_at) = (new.default, new.default_at);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn declared(loaded: &Loaded, wanted: Namespace) -> Vec<Attribute> {
    let values = loaded.interface.values.iter().filter_map(|(place, (ty, default))| {
        let declaration = loaded.unit.at(*place);
        let Kind::Attribute { namespace, has_default } = declaration.kind else { return None };
        let span = loaded.unit.name_span(*place);
        (namespace == wanted).then(|| Attribute {
            default: default.clone(),
            transient: declaration.hints.transient,
            default_at: has_default.then(|| span.clone()),
            declared_at: Some(span),
            ..Attribute::plain(&declaration.name, ty.clone())
        })
    });
    values.collect()
}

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

pub struct World {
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

impl World {
    pub fn new(builtins: &Loaded) -> Self {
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
        builtins: &Loaded,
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
        loaded: &Loaded,
        emitter: Option<usize>,
        grids: &[GridId],
        item: &Span,
        sink: &mut Diagnostics,
    ) {
        self.system.declare(loaded, Namespace::System, item, sink);
        if let Some(tables) = emitter.map(|index| &mut self.emitters[index]) {
            tables.emitter.declare(loaded, Namespace::Emitter, item, sink);
            tables.particle.declare(loaded, Namespace::Particle, item, sink);
            let declarations = loaded.unit.places().map(|place| loaded.unit.at(place));
            tables.events.extend(declarations.filter(|d| d.kind == Kind::Event).map(|event| event.name.clone()));
        }
        for (emitter, grid) in grids {
            self.emitters[*emitter].grids[*grid].1.declare(loaded, Namespace::Cell, item, sink);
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
            None => drop(self.user.doubtful.insert(name.clone())),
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
    let track = match &input.value {
        Input::Curve(curve) => Some(Track::new(curve, &ty, &path, &input.span)?),
        _ => None,
    };
    Ok(Value { path, ty, words, track, awaits_given: false, in_use: true, restarts: None })
}
