//! Opens a source location in the user's editor.

use super::terminal;
use std::path::Path;

use crate::live::{Event, Session};
use crate::source::Span;

/// Each editor's syntax for a line number, and whether it needs a terminal.
const EDITORS: [(&[&str], &str, bool); 6] = [
    (
        &["code", "codium", "cursor"],
        "-g {file}:{line}:{column}",
        false,
    ),
    (&["subl", "zed", "zeditor"], "{file}:{line}:{column}", false),
    (
        &["idea", "rustrover", "clion", "kate"],
        "--line {line} {file}",
        false,
    ),
    (
        &["gvim", "mvim", "gedit", "emacs", "emacsclient"],
        "+{line} {file}",
        false,
    ),
    (
        &["vi", "vim", "nvim", "nano", "micro", "kak"],
        "+{line} {file}",
        true,
    ),
    (&["hx", "helix"], "{file}:{line}:{column}", true),
];

/// A failure becomes a notice.
pub fn open(span: &Span, session: &mut Session) {
    session.events.extend(launch(span).err().map(Event::Notice));
}

fn launch(span: &Span) -> Result<(), String> {
    if span.file.is_built_in() {
        return Err(format!(
            "This file is built into Plunge. `plunge eject {}` copies a module to edit.",
            span.file.stem()
        ));
    }
    let file = std::path::absolute(&span.file.path).map_err(|error| error.to_string())?;
    let fill = |word: &str| {
        word.replace("{line}", &span.line().to_string())
            .replace("{column}", &span.column().to_string())
            .replace("{file}", &file.to_string_lossy())
    };
    let (template, needs_terminal) = template();
    let words: Vec<String> = template.split_whitespace().map(fill).collect();
    let start = |program: &str| match needs_terminal {
        true => terminal::start(&words),
        false => terminal::start_detached(
            [program]
                .into_iter()
                .chain(words[1..].iter().map(String::as_str)),
        ),
    };
    // On Windows `code` is a script, which is not found without its extension.
    let started = start(&words[0]).or_else(|error| {
        if cfg!(windows) {
            start(&format!("{}.cmd", words[0]))
        } else {
            Err(error)
        }
    });
    let mut child = started.map_err(|error| {
        format!(
            "cannot start `{}`: {error}. Set PLUNGE_EDITOR, for example to \"code -g {{file}}:{{line}}\".",
            words[0]
        )
    })?;
    std::thread::spawn(move || child.wait());
    Ok(())
}

/// The editor's command, and whether it needs a terminal.
fn template() -> (String, bool) {
    let variable = |name: &str| {
        std::env::var(name)
            .ok()
            .filter(|value| !value.trim().is_empty())
    };
    let system = if cfg!(target_os = "macos") {
        "open -t"
    } else if cfg!(windows) {
        "notepad"
    } else {
        "xdg-open"
    };
    let editor = ["PLUNGE_EDITOR", "VISUAL", "EDITOR"]
        .into_iter()
        .find_map(variable)
        .unwrap_or(system.into());
    let program = Path::new(editor.split_whitespace().next().unwrap_or(""))
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy();
    match EDITORS
        .iter()
        .find(|(names, ..)| names.contains(&&*program))
    {
        _ if editor.contains("{file}") => (editor.clone(), false),
        Some((_, arguments, needs_terminal)) => (format!("{editor} {arguments}"), *needs_terminal),
        None => (format!("{editor} {{file}}"), false),
    }
}
