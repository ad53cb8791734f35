//! The compiler. [`check`] analyses a scene and survives its errors. [`lower`] makes a [`Program`]
//! of the result.
//!
//! Each folder is a phase that imports only earlier ones:
//!
//! 1. `wgsl`: generated code with a source map, and naga.
//! 2. `link`: finds each item's module and its imports.
//! 3. `check`: gathers the attributes, gives inputs their values, and checks each module alone.
//! 4. `plan`: decides what is stored where.
//! 5. `codegen`: fuses each stack into a kernel.
//! 6. `schedule`: orders the kernels, and adds the engine's own.
//! 7. `describe`: what the window and the commands show about a scene.
//!
//! Phases 2 to 5 cache their result for each emitter in the `Memo`.

mod check;
mod codegen;
mod describe;
mod link;
mod lower;
mod options;
mod plan;
mod schedule;
#[cfg(test)]
mod tests;
mod wgsl;

use std::path::Path;

pub use self::check::{
    AttributeTable, Checked, Domain, Events, Scope, Stack, check, check_module, to_words,
};
pub use self::describe::{Description, Part, describe};
pub use self::lower::lower;
pub use self::options::Options;
use crate::program::Program;
use crate::source::{Diagnostics, Memo, Vfs};

/// naga recurses over expressions, so the compiler's threads get this much stack.
pub const STACK_BYTES: usize = 256 << 20;

/// Runs a job on a thread with [`STACK_BYTES`] of stack, and waits for it.
pub fn with_deep_stack<T: Send>(job: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, job)?;
        Ok(thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Checks and lowers a scene. There is a program unless a diagnostic is an error.
pub fn compile(
    path: &Path,
    options: &Options,
    vfs: &Vfs,
    memo: &Memo,
) -> (Option<Program>, Diagnostics) {
    let checked = check(path, options, vfs, memo);
    let mut diagnostics = checked.diagnostics.clone();
    let program = lower(&checked, memo)
        .map_err(|errors| diagnostics.extend(errors))
        .ok();
    diagnostics.sort();
    (program, diagnostics)
}
