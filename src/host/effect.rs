//! Loading, stepping and reading an effect.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::drawing::BlitCache;
use super::instances::Tracked;
use super::tables::Supplied;
use super::{Error, Formats, Loader, Raised};
use crate::live::{Running, Session};
use crate::module::Type;
use crate::program::Column;
use crate::scene::{EmitterId, Literal};
use crate::sim::{Arrival, Feedback, GATHERED_OFFSET};
use crate::source::did_you_mean;

/// A scene that runs on the host's device, as [`load`](Self::load) or a [`Loader`] made it.
///
/// The device needs wgpu's default limits and no features. The methods that start with `record_` add to
/// the host's encoder, and the others submit their work directly.
pub struct Effect {
    pub(super) session: Session,
    pub(super) supplied: Vec<Supplied>,
    pub(super) blit_cache: BlitCache,
    pub(super) formats: Option<Formats>,
    /// Whether `step` reads events itself, and whether steps are recorded into the host's encoder.
    pub(super) waits_for_events: bool,
    pub(super) is_recorded: bool,
    pub(super) raised: Vec<Raised>,
    pub(super) feedback: Feedback,
    pub(super) latest: Option<Arrival>,
    /// By key.
    pub(super) instances: BTreeMap<u32, Tracked>,
    /// Unlike `steps`, it goes on counting after a restart.
    pub(super) steps_so_far: u64,
    /// The joined pages of large emitters.
    gathered: HashMap<GatherKey, wgpu::Buffer>,
}

/// The location of one 32-bit component for every particle. Particle `n` is at
/// `offset + n * stride` bytes.
///
/// The buffer has the usages `STORAGE`, `VERTEX` and `COPY_SRC`. Living particles come first, in no
/// fixed order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lane {
    /// Do not write to this buffer.
    pub buffer: wgpu::Buffer,
    /// In bytes.
    pub offset: u64,
    /// In bytes.
    pub stride: u64,
}

/// An emitter, with an attribute's component or `None` for its count.
type GatherKey = (String, Option<(String, usize)>);

/// One number for each word of the type. Any other count becomes an array, for the error to describe.
pub(super) fn literal_of(ty: Option<&Type>, numbers: &[f64]) -> Literal {
    let flat = || Literal::Array(numbers.iter().copied().map(Literal::Number).collect());
    ty.filter(|ty| ty.words() == numbers.len())
        .map_or_else(flat, |ty| ty.literal_of(&mut numbers.iter().copied()))
}

pub(super) fn numbers(column: &Column, words: &[u32]) -> Vec<f64> {
    let scalars: Vec<_> = column
        .ty
        .leaves("")
        .into_iter()
        .map(|(_, scalar)| scalar)
        .collect();
    words
        .iter()
        .zip(scalars.iter().cycle())
        .map(|(word, scalar)| scalar.number(*word))
        .collect()
}

impl Effect {
    /// Compiles a scene file, or a scene of the gallery by its name. This blocks until it is ready
    /// to step. It reloads when its files change. A [`Loader`] has more choices.
    pub fn load(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        scene: impl AsRef<Path>,
    ) -> Result<Self, Error> {
        Loader::from_path(scene)
            .hot_reload(true)
            .waiting_for_events()
            .load(device, queue)
    }

    pub(super) fn new(session: Session, formats: Option<Formats>, waits_for_events: bool) -> Self {
        let (supplied, blit_cache, raised, gathered, feedback, instances) = Default::default();
        Self {
            session,
            supplied,
            blit_cache,
            formats,
            waits_for_events,
            is_recorded: false,
            raised,
            feedback,
            latest: None,
            instances,
            steps_so_far: 0,
            gathered,
        }
    }

    /// Puts new contents in place of a file, in memory. It is built like a save, with or without hot
    /// reloading, and [`poll`](Self::poll) tells the result.
    pub fn replace_file(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        self.session.replace_file(path.as_ref(), contents.into());
    }

    pub(super) fn running(&mut self) -> Result<&mut Running, Error> {
        self.session.require_running().map_err(Error)
    }

