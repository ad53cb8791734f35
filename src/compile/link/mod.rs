//! Finds the module behind each stack item, follows its imports, and evaluates the types of its
//! declarations.

mod expansion;
mod interface;
mod linker;
mod stacks;
mod suggestions;
mod unit;

pub use self::expansion::MAX_EXPANDED_TOKENS;
pub use self::linker::{LinkedModule, Linker, move_to_user_code};
pub use self::stacks::{LinkedEmitter, LinkedStack};
pub use self::unit::{DeclarationId, Instance};
