//! The attributes of one namespace, and how declarations of them are merged.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use index_vec::IndexVec;

use super::call::Name;
use crate::compile::link::{LinkedModule, move_to_user_code};
use crate::module::PREFIX;
use crate::module::{Kind, Namespace, SHADOWED, Type};
use crate::program::{AttributeId, Transform, is_hidden, record};
use crate::scene::ChainShape;
use crate::source::{Diagnostic, Diagnostics, Span};

/// What the engine does with a built-in attribute.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Role {
    Id,
    Alive,
    Age,
    Lifetime,
    Position,
    PreviousPosition,
    WorldPosition,
    Velocity,
    Instance,
    /// A local emitter's transform to the world, at the end of the step and at its start.
    Space,
    SpawnCount,
    NormalizedAge,
    LinkIndex,
    LinkOrder,
    ChainId,
    /// `parent_index` in a tree, and in any other chain.
    ParentIndex,
    PreviousLink,
    /// In a tree: the `link_index` of the first child, cached by the first kernel that needs it.
    FirstChild,
    LinkBroken,
    LinkTension,
    CellCoordinates,
    CellPosition,
    /// A condition that the user is watching.
    Probe,
    /// A ring of past positions.
    Trail,
    /// The engine keeps it in this word of the emitter's record.
    RecordWord(u32),
}

impl Role {
    fn of(namespace: Namespace, name: &str, chains: Option<ChainShape>) -> Option<Self> {
        Some(match name {
            "coordinates" => Self::CellCoordinates,
            "position" if namespace == Namespace::Cell => Self::CellPosition,
            "position" | "previous_position" | "velocity" if namespace == Namespace::Emitter => {
                return None;
            }
            "loop_age" => Self::RecordWord(record::LOOP_AGE),
            "loop_index" => Self::RecordWord(record::LOOP_INDEX),
            "loop_share" => Self::RecordWord(record::LOOP_SHARE),
            "id" => Self::Id,
            "alive" => Self::Alive,
            "age" => Self::Age,
            "lifetime" => Self::Lifetime,
            "position" => Self::Position,
            "previous_position" => Self::PreviousPosition,
            "velocity" => Self::Velocity,
            "world_position" => Self::WorldPosition,
            "instance" => Self::Instance,
            "spawn_count" => Self::SpawnCount,
            "normalized_age" => Self::NormalizedAge,
            "link_index" => Self::LinkIndex,
            "link_order" => Self::LinkOrder,
            "ribbon_id" if chains.is_some() => Self::ChainId,
            "parent_index" if chains.is_some_and(|chains| chains.is_tree) => Self::ParentIndex,
            "parent_index" => Self::PreviousLink,
            "link_broken" => Self::LinkBroken,
            "link_tension" => Self::LinkTension,
            _ => return None,
        })
    }

    /// Whether the engine computes it, instead of storing it.
    pub fn is_computed(self) -> bool {
        matches!(
            self,
            Self::NormalizedAge
                | Self::WorldPosition
                | Self::LinkIndex
                | Self::LinkOrder
                | Self::ChainId
                | Self::PreviousLink
                | Self::CellCoordinates
                | Self::CellPosition
                | Self::RecordWord(_)
                | Self::Probe
        )
    }

    /// Whether it describes a link. A module's own attribute of that name is always a separate one,
    /// so that it does not cut ropes or get overwritten.
    fn is_of_link(self) -> bool {
        matches!(
            self,
            Self::PreviousLink | Self::LinkBroken | Self::LinkTension
        )
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Id | Self::Instance) || self.is_computed()
    }
}

/// The attributes that only an emitter with `links` has.
pub const CHAIN_ATTRIBUTES: [&str; 5] = [
    "link_index",
    "link_order",
    "parent_index",
    "link_broken",
    "link_tension",
];
#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub ty: Type,
    pub default: Vec<u32>,
    pub transient: bool,
    /// Whether it is stored, and reset at the start of each substep.
    pub lasts_a_substep: bool,
    /// Whether any of its declarations says `@direction`.
    pub is_direction: bool,
    pub role: Option<Role>,
    /// Where a module declares it, unless it is only built in.
    pub declared_at: Option<Span>,
    /// The declaration that gives its default.
    default_at: Option<Span>,
}

