//! Follows one particle: its attributes after each step, and what each module did to it.

use serde_json::{Map, Value, json};

use super::Simulation;
use super::report::to_json;
use crate::gpu::Encoder;
use crate::gpu::{BufferRange, Readback};
use crate::module::{Scalar, Type};
use crate::program::{INSPECTED_STEPS, INSPECTED_WORDS, Program, TRACE_WORDS, is_hidden};
use crate::source::Span;

#[derive(Clone, PartialEq)]
pub struct Selected {
    pub emitter: String,
    /// Only in an effect.
    pub instance: Option<u32>,
    pub id: u32,
}

/// As `plunge trace` takes it: `sparks:12`, or `hit/sparks:3:12` in instance 3.
impl std::fmt::Display for Selected {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let instance = self
            .instance
            .map(|instance| format!("{instance}:"))
            .unwrap_or_default();
        write!(f, "{}:{instance}{}", self.emitter, self.id)
    }
}

/// A value of an attribute.
#[derive(Clone, PartialEq)]
pub struct AttributeValue {
    pub name: String,
    pub ty: Type,
    pub words: Vec<u32>,
}

impl AttributeValue {
    pub fn scalars(&self) -> impl Iterator<Item = (Scalar, u32)> {
        self.ty
            .leaves("")
            .into_iter()
            .map(|(_, scalar)| scalar)
            .zip(self.words.iter().copied())
    }

    /// Treats 0.0 and -0.0 as equal.
    fn differs_from(&self, other: &Self) -> bool {
        self.scalars()
            .zip(&other.words)
            .any(|((scalar, word), other)| {
                word != *other && scalar.number(word) != scalar.number(*other)
            })
    }

    pub fn is_finite(&self) -> bool {
        self.scalars()
            .all(|(scalar, word)| scalar.number(word).is_finite())
    }

    pub fn to_json(&self) -> Value {
        to_json(&self.ty, &self.words)
    }
}

/// One run of one module.
pub struct TraceEntry {
    pub stage: String,
    pub module: String,
    pub code_at: Span,
    pub substep: u32,
    pub iteration: u32,
    /// Each attribute that changed, before and after.
    pub changes: Vec<[AttributeValue; 2]>,
}

#[derive(Default)]
pub struct Trace {
    pub entries: Vec<TraceEntry>,
    /// Whether the trace overflowed its buffer.
    pub is_cut_short: bool,
}

impl Trace {
    pub fn decode(program: &Program, words: &[u32]) -> Self {
        let is_cut_short = words[0] >= TRACE_WORDS;
        // The record that did not fit may have left the words of an earlier step.
        let longest = program.debugging.trace_sites.iter().map(|site| {
            3 + 2 * site
                .attributes
                .iter()
                .map(|(_, ty)| ty.words())
                .sum::<usize>()
        });
        let length = if is_cut_short {
            (TRACE_WORDS as usize - 1).saturating_sub(longest.max().unwrap_or(0))
        } else {
            words[0] as usize
        };
        let mut rest = &words[1..=length];
        let entry = || {
            let &[site, substep, iteration] = rest.split_off(..3)? else {
                return None;
            };
            let site = program.debugging.trace_sites.get(site as usize)?;
            let mut readings = || -> Option<Vec<AttributeValue>> {
                let read = |(name, ty): &(String, Type)| {
                    Some(AttributeValue {
                        name: name.clone(),
                        ty: ty.clone(),
                        words: rest.split_off(..ty.words())?.into(),
                    })
                };
                site.attributes.iter().map(read).collect()
            };
            let changes = readings()?
                .into_iter()
                .zip(readings()?)
                .filter(|(before, after)| before.differs_from(after))
                .map(Into::into)
                .collect();
            Some(TraceEntry {
                stage: site.stage.clone(),
                module: site.module.clone(),
                code_at: site.code_at.clone(),
                substep,
                iteration,
                changes,
            })
        };
        Self {
            entries: std::iter::from_fn(entry).collect(),
            is_cut_short,
        }
    }

    /// The entries of each pass, under a title that numbers its substep and iteration if there are
    /// several.
    pub fn passes(&self) -> impl Iterator<Item = (String, &[TraceEntry])> {
        let has_substeps = self.entries.iter().any(|entry| entry.substep > 0);
        self.entries
            .chunk_by(|a, b| {
                (&a.stage, a.substep, a.iteration) == (&b.stage, b.substep, b.iteration)
            })
            .map(move |entries| {
                let TraceEntry {
                    stage,
                    substep,
                    iteration,
                    ..
                } = &entries[0];
                let repeats = self
                    .entries
                    .iter()
                    .any(|entry| entry.iteration > 0 && entry.stage == *stage);
                let numbers = [
                    has_substeps.then(|| format!(", substep {substep}")),
                    repeats.then(|| format!(", iteration {iteration}")),
                ];
                (
                    numbers
                        .into_iter()
                        .flatten()
                        .fold(stage.clone(), |title, number| title + &number),
                    entries,
                )
            })
    }

