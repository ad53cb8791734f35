//! Reads the keys that make the system, or an emitter, last for a time and repeat.

use super::table::{Node, Table};
use crate::source::{Diagnostic, Diagnostics};

pub const MAX_SECONDS: f64 = 1e7;

#[derive(Clone, Copy)]
pub struct Looping {
    /// `None` is endless.
    pub duration: Option<f64>,
    /// `u32::MAX` is for ever.
    pub loops: u32,
    /// The rest after each loop.
    pub delay: f64,
}

impl Default for Looping {
    fn default() -> Self {
        Self { duration: None, loops: 1, delay: 0.0 }
    }
}

impl Looping {
    /// Takes the keys that the table gives, and keeps the rest.
    pub fn read(&mut self, table: &mut Table<'_>, sink: &mut Diagnostics) {
        let has_duration = self.duration.is_some() || table.has("duration");
        self.duration = table.optional("duration", sink, |node| node.number_in(1e-6..=MAX_SECONDS)).or(self.duration);
        let loops = |node: &Node<'_>| {
            super::schema::note(|| serde_json::json!({"type": ["boolean", "integer"]}));
            let count = match node.boolean() {
                Ok(for_ever) => {
                    if for_ever {
                        u32::MAX
                    } else {
                        1
                    }
                }
                Err(_) => {
                    node.whole(1..=u32::MAX).map_err(|_| node.expected("`true`, `false` or a number of loops"))?
                }
            };
            match has_duration || count == 1 {
                true => Ok(count),
                false => Err(Diagnostic::error(&node.span, "`loop` needs a `duration`, which is the length of a loop")),
            }
        };
        table.update("loop", &mut self.loops, sink, loops);
        table.update("loop_delay", &mut self.delay, sink, |node| node.number_in(0.0..=MAX_SECONDS));
    }
}
