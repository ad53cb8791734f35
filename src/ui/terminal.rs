//! Runs a program in a new terminal window.

use std::process::{Child, Command, Stdio};

/// Each with the arguments that come before the program.
const UNIX_TERMINALS: [&str; 12] = [
    "xdg-terminal-exec",
    "x-terminal-emulator -e",
    "ptyxis --",
    "gnome-terminal --",
    "kgx --",
    "konsole -e",
    "xfce4-terminal -x",
    "alacritty -e",
    "kitty",
    "foot",
    "wezterm start --",
    "xterm -e",
];

/// The words reach Terminal as arguments, and are quoted there, so a file's name is never code.
const APPLESCRIPT: &str = r#"on run arguments
set commandLine to "exec"
repeat with argument in arguments
set commandLine to commandLine & " " & quoted form of (argument as text)
end repeat
tell application "Terminal" to do script commandLine
tell application "Terminal" to activate
end run"#;

/// Starts a program that needs no terminal. The first word is its name.
pub fn start_detached<'a>(words: impl IntoIterator<Item = &'a str>) -> std::io::Result<Child> {
    let mut words = words.into_iter();
    Command::new(words.next().unwrap_or_default())
        .args(words)
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
}

pub fn start(words: &[String]) -> std::io::Result<Child> {
    let after = |terminal: Vec<&str>| {
        start_detached(terminal.into_iter().chain(words.iter().map(String::as_str)))
    };
    if let Some(terminal) = std::env::var("TERMINAL")
        .ok()
        .filter(|terminal| !terminal.trim().is_empty())
    {
        let known = UNIX_TERMINALS
            .into_iter()
            .find(|known| known.split(' ').next() == Some(&terminal));
        return after(known.map_or_else(
            || terminal.split_whitespace().chain(["-e"]).collect(),
            |known| known.split(' ').collect(),
        ));
    }
    if cfg!(target_os = "macos") {
        return after(vec!["osascript", "-e", APPLESCRIPT]);
    }
    if cfg!(windows) {
        return after(vec!["conhost"]);
    }
    let started = UNIX_TERMINALS
        .into_iter()
        .find_map(|terminal| after(terminal.split(' ').collect()).ok());
    started.ok_or_else(|| std::io::Error::other("no terminal was found, and TERMINAL names none"))
}
