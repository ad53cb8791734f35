//! The library's public face: an effect that runs inside another program.

mod drawing;
mod effect;
mod messages;
mod tables;

pub use drawing::Camera;
pub use effect::{Effect, Lane};
pub use messages::{Error, Event, Raised};
