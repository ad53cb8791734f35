//! A running scene that follows its files, and the commands that drive it.

mod ablation;
mod background;
mod builder;
mod command;
mod console;
mod event;
mod history;
mod inspection;
mod osc;
mod playback;
mod profile;
mod recover;
mod reload;
mod rewind;
mod save;
mod session;
mod toml_values;
mod watcher;

pub use ablation::{METHOD, Share};
pub use command::{Command, Request, read_requests};
pub use console::{Console, say, show_diagnostics};
pub use event::{Event, Phases};
pub use osc::{Osc, osc_address};
pub use profile::{Profile, Samples, StageTimes};
pub use session::{OnReload, RunOptions, Running, Session, Settings};
