//! Growth that no solver follows.

use crate::compile::check::{CheckedEmitter, Stack};
use crate::source::Diagnostic;

pub fn unsolved(emitter: &CheckedEmitter) -> Option<Diagnostic> {
    let items = || emitter.stacks.iter().flat_map(Stack::enabled);
    let grows =
        items().find(|item| matches!(item.standard_name().as_deref(), Some("grow" | "winch")))?;
    let is_read = items().any(|item| {
        item.writes("rod_length") || item.standard_name().is_none() && item.reads("rod_growth")
    });
    let message = format!(
        "`{}` changes no length without `rod_solver`; use that, with `bending = 0` for a rope",
        grows.name
    );
    (!is_read).then(|| Diagnostic::warning(&grows.span, message))
}
