//! Removes unfinished files when the process is told to end.

use crate::source::AtomicFile;

/// Ends with the status that a shell reports for the signal.
fn end(signal: i32) -> ! {
    super::video::stop_ffmpeg();
    AtomicFile::abandon_all(128 + signal)
}

#[cfg(unix)]
pub fn handle() {
    use libc::{SIG_IGN, SIGHUP, SIGINT, SIGTERM};
    // SAFETY: ignoring a signal runs no code. The earlier setting tells whether `nohup` started us.
    let outlives_terminal = unsafe { libc::signal(SIGHUP, SIG_IGN) } == SIG_IGN;
    let wanted = [SIGINT, SIGTERM]
        .into_iter()
        .chain((!outlives_terminal).then_some(SIGHUP));
    if let Ok(mut signals) = signal_hook::iterator::Signals::new(wanted) {
        std::thread::spawn(move || signals.forever().next().map(end));
    }
}

#[cfg(windows)]
pub fn handle() {
    const SIGINT: i32 = 2;
    _ = ctrlc::set_handler(|| end(SIGINT));
}