    /// The warm-up waits for the first use, so that it sees the values and tables that are set before.
    pub(super) fn warm_up(&mut self) -> Result<(), Error> {
        self.supply_again()?;
        self.session.catch_up().map_err(Error)
    }

    /// The number of steps per second.
    pub fn step_rate(&self) -> f64 {
        self.session
            .running
            .as_ref()
            .map_or(0.0, |running| running.simulation.program().step_rate)
    }

    /// The steps taken since the start, up to `u32::MAX`.
    pub fn steps(&self) -> u32 {
        self.session.steps_taken().try_into().unwrap_or(u32::MAX)
    }

    /// Submits steps. It waits for the GPU only if the effect came from [`load`](Self::load) and events
    /// are [listened to](Self::listen).
    pub fn step(&mut self, steps: u32) -> Result<(), Error> {
        self.warm_up()?;
        if self.session.fault().is_some() {
            return self.session.step(steps).map_err(Error);
        }
        let subscriptions = if self.waits_for_events {
            self.session.subscriptions()
        } else {
            Vec::new()
        };
        (self.is_recorded, self.steps_so_far) = (false, self.steps_so_far + u64::from(steps));
        for _ in 0..steps {
            self.session.submit_step(None);
            let simulation = &self.session.require_running().map_err(Error)?.simulation;
            for (emitter, name) in &subscriptions {
                let (step, events) = (
                    simulation.step.try_into().unwrap_or(u32::MAX),
                    simulation.read_events(emitter, name).map_err(Error)?,
                );
                self.raised.extend(
                    events
                        .iter()
                        .flatten()
                        .map(|(key, payload)| Raised::new(emitter, name, step, *key, payload)),
                );
            }
        }
        Ok(())
    }

    /// Goes back to before the first step. Values that were set stay, and instances end.
    pub fn restart(&mut self) -> Result<(), Error> {
        (self.feedback, self.latest, self.instances) = Default::default();
        self.session.restart().map_err(Error)
    }

    /// Sets a user value, such as `User.wind`, or a literal input, such as
    /// `sparks/particle_update/drag/drag`.
    ///
    /// It takes one number per component, so three for a `vec3f`. A bool is 0 or 1.
    pub fn set(&mut self, name: &str, numbers: &[f64]) -> Result<(), Error> {
        let values = self.running()?.simulation.values();
        let ty = values
            .iter()
            .find(|value| value.path == name)
            .map(|value| &value.ty);
        let literal = literal_of(ty, numbers);
        self.session.set(name, &literal).map_err(Error)?;
        self.session.forget_history();
        Ok(())
    }

    /// Makes [`poll`](Self::poll) report an emitter's event: `birth`, `death`, or one that a module
    /// raises.
    pub fn listen(&mut self, emitter: &str, event: &str, attributes: &[&str]) -> Result<(), Error> {
        attributes
            .iter()
            .chain(&["id"])
            .try_for_each(|attribute| self.column(emitter, attribute).map(drop))?;
        self.session.subscribe(emitter, event, Some(attributes));
        let program = self.running()?.simulation.program();
        let mut channels = program
            .emitter_named(emitter)
            .into_iter()
            .flat_map(|id| &program.emitters[id].channels);
        if channels.all(|channel| channel.event != event) {
            self.session.subscribe(emitter, event, None);
            return Err(Error(format!("`{emitter}` has no event `{event}`")));
        }
        Ok(())
    }

    fn gather(
        &mut self,
        emitter: EmitterId,
        key: GatherKey,
        lane: Option<crate::program::Lane>,
    ) -> Result<wgpu::Buffer, Error> {
        let spare = self.gathered.remove(&key);
        let buffer = self.running()?.simulation.gather(emitter, lane, spare);
        self.gathered.insert(key, buffer.clone());
        Ok(buffer)
    }

