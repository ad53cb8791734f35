//! Keeps each buffer within what every adapter can bind.

use crate::program::{BufferWords, Layout, MAX_BUFFER_BYTES};
use crate::scene::PlacedEmitter;
use crate::source::Diagnostic;

pub const MAX_ASSET_WORDS: u32 = 32 << 20;
/// The usual page size has room for four quads per particle, so most new attributes do not change
/// it.
const USUAL_PAGE: u32 = 1 << 21;

/// The particles in a page, if the layout needs more than one.
pub fn page_capacity(layout: &Layout, links: u32) -> Option<u32> {
    let largest = layout
        .buffer_bytes()
        .into_iter()
        .max()
        .filter(|bytes| *bytes > MAX_BUFFER_BYTES)?;
    let fitting = u64::from(layout.capacity) * MAX_BUFFER_BYTES / largest;
    Some(USUAL_PAGE.min(1 << fitting.max(1).ilog2()) / links * links)
        .filter(|capacity| *capacity > 0)
}

pub fn check_size(
    emitter: &PlacedEmitter,
    layout: &Layout,
    buffers: &BufferWords,
    scratch_words: u32,
) -> Result<(), Diagnostic> {
    let largest = layout.buffer_bytes().into_iter().max().unwrap_or(0);
    let (what, bytes) = if largest > MAX_BUFFER_BYTES {
        ("its particles need", largest)
    } else {
        (
            "grids, events, readers and chain stages need",
            u64::from(
                buffers
                    .shared
                    .saturating_add(scratch_words)
                    .max(buffers.atomics),
            ) * 4,
        )
    };
    if bytes <= MAX_BUFFER_BYTES {
        return Ok(());
    }
    let grid = emitter
        .grids
        .iter()
        .find(|grid| grid.shape.cells() > layout.capacity && largest <= MAX_BUFFER_BYTES);
    let (span, offender) = grid.map_or((&emitter.capacity.span, "capacity"), |grid| {
        (&grid.name.span, "grid")
    });
    let message = format!(
        "this {offender} is too large: {what} a buffer of {} MiB, and the limit is {} MiB",
        bytes.div_ceil(1 << 20),
        MAX_BUFFER_BYTES >> 20
    );
    let mut error = Diagnostic::error(&emitter.relocation.apply(span), message);
    let fitting = u64::from(layout.room) * MAX_BUFFER_BYTES / largest;
    if layout.places > 1 {
        let note = format!(
            "the effect that plays this scene has {} places, and each takes this much; lower its `capacity`, or this one",
            layout.places
        );
        return Err(error.note(note));
    }
    error.notes.extend((largest > MAX_BUFFER_BYTES).then(|| format!("with these attributes {fitting} particles fit, since readers, `Parent`, `Child`, events, lingering trails and ribbons without `links` need an emitter in one buffer")));
    Err(error)
}
