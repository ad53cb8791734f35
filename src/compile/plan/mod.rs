//! What is known about a whole scene before its kernels are written: who uses what, and where everything lies.

mod emitter;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use self::emitter::EmitterPlan;
use super::Options;
use super::attributes::{Role, Table};
use super::bind::{Bound, BoundInput, Item, MAIN_STACKS, Source, Stack};
use super::call::{Call, Name};
use super::colliders::{ColliderPlan, MAX_ASSET_WORDS};
use super::curve::Curve;
use super::debug::{Debugging, Probes};
use super::events::EventPlan;
use super::grids::Grid;
use super::layout::{Layout, Record, allocate};
use super::pages::MAX_BUFFER_BYTES;
use super::program::{BufferWords, Value, fault_record};
use super::renderers::BoundRenderer;
use super::scope::Scope;
use super::symbols::{GridId, Symbols};
use crate::data::Data;
use crate::module::{Namespace, Query, Reference};
use crate::scene::{self, Scene};
use crate::source::{Diagnostic, Diagnostics};

pub struct Plan<'a> {
    pub scene: &'a Scene,
    pub symbols: &'a Symbols,
    pub system: Record,
    pub colliders: ColliderPlan<'a>,
    pub emitters: Vec<EmitterPlan>,
    pub events: EventPlan<'a>,
    pub options: &'a Options,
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
pub fn published_for<'a>(
    calls: impl Iterator<Item = &'a Call>,
    own: Option<usize>,
    symbols: &Symbols,
) -> BTreeMap<usize, BTreeSet<usize>> {
    let mut shared: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
    for call in calls {
        for (_, emitter, query) in call.queries() {
            let table = &symbols.emitters[emitter].particle;
            let needed = match query {
                Query::Attribute(name) => [table.find(name), None],
                Query::Near | Query::Next => [table.with_role(Role::Position), Some(NEIGHBOURS)],
                _ => [None, None],
            };
            shared.entry(emitter).or_default().extend(needed.into_iter().flatten().chain(table.with_role(Role::Id)));
        }
        if let Some(own) = own {
            let of_neighbours =
                indices(&call.reads, &[Namespace::Parent, Namespace::Child], &symbols.emitters[own].particle);
            if !of_neighbours.is_empty() {
                shared.entry(own).or_default().extend(of_neighbours);
            }
        }
    }
    shared
}

impl<'a> Plan<'a> {
    pub fn new(
        scene: &'a Scene,
        symbols: &'a Symbols,
        bound: &'a Bound,
        options: &'a Options,
        sink: &mut Diagnostics,
    ) -> Option<Self> {
        let mut buffers = BufferWords { atomics: fault_record::WORDS as u32, ..Default::default() };
        let written = indices(
            bound.stacks().flat_map(Stack::calls).flat_map(|call| &call.writes),
            &[Namespace::System],
            &symbols.system,
        );
        let system = Record::new(&symbols.system, &written, 0, &mut buffers.state);
        let colliders = sink.accept(ColliderPlan::new(&bound.colliders, Scope::system(symbols), &mut buffers.state))?;
        let events = EventPlan::new(scene, symbols, bound, options, &mut buffers);
        let debugging = Debugging::new(bound, options, &mut buffers);
        let mut plan = Self {
            options,
            probes: &bound.probes,
            debugging,
            events,
            data: Vec::new(),
            data_words: 0,
            scene,
            symbols,
            system,
            colliders,
            emitters: Vec::new(),
            values: Vec::new(),
            value_index: HashMap::new(),
            buffers,
        };

        let mut shared: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for (emitter, attributes) in
            bound.stacks().flat_map(|stack| published_for(stack.calls(), stack.emitter, symbols))
        {
            shared.entry(emitter).or_default().extend(attributes);
        }
        let looked_up: BTreeSet<usize> =
            bound.stacks().flat_map(Stack::calls).flat_map(Call::queries).map(|(_, emitter, _)| emitter).collect();
        for (index, written) in scene.emitters.iter().enumerate() {
            // Readers look particles up by id, and handlers take events in order of id.
            let ordered = looked_up.contains(&index) || plan.events.of(index).next().is_some();
            let emitter = plan.emitter(index, bound, shared.remove(&index).unwrap_or_default(), ordered);
            sink.accept(check_size(written, &emitter.layout, &plan.buffers, 0))?;
            plan.emitters.push(emitter);
        }
        let renderers = || bound.renderers.iter().flatten();
        let calls = bound.stacks().flat_map(Stack::calls).chain(renderers().flat_map(BoundRenderer::calls));
        for bound in symbols.data.values().flatten().chain(calls.flat_map(|call| call.data.values())) {
            if plan.data.iter().all(|(known, _)| known.key != bound.data.key) {
                plan.data.push((&bound.data, allocate(&mut plan.data_words, bound.data.words.len() as u32)));
            }
            if plan.data_words > MAX_ASSET_WORDS {
                sink.error(&bound.span, "the scene's data is over the limit of 128 MiB");
                return None;
            }
        }
        for value in &symbols.user_values {
            plan.add_value(Value {
                curve: value.curve.as_ref().map(|curve| plan.curve(&value.path, curve).clone()),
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
        for renderer in renderers() {
            renderer.properties.iter().for_each(|property| plan.add_literal(property, None, None));
            for item in &renderer.material.items {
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
                curve: None,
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
    pub fn curve<'b>(&self, path: &str, in_file: &'b Curve) -> &'b Curve
    where
        'a: 'b,
    {
        self.options.curves.get(path).filter(|edited| edited.size == in_file.size).unwrap_or(in_file)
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
            u64::from(buffers.shared.saturating_add(scratch_words).max(buffers.atomics)) * 4,
        )
    };
    if bytes <= MAX_BUFFER_BYTES {
        return Ok(());
    }
    let grid = emitter.grids.iter().find(|grid| grid.cells() > layout.capacity && largest <= MAX_BUFFER_BYTES);
    let (span, offender) = grid.map_or((&emitter.capacity.span, "capacity"), |grid| (&grid.name.span, "grid"));
    let message = format!(
        "this {offender} is too large: {what} a buffer of {} MiB, and the limit is {} MiB",
        bytes.div_ceil(1 << 20),
        MAX_BUFFER_BYTES >> 20
    );
    let mut error = Diagnostic::error(span, message);
    let fitting = u64::from(layout.capacity) * MAX_BUFFER_BYTES / largest;
    error.notes.extend((largest > MAX_BUFFER_BYTES).then(|| format!("with these attributes {fitting} particles fit, since readers, `Parent`, `Child` and events need an emitter in one buffer")));
    Err(error)
}
