//! What the window and the commands show about a scene or a module. None of it affects the
//! simulation.

mod catalog;
mod flow;
mod outline;

pub use self::catalog::{Description, Part, describe};
pub use self::flow::flow;
pub use self::outline::{emitters, stacks, user_values};
