//! Where a stack runs, and so which namespaces it has.

use super::attributes::Table;
use super::types::Type;
use super::world::{GridId, World};
use crate::module::Namespace;

/// What a stack runs over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Group {
    System,
    Emitter,
    Newborn,
    Particle,
    Chain,
    /// The index of one of the emitter's grids.
    Cell(usize),
    /// A renderer's property, for each vertex.
    Property,
    /// For each pixel.
    Material,
}

impl Group {
    /// The namespace that it writes.
    pub fn own(self) -> Namespace {
        match self {
            Self::System => Namespace::System,
            Self::Emitter => Namespace::Emitter,
            Self::Newborn | Self::Particle => Namespace::Particle,
            Self::Chain => Namespace::Chain,
            Self::Cell(_) => Namespace::Cell,
            Self::Property | Self::Material => Namespace::Surface,
        }
    }

    pub fn has_particles(self) -> bool {
        matches!(self, Self::Newborn | Self::Particle | Self::Chain)
    }

    pub fn is_drawn(self) -> bool {
        self.own() == Namespace::Surface
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::System => "a system stack",
            Self::Emitter => "an emitter stack",
            Self::Newborn | Self::Particle => "a particle stack",
            Self::Chain => "a stage over chains",
            Self::Cell(_) => "a stage over a grid",
            Self::Property => "a renderer's property",
            Self::Material => "a material",
        }
    }
}

/// Whose particles `Event` stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Events {
    /// This is no handler.
    None,
    /// The handler's source does not exist, which has been dealt with.
    Unknown,
    Of(usize),
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub world: &'a World,
    pub group: Group,
    pub emitter: Option<usize>,
    pub events: Events,
}

impl<'a> Scope<'a> {
    pub fn system(world: &'a World) -> Self {
        Self { world, group: Group::System, emitter: None, events: Events::None }
    }

    pub fn links(&self) -> Option<u32> {
        self.world.emitters[self.emitter?].links
    }

    pub fn grid(&self) -> Option<GridId> {
        if let Group::Cell(grid) = self.group { Some((self.emitter?, grid)) } else { None }
    }

    pub fn table(&self, namespace: Namespace) -> Option<&'a Table> {
        let world = self.world;
        Some(match (namespace, self.events) {
            (Namespace::Engine, _) => &world.engine,
            (Namespace::User, _) => &world.user,
            (Namespace::System, _) => &world.system,
            (Namespace::Surface, _) => &world.surface,
            (Namespace::Emitter, _) => &world.emitters[self.emitter?].emitter,
            (Namespace::Cell, _) => world.cells(self.grid()?),
            (Namespace::Event, Events::Of(source)) => &world.emitters[source].particle,
            (Namespace::Event, _) => return None,
            _ => &world.emitters[self.emitter?].particle,
        })
    }

    /// The type of the variable that stands for an attribute in generated code.
    pub fn type_of(&self, namespace: Namespace, name: &str) -> Option<Type> {
        match (namespace, name, self.table(namespace)?.get(name)) {
            (Namespace::Parent | Namespace::Child, "exists", _) => Some(Type::BOOL),
            (Namespace::Event, "index", None) => Some(Type::U32),
            (Namespace::Chain, _, found) => Some(Type::Array(found?.ty.clone().into(), self.links()? as usize)),
            (_, _, found) => Some(found?.ty.clone()),
        }
    }

    /// Why the group cannot use a namespace at all.
    pub fn refusal(&self, namespace: Namespace) -> Option<&'static str> {
        let in_chains = matches!(namespace, Namespace::Parent | Namespace::Child | Namespace::Chain);
        Some(match (self.group, namespace) {
            (_, Namespace::Engine | Namespace::User | Namespace::System) => return None,
            (_, Namespace::Event) if self.events == Events::None => "`Event` exists in an `[[emitter.on_event]]`",
            (Group::Material, Namespace::Surface) => return None,
            (_, Namespace::Surface) => "`Surface` exists in a renderer's `material`",
            (Group::System, _) => "it runs once for the whole scene, and sees only `Engine`, `User` and `System`",
            (_, Namespace::Emitter | Namespace::Event) | (Group::Cell(_), Namespace::Cell) => return None,
            (_, Namespace::Cell) => "`Cell` exists in a stage over a grid; a `Grid` input can look at cells",
            (Group::Cell(_), _) => "it runs once for each cell; a `Reader` input can look at particles",
            (Group::Emitter, _) if self.events != Events::None => "`spawn` is worked out before there is a particle",
            (Group::Emitter, _) => "it runs once for the whole emitter; a `Reader` input can look at particles",
            (group, _) if group.is_drawn() && in_chains => "it sees one particle, as `Particle`",
            _ if in_chains && self.links().is_none() => "this emitter has no `links`, so it has no chains",
            (Group::Chain, Namespace::Chain) => return None,
            (Group::Chain, _) => "it runs once for each chain, and reaches particles as `Chain[i]`",
            (_, Namespace::Chain) => "`Chain` exists in a stage with `over = \"chains\"`",
            (Group::Newborn, Namespace::Parent | Namespace::Child) => {
                "in `particle_spawn` the neighbours are not born yet"
            }
            _ => return None,
        })
    }
}