impl Attribute {
    /// Whether kernels compute it. Its column, if it has one, is only a copy for readers and
    /// debugging.
    pub fn is_derived(&self) -> bool {
        self.role
            .is_some_and(|role| role.is_computed() || role == Role::Alive)
    }

    pub fn is_orientation(&self) -> bool {
        self.name == "orientation" && self.ty == Type::VEC4
    }

    pub fn plain(name: &str, ty: Type) -> Self {
        let default = vec![0; ty.words()];
        Self {
            name: name.into(),
            ty,
            default,
            transient: false,
            lasts_a_substep: false,
            is_direction: false,
            role: None,
            declared_at: None,
            default_at: None,
        }
    }
}

/// Leaves out the spans, which change with every edit earlier in the file.
impl Hash for Attribute {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (
            &self.name,
            &self.ty,
            &self.default,
            self.transient,
            self.lasts_a_substep,
            self.is_direction,
            self.role,
            self.declared_at.is_some(),
        )
            .hash(state);
        self.ty
            .structs()
            .iter()
            .for_each(|ty| ty.to_string().hash(state));
    }
}

#[derive(Clone, Default, Hash)]
pub struct AttributeTable {
    pub attributes: IndexVec<AttributeId, Attribute>,
    /// Names whose declarations are broken. Using one is not a second error.
    pub broken: BTreeSet<String>,
    /// Whether unknown names are allowed, because an emitter's file is being checked without its
    /// scene.
    pub is_open: bool,
}

impl AttributeTable {
    pub fn find(&self, name: &str) -> Option<AttributeId> {
        self.attributes.position(|attribute| attribute.name == name)
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        Some(&self.attributes[self.find(name)?])
    }

    /// Adds an attribute that only the engine uses.
    pub fn add_hidden(&mut self, name: &str, ty: Type, role: Role) {
        self.attributes.push(Attribute {
            role: Some(role),
            ..Attribute::plain(name, ty)
        });
    }

    pub fn add_space(&mut self) {
        self.attributes.push(Attribute {
            role: Some(Role::Space),
            default: Transform::default().words().repeat(2),
            ..Attribute::plain(&format!("{PREFIX}space"), Type::Array(Type::VEC4.into(), 4))
        });
    }

    pub fn with_role(&self, role: Role) -> Option<AttributeId> {
        self.attributes
            .position(|attribute| attribute.role == Some(role))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.attributes
            .iter()
            .map(|attribute| attribute.name.as_str())
            .filter(|name| !is_hidden(name))
    }

    /// The attributes of links whose names a module's declaration has taken.
    pub fn shadowed(&self) -> BTreeSet<String> {
        let of_links = self.attributes.iter().filter(|attribute| {
            attribute
                .role
                .is_some_and(|role| role.is_of_link() || role == Role::ParentIndex)
        });
        of_links
            .filter_map(|attribute| attribute.name.strip_prefix(SHADOWED))
            .map(String::from)
            .collect()
    }

    pub fn builtin(
        builtins: &LinkedModule,
        namespace: Namespace,
        chains: Option<ChainShape>,
    ) -> Self {
        let attributes = declared(builtins, namespace, Span::clone)
            .into_iter()
            .map(|attribute| Attribute {
                role: Role::of(namespace, &attribute.name, chains),
                declared_at: None,
                default_at: None,
                ..attribute
            });
        let applies = |attribute: &Attribute| {
            chains.is_some() || !CHAIN_ATTRIBUTES.contains(&attribute.name.as_str())
        };
        Self {
            attributes: attributes.filter(applies).collect(),
            ..Self::default()
        }
    }

