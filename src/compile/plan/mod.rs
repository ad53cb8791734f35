//! Decides what is stored, and its offset in the buffers.

mod colliders;
mod effects;
mod emitter;
mod events;
mod grids;
mod layout;
mod limits;
mod published;
mod values;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use index_vec::IndexVec;

use self::colliders::ColliderPlan;
use self::effects::EffectPlan;
pub use self::effects::{Instancing, Plans};
pub use self::emitter::IterationPlan;
use self::emitter::{Demands, EmitterPlan};
use self::events::EventPlan;
pub use self::events::{HandlerPlan, Intake};
pub use self::limits::{MAX_ASSET_WORDS, check_size};
pub use self::published::{Published, published_for};
pub use self::values::ValueRef;
use self::values::Values;
use crate::compile::check::{BoundInput, Call, Checked, Stack, indices};
use crate::data::Data;
use crate::module::{Feature, Namespace};
use crate::program::{
    BufferWords, Debugging, Grid, Header, INSPECTED_STEPS, INSPECTED_WORDS, LINE_WORDS,
    LOG_COUNTERS, LOG_WORDS, MAX_LINES, Record, SDF_SLICE_SIDE, TRACE_WORDS, Value, ValueId,
    allocate, fault_record, stream_seed,
};
use crate::scene::{EffectId, EmitterId, GridId};
use crate::source::{Diagnostic, Memo};

/// The plan of one scene. Its ids and names are its own; the program's continue those of the scenes
/// before it.
pub struct Plan<'a> {
    pub checked: &'a Checked,
    /// What the program's names start with, such as `hit/`.
    pub prefix: String,
    pub first_emitter: usize,
    pub first_value: usize,
    pub instancing: Option<Instancing>,
    pub effects: Vec<EffectPlan>,
    pub system: Record,
    pub colliders: ColliderPlan<'a>,
    pub emitters: IndexVec<EmitterId, Arc<EmitterPlan>>,
    pub grids: IndexVec<EmitterId, Vec<Grid>>,
    pub events: EventPlan<'a>,
    pub debugging: Debugging,
    /// Each distinct piece of data, with its offset in the asset buffer.
    pub data: Vec<(&'a Data, u32)>,
    pub data_words: u32,
    /// The literals of the system's stacks and of the colliders.
    pub system_values: Values,
    /// The id of each emitter's first value. The user values come first, then the system's, then
    /// each emitter's.
    pub first_values: IndexVec<EmitterId, ValueId>,
    /// What it needs of the shared buffers, and what all scenes need together.
    pub buffers: BufferWords,
    pub totals: BufferWords,
}

/// What the scene of an effect takes from outside.
struct Surroundings<'s, 'a> {
    prefix: String,
    instancing: Instancing,
    outermost: &'s Plan<'a>,
    /// The scene that was planned last.
    previous: &'s Plan<'a>,
}

impl<'a> Plan<'a> {
    fn new(
        checked: &'a Checked,
        surroundings: Option<Surroundings<'_, 'a>>,
        memo: &Memo,
    ) -> Result<Self, Diagnostic> {
        let (symbols, mut buffers) = (&checked.symbols, BufferWords::default());
        match &surroundings {
            Some(surroundings) => buffers.state = surroundings.instancing.header_words(),
            None => buffers.atomics = fault_record::WORDS as u32,
        }
        let writes = checked
            .system
            .iter()
            .flat_map(Stack::calls)
            .flat_map(|call| &call.writes);
        let system = layout::record(
            &symbols.system,
            &indices(writes, &[Namespace::System], &symbols.system),
            0,
            &mut buffers.state,
        );
        let (colliders, debugging) = match &surroundings {
            Some(Surroundings { outermost, .. }) => {
                (outermost.colliders.clone(), outermost.debugging.clone())
            }
            None => (
                ColliderPlan::new(checked, &mut buffers)?,
                debugging(checked, &mut buffers),
            ),
        };
        let previous = surroundings
            .as_ref()
            .map(|surroundings| surroundings.previous);
        let (prefix, instancing) = surroundings
            .map(|surroundings| (surroundings.prefix, surroundings.instancing))
            .unzip();
        let mut plan = Self {
            checked,
            prefix: prefix.unwrap_or_default(),
            first_emitter: previous.map_or(0, |previous| {
                previous.first_emitter + previous.emitters.len()
            }),
            first_value: previous.map_or(0, |previous| {
                previous.first_value + previous.values().count()
            }),
            system,
            colliders,
            events: EventPlan::new(checked, instancing.is_some(), &mut buffers),
            effects: EffectPlan::all(checked, &mut buffers.state),
            instancing,
            debugging,
            emitters: IndexVec::new(),
            grids: IndexVec::new(),
            data: previous
                .map(|previous| previous.data.clone())
                .unwrap_or_default(),
            data_words: previous.map_or(0, |previous| previous.data_words),
            system_values: Values::of_system(checked),
            first_values: IndexVec::new(),
            buffers,
            totals: buffers,
        };
        plan.place_emitters(memo)?;
        plan.place_data()?;
        Ok(plan)
    }

