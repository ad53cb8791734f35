//! The requests of `--stdio`, one JSON line each.

use std::io::BufRead;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::osc::OscCounts;
use super::{Osc, Session};
use crate::scene::Literal;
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

#[derive(Serialize)]
struct State<'a> {
    #[serde(flatten)]
    state: Report<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    osc: Option<OscCounts>,
}

pub struct Request {
    /// Echoed in the reply.
    name: Value,
    pub command: Result<Command, String>,
    warning: Option<String>,
    /// Set once the next request has been read, if that is `quit`.
    precedes_quit: Arc<AtomicBool>,
}

/// Reads standard input on its own thread. Delivers each line, and then `None`.
pub fn read_requests(deliver: impl Fn(Option<Request>) + Send + 'static) {
    std::thread::spawn(move || {
        let lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
        let mut last = Arc::new(AtomicBool::new(false));
        for request in lines
            .filter(|line| !line.trim_ascii().is_empty())
            .map(|line| Request::parse(&line))
        {
            last.store(
                matches!(request.command, Ok(Command::Quit)),
                Ordering::Relaxed,
            );
            last = request.precedes_quit.clone();
            deliver(Some(request));
        }
        deliver(None);
    });
}

/// A warning about the keys of a request that are not in the command as it was understood.
fn unknown_keys(request: &Value, understood: &Value) -> Option<String> {
    let (given, known) = (request.as_object()?, understood.as_object()?);
    let warn = |key: &String| {
        format!(
            "the unknown key `{key}` is ignored{}",
            did_you_mean(key, known.keys().map(String::as_str))
        )
    };
    let warnings: Vec<String> = given
        .keys()
        .filter(|key| !known.contains_key(*key))
        .map(warn)
        .collect();
    (!warnings.is_empty()).then(|| warnings.join("\n"))
}

impl Request {
    fn parse(line: &[u8]) -> Self {
        let (request, command) = match serde_json::from_slice::<Value>(line) {
            Ok(request) if request["cmd"].is_string() => {
                let command = Command::deserialize(&request).map_err(|error| error.to_string());
                (request, command)
            }
            Ok(_) => (
                Value::Null,
                Err("a request is an object with a `cmd`".into()),
            ),
            Err(error) => (Value::Null, Err(format!("this line is not JSON: {error}"))),
        };
        let warning = command
            .as_ref()
            .ok()
            .and_then(|command| unknown_keys(&request, &json!(command)));
        Self {
            name: request["cmd"].clone(),
            command,
            warning,
            precedes_quit: Arc::default(),
        }
    }

    /// The reply if the device was lost during the request.
    pub fn lost(&self) -> String {
        self.reply(Err::<(), _>("the GPU was lost meanwhile; ask again".into()))
    }

    /// The reply line for this request.
    pub fn reply(&self, result: Result<impl Serialize, String>) -> String {
        #[derive(Serialize)]
        struct Reply<'a, T> {
            reply: &'a Value,
            #[serde(flatten)]
            body: T,
            #[serde(skip_serializing_if = "Option::is_none")]
            warning: Option<&'a str>,
        }
        let (reply, warning) = (&self.name, self.warning.as_deref());
        let line = result.and_then(|body| {
            serde_json::to_string(&Reply {
                reply,
                body,
                warning,
            })
            .map_err(|error| error.to_string())
        });
        line.unwrap_or_else(|error| {
            json!(Reply {
                reply,
                body: json!({"error": error}),
                warning
            })
            .to_string()
        })
    }
}

impl Session {
    /// Carries out a request and returns its reply. Quitting is up to the caller.
    pub fn serve(&mut self, request: &Request) -> String {
        self.poll();
        self.await_options();
        let result = match &request.command {
            Ok(Command::State { attributes }) => {
                let ready = self.prepare_report(attributes.as_deref());
                let osc = self.osc.as_ref().map(Osc::counts);
                let state = ready.and_then(|()| {
                    self.require_running()?
                        .simulation
                        .report(attributes.as_deref())
                });
                return request.reply(state.map(|state| State { state, osc }));
            }
            Ok(Command::Step { steps }) => self.step(steps.unwrap_or(1)),
            Ok(Command::Seek { step }) => {
                let started = Instant::now();
                self.seek_unless(*step, || {
                    request.precedes_quit.load(Ordering::Relaxed)
                        && started.elapsed() > SEEK_PATIENCE
                })
            }
            Ok(Command::Set { name, value }) => Literal::from_json(value)
                .ok_or_else(|| "a value is a number, a bool, an array or a colour".into())
                .and_then(|literal| self.set(name, &literal)),
            Ok(Command::Screenshot { file, size }) => {
                self.save_image(file, size.unwrap_or(PICTURE_SIZE), None)
            }
            Ok(command @ (Command::Pause | Command::Play)) => {
                self.playing = matches!(command, Command::Play);
                Ok(())
            }
            Ok(Command::Restart) => self.restart(),
            Ok(Command::Quit) => Ok(()),
            Err(error) => Err(error.clone()),
        };
        request.reply(result.map(|()| self.position()))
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
