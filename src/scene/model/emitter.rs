//! An emitter, with its stages, event handlers and grids.

use std::collections::BTreeMap;

use super::WrittenKeys;
use super::timeline::{Timeline, TimelineKey};
use glam::{UVec3, Vec3};

use super::ids::StackId;
use super::input::Input;
use super::renderer::Renderer;
use super::stack::{Inputs, Stack};
use crate::source::{Span, Spanned, Version};

/// The stacks that every emitter has, with their keys.
pub const MAIN_STACKS: [(StackId, &str); 4] = [
    (StackId::EmitterSpawn, "emitter_spawn"),
    (StackId::EmitterUpdate, "emitter_update"),
    (StackId::ParticleSpawn, "particle_spawn"),
    (StackId::ParticleUpdate, "particle_update"),
];

/// The most iterations of a stage.
pub const MAX_ITERATIONS: u32 = 4096;

pub struct Emitter {
    pub version: Version,
    pub name: Spanned<String>,
    /// Its `from`, or else its table.
    pub written_at: Span,
    /// 0 until it is given.
    pub capacity: Spanned<u32>,
    /// Particles in a chain, if they live in chains.
    pub links: Option<Spanned<u32>>,
    /// Where it says `branching = true`.
    pub branching: Option<Span>,
    /// The particles in a row, if each chain is a sheet.
    pub columns: Option<Spanned<u32>>,
    /// Whether its particles are stored in its own space, and so follow its transform.
    pub is_local: bool,
    pub substeps: u32,
    /// The side of a cell of its neighbour grid.
    pub cell_size: f32,
    pub enabled: bool,
    pub timeline: Timeline,
    /// The name of the user value that replaces a time of `timeline`.
    pub user_times: BTreeMap<TimelineKey, Spanned<String>>,
    /// Inherited keys included.
    pub keys: WrittenKeys,
    /// Whichever of `position`, `rotation` and `scale` the scene sets.
    pub transform: Inputs,
    pub emitter_spawn: Stack,
    pub emitter_update: Stack,
    pub particle_spawn: Stack,
    pub particle_update: Stack,
    pub stages: Vec<Stage>,
    pub handlers: Vec<Handler>,
    pub grids: Vec<Grid>,
    /// At least one.
    pub renderers: Vec<Renderer>,
}

impl Emitter {
    pub fn links(&self) -> Option<u32> {
        self.links.as_ref().map(|links| links.value)
    }

    pub fn chain_shape(&self) -> Option<ChainShape> {
        self.links().map(|links| ChainShape {
            links,
            is_tree: self.branching.is_some(),
            columns: self.columns.as_ref().map_or(links, |columns| columns.value),
        })
    }

    pub fn grid_named(&self, name: &str) -> Option<usize> {
        self.grids.iter().position(|grid| grid.name.value == name)
    }

    /// Each stack with its name, in running order, and then the renderers' materials.
    pub fn stacks(&self) -> impl Iterator<Item = (StackId, &str, &Stack)> {
        let main = [
            &self.emitter_spawn,
            &self.emitter_update,
            &self.particle_spawn,
            &self.particle_update,
        ];
        let main = MAIN_STACKS
            .into_iter()
            .zip(main)
            .map(|((id, name), stack)| (id, name, stack));
        let stages =
            self.stages.iter().enumerate().map(|(index, stage)| {
                (StackId::Stage(index), &stage.name.value[..], &stage.modules)
            });
        let handlers = self.handlers.iter().enumerate().map(|(index, handler)| {
            (
                StackId::Handler(index),
                &handler.name.value[..],
                &handler.modules,
            )
        });
        let materials = self.renderers.iter().enumerate().map(|(index, renderer)| {
            (
                StackId::Material(index),
                &renderer.name[..],
                &renderer.material,
            )
        });
        main.chain(stages).chain(handlers).chain(materials)
    }

    pub fn stack_mut(&mut self, id: StackId) -> Option<&mut Stack> {
        Some(match id {
            StackId::SystemSpawn | StackId::SystemUpdate => return None,
            StackId::EmitterSpawn => &mut self.emitter_spawn,
            StackId::EmitterUpdate => &mut self.emitter_update,
            StackId::ParticleSpawn => &mut self.particle_spawn,
            StackId::ParticleUpdate => &mut self.particle_update,
            StackId::Stage(index) => &mut self.stages.get_mut(index)?.modules,
            StackId::Handler(index) => &mut self.handlers.get_mut(index)?.modules,
            StackId::Material(index) => &mut self.renderers.get_mut(index)?.material,
        })
    }

    /// Whether a stack runs only in the emitter's first step.
    pub fn runs_once(&self, stack: StackId) -> bool {
        match stack {
            StackId::Stage(index) => self.stages[index].once,
            _ => stack == StackId::EmitterSpawn,
        }
    }
}

/// How the particles of a chain are joined.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct ChainShape {
    pub links: u32,
    pub is_tree: bool,
    /// A chain that is no sheet is a single row.
    pub columns: u32,
}

impl ChainShape {
    pub const fn line(links: u32) -> Self {
        Self {
            links,
            is_tree: false,
            columns: links,
        }
    }

    pub fn rows(self) -> u32 {
        self.links / self.columns
    }
}

/// Without `links`, each particle is a chain of its own.
impl Default for ChainShape {
    fn default() -> Self {
        Self::line(1)
    }
}

pub struct Stage {
    pub name: Spanned<String>,
    pub over: Spanned<Over>,
    pub iterations: Option<Spanned<Input>>,
    /// How many iterations are recorded when only the GPU knows the number.
    pub max_iterations: u32,
    /// Whether it runs only in the emitter's first step.
    pub once: bool,
    pub enabled: bool,
    pub modules: Stack,
}

#[derive(PartialEq)]
pub enum Over {
    Particles,
    Chains,
    Grid(String),
}

pub struct Handler {
    /// By default `on_` and the event's name.
    pub name: Spanned<String>,
    /// `None` for the handler's own emitter.
    pub source: Option<Spanned<String>>,
    pub event: Spanned<String>,
    pub apply: Apply,
    pub spawn: Option<Spanned<Input>>,
    /// The most events that it takes in a step.
    pub limit: Option<u32>,
    pub enabled: bool,
    pub modules: Stack,
    pub span: Span,
}

/// The particles that a handler's modules run for.
#[derive(Clone, Copy, PartialEq)]
pub enum Apply {
    Spawned,
    /// Every particle of the emitter, once for each event.
    All,
    /// The one that raised the event.
    Source,
}

pub struct Grid {
    pub name: Spanned<String>,
    pub shape: GridShape,
    /// Whether the shape is in the emitter's space, and so follows its transform. `None` takes the
    /// emitter's `space`.
    pub is_local: Option<bool>,
}

#[derive(Clone, Copy, Debug)]
pub struct GridShape {
    /// A 2D grid is one cell deep.
    pub resolution: UVec3,
    /// The side of a cell, which is a cube.
    pub cell_size: f32,
    pub center: Vec3,
}

impl GridShape {
    pub fn cells(&self) -> u32 {
        self.resolution.element_product()
    }

    pub fn size(&self) -> Vec3 {
        self.resolution.as_vec3() * self.cell_size
    }

    /// The lowest corner of the first cell.
    pub fn corner(&self) -> Vec3 {
        self.center - self.size() / 2.0
    }
}
