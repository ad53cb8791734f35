//! Reads the keys that make the system, or an emitter, last for a time and repeat.

use serde_json::json;

use super::notes::note;
use super::table::{Node, Table};
use crate::scene::model::{Emitter, Looping, TimelineKey};
use crate::source::{Diagnostic, Diagnostics};

pub const MAX_SECONDS: f64 = 1e7;
const MIN_DURATION: f64 = 1e-6;

pub fn system(looping: &mut Looping, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let has_duration = table.has("duration");
    looping.duration = table.optional("duration", sink, |node| {
        node.number_in(MIN_DURATION..=MAX_SECONDS)
    });
    table.update("loop", &mut looping.loops, sink, |node| {
        loops(node, has_duration)
    });
    table.update("loop_delay", &mut looping.delay, sink, |node| {
        node.number_in(0.0..=MAX_SECONDS)
    });
}

/// Takes the keys that the table gives, and keeps the rest.
pub fn emitter(emitter: &mut Emitter, table: &mut Table<'_>, sink: &mut Diagnostics) {
    let has_duration = emitter.timeline.looping.duration.is_some() || table.has("duration");
    time(emitter, TimelineKey::Start, 0.0, table, sink);
    time(
        emitter,
        TimelineKey::Stop,
        emitter.timeline.start,
        table,
        sink,
    );
    time(emitter, TimelineKey::Duration, MIN_DURATION, table, sink);
    table.update("loop", &mut emitter.timeline.looping.loops, sink, |node| {
        loops(node, has_duration)
    });
    time(emitter, TimelineKey::LoopDelay, 0.0, table, sink);
}

/// A number of seconds, or `"User.name"`.
fn time(
    emitter: &mut Emitter,
    key: TimelineKey,
    least: f64,
    table: &mut Table<'_>,
    sink: &mut Diagnostics,
) {
    let given = table.optional(key.name(), sink, |node| {
        note(|| json!({"type": ["number", "string"], "minimum": least, "maximum": MAX_SECONDS, "pattern": "^User\\."}));
        let Some(text) = node.value.as_str() else {
            return Ok((node.number_in(least..=MAX_SECONDS)?, None));
        };
        let name = text.trim().strip_prefix("User.").ok_or_else(|| {
            node.expected("a number").note("it can also name a user value, as in \"User.delay\"")
        })?;
        Ok((least, Some(node.span.holding(name.to_owned()))))
    });
    if let Some((seconds, user_value)) = given {
        emitter.timeline = emitter.timeline.with(key, seconds);
        emitter.user_times.remove(&key);
        emitter
            .user_times
            .extend(user_value.map(|name| (key, name)));
    }
}

fn loops(node: &Node<'_>, has_duration: bool) -> Result<u32, Diagnostic> {
    note(|| json!({"type": ["boolean", "integer"]}));
    let count = match node.boolean() {
        Ok(true) => u32::MAX,
        Ok(false) => 1,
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
}
