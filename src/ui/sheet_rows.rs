//! The spreadsheet's rows. Another thread filters and sorts them, so a million rows do not block a
//! frame.

use crate::module::Scalar;
use crate::program::{Column, is_hidden};
use crate::render::{Component, components_of};
use crate::sim::Snapshot;

pub const PROBE: &str = "pl_sheet";
/// imgui's limit on table columns.
const MAX_COLUMNS: usize = 64;

/// A column's title, and whether the highest comes first.
pub type Order = (String, bool);

pub struct Rows {
    pub snapshot: Snapshot,
    /// Each is one number of an attribute, the id first.
    pub columns: Vec<(Column, Component)>,
    pub slots: Vec<u32>,
}

impl Rows {
    pub fn new(snapshot: Snapshot, (title, descends): &Order) -> Self {
        let layout = snapshot.layout();
        let numbers = |column: &Column| {
            components_of(column)
                .into_iter()
                .filter(|subject| subject.size == 1)
                .map(|subject| (column.clone(), subject))
                .collect::<Vec<_>>()
        };
        let columns: Vec<_> = layout
            .stored()
            .filter(|column| !is_hidden(&column.name))
            .flat_map(numbers)
            .take(MAX_COLUMNS)
            .collect();
        let passes = |slot: &u32| {
            layout
                .column(PROBE)
                .is_none_or(|probe| snapshot.word(probe, 0, *slot) != 0)
        };
        let (column, subject) = columns
            .iter()
            .find(|(_, subject)| subject.path == *title)
            .unwrap_or(&columns[0]);
        let key = |slot: u32| {
            let rank = ordered(
                subject.scalar,
                snapshot.word(column, subject.first_word, slot),
            );
            (
                u64::from(if *descends { !rank } else { rank }) << 32
                    | u64::from(snapshot.word(layout.id(), 0, slot)),
                slot,
            )
        };
        let mut keys: Vec<(u64, u32)> = (0..snapshot.count).filter(passes).map(key).collect();
        keys.sort_unstable();
        Self {
            slots: keys.into_iter().map(|(_, slot)| slot).collect(),
            columns,
            snapshot,
        }
    }
}

/// Maps a number to bits that sort in the same order. NaN sorts highest, so it is easy to find.
fn ordered(scalar: Scalar, word: u32) -> u32 {
    match scalar {
        Scalar::F32 if f32::from_bits(word).is_nan() => u32::MAX,
        Scalar::F32 if word >> 31 == 1 => !word,
        Scalar::F32 | Scalar::I32 => word ^ 1 << 31,
        Scalar::U32 | Scalar::Bool => word,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_the_numbers() {
        let floats = [
            f32::NEG_INFINITY,
            -2.0,
            -0.5,
            0.0,
            1e-9,
            3.0,
            f32::INFINITY,
            -f32::NAN,
        ];
        assert!(
            floats
                .map(|number| ordered(Scalar::F32, number.to_bits()))
                .is_sorted()
        );
        assert!(
            [i32::MIN, -1, 0, 7]
                .map(|number| ordered(Scalar::I32, number as u32))
                .is_sorted()
        );
    }
}
