//! The whole state, read back and written as JSON.

use index_vec::IndexVec;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Simulation;
use super::status::Status;
use crate::gpu::Readback;
use crate::module::{Scalar, Type};
use crate::program::{CellColumn, Column, Grid, Lane, Record, instance_record};
use crate::scene::{EffectId, EmitterId};

type GridWords<'a> = Vec<(&'a CellColumn, Vec<u32>)>;

/// Serialises without building a JSON tree, which would be too large for a million particles.
pub struct Report<'a> {
    pub simulation: &'a Simulation,
    pub status: Status,
    /// For each emitter and attribute, all its particles' words in order of instance and id.
    pub particles: IndexVec<EmitterId, Vec<(&'a Column, Vec<u32>)>>,
    /// For each emitter, grid and attribute, all its cells' words.
    pub cells: IndexVec<EmitterId, Vec<GridWords<'a>>>,
}

impl Simulation {
    /// Reads the named attributes of particles and cells, or else all that are stored. This waits
    /// for the GPU.
    pub fn report(&self, attributes: Option<&[String]>) -> Result<Report<'_>, String> {
        let status = self.read_status()?;
        let mut particles = IndexVec::new();
        for (index, emitter) in self.program().whole_emitters().iter_enumerated() {
            let layout = &emitter.layout;
            let ids = self.read_whole_column(index, layout.id(), &status)?;
            let instances = emitter
                .instance_column()
                .map(|column| self.read_whole_column(index, column, &status))
                .transpose()?;
            let mut order: Vec<usize> = (0..ids.len()).collect();
            order.sort_unstable_by_key(|slot| {
                (
                    instances.as_ref().map(|instances| instances[*slot]),
                    ids[*slot],
                )
            });
            let wanted = |column: &&Column| {
                *column == layout.id()
                    || Some(*column) == emitter.instance_column()
                    || attributes.map_or(!column.lanes.is_empty() && !column.on_demand, |names| {
                        names.contains(&column.name)
                    })
            };
            let columns = layout.columns.iter().filter(wanted).map(|column| {
                let (words, size) = (
                    self.read_whole_column(index, column, &status)?,
                    column.default.len(),
                );
                Ok((
                    column,
                    order
                        .iter()
                        .flat_map(|slot| &words[slot * size..][..size])
                        .copied()
                        .collect(),
                ))
            });
            particles.push(columns.collect::<Result<_, String>>()?);
        }
        let grids = self.program().emitters.iter().map(|emitter| {
            emitter
                .grids
                .iter()
                .map(|grid| self.read_cells(grid, attributes))
                .collect()
        });
        Ok(Report {
            simulation: self,
            status,
            particles,
            cells: grids.collect::<Result<_, _>>()?,
        })
    }

    fn read_cells<'a>(
        &self,
        grid: &'a Grid,
        attributes: Option<&[String]>,
    ) -> Result<GridWords<'a>, String> {
        let wanted = grid
            .columns
            .iter()
            .filter(|column| attributes.is_none_or(|names| names.contains(&column.name)));
        let read = wanted.filter_map(|column| {
            let words = grid.shape.cells() * column.default.len() as u32;
            let read = Readback::now(&self.gpu, &[(&self.buffers.shared, column.start?, words)]);
            Some(read.map(|read| (column, read[..words as usize].into())))
        });
        read.collect()
    }

    /// Reads an attribute of all living particles of an emitter, page by page.
    pub fn read_whole_column(
        &self,
        emitter: EmitterId,
        column: &Column,
        status: &Status,
    ) -> Result<Vec<u32>, String> {
        let read = |page| self.read_column(page, column, status);
        Ok(self
            .program()
            .pages(emitter)
            .map(read)
            .collect::<Result<Vec<_>, _>>()?
            .concat())
    }

    /// An attribute of the living particles of an emitter or a page, slot by slot. This waits for the
    /// GPU.
    pub fn read_column(
        &self,
        emitter: EmitterId,
        column: &Column,
        status: &Status,
    ) -> Result<Vec<u32>, String> {
        let living = || {
            status
                .living_slots(self.program(), emitter)
                .filter(|slots| !slots.is_empty())
        };
        let (all, size) = (
            self.read_slots(
                emitter,
                column,
                living().last().map_or(0, |slots| slots.end),
            )?,
            column.default.len(),
        );
        Ok(living()
            .flat_map(|slots| &all[slots.start as usize * size..slots.end as usize * size])
            .copied()
            .collect())
    }

    /// An attribute in the first `count` slots.
    fn read_slots(
        &self,
        emitter: EmitterId,
        column: &Column,
        count: u32,
    ) -> Result<Vec<u32>, String> {
        let mut values = column.default.repeat(count as usize);
        let buffers = &self.emitters[emitter].columns;
        // The lanes of one quad are read together.
        let first_of = |lane: &Lane| Lane {
            start: if lane.in_quads {
                lane.start / 4 * 4
            } else {
                lane.start
            },
            ..*lane
        };
        let mut word = 0;
        for lanes in column
            .lanes
            .chunk_by(|a, b| first_of(a) == first_of(b))
            .filter(|_| count > 0)
        {
            let first = first_of(&lanes[0]);
            let (buffer, stride) = if first.in_quads {
                (&buffers.quads, 4)
            } else {
                (&buffers.words, 1)
            };
            let read = Readback::now(&self.gpu, &[buffer.range(first.start, count * stride)])?;
            for lane in lanes {
                let stored = read
                    .iter()
                    .skip((lane.start - first.start) as usize)
                    .step_by(stride as usize);
                values
                    .iter_mut()
                    .skip(word)
                    .step_by(column.default.len())
                    .zip(stored)
                    .for_each(|(value, stored)| *value = *stored);
                word += 1;
            }
        }
        Ok(values)
    }
}

