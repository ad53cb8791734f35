//! The commands of `--stdio`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::Request;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::instances::{set_user_value, startable};
use super::osc::OscCounts;
use super::toml_values::from_json;
use super::{Osc, Session};
use crate::program::{InstanceSettings, Transform};
use crate::scene::{Edit, Literal, Place};
use crate::sim::Report;
use crate::source::did_you_mean;

const PICTURE_SIZE: [u32; 2] = [1280, 720];

/// A `seek` that takes longer gives way to a `quit` right after it. A script's short one finishes.
const SEEK_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Deserialize, Serialize)]
#[serde(tag = "cmd", rename_all = "snake_case")]
pub enum Command {
    Step {
        steps: Option<u32>,
    },
    State {
        attributes: Option<Vec<String>>,
    },
    Seek {
        step: u64,
    },
    Set {
        name: String,
        value: Value,
        #[serde(default)]
        replay: bool,
    },
    Spawn {
        effect: String,
        position: Option<[f32; 3]>,
        rotation: Option<[f32; 3]>,
        scale: Option<f32>,
        seed: Option<u64>,
        user: Option<Map<String, Value>>,
    },
    Add {
        stack: String,
        module: Option<String>,
        wgsl: Option<String>,
        name: Option<String>,
        before: Option<String>,
        after: Option<String>,
        inputs: Option<Map<String, Value>>,
    },
    Move {
        item: String,
        before: Option<String>,
        after: Option<String>,
    },
    Remove {
        item: String,
    },
    Duplicate {
        item: String,
    },
    Edit {
        item: String,
        keys: Map<String, Value>,
    },
    AddEmitter {
        name: String,
        template: Option<String>,
    },
    AddRenderer {
        emitter: String,
        r#type: String,
    },
    AddCollider {
        shape: String,
    },
    Undo,
    Redo,
    Save,
    Solo {
        item: String,
        on: Option<bool>,
    },
    Mute {
        item: String,
        on: Option<bool>,
    },
    Preview {
        steps: Option<[u64; 2]>,
    },
    Screenshot {
        file: PathBuf,
        size: Option<[u32; 2]>,
    },
    Pause,
    Play,
    Restart,
    Quit,
}

/// `before` or `after` names an item of `stack`, alone or by its path.
fn place(stack: &str, before: Option<&str>, after: Option<&str>) -> Result<Option<Place>, String> {
    let name = |item: &str| {
        item.strip_prefix(&format!("{stack}/"))
            .unwrap_or(item)
            .to_owned()
    };
    match (before, after) {
        (Some(_), Some(_)) => Err("give `before` or `after`, not both".into()),
        _ => Ok(before
            .map(name)
            .map(Place::Before)
            .or(after.map(name).map(Place::After))),
    }
}

fn literal_of(value: &Value) -> Result<Literal, String> {
    Literal::from_json(value)
        .ok_or_else(|| "a value is a number, a bool, an array or a colour".into())
}

fn toml(key: &str, value: &Value) -> Result<String, String> {
    from_json(value).ok_or_else(|| format!("`{key}` has a value that TOML cannot hold"))
}

impl Command {
    /// The edits of the scene's text that it stands for.
    fn edits(&self) -> Result<Vec<Edit>, String> {
        Ok(vec![match self {
            Self::Add {
                stack,
                module,
                wgsl,
                name,
                before,
                after,
                inputs,
            } => {
                let own = [("name", name), ("module", module), ("wgsl", wgsl)];
                let own = own
                    .into_iter()
                    .filter_map(|(key, text)| Some((key.to_owned(), json!(text.as_ref()?))));
                let keys = own
                    .chain(inputs.clone().unwrap_or_default())
                    .map(|(key, value)| Ok((key.clone(), toml(&key, &value)?)));
                Edit::AddItem {
                    stack: stack.clone(),
                    keys: keys.collect::<Result<_, String>>()?,
                    place: place(stack, before.as_deref(), after.as_deref())?,
                }
            }
            Self::Move {
                item,
                before,
                after,
            } => {
                let stack = item.rsplit_once('/').map_or("", |(stack, _)| stack);
                let place = place(stack, before.as_deref(), after.as_deref())?;
                Edit::Move {
                    item: item.clone(),
                    place: place.ok_or("`move` needs `before` or `after`")?,
                }
            }
            Self::Remove { item } => Edit::Remove { part: item.clone() },
            Self::Duplicate { item } => Edit::Duplicate { part: item.clone() },
            Self::AddEmitter { name, template } => Edit::AddEmitter {
                name: name.clone(),
                template: template.clone(),
            },
            Self::AddRenderer { emitter, r#type } => Edit::AddRenderer {
                emitter: emitter.clone(),
                kind: r#type.clone(),
            },
            Self::AddCollider { shape } => Edit::AddCollider {
                shape: shape.clone(),
            },
            Self::Edit { item, keys } => {
                let set = |(key, value): (&String, &Value)| {
                    Ok(Edit::set(
                        item,
                        key,
                        (!value.is_null()).then(|| toml(key, value)).transpose()?,
                    ))
                };
                // The item is found by its name, so that changes last.
                let (name, others): (Vec<_>, Vec<_>) =
                    keys.iter().partition(|(key, _)| *key == "name");
                return others.into_iter().chain(name).map(set).collect();
            }
            _ => return Ok(Vec::new()),
        }])
    }
}

