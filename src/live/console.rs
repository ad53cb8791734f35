//! Prints a session's events: text on standard error, and JSON lines on standard output.

use std::io::{IsTerminal, Write};

use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};

use super::Event;
use crate::source::Diagnostics;

pub struct Console {
    /// Whether events go to standard output too.
    pub stdio: bool,
    /// The error that stopped writes to standard output.
    pub failure: Option<std::io::Error>,
}

impl Console {
    pub fn new(stdio: bool) -> Self {
        Self {
            stdio,
            failure: None,
        }
    }

    pub fn print(&mut self, line: &str) {
        let mut out = std::io::stdout().lock();
        self.failure = self
            .failure
            .take()
            .or(writeln!(out, "{line}").and_then(|()| out.flush()).err());
    }

    pub fn announce(&mut self, event: &Event) {
        if let Some(line) = event.to_json().filter(|_| self.stdio) {
            self.print(&line.to_string());
        }
        if let Event::Loaded(diagnostics)
        | Event::Reloaded {
            warnings: diagnostics,
            ..
        }
        | Event::Error(diagnostics) = event
        {
            show_diagnostics(diagnostics);
        }
        event.summary().inspect(|summary| say(summary));
        if let Event::Reloaded { notices, .. } = event {
            notices.iter().for_each(|notice| say(notice));
        }
    }
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic on a closed pipe.
pub fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

pub fn show_diagnostics(diagnostics: &Diagnostics) {
    let stream = StandardStream::stderr(if std::io::stderr().is_terminal() {
        ColorChoice::Auto
    } else {
        ColorChoice::Never
    });
    diagnostics
        .iter()
        .for_each(|diagnostic| diagnostic.render(&mut stream.lock()));
}