impl Report<'_> {
    pub fn alive(&self, emitter: EmitterId) -> usize {
        self.status
            .whole_counts(self.simulation.program(), emitter)
            .alive as usize
    }

    /// In an effect, each attribute is a list with a value for each running instance.
    fn record<'a>(&'a self, record: &'a Record, effect: Option<EffectId>) -> impl Serialize + 'a {
        let instances = effect.map(|effect| {
            self.status
                .instances(&self.simulation.program().effects[effect])
        });
        let listed = record.variables.iter().filter(|variable| variable.listed);
        let entries = listed.map(|variable| {
            let value = |base: u32| Typed(&variable.ty, self.status.value(variable, base));
            let values = instances
                .as_ref()
                .map(|all| all.iter().map(|instance| value(instance.base)).collect());
            (
                &variable.name,
                values.map_or(OneOrMany::One(value(0)), OneOrMany::Many),
            )
        });
        Map(Vec::from_iter(entries).into_iter())
    }

    /// An effect's running instances, in order of birth.
    fn instances(&self, id: EffectId) -> impl Serialize {
        #[derive(serde::Serialize)]
        struct Instances<U, S> {
            instance: Vec<u32>,
            position: Vec<serde_json::Value>,
            orientation: Vec<serde_json::Value>,
            scale: Vec<serde_json::Value>,
            user: U,
            system: S,
        }

        let effect = &self.simulation.program().effects[id];
        let all = self.status.instances(effect);
        let user = effect.user.values.iter().map(|(name, ty, offset)| {
            let values = all.iter().map(|instance| {
                Typed(
                    ty,
                    &self.status.state(instance.base + offset + 1)[..ty.words()],
                )
            });
            (name, Vec::from_iter(values))
        });
        let part = |ty: Type, first: u32| {
            let words = |instance: &super::instances::Instance| {
                &self
                    .status
                    .state(instance.base + instance_record::TRANSFORM + first)[..ty.words()]
            };
            all.iter()
                .map(|instance| to_json(&ty, words(instance)))
                .collect()
        };
        Instances {
            instance: all.iter().map(|instance| instance.number).collect(),
            position: part(Type::VEC3, 0),
            scale: part(Type::F32, 3),
            orientation: part(Type::VEC4, 4),
            user: Map(Vec::from_iter(user).into_iter()),
            system: self.record(&effect.system, Some(id)),
        }
    }
}

