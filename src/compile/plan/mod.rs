//! What is known about a whole scene before its kernels are written: who uses what, and where everything lies.

mod emitter;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use self::emitter::EmitterPlan;
use super::Edits;
use super::attributes::{Role, Table};
use super::bind::{Bound, BoundInput, Item, MAIN_STACKS, Source, Stack};
use super::call::{Call, Name};
use super::colliders::{ColliderPlan, MAX_FIELD_WORDS};
use super::debug::{Debugging, Probes};
use super::events::EventPlan;
use super::grids::Grid;
use super::layout::{Layout, Record, allocate};
use super::looks::BoundLook;
use super::pages::MAX_BUFFER_BYTES;
use super::program::{BufferWords, Value, fault_record};
use super::scope::Scope;
use super::track::Track;
use super::world::{GridId, World};
use crate::data::Data;
use crate::module::{Namespace, Query, Reference};
use crate::scene::{self, Scene};
use crate::source::{Diagnostic, Diagnostics};

pub struct Plan<'a> {
    pub scene: &'a Scene,
    pub world: &'a World,
    pub system: Record,
    pub colliders: ColliderPlan<'a>,
    pub emitters: Vec<EmitterPlan>,
    pub events: EventPlan<'a>,
    pub edits: &'a Edits,
    pub probes: &'a Probes,
    pub debugging: Debugging,
    /// Each distinct piece of data, and where it starts in the buffer of fields.
    pub data: Vec<(&'a Data, u32)>,
    pub data_words: u32,
    pub values: Vec<Value>,
    pub value_index: HashMap<String, usize>,
    pub buffers: BufferWords,
}

/// The indices of the names that belong to one of the namespaces.
pub fn indices<'a>(names: impl IntoIterator<Item = &'a Name>, of: &[Namespace], table: &Table) -> BTreeSet<usize> {
    names.into_iter().filter(|(namespace, _)| of.contains(namespace)).filter_map(|(_, name)| table.find(name)).collect()
}

/// Stands among the published attributes for the neighbour grid.
pub const NEIGHBOURS: usize = usize::MAX;

/// For each emitter that the calls look into, the attributes that they need published.
pub fn seen_by<'a>(
    calls: impl Iterator<Item = &'a Call>,
    own: Option<usize>,
    world: &World,
) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut seen: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for call in calls {
        for (_, emitter, query) in call.queries() {
            let table = &world.emitters[emitter].particle;
            let needed = match query {
                Query::Attribute(name) => [table.find(name), None],
                Query::Near | Query::Next => [table.with_role(Role::Position), Some(NEIGHBOURS)],
                _ => [None, None],
            };
            seen.entry(emitter).or_default().extend(needed.into_iter().flatten().chain(table.with_role(Role::Id)));
        }
        if let Some(own) = own {
            let of_neighbours =
                indices(&call.reads, &[Namespace::Parent, Namespace::Child], &world.emitters[own].particle);
            if !of_neighbours.is_empty() {
                seen.entry(own).or_default().extend(of_neighbours);
            }
        }
    }
    seen
}

impl<'a> Plan<'a> {
    pub fn new(
        scene: &'a Scene,
        world: &'a World,
        bound: &'a Bound,
        edits: &'a Edits,
        sink: &mut Diagnostics,
    ) -> Option<Self> {
        let mut buffers = BufferWords { marks: fault_record::WORDS as u32, ..Default::default() };
        let written = indices(
            bound.stacks().flat_map(Stack::calls).flat_map(|call| &call.writes),
            &[Namespace::System],
            &world.system,
        );
        let system = Record::new(&world.system, &written, 0, &mut buffers.state);
        let colliders = sink.accept(ColliderPlan::new(&bound.colliders, Scope::system(world), &mut buffers.state))?;
        let events = EventPlan::new(scene, world, bound, edits, &mut buffers);
        let debugging = Debugging::new(bound, edits, &mut buffers);
        let mut plan = Self {
            edits,
            probes: &bound.probes,
            debugging,
            events,
            data: Vec::new(),
            data_words: 0,
            scene,
            world,
            system,
            colliders,
            emitters: Vec::new(),
            values: Vec::new(),
            value_index: HashMap::new(),
            buffers,
        };

        let mut seen: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for (emitter, attributes) in bound.stacks().flat_map(|stack| seen_by(stack.calls(), stack.emitter, world)) {
            seen.entry(emitter).or_default().extend(attributes);
        }
        let looked_up: BTreeSet<usize> =
            bound.stacks().flat_map(Stack::calls).flat_map(Call::queries).map(|(_, emitter, _)| emitter).collect();
        for (index, written) in scene.emitters.iter().enumerate() {
            // Readers look particles up by id, and handlers take events in order of id.
            let ordered = looked_up.contains(&index) || plan.events.of(index).next().is_some();
            let emitter = plan.emitter(index, bound, seen.remove(&index).unwrap_or_default(), ordered);
            sink.accept(check_size(written, &emitter.layout, &plan.buffers, 0))?;
            plan.emitters.push(emitter);
        }
        let looks = || bound.looks.iter().flatten();
        let calls = bound.stacks().flat_map(Stack::calls).chain(looks().flat_map(BoundLook::calls));
        for bound in world.data.values().flatten().chain(calls.flat_map(|call| call.data.values())) {
            if plan.data.iter().all(|(known, _)| known.key != bound.data.key) {
                plan.data.push((&bound.data, allocate(&mut plan.data_words, bound.data.words.len() as u32)));
            }
            if plan.data_words > MAX_FIELD_WORDS {
                sink.error(&bound.span, "the scene's data is over the limit of 128 MiB");
                return None;
            }
        }
        for value in &world.user_values {
            plan.add_value(Value {
                track: value.track.as_ref().map(|track| plan.curve(&value.path, track).clone()),
                ..value.clone()
            });
        }
        for stack in bound.stacks() {
            let restarts = stack.emitter.filter(|index| {
                runs_once(stack, scene) || stack.name == "particle_spawn" && !plan.emitters[*index].has_lifetime
            });
            for item in &stack.items {
                let moves_nothing = |index: &usize| {
                    let reads = bound.emitters[*index][MAIN_STACKS - 1..]
                        .iter()
                        .flat_map(Stack::calls)
                        .flat_map(|call| &call.reads);
                    !plan.emitters[*index].has_lifetime
                        && reads.into_iter().all(|(of, name)| *of != Namespace::Emitter || name != "position")
                };
                let restarts =
                    restarts.or(stack.emitter.filter(|index| item.implied.is_some() && moves_nothing(index)));
                item.inputs
                    .iter()
                    .for_each(|input| plan.add_literal(input, Some(item), restarts.filter(|_| item.enabled)));
            }
            stack.count.iter().for_each(|input| plan.add_literal(input, None, None));
        }
        bound
            .colliders
            .iter()
            .flat_map(|collider| &collider.fields)
            .for_each(|(field, _)| plan.add_literal(field, None, None));
        for look in looks() {
            look.properties.iter().for_each(|property| plan.add_literal(property, None, None));
            for item in &look.material.items {
                item.inputs.iter().for_each(|input| plan.add_literal(input, Some(item), None));
            }
        }
        Some(plan)
    }

