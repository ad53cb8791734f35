//! A running scene that follows its files, and the commands that drive it.

mod background;
mod builder;
mod command;
mod console;
mod event;
mod history;
mod playback;
mod reload;
mod session;
mod watcher;

pub use command::{Command, Request, read_requests};
pub use console::{Console, say, show_diagnostics};
pub use event::Event;
pub use session::{OnReload, Running, Session};