    fn place_emitters(&mut self, memo: &Memo) -> Result<(), Diagnostic> {
        let checked = self.checked;
        let mut published: BTreeMap<EmitterId, BTreeSet<Published>> = BTreeMap::new();
        for (emitter, wanted) in checked
            .stacks()
            .flat_map(|stack| published_for(stack.calls(), stack.emitter, &checked.symbols))
        {
            published.entry(emitter).or_default().extend(wanted);
        }
        let queries = checked
            .stacks()
            .flat_map(Stack::calls)
            .flat_map(Call::queries);
        let looked_up: BTreeSet<EmitterId> = queries.map(|(_, emitter, _)| emitter).collect();
        let mut next_value = self.value_id(None, ValueRef::Own(self.system_values.list.len()));
        for emitter in &checked.emitters {
            let id = emitter.id;
            let grids = (0..emitter.written.grids.len()).map(|index| {
                grids::place(GridId { emitter: id, index }, checked, &mut self.buffers)
            });
            self.grids.push(grids.collect());
            let demands = Demands::new(
                self,
                emitter,
                published.remove(&id).unwrap_or_default(),
                looked_up.contains(&id),
            );
            let plan = memo.get((emitter.version, &demands), || {
                EmitterPlan::new(emitter, &checked.symbols.user, &demands)
            });
            self.buffers = plan.buffers_after;
            for (grid, written) in self.grids[id].iter_mut().zip(&emitter.written.grids) {
                grid.transform = written
                    .is_local
                    .unwrap_or(emitter.written.is_local)
                    .then(|| grids::transform_in(&plan.record));
            }
            check_size(&checked.scene.emitters[id], &plan.layout, &self.buffers, 0)?;
            self.first_values.push(next_value);
            next_value += plan.values.list.len();
            self.emitters.push(plan);
        }
        Ok(())
    }

    fn place_data(&mut self) -> Result<(), Diagnostic> {
        let checked = self.checked;
        let simulating = checked
            .stacks()
            .flat_map(|stack| stack.calls().map(|call| (stack.emitter, call)));
        let renderers = checked
            .emitters
            .iter()
            .flat_map(|emitter| &emitter.renderers);
        let drawing = renderers.clone().flat_map(|renderer| {
            renderer
                .calls()
                .map(|call| (renderer.material.emitter, call))
        });
        let starting = checked
            .effect_inputs()
            .filter_map(BoundInput::call)
            .map(|call| (None, call));
        let inputs = simulating
            .chain(drawing)
            .chain(starting)
            .flat_map(|(owner, call)| call.assets().map(move |asset| (owner, asset)));
        let skins = renderers.flat_map(|renderer| {
            renderer.meshes.iter().filter_map(|mesh| {
                Some((
                    renderer.material.emitter,
                    (mesh.model.skin.as_ref()?, &mesh.span),
                ))
            })
        });
        let sources = checked
            .symbols
            .data
            .values()
            .flatten()
            .map(|bound| (None, (&bound.data, &bound.span)));
        for (owner, (data, span)) in sources.chain(inputs).chain(skins) {
            if self.data.iter().all(|(known, _)| known.key != data.key) {
                self.data.push((
                    data,
                    allocate(&mut self.data_words, data.contents.words.len() as u32),
                ));
            }
            if self.data_words > MAX_ASSET_WORDS {
                return Err(Diagnostic::error(
                    &checked.locate(owner, span),
                    "the scene's data is over the limit of 128 MiB",
                ));
            }
        }
        Ok(())
    }

