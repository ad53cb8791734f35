//! Generated WGSL: writing it with a source map, and having naga validate it.

mod analysis;
mod code;
mod effects;
mod naga_errors;
mod naga_types;
pub mod names;
mod problem;
mod recover;
mod variable_limits;

pub use self::analysis::analyse;
pub use self::code::Code;
pub use self::effects::{Effects, effects_of};
pub use self::names::SEARCH;
pub use self::problem::Problem;
pub use self::variable_limits::first_over;
