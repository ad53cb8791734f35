//! The library's public interface: an effect that runs inside another program.

mod budget;
mod drawing;
mod effect;
mod frame;
mod instances;
mod loader;
mod messages;
mod polling;
mod tables;

pub use self::budget::SpawnBudget;
pub use self::drawing::Camera;
pub use self::effect::{Effect, Lane};
pub use self::frame::{Formats, Target, View};
pub use self::instances::{Instance, Transform};
pub use self::loader::Loader;
pub use self::messages::{Counts, Error, Event, Raised};