#[derive(Clone, serde::Serialize)]
#[serde(untagged)]
enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Emitter<A, P, E, G> {
            #[serde(flatten)]
            counts: super::Counts,
            attributes: A,
            particles: P,
            #[serde(skip_serializing_if = "Option::is_none")]
            events: Option<E>,
            #[serde(skip_serializing_if = "Option::is_none")]
            events_dropped: Option<E>,
            #[serde(skip_serializing_if = "Option::is_none")]
            grids: Option<G>,
        }

        #[derive(serde::Serialize)]
        struct Cells<C> {
            resolution: [u32; 3],
            cell_size: f32,
            corner: [f32; 3],
            cells: C,
        }
        let (simulation, program) = (self.simulation, self.simulation.program());
        let emitters = program
            .whole_emitters()
            .iter_enumerated()
            .map(|(index, emitter)| {
                let columns = self.particles[index]
                    .iter()
                    .map(|(column, words)| (&column.name, list(&column.ty, words)));
                let counts = self.status.whole_counts(program, index);
                let [events, events_dropped] = [&emitter.events, &emitter.handlers].map(|named| {
                    (!named.is_empty()).then(|| Map(self.status.counters(program, emitter, named)))
                });
                let grids = emitter.grids.iter().zip(&self.cells[index]).map(
                    |(Grid { name, shape, .. }, columns)| {
                        let columns = columns
                            .iter()
                            .map(|(column, words)| (&column.name, list(&column.ty, words)));
                        let (resolution, corner) = (shape.resolution.into(), shape.corner().into());
                        (
                            name,
                            Cells {
                                resolution,
                                cell_size: shape.cell_size,
                                corner,
                                cells: Map(columns),
                            },
                        )
                    },
                );
                let (attributes, grids) = (
                    self.record(&emitter.record, emitter.effect),
                    (!emitter.grids.is_empty()).then_some(Map(grids)),
                );
                (
                    &emitter.name,
                    Emitter {
                        counts,
                        attributes,
                        particles: Map(columns),
                        events,
                        events_dropped,
                        grids,
                    },
                )
            });
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("step", &simulation.step)?;
        map.serialize_entry("time", &simulation.time())?;
        map.serialize_entry("system", &self.record(&program.system, None))?;
        map.serialize_entry("faults", simulation.fault.as_slice())?;
        map.serialize_entry("emitters", &Map(emitters))?;
        if !program.effects.is_empty() {
            let effects = program.effects.iter_enumerated();
            map.serialize_entry(
                "effects",
                &Map(effects
                    .clone()
                    .map(|(id, effect)| (&effect.name, self.status.effect_counts(program, id)))),
            )?;
            map.serialize_entry(
                "instances",
                &Map(effects.map(|(id, effect)| (&effect.name, self.instances(id)))),
            )?;
        }
        map.end()
    }
}

pub fn to_json(ty: &Type, words: &[u32]) -> serde_json::Value {
    // Convert through text, so an f32 keeps its shortest decimal form.
    serde_json::to_string(&Typed(ty, words))
        .and_then(|text| serde_json::from_str(&text))
        .unwrap_or_default()
}

fn list<'a>(ty: &'a Type, words: &'a [u32]) -> impl Serialize + 'a {
    List(words.chunks(ty.words()).map(|value| Typed(ty, value)))
}

struct Map<I>(I);

impl<K: Serialize, V: Serialize, I: Iterator<Item = (K, V)> + Clone> Serialize for Map<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

struct List<I>(I);

impl<T: Serialize, I: Iterator<Item = T> + Clone> Serialize for List<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

/// One value. A matrix is a list of its columns, and a struct is an object.
#[derive(Clone)]
struct Typed<'a>(&'a Type, &'a [u32]);

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(ty, mut words) = *self;
        let elements = |serializer: S, ty: &Type| {
            serializer.collect_seq(self.1.chunks(ty.words()).map(|words| Typed(ty, words)))
        };
        match ty {
            Type::Scalar(Scalar::F32) => match f32::from_bits(words[0]) {
                number if number.is_finite() => serializer.serialize_f32(number),
                number => serializer.collect_str(&number),
            },
            Type::Scalar(Scalar::I32) => serializer.serialize_i32(words[0] as i32),
            Type::Scalar(Scalar::U32) => serializer.serialize_u32(words[0]),
            Type::Scalar(Scalar::Bool) => serializer.serialize_bool(words[0] != 0),
            Type::Vector(_, scalar) => elements(serializer, &Type::Scalar(*scalar)),
            Type::Matrix { rows, .. } => elements(serializer, &Type::Vector(*rows, Scalar::F32)),
            Type::Array(element, _) => elements(serializer, element),
            Type::Struct(definition) => {
                serializer.collect_map(definition.members.iter().map(|(name, ty)| {
                    (
                        name,
                        Typed(ty, words.split_off(..ty.words()).unwrap_or_default()),
                    )
                }))
            }
        }
    }
}
