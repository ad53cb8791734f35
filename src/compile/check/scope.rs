//! The domain that a stack runs over, and the namespaces that it can use there.

use super::attributes::AttributeTable;
use super::symbols::Symbols;
use crate::module::{Namespace, Type};
use crate::scene::{self, ChainShape, EmitterId, GridId, Over, StackId};
use crate::source::Cause;

/// What a stack runs over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    System,
    Emitter,
    Spawn,
    Particle,
    Chain,
    /// The index of one of the emitter's grids.
    Cell(usize),
    /// A renderer's property, for each vertex.
    Property,
    /// For each pixel.
    Material,
}

impl Domain {
    pub fn of(stack: StackId, emitter: Option<&scene::Emitter>) -> Self {
        match (stack, emitter) {
            (StackId::SystemSpawn | StackId::SystemUpdate, _) | (_, None) => Self::System,
            (StackId::EmitterSpawn | StackId::EmitterUpdate, _) => Self::Emitter,
            (StackId::ParticleSpawn, _) => Self::Spawn,
            (StackId::ParticleUpdate | StackId::Handler(_), _) => Self::Particle,
            (StackId::Material(_), _) => Self::Material,
            (StackId::Stage(index), Some(emitter)) => match &emitter.stages[index].over.value {
                Over::Particles => Self::Particle,
                Over::Chains => Self::Chain,
                Over::Grid(name) => Self::Cell(emitter.grid_named(name).unwrap_or(0)),
            },
        }
    }

    /// The namespace that it writes.
    pub fn own(self) -> Namespace {
        match self {
            Self::System => Namespace::System,
            Self::Emitter => Namespace::Emitter,
            Self::Spawn | Self::Particle => Namespace::Particle,
            Self::Chain => Namespace::Chain,
            Self::Cell(_) => Namespace::Cell,
            Self::Property | Self::Material => Namespace::Surface,
        }
    }

    pub fn has_particles(self) -> bool {
        matches!(self, Self::Spawn | Self::Particle | Self::Chain)
    }

    pub fn is_drawn(self) -> bool {
        self.own() == Namespace::Surface
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::System => "a system stack",
            Self::Emitter => "an emitter stack",
            Self::Spawn | Self::Particle => "a particle stack",
            Self::Chain => "a stage over chains",
            Self::Cell(_) => "a stage over a grid",
            Self::Property => "a renderer's property",
            Self::Material => "a material",
        }
    }
}

/// Which emitter's particles `Event` refers to.
#[derive(Clone, Copy, PartialEq)]
pub enum Events {
    /// The stack is not a handler.
    None,
    /// The handler's source does not exist. That is reported elsewhere.
    Unknown,
    Of(EmitterId),
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub symbols: &'a Symbols,
    pub domain: Domain,
    pub emitter: Option<EmitterId>,
    pub events: Events,
}

pub struct Refusal {
    pub why: &'static str,
    pub cause: Option<Cause>,
}

impl Refusal {
    pub const NO_CHAINS: Self = Self {
        why: "this emitter has no `links`, so it has no chains",
        cause: Some(Cause::NoChains),
    };
}

impl<'a> Scope<'a> {
    pub fn system(symbols: &'a Symbols) -> Self {
        Self {
            symbols,
            domain: Domain::System,
            emitter: None,
            events: Events::None,
        }
    }

    pub fn links(&self) -> Option<u32> {
        Some(self.symbols.emitters[self.emitter?].chains?.links)
    }

    pub fn chains(&self) -> ChainShape {
        let own = self
            .emitter
            .and_then(|emitter| self.symbols.emitters[emitter].chains);
        own.unwrap_or_default()
    }

    pub fn grid(&self) -> Option<GridId> {
        if let Domain::Cell(index) = self.domain {
            Some(GridId {
                emitter: self.emitter?,
                index,
            })
        } else {
            None
        }
    }

    pub fn table(&self, namespace: Namespace) -> Option<&'a AttributeTable> {
        let symbols = self.symbols;
        Some(match (namespace, self.events) {
            (Namespace::Engine, _) => &symbols.engine,
            (Namespace::User, _) => &symbols.user,
            (Namespace::System, _) => &symbols.system,
            (Namespace::Surface, _) => &symbols.surface,
            (Namespace::Emitter, _) => &symbols.emitters[self.emitter?].emitter,
            (Namespace::Cell, _) => symbols.cells(self.grid()?),
            (Namespace::Event, Events::Of(source)) => &symbols.emitters[source].particle,
            (Namespace::Event, _) => return None,
            _ => &symbols.emitters[self.emitter?].particle,
        })
    }

    /// The type of the variable that stands for an attribute in generated code.
    pub fn type_of(&self, namespace: Namespace, name: &str) -> Option<Type> {
        match (namespace, name, self.table(namespace)?.get(name)) {
            (Namespace::Parent | Namespace::Child, "exists", _) => Some(Type::BOOL),
            (Namespace::Event, "index", None) => Some(Type::U32),
            (Namespace::Chain, _, found) => Some(Type::Array(
                found?.ty.clone().into(),
                self.links()? as usize,
            )),
            (_, _, found) => Some(found?.ty.clone()),
        }
    }

    /// Why the stack cannot use a namespace at all.
    pub fn refusal(&self, namespace: Namespace) -> Option<Refusal> {
        let in_chains = matches!(
            namespace,
            Namespace::Parent | Namespace::Child | Namespace::Chain
        );
        let why = match (self.domain, namespace) {
            (_, Namespace::Engine | Namespace::User | Namespace::System) => return None,
            (_, Namespace::Event) if self.events == Events::None => {
                "`Event` exists in an `[[emitter.on_event]]`"
            }
            (Domain::Material, Namespace::Surface) | (Domain::System, Namespace::Event) => {
                return None;
            }
            (_, Namespace::Surface) => "`Surface` exists in a renderer's `material`",
            (Domain::System, _) if self.events != Events::None => {
                "an effect's handler sees only `Event`, `Engine`, `User` and `System`"
            }
            (Domain::System, _) => {
                "it runs once for the whole scene, and sees only `Engine`, `User` and `System`"
            }
            (_, Namespace::Emitter | Namespace::Event) | (Domain::Cell(_), Namespace::Cell) => {
                return None;
            }
            (_, Namespace::Cell) => {
                "`Cell` exists in a stage over a grid; a `Grid` input can look at cells"
            }
            (Domain::Cell(_), _) => {
                "it runs once for each cell; a `Reader` input can look at particles"
            }
            (Domain::Emitter, _) if self.events != Events::None => {
                "`spawn` is worked out before there is a particle"
            }
            (Domain::Emitter, _) => {
                "it runs once for the whole emitter; a `Reader` input can look at particles"
            }
            (domain, _) if domain.is_drawn() && in_chains => "it sees one particle, as `Particle`",
            _ if in_chains && self.links().is_none() => return Some(Refusal::NO_CHAINS),
            (Domain::Chain, Namespace::Chain) => return None,
            (Domain::Chain, _) => {
                "it runs once for each chain, and reaches particles as `Chain[i]`"
            }
            (_, Namespace::Chain) => "`Chain` exists in a stage with `over = \"chains\"`",
            (Domain::Spawn, Namespace::Parent | Namespace::Child) => {
                "in `particle_spawn` the neighbours are not born yet"
            }
            _ => return None,
        };
        Some(Refusal { why, cause: None })
    }
}
