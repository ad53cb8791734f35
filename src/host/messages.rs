//! The errors and events that an effect reports to its host.

use std::collections::BTreeMap;
use std::fmt;

use codespan_reporting::term::termcolor::NoColor;

use crate::source::Diagnostics;

/// Why something could not be done. It displays as the command line would print it.
#[derive(Clone, Debug)]
pub struct Error(pub(super) String);

impl Error {
    pub(super) fn of(diagnostics: &Diagnostics) -> Self {
        let mut text = NoColor::new(Vec::new());
        diagnostics
            .iter()
            .for_each(|diagnostic| diagnostic.render(&mut text));
        Self(String::from_utf8_lossy(text.get_ref()).trim_end().into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Something that has happened since the last [`poll`](crate::Effect::poll).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A saved change was applied. Earlier [`Lane`](crate::Lane)s are out of date.
    Reloaded,
    /// The saved files have errors. The last good version keeps running.
    Broken(Error),
    /// The run has stopped at a NaN, a runaway loop or an assertion. A good save or a restart
    /// resumes it.
    Fault(Error),
    /// A particle raised an event that is being [listened to](crate::Effect::listen).
    Raised(Raised),
    /// This many such events were more than one frame can bring back.
    Lost(u32),
}

/// The particles of an emitter, or the instances of an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Now.
    pub alive: u32,
    /// Since the start.
    pub spawned: u64,
    /// Since the start, for lack of room.
    pub dropped: u64,
}

/// An event of one particle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Raised {
    /// The particle's emitter.
    pub emitter: String,
    /// Such as `death` or `collision`.
    pub name: String,
    /// The step that handled it, counted from 1.
    pub step: u32,
    /// The particle's instance, if the host spawned that.
    pub instance: Option<super::Instance>,
    /// The numbers of `id` and of each attribute that was asked for, as they were at that moment.
    pub attributes: BTreeMap<String, Vec<f64>>,
}
