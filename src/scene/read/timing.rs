//! Reads the keys that make the system, or an emitter, last for a time and repeat.

use super::notes::note;
use super::table::{Node, Table};
use crate::scene::model::Looping;
use crate::source::{Diagnostic, Diagnostics};

pub const MAX_SECONDS: f64 = 1e7;

/// Takes the keys that the table gives, and keeps the rest.
pub fn read(looping: &mut Looping, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let has_duration = looping.duration.is_some() || table.has("duration");
    looping.duration = table
        .optional("duration", sink, |node| node.number_in(1e-6..=MAX_SECONDS))
        .or(looping.duration);
    let loops = |node: &Node<'_>| {
        note(|| serde_json::json!({"type": ["boolean", "integer"]}));
        let count = match node.boolean() {
            Ok(for_ever) => {
                if for_ever {
                    u32::MAX
                } else {
                    1
                }
            }
            Err(_) => node
                .whole(1..=u32::MAX)
                .map_err(|_| node.expected("`true`, `false` or a number of loops"))?,
        };
        match has_duration || count == 1 {
            true => Ok(count),
            false => Err(Diagnostic::error(
                &node.span,
                "`loop` needs a `duration`, which is the length of a loop",
            )),
        }
    };
    table.update("loop", &mut looping.loops, sink, loops);
    table.update("loop_delay", &mut looping.delay, sink, |node| {
        node.number_in(0.0..=MAX_SECONDS)
    });
}