    /// Adds a module's declarations to the namespace. `item` is where the scene uses the module.
    /// `locate` updates the spans of both.
    pub fn declare(
        &mut self,
        linked: &LinkedModule,
        namespace: Namespace,
        item: &Span,
        locate: impl Fn(&Span) -> Span,
        sink: &mut Diagnostics,
    ) {
        let named = linked
            .unit
            .files
            .iter()
            .flat_map(|file| &file.attribute_names);
        self.broken.extend(
            named
                .filter(|(of, _)| *of == namespace)
                .map(|(_, name)| name.clone()),
        );
        for attribute in declared(linked, namespace, &locate) {
            if let Some(span) = attribute
                .declared_at
                .as_ref()
                .filter(|_| attribute.is_direction && attribute.ty != Type::VEC3)
            {
                sink.error(span, "a `@direction` is a `vec3f`");
            }
            if let Err(problem) = self.merge(attribute, namespace) {
                sink.push(move_to_user_code(problem, &locate(item)));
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
            // A declaration replaces a built-in. If the engine cannot use the new one, it keeps its
            // own under another name.
            match old.role {
                Some(role)
                    if old.ty != new.ty
                        || role.is_computed()
                        || role.is_of_link()
                        || role == Role::Instance =>
                {
                    old.name = format!("{SHADOWED}{}", old.name);
                    self.attributes.push(new);
                }
                role => {
                    *old = Attribute {
                        role,
                        transient: new.transient && role.is_none(),
                        lasts_a_substep: new.lasts_a_substep && role.is_none(),
                        ..new
                    }
                }
            }
            return Ok(());
        };
        let name = format!("`{namespace}.{}`", new.name);
        if old.ty != new.ty {
            let (here, there) = (new.ty.to_string(), old.ty.to_string());
            let other = if here == there {
                "with other members".into()
            } else {
                format!("as `{there}`")
            };
            let error = Diagnostic::error(
                second,
                format!("{name} is declared as `{here}` here, but {other} elsewhere"),
            );
            return Err(error.related(first, "the other declaration"));
        }
        old.is_direction |= new.is_direction;
        if (old.lasts_a_substep || new.lasts_a_substep) && old.role.is_none() {
            (old.transient, old.lasts_a_substep) = (false, true);
        } else if old.transient != new.transient && old.role.is_none() {
            old.transient = false;
            let warning = Diagnostic::warning(
                second,
                format!("{name} is `@transient` in only one declaration, so it is stored"),
            );
            return Err(warning.related(first, "the other declaration"));
        }
        match (&old.default_at, &new.default_at) {
            (Some(first), Some(_)) if old.default != new.default => Err(Diagnostic::warning(
                second,
                format!("{name} already has another default"),
            )
            .related(first, "this one is used")),
            (None, Some(_)) => {
                (old.default, old.default_at) = (new.default, new.default_at);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

fn declared(
    linked: &LinkedModule,
    wanted: Namespace,
    locate: impl Fn(&Span) -> Span,
) -> Vec<Attribute> {
    let values = linked
        .interface
        .values
        .iter()
        .filter_map(|(place, (ty, default))| {
            let declaration = linked.unit.at(*place);
            let Kind::Attribute {
                namespace,
                has_default,
            } = declaration.kind
            else {
                return None;
            };
            let span = (namespace == wanted).then(|| locate(&linked.unit.name_span(*place)))?;
            Some(Attribute {
                default: default.clone(),
                transient: declaration.hints.transient,
                lasts_a_substep: declaration.hints.lasts_a_substep,
                is_direction: declaration.hints.is_direction,
                default_at: has_default.then(|| span.clone()),
                declared_at: Some(span),
                ..Attribute::plain(&declaration.name, ty.clone())
            })
        });
    values.collect()
}

/// The ids of the names that belong to the given namespace.
pub fn indices<'a>(
    names: impl IntoIterator<Item = &'a Name>,
    of: &[Namespace],
    table: &AttributeTable,
) -> BTreeSet<AttributeId> {
    names
        .into_iter()
        .filter(|(namespace, _)| of.contains(namespace))
        .filter_map(|(_, name)| table.find(name))
        .collect()
}