    fn add_literal(&mut self, input: &BoundInput, item: Option<&Item>, restarts: Option<usize>) {
        if let Source::Literal(words) = &input.source {
            let in_use = item.is_none_or(|item| item.enabled);
            let asks = |call: &Call| call.mentions.contains_key(&Reference::Given(input.name.clone()));
            let awaits_given = item.is_some_and(|item| asks(&item.call) && !item.call.given.contains(&input.name));
            self.add_value(Value {
                path: input.path.clone(),
                ty: input.ty.clone(),
                words: words.clone(),
                track: None,
                awaits_given,
                in_use,
                restarts,
            });
        }
    }

    fn add_value(&mut self, value: Value) {
        self.value_index.insert(value.path.clone(), self.values.len());
        self.values.push(value);
    }

    /// A curve as it was changed by hand, if it was.
    pub fn curve<'b>(&self, path: &str, in_file: &'b Track) -> &'b Track
    where
        'a: 'b,
    {
        self.edits.curves.get(path).filter(|edited| edited.size == in_file.size).unwrap_or(in_file)
    }

    pub fn data_start(&self, data: &Data) -> u32 {
        self.data.iter().find(|(known, _)| known.key == data.key).map_or(0, |(_, start)| *start)
    }

    pub fn grid(&self, (emitter, grid): GridId) -> &Grid {
        &self.emitters[emitter].grids[grid]
    }

    /// The seed of a named stream of random numbers. FNV-1a, since it must be the same in every release.
    pub fn seed(&self, stream: &str) -> u32 {
        let bytes = self.scene.seed.to_le_bytes().into_iter().chain(stream.bytes());
        bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }
}

/// Whether a stack runs only in its emitter's first step.
pub fn runs_once(stack: &Stack, scene: &Scene) -> bool {
    let stages = stack.emitter.map_or(&[][..], |emitter| &scene.emitters[emitter].stages);
    stack.name == "emitter_spawn" || stages.iter().any(|stage| stage.once && stage.name.value == stack.name)
}

pub fn check_size(
    emitter: &scene::Emitter,
    layout: &Layout,
    buffers: &BufferWords,
    scratch_words: u32,
) -> Result<(), Diagnostic> {
    let largest = layout.buffer_bytes().into_iter().max().unwrap_or(0);
    let (what, bytes) = if largest > MAX_BUFFER_BYTES {
        ("its particles need", largest)
    } else {
        (
            "grids, events, readers and chain stages need",
            u64::from(buffers.seen.saturating_add(scratch_words).max(buffers.marks)) * 4,
        )
    };
    if bytes <= MAX_BUFFER_BYTES {
        return Ok(());
    }
    let grid = emitter.grids.iter().find(|grid| grid.cells() > layout.capacity && largest <= MAX_BUFFER_BYTES);
    let (span, culprit) = grid.map_or((&emitter.capacity.span, "capacity"), |grid| (&grid.name.span, "grid"));
    let message = format!(
        "this {culprit} is too large: {what} a buffer of {} MiB, and the limit is {} MiB",
        bytes.div_ceil(1 << 20),
        MAX_BUFFER_BYTES >> 20
    );
    let mut error = Diagnostic::error(span, message);
    let fitting = u64::from(layout.capacity) * MAX_BUFFER_BYTES / largest;
    error.notes.extend((largest > MAX_BUFFER_BYTES).then(|| format!("with these attributes {fitting} particles fit, since readers, `Parent`, `Child` and events need an emitter in one buffer")));
    Err(error)
}
