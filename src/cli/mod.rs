//! The command line, one file per subcommand.

mod bake;
mod batch;
mod check;
mod eject;
mod expect;
mod explain;
mod modules;
mod new;
mod overlay;
mod profile;
mod reference;
mod render;
mod run;
mod schema;
mod signals;
mod sim;
mod trace;
mod video;

use std::io::Write;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::gpu::Gpu;
use crate::live::say;
use crate::source::{AtomicFile, Vfs};

/// A live-coding sandbox for GPU particle effects.
///
/// Without a command it opens a scene in the window, as `run` does.
#[derive(Parser)]
#[command(name = "plunge", version, args_conflicts_with_subcommands = true)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Arguments,
}

#[derive(Subcommand)]
enum Command {
    /// Open a scene in the window, and reload it whenever its files are saved.
    Run(run::Arguments),
    /// Validate scenes, modules or folders. Needs no GPU.
    Check(check::Arguments),
    /// Simulate a scene and print its state as JSON.
    Sim(sim::Arguments),
    /// Simulate a scene and save an image or a video of it.
    Render(render::Arguments),
    /// Bake a scene into a flipbook or vertex animation, for another engine.
    Bake(bake::Arguments),
    /// Time each stage of a scene.
    Profile(profile::Arguments),
    /// Show what each module did to one particle in one step.
    Trace(trace::Arguments),
    /// Show a scene's memory layout and generated WGSL. Needs no GPU.
    Explain(explain::Arguments),
    /// Create a small, commented example project.
    New(new::Arguments),
    /// List the standard modules, libraries and templates, or describe one.
    Modules(modules::Arguments),
    /// Copy a standard module into your project, to edit it.
    Eject(eject::Arguments),
    /// Print a JSON Schema of the scene format, for editors.
    Schema(schema::Arguments),
    /// Run the language server for modules and scenes on standard input and output. Needs no GPU.
    #[cfg(feature = "lsp")]
    Lsp {
        /// Changes nothing. Some editors always pass it.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a shell completion script.
    Completions { shell: clap_complete::Shell },
}

/// Why a command failed. An empty message means that the error is already printed.
enum Failure {
    /// An error in the user's files, or a fault.
    Run(String),
    Usage(String),
    /// No adapter or no display.
    Machine(String),
    /// Standard output was closed by its reader.
    ClosedOutput,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Run(message)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::BrokenPipe {
            Self::ClosedOutput
        } else {
            Self::Run(error.to_string())
        }
    }
}

/// Runs the `plunge` command with the process's arguments.
pub fn run_command_line() -> ExitCode {
    let arguments = CommandLine::parse();
    signals::handle();
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if Gpu::newest_loss().is_none() {
            usual_hook(panic);
        }
    }));
    let result = std::panic::catch_unwind(AssertUnwindSafe(|| execute(arguments)));
    let result = match Gpu::newest_loss().filter(|_| !matches!(result, Ok(Ok(())))) {
        Some(why) => Err(Failure::Machine(format!("the GPU was lost ({why})"))),
        None => result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
    };
    let (status, message) = match result {
        Ok(()) | Err(Failure::ClosedOutput) => return ExitCode::SUCCESS,
        Err(Failure::Run(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
        Err(Failure::Machine(message)) => (3, message),
    };
    if !message.is_empty() {
        say(&format!("error: {message}"));
    }
    if Gpu::has_hung() {
        // An orderly exit would wait for the driver.
        AtomicFile::abandon_all(status.into());
    }
    ExitCode::from(status)
}

fn execute(arguments: CommandLine) -> Result<(), Failure> {
    match arguments.command {
        None => refuse_misspelt_command(&arguments.run).and_then(|()| run::execute(arguments.run)),
        Some(Command::Run(arguments)) => run::execute(arguments),
        Some(Command::Check(arguments)) => check::execute(&arguments),
        Some(Command::Sim(arguments)) => sim::execute(&arguments),
        Some(Command::Render(arguments)) => render::execute(&arguments),
        Some(Command::Bake(arguments)) => bake::execute(&arguments),
        Some(Command::Profile(arguments)) => profile::execute(&arguments),
        Some(Command::Trace(arguments)) => trace::execute(&arguments),
        Some(Command::Explain(arguments)) => explain::execute(&arguments),
        Some(Command::New(arguments)) => new::execute(&arguments),
        Some(Command::Modules(arguments)) => modules::execute(&arguments),
        Some(Command::Eject(arguments)) => eject::execute(&arguments),
        Some(Command::Schema(arguments)) => {
            print(schema::text(arguments.emitter)).map_err(Into::into)
        }
        #[cfg(feature = "lsp")]
        Some(Command::Lsp { .. }) => Ok(crate::compile::with_deep_stack(crate::lsp::serve)??),
        Some(Command::Completions { shell }) => completions(shell),
    }
}

/// Reports a misspelt command, which would otherwise be reported as a missing scene file.
fn refuse_misspelt_command(arguments: &run::Arguments) -> Result<(), Failure> {
    let vfs = Vfs::on_disk();
    let Some(word) = arguments.scene.as_ref().filter(|word| {
        word.extension().is_none() && !vfs.metadata(word).is_file && vfs.find_scene(word) == **word
    }) else {
        return Ok(());
    };
    let (word, commands) = (
        word.to_string_lossy(),
        <CommandLine as clap::CommandFactory>::command(),
    );
    let gallery = vfs.gallery();
    let scenes = gallery
        .iter()
        .filter_map(|scene| scene.file_stem()?.to_str());
    let hint = crate::source::did_you_mean(
        &word,
        commands
            .get_subcommands()
            .map(clap::Command::get_name)
            .chain(scenes),
    );
    Err(Failure::Usage(format!(
        "`{word}` is not a command or a scene{hint}"
    )))
}

fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut <CommandLine as clap::CommandFactory>::command(),
        "plunge",
        &mut script,
    );
    Ok(std::io::stdout().write_all(&script)?)
}

fn print(text: impl std::fmt::Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{text}")
}

/// Writes a new file. It never overwrites an existing one.
fn write_new(path: &Path, text: &str) -> Result<(), String> {
    let write = || {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::File::create_new(path)?
            .write_all(text.as_bytes())
            .inspect_err(|_| _ = std::fs::remove_file(path))
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()))
}
