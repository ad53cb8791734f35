//! Every speed target, each as a ratio of times that are taken in turns. `cargo bench --bench speed -- WORD` runs the groups with that word.

#[path = "../support/display.rs"]
mod display;
mod hand_written;
mod hitches;
mod language_server;
mod peer;
mod release;
mod reloads;
mod rivals;
mod scaling;
mod scenes;
#[path = "../support/mod.rs"]
mod support;

use std::process::ExitCode;

use support::Result;

/// One line of the table.
pub struct Row {
    what: String,
    /// In milliseconds, unless `what` says otherwise.
    figures: [f64; 2],
    result: f64,
    target: Target,
}

pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// For comparison.
    None,
}

impl Row {
    /// From the medians of some pairs of times, and of what `combine` makes of each pair.
    pub fn of(
        what: &str,
        pairs: &[[f64; 2]],
        combine: fn(f64, f64) -> f64,
        target: Target,
    ) -> Self {
        let figures =
            [0, 1].map(|side| support::median(pairs.iter().map(|pair| pair[side]).collect()));
        let result = support::median(
            pairs
                .iter()
                .map(|[first, second]| combine(*first, *second))
                .collect(),
        );
        Self {
            what: what.into(),
            figures,
            result,
            target,
        }
    }

    pub fn ratio(what: &str, pairs: &[[f64; 2]], target: Target) -> Self {
        Self::of(what, pairs, |first, second| first / second, target)
    }
}

type Group = fn() -> Result<Vec<Row>>;

const GROUPS: [(&str, Group); 20] = [
    ("kernel", rivals::kernel),
    ("peer burst", rivals::burst),
    ("peer churn", rivals::churn),
    ("peer emitters", rivals::emitters),
    ("peer instances", rivals::instances),
    ("peer sprites", rivals::sprites),
    ("release neighbours", release::neighbours),
    ("release first frame", release::first_frame),
    ("idle", scaling::idle),
    ("one cell", scaling::one_cell),
    ("sorting", scaling::sorting),
    ("lights", scaling::lights),
    ("hitches", hitches::rows),
    ("ropes", scaling::ropes),
    ("reloads", reloads::rows),
    ("language server", language_server::rows),
    ("colliders", scaling::colliders),
    ("growth", scaling::growth),
    ("neighbours", scaling::neighbours),
    ("spare capacity", scaling::spare_capacity),
];

fn main() -> Result<ExitCode> {
    let words: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    println!("{}", hand_written::adapter()?.get_info().name);
    let mut all_hold = true;
    for (_, group) in GROUPS
        .iter()
        .filter(|(name, _)| words.is_empty() || words.iter().any(|word| name.contains(word)))
    {
        for Row {
            what,
            figures: [first, second],
            result,
            target,
        } in group()?
        {
            let (holds, wanted) = match target {
                Target::AtLeast(least) => (result >= least, format!("at least {least}")),
                Target::AtMost(most) => (result <= most, format!("at most {most}")),
                Target::None => (true, String::new()),
            };
            println!(
                "{what:<72} {first:>8.2} {second:>8.2} {result:>7.2}  {wanted}{}",
                if holds { "" } else { "  MISSED" }
            );
            all_hold &= holds;
        }
    }
    Ok(if all_hold {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}