    /// The literals of an emitter, or with `None` those of the system.
    pub fn values_of(&self, owner: Option<EmitterId>) -> &Values {
        owner.map_or(&self.system_values, |emitter| {
            &self.emitters[emitter].values
        })
    }

    pub fn value_id(&self, owner: Option<EmitterId>, value: ValueRef) -> ValueId {
        match (value, owner) {
            (ValueRef::User(attribute), _) => ValueId::new(self.first_value + attribute.index()),
            (ValueRef::Own(index), None) => {
                ValueId::new(self.first_value + self.checked.symbols.user_values.len() + index)
            }
            (ValueRef::Own(index), Some(emitter)) => self.first_values[emitter] + index,
        }
    }

    /// The program's id of one of its emitters.
    pub fn emitter_id(&self, emitter: EmitterId) -> EmitterId {
        emitter + self.first_emitter
    }

    pub fn effect(&self) -> Option<EffectId> {
        self.instancing.as_ref().map(Instancing::effect)
    }

    /// The most instances of it at once.
    pub fn places(&self) -> u32 {
        self.instancing
            .as_ref()
            .map_or(1, |instancing| instancing.places)
    }

    /// All its values, in the order of their ids.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let user = self.checked.symbols.user_values.iter();
        let literals = self.system_values.list.iter().chain(
            self.emitters
                .iter()
                .flat_map(|emitter| &emitter.values.list),
        );
        user.chain(literals)
    }

    /// The header that the uniform blocks of an emitter's kernels, or the system's, start from.
    pub fn header(&self, owner: Option<EmitterId>) -> Header {
        owner.map_or(
            Header {
                substeps: 1,
                is_instanced: self.instancing.is_some().into(),
                ..Header::default()
            },
            |emitter| self.emitters[emitter].header,
        )
    }

    pub fn data_start(&self, data: &Data) -> u32 {
        self.data
            .iter()
            .find(|(known, _)| known.key == data.key)
            .map_or(0, |(_, start)| *start)
    }

    pub fn grid(&self, id: GridId) -> &Grid {
        &self.grids[id.emitter][id.index]
    }

    /// The seed of a named stream of random numbers. Each instance has its own, so in an effect this
    /// is the seed's offset.
    pub fn seed(&self, stream: &str) -> u32 {
        match &self.instancing {
            Some(Instancing { streams, seeds, .. }) => {
                seeds + streams.partition_point(|name| name.as_str() < stream) as u32
            }
            None => stream_seed(self.checked.scene.seed, stream),
        }
    }
}

fn debugging<'a>(checked: &'a Checked, buffers: &mut BufferWords) -> Debugging {
    let calls = |(_, scene): (String, &'a Checked)| {
        scene
            .stacks()
            .flat_map(Stack::calls)
            .chain(scene.effect_inputs().filter_map(BoundInput::call))
    };
    let has_lines = checked
        .scenes()
        .into_iter()
        .flat_map(calls)
        .any(|call| call.needs(Feature::DebugLines));
    let has_slice = checked.options.has_sdf_slice
        || checked
            .scene
            .overlay
            .as_ref()
            .is_some_and(|overlay| overlay.value.distance.is_some());
    Debugging {
        inspected: allocate(&mut buffers.shared, INSPECTED_STEPS * INSPECTED_WORDS),
        trace: checked
            .options
            .traced
            .as_ref()
            .map(|_| allocate(&mut buffers.shared, TRACE_WORDS)),
        lines: has_lines.then(|| {
            [
                allocate(&mut buffers.atomics, 1),
                allocate(&mut buffers.shared, MAX_LINES * LINE_WORDS),
            ]
        }),
        event_log: (checked.options.logs_events && !checked.options.subscriptions.is_empty()).then(
            || {
                [
                    allocate(&mut buffers.atomics, LOG_COUNTERS),
                    allocate(&mut buffers.shared, LOG_WORDS),
                ]
            },
        ),
        sdf_slice: has_slice
            .then(|| allocate(&mut buffers.shared, SDF_SLICE_SIDE * SDF_SLICE_SIDE)),
        ..Debugging::default()
    }
}
