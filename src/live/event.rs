//! The events that a session reports on its own, not as a reply to a request.

use serde_json::json;

use crate::sim::Fault;
use crate::source::Diagnostics;

/// The duration of each phase of a reload, in milliseconds.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Phases {
    /// Time spent waiting for the file's writer, and for a gap between two steps.
    pub waiting: f64,
    pub compiling: f64,
    pub driver: f64,
    pub swapping: f64,
}

pub enum Event {
    Loaded(Diagnostics),
    Reloaded {
        milliseconds: f64,
        phases: Phases,
        compiled: Vec<String>,
        notices: Vec<String>,
        warnings: Diagnostics,
    },
    Error(Diagnostics),
    Fault(Fault),
    Notice(String),
    /// The device or the window's surface was lost, and has been replaced.
    Recovered(String),
}

impl Event {
    /// A human-readable line, or `None` if the diagnostics are enough.
    pub fn summary(&self) -> Option<String> {
        match self {
            Self::Loaded(_) | Self::Error(_) => None,
            Self::Reloaded {
                milliseconds,
                compiled,
                ..
            } => {
                let compiled = if compiled.is_empty() {
                    "nothing".into()
                } else {
                    compiled.join(", ")
                };
                Some(format!(
                    "reloaded in {milliseconds:.0} ms; compiled {compiled}"
                ))
            }
            Self::Fault(fault) => Some(format!("fault: {fault}")),
            Self::Notice(notice) | Self::Recovered(notice) => Some(notice.clone()),
        }
    }

    /// The line that `--stdio` prints, if any.
    pub fn to_json(&self) -> Option<serde_json::Value> {
        Some(match self {
            Self::Loaded(warnings) => json!({"event": "loaded", "diagnostics": warnings.to_json()}),
            Self::Reloaded {
                milliseconds,
                phases,
                compiled,
                notices,
                warnings,
            } => {
                let ms = (milliseconds * 10.0).round() / 10.0;
                json!({"event": "reloaded", "ms": ms, "phases": phases, "compiled": compiled, "notices": notices, "diagnostics": warnings.to_json()})
            }
            Self::Error(diagnostics) => {
                json!({"event": "error", "diagnostics": diagnostics.to_json()})
            }
            Self::Fault(fault) => {
                let mut line = json!({"event": "fault"});
                line.as_object_mut()?.append(json!(fault).as_object_mut()?);
                line
            }
            Self::Recovered(message) => json!({"event": "recovered", "message": message}),
            Self::Notice(_) => return None,
        })
    }
}
