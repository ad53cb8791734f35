//! The attributes of every namespace: those built in, and those that modules declare.

use std::collections::BTreeSet;

use super::literal::{natural_type, to_words};
use super::load::{Loaded, blame_user};
use super::program::{Track, Value};
use super::types::{MAX_WORDS, Scalar, Type};
use crate::module::{Kind, Namespace};
use crate::scene::{self, Input, Literal};
use crate::source::{Diagnostic, Diagnostics, Span, Spanned};

/// Each name in `Engine`, its type, and how a kernel gets it.
pub const ENGINE: [(&str, Type, &str); 12] = [
    ("dt", Type::F32, "1.0 / pass_rate()"),
    ("time", Type::F32, "frame.time + f32(substep) / pass_rate()"),
    ("step", Type::U32, "frame.step"),
    ("step_rate", Type::F32, "frame.step_rate"),
    ("substep", Type::U32, "substep"),
    ("substeps", Type::U32, "params.substeps"),
    ("iteration", Type::U32, "iteration"),
    ("camera_position", Type::VEC3, "frame.camera_position"),
    ("camera_forward", Type::VEC3, "frame.camera_forward"),
    ("mouse_origin", Type::VEC3, "frame.mouse_origin"),
    ("mouse_direction", Type::VEC3, "frame.mouse_direction"),
    ("mouse_down", Type::BOOL, "frame.mouse_down != 0u"),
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
}

impl Role {
    fn of(name: &str, in_chains: bool) -> Option<Self> {
        Some(match name {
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
        matches!(self, Self::NormalizedAge | Self::LinkIndex | Self::LinkOrder | Self::ChainId)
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
}

impl Table {
    pub fn find(&self, name: &str) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        Some(&self.attributes[self.find(name)?])
    }

    pub fn with_role(&self, role: Role) -> Option<usize> {
        self.attributes.iter().position(|attribute| attribute.role == Some(role))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.attributes.iter().map(|attribute| attribute.name.as_str())
    }

    fn builtin(builtins: &Loaded, namespace: Namespace, in_chains: bool) -> Self {
        let attributes = declared(builtins, namespace).into_iter().map(|attribute| Attribute {
            role: Role::of(&attribute.name, in_chains),
            declared_at: None,
            default_at: None,
            ..attribute
        });
        let applies =
            |attribute: &Attribute| in_chains || !matches!(attribute.role, Some(Role::LinkIndex | Role::LinkOrder));
        Self { attributes: attributes.filter(applies).collect(), doubtful: BTreeSet::new() }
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
}

pub struct World {
    pub engine: Table,
    pub user: Table,
    /// The value of each attribute of `user`, in the same order.
    pub user_values: Vec<Value>,
    pub system: Table,
    pub emitters: Vec<EmitterTables>,
}

impl World {
    pub fn new(builtins: &Loaded) -> Self {
        let engine = ENGINE.into_iter().map(|(name, ty, _)| Attribute::plain(name, ty)).collect();
        Self {
            engine: Table { attributes: engine, doubtful: BTreeSet::new() },
            user: Table::default(),
            user_values: Vec::new(),
            system: Table::builtin(builtins, Namespace::System, false),
            emitters: Vec::new(),
        }
    }

    pub fn add_emitter(&mut self, builtins: &Loaded, name: &str, links: Option<u32>) {
        let [emitter, particle] =
            [Namespace::Emitter, Namespace::Particle].map(|n| Table::builtin(builtins, n, links.is_some()));
        self.emitters.push(EmitterTables { name: name.into(), links, emitter, particle });
    }

    /// Adds a module's declarations to the system and, if it stands in one, to its emitter.
    pub fn declare(&mut self, loaded: &Loaded, emitter: Option<usize>, item: &Span, sink: &mut Diagnostics) {
        self.system.declare(loaded, Namespace::System, item, sink);
        if let Some(tables) = emitter.map(|index| &mut self.emitters[index]) {
            tables.emitter.declare(loaded, Namespace::Emitter, item, sink);
            tables.particle.declare(loaded, Namespace::Particle, item, sink);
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

    pub fn table(&self, namespace: Namespace, emitter: Option<usize>) -> Option<&Table> {
        match namespace {
            Namespace::Engine => Some(&self.engine),
            Namespace::User => Some(&self.user),
            Namespace::System => Some(&self.system),
            Namespace::Emitter => Some(&self.emitters[emitter?].emitter),
            _ => Some(&self.emitters[emitter?].particle),
        }
    }
}

fn user_value(name: &str, input: &Spanned<Input>) -> Result<Value, Diagnostic> {
    let path = format!("User.{name}");
    let first: &Literal = match &input.value {
        Input::Literal(literal) => literal,
        Input::Curve(curve) => &curve.keys[0].1.value,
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
        Input::Curve(curve) => Some(track(curve, &ty, &path, &input.span)?),
        _ => None,
    };
    Ok(Value { path, ty, words, track, awaits_given: false, in_use: true, restarts: None })
}

/// A curve's keys as floats, for an input of the type.
pub fn track(curve: &scene::Curve, ty: &Type, name: &str, span: &Span) -> Result<Track, Diagnostic> {
    let key_type = match ty.shape() {
        Some((1, scalar)) if scalar != Scalar::Bool => Type::F32,
        Some((size, scalar)) if scalar != Scalar::Bool => Type::Vector(size, Scalar::F32),
        _ => {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` is `{ty}`, and a curve gives only numbers and vectors"),
            ));
        }
    };
    let keys = curve.keys.iter().map(|(time, key)| match to_words(&key.value, &key_type) {
        Ok(words) => Ok((*time, words.into_iter().map(f32::from_bits).collect())),
        Err(why) => Err(Diagnostic::error(&key.span, format!("`{name}` is `{ty}`, so a key {why}"))),
    });
    keys.collect::<Result<_, _>>().map(Track)
}
