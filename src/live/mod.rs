//! A running scene that reloads when its files change, and the commands that drive it.

mod ablation;
mod background;
mod builder;
mod command;
mod console;
mod draft;
mod editing;
mod event;
mod history;
mod inspection;
mod instances;
mod options;
mod osc;
mod playback;
mod profile;
mod recover;
mod reload;
mod renames;
mod replay;
mod replica;
mod request;
mod rewind;
mod save;
mod session;
#[cfg(test)]
mod tests;
mod toml_values;
mod values;
mod visibility;
#[cfg_attr(not(feature = "watch"), path = "no_watcher.rs")]
mod watcher;

pub use self::ablation::{METHOD, Share};
pub use self::builder::Builder;
pub use self::command::Command;
pub use self::console::{Console, say, show_diagnostics};
pub use self::event::{Event, Phases};
pub use self::instances::{set_user_value, startable};
pub use self::osc::{Osc, osc_address};
pub use self::profile::{Measurement, Profile, Samples, StageTimes, Verdict};
pub use self::replica::Replica;
pub use self::request::{Request, read_requests};
pub use self::session::{OnReload, RunOptions, Running, Session, Settings};
pub use self::toml_values::{curve_edit, literal};