    fn column(&mut self, emitter: &str, attribute: &str) -> Result<(EmitterId, Column), Error> {
        let program = self.running()?.simulation.program();
        let names = program.emitters.iter().map(|emitter| emitter.name.as_str());
        let index = program.emitter_named(emitter).ok_or_else(|| {
            Error(format!(
                "there is no emitter `{emitter}`{}",
                did_you_mean(emitter, names)
            ))
        })?;
        let layout = &program.emitters[index].layout;
        let hint = || {
            did_you_mean(
                attribute,
                layout.columns.iter().map(|column| column.name.as_str()),
            )
        };
        let column = layout.column(attribute).ok_or_else(|| {
            Error(format!(
                "`{emitter}` has no attribute `{attribute}`{}",
                hint()
            ))
        })?;
        Ok((index, column.clone()))
    }

    /// Stores an attribute from now on, if it is transient or computed.
    fn stored(&mut self, emitter: &str, attribute: &str) -> Result<(EmitterId, Column), Error> {
        self.column(emitter, attribute)?;
        self.session
            .store_on_demand(&[attribute.into()])
            .map_err(Error)?;
        self.warm_up()?;
        self.column(emitter, attribute)
    }

    /// Reads an attribute of all particles, in order of id. This waits for the GPU.
    ///
    /// A transient attribute is stored from the first call on, so it has its default until the next
    /// step.
    pub fn read(&mut self, emitter: &str, attribute: &str) -> Result<Vec<f64>, Error> {
        let (index, column) = self.stored(emitter, attribute)?;
        let report = self
            .running()?
            .simulation
            .report(Some(&[attribute.into()]))
            .map_err(Error)?;
        let found = report.particles[index]
            .iter()
            .find(|(reported, _)| **reported == column);
        Ok(found
            .map(|(_, words)| numbers(&column, words))
            .unwrap_or_default())
    }

    /// The GPU location of each component of an attribute. Call it every frame: a reload or a
    /// restart may move them.
    ///
    /// An emitter that is in an effect, or too large for one buffer, is copied on the GPU at each call.
    /// So call this after the frame's steps are submitted.
    pub fn lanes(&mut self, emitter: &str, attribute: &str) -> Result<Vec<Lane>, Error> {
        let (index, column) = self.stored(emitter, attribute)?;
        if column.lanes.is_empty() {
            return Err(Error(format!(
                "nothing writes `{attribute}` in `{emitter}`, so it is always its default and has no buffer"
            )));
        }
        let program = self.running()?.simulation.program();
        if program.is_paged(index) || program.emitters[index].effect.is_some() {
            let gather = |(word, lane)| {
                let buffer = self.gather(
                    index,
                    (emitter.into(), Some((attribute.into(), word))),
                    Some(lane),
                )?;
                Ok(Lane {
                    buffer,
                    offset: GATHERED_OFFSET,
                    stride: 4,
                })
            };
            return column
                .lanes
                .iter()
                .copied()
                .enumerate()
                .map(gather)
                .collect();
        }
        let columns = &self.running()?.simulation.emitters[index].columns;
        let lane = |lane: &crate::program::Lane| {
            let (slice, stride) = if lane.in_quads {
                (&columns.quads, 16)
            } else {
                (&columns.words, 4)
            };
            Lane {
                buffer: slice.buffer.clone(),
                offset: slice.offset + u64::from(lane.start) * 4,
                stride,
            }
        };
        Ok(column.lanes.iter().map(lane).collect())
    }

    /// The GPU location of an emitter's count of living particles, as one `u32`.
    pub fn count_lane(&mut self, emitter: &str) -> Result<Lane, Error> {
        let (index, _) = self.stored(emitter, "id")?;
        if self.running()?.simulation.program().is_paged(index) {
            return Ok(Lane {
                buffer: self.gather(index, (emitter.into(), None), None)?,
                offset: 0,
                stride: 0,
            });
        }
        let simulation = &self.running()?.simulation;
        let word = simulation.program().count_word(index);
        Ok(Lane {
            buffer: simulation.state_buffer().clone(),
            offset: u64::from(word) * 4,
            stride: 0,
        })
    }
}