#[derive(Serialize)]
struct State<'a> {
    #[serde(flatten)]
    state: Report<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    osc: Option<OscCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lights: Option<crate::render::LightCounts>,
}

impl Session {
    /// Carries out a request and returns its reply. Quitting is up to the caller.
    pub fn serve(&mut self, request: &Request) -> String {
        self.poll();
        self.await_options();
        self.announce_refusal();
        self.editing.end_gesture();
        let started = Instant::now();
        let is_cancelled =
            || request.precedes_quit.load(Ordering::Relaxed) && started.elapsed() > SEEK_PATIENCE;
        // A request that starts the run again need not wait for a replay.
        if !matches!(
            request.command.as_deref(),
            Ok(Command::Quit | Command::Restart | Command::Set { replay: true, .. })
        ) && let Err(why) = self.catch_up_unless(is_cancelled)
        {
            return request.reply(Err::<(), _>(why));
        }
        let result = match request.command.as_deref() {
            Ok(Command::State { attributes }) => {
                let ready = self.prepare_report(attributes.as_deref());
                let osc = self.osc.as_ref().map(Osc::counts);
                let lights = self.light_counts();
                let state = ready.and_then(|()| {
                    self.require_running()?
                        .simulation
                        .report(attributes.as_deref())
                });
                return request.reply(state.map(|state| State { state, osc, lights }));
            }
            Ok(Command::Step { steps }) => self.step(steps.unwrap_or(1)),
            Ok(Command::Seek { step }) => self.seek_unless(*step, is_cancelled),
            Ok(Command::Set {
                name,
                value,
                replay,
            }) => literal_of(value).and_then(|literal| self.change(name, &literal, *replay)),
            Ok(Command::Spawn {
                effect,
                position,
                rotation,
                scale,
                seed,
                user,
            }) => {
                let [position, rotation] =
                    [position, rotation].map(|vector| vector.unwrap_or_default().into());
                let transform = Transform::from_degrees(position, rotation, scale.unwrap_or(1.0));
                self.spawn_with_json(
                    effect,
                    InstanceSettings {
                        transform,
                        seed: *seed,
                        ..Default::default()
                    },
                    user.as_ref(),
                )
            }
            Ok(Command::Undo) => {
                self.undo();
                self.await_edits()
            }
            Ok(Command::Redo) => {
                self.redo();
                self.await_edits()
            }
            Ok(Command::Save) => self.save(None),
            Ok(Command::Solo { item, on }) => self.solo(item, on.unwrap_or(true)),
            Ok(Command::Mute { item, on }) => self.mute(item, on.unwrap_or(true)),
            Ok(Command::Preview {
                steps: Some([start, end]),
            }) if start >= end => Err("`steps` is `[first, last]`, the lower first".into()),
            Ok(Command::Preview { steps }) => {
                self.preview = steps.map(|[start, end]| start..end);
                Ok(())
            }
            Ok(Command::Screenshot { file, size }) => {
                self.save_image(file, size.unwrap_or(PICTURE_SIZE), None)
            }
            Ok(command @ (Command::Pause | Command::Play)) => {
                self.playing = matches!(command, Command::Play);
                Ok(())
            }
            Ok(Command::Restart) => self.restart(),
            Ok(Command::Quit) => return request.reply(Ok(self.position())),
            Ok(edit) => edit.edits().and_then(|edits| {
                self.edit(edits);
                self.await_edits()
            }),
            Err(error) => Err(error.clone()),
        };
        let result = result.and_then(|()| self.catch_up_unless(is_cancelled));
        request.reply(result.map(|()| self.position()))
    }

    fn spawn_with_json(
        &mut self,
        name: &str,
        mut settings: InstanceSettings,
        user: Option<&Map<String, Value>>,
    ) -> Result<(), String> {
        let effect = startable(self.require_running()?.simulation.program(), name)?;
        if !settings.transform.is_finite() {
            return Err("`position`, `rotation` and `scale` must fit an f32".into());
        }
        for (name, value) in user.into_iter().flatten() {
            let literal = literal_of(value)?;
            set_user_value(&mut settings, effect, name, |_| literal)?;
        }
        self.spawn(name, settings)
    }

    /// The fields that every reply includes.
    pub fn position(&self) -> Value {
        json!({"step": self.running.as_ref().map(|running| running.simulation.step)})
    }

    /// Checks that some emitter has each attribute, and starts storing those that are stored only
    /// on demand.
    pub fn prepare_report(&mut self, attributes: Option<&[String]>) -> Result<(), String> {
        let executable = self.require_running()?.simulation.executable.clone();
        let columns = || {
            executable
                .program
                .emitters
                .iter()
                .flat_map(|emitter| &emitter.layout.columns)
        };
        for name in attributes.unwrap_or_default() {
            let mut grids = executable
                .program
                .emitters
                .iter()
                .flat_map(|emitter| &emitter.grids);
            if columns().all(|column| column.name != *name)
                && grids.all(|grid| grid.column(name).is_none())
            {
                let hint = did_you_mean(name, columns().map(|column| column.name.as_str()));
                return Err(format!("no emitter has the attribute `{name}`{hint}"));
            }
        }
        self.store_on_demand(attributes.unwrap_or_default())?;
        // While the window is playing, a fault may have happened that has not been read back yet.
        if self.require_running()?.simulation.fault.is_none() {
            self.step(0)
        } else {
            Ok(())
        }
    }
}
