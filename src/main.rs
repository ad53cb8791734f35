//! The `plunge` command.

fn main() -> std::process::ExitCode {
    // Outside a desktop session, Mesa's device selection looks for Wayland and prints a harmless
    // error.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    plunge::run_command_line()
}
