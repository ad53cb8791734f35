//! The library's public interface: an effect that runs inside another program.

mod drawing;
mod effect;
mod messages;
mod tables;

pub use self::drawing::Camera;
pub use self::effect::{Effect, Lane};
pub use self::messages::{Error, Event, Raised};