    pub fn to_json(&self) -> Value {
        let entries = self.entries.iter().map(|TraceEntry { stage, module, substep, iteration, changes, .. }| {
            let changes: Map<_, _> = changes
                .iter()
                .map(|[before, after]| (before.name.clone(), json!([before.to_json(), after.to_json()])))
                .collect();
            json!({"stage": stage, "module": module, "substep": substep, "iteration": iteration, "changes": changes})
        });
        entries.collect()
    }
}

/// The steps in `Simulation::inspected` at which the selected particle was alive, each with its
/// attributes.
pub fn decode_inspected<'a>(
    program: &'a Program,
    selected: &Selected,
    words: &'a [u32],
) -> impl Iterator<Item = (u32, Vec<AttributeValue>)> + use<'a> {
    let layout = program
        .emitter_named(&selected.emitter)
        .map(|emitter| &program.emitters[emitter].layout);
    words
        .chunks(INSPECTED_WORDS as usize)
        .filter(|row| row[0] != 0)
        .filter_map(move |row| {
            let mut rest = &row[1..];
            let readings = layout?.stored().map_while(|column| {
                Some(AttributeValue {
                    name: column.name.clone(),
                    ty: column.ty.clone(),
                    words: rest.split_off(..column.lanes.len())?.into(),
                })
            });
            Some((
                row[0],
                readings
                    .filter(|reading| !is_hidden(&reading.name))
                    .collect(),
            ))
        })
}

impl Simulation {
    pub fn selected(&self) -> Option<&Selected> {
        self.selected.as_ref()
    }

    pub fn select(&mut self, selected: Option<Selected>) {
        self.selected = selected;
        self.gpu.clone().submit(|encoder| {
            self.upload_inputs(self.last_step(), encoder);
            let (buffer, start, words) = self.inspected();
            encoder.clear_buffer(buffer, u64::from(start) * 4, Some(u64::from(words) * 4));
            self.program()
                .debugging
                .trace
                .inspect(|start| encoder.clear_buffer(buffer, u64::from(*start) * 4, Some(4)));
            self.inspect(encoder);
        });
    }

    pub(super) fn inspect(&self, encoder: &mut Encoder) {
        if let Some(emitter) = self
            .selected
            .as_ref()
            .and_then(|selected| self.program().emitter_named(&selected.emitter))
        {
            self.dispatch(
                &mut encoder.begin_compute_pass(&Default::default()),
                self.program().emitters[emitter].inspect_kernel,
                0,
                0,
            );
        }
    }

    /// Empties the trace and the debug lines.
    pub(super) fn clear_debugging(&self, encoder: &mut Encoder) {
        let debugging = &self.program().debugging;
        debugging.trace.inspect(|start| {
            encoder.clear_buffer(&self.buffers.shared, u64::from(*start) * 4, Some(4))
        });
        debugging.lines.inspect(|[count, _]| {
            encoder.clear_buffer(&self.buffers.atomics, u64::from(*count) * 4, Some(4))
        });
    }

    pub fn inspected(&self) -> BufferRange<'_> {
        (
            &self.buffers.shared,
            self.program().debugging.inspected,
            INSPECTED_STEPS * INSPECTED_WORDS,
        )
    }

    /// The last step's trace, if this version records one.
    pub fn trace(&self) -> Option<BufferRange<'_>> {
        Some((
            &self.buffers.shared,
            self.program().debugging.trace?,
            TRACE_WORDS,
        ))
    }

    /// The selected particle as it is now, if it is alive. This waits for the GPU.
    pub fn read_selected(&self) -> Result<Option<Vec<AttributeValue>>, String> {
        let words = Readback::now(&self.gpu, &[self.inspected()])?;
        let mut rows = self
            .selected
            .iter()
            .flat_map(|selected| decode_inspected(self.program(), selected, &words));
        Ok(rows
            .find(|(step, _)| *step == self.steps_with_warmup() as u32)
            .map(|(_, readings)| readings))
    }

    /// Measures the distance to the colliders over a parallelogram: a corner, and two edges from
    /// it.
    pub fn sdf_slice(&self, plane: [glam::Vec3; 3]) {
        let Some(kernel) = self.program().debugging.sdf_slice_kernel else {
            return;
        };
        let mut frame = self.frame(self.last_step());
        frame.sdf_slice = plane.map(|vector| vector.extend(0.0));
        self.gpu
            .queue
            .write_buffer(&self.buffers.frame, 0, bytemuck::bytes_of(&frame));
        self.gpu.submit(|encoder| {
            self.dispatch(
                &mut encoder.begin_compute_pass(&Default::default()),
                kernel,
                0,
                0,
            )
        });
    }
}
