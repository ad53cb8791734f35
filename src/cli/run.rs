//! `plunge run`.

use std::path::PathBuf;
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use super::Failure;
use super::batch::headless_gpu;
use crate::live::{
    Command, Console, OnReload, Osc, Request, RunOptions, Session, Settings, osc_address,
    read_requests,
};
use crate::source::Vfs;

const DEFAULT_SCENE: &str = "scenes/fountain.toml";
/// How often a headless run checks the clock while playing.
const TICK: Duration = Duration::from_millis(4);

#[derive(clap::Args)]
pub struct Arguments {
    /// A scene file, or the name of a gallery scene.
    pub scene: Option<PathBuf>,
    /// Take JSON requests on standard input, and write replies and events to standard output.
    #[arg(long)]
    stdio: bool,
    /// Run without a window.
    #[arg(long)]
    headless: bool,
    /// Start paused.
    #[arg(long)]
    paused: bool,
    /// What a save or an edit does to the running state.
    #[arg(long, value_enum, default_value_t, value_name = "MODE")]
    on_reload: OnReload,
    /// The GPU memory for checkpoints, which make rewinding fast.
    #[arg(long, value_name = "MIB", default_value_t = 256)]
    rewind_memory: u32,
    /// Take user values from OSC messages on this port. Listens on localhost only, unless an
    /// address is given.
    #[arg(long, value_name = "[ADDRESS:]PORT", value_parser = osc_address)]
    osc: Option<std::net::SocketAddr>,
    /// Do not check for NaNs and infinities.
    #[arg(long)]
    no_fault_checks: bool,
}

pub fn execute(arguments: Arguments) -> Result<(), Failure> {
    let vfs = Vfs::on_disk();
    let scene = arguments.scene.as_deref().map_or_else(
        || Vfs::standard_path(DEFAULT_SCENE),
        |given| vfs.find_scene(given),
    );
    // Wait for a broken scene to be fixed, but fail on a missing one: the path is probably
    // mistyped.
    vfs.bytes(&scene)?;
    let options = RunOptions {
        scene,
        osc: arguments.osc,
        shows_gallery: arguments.scene.is_none(),
        settings: Settings {
            paused: arguments.paused,
            on_reload: arguments.on_reload,
            rewind_bytes: u64::from(arguments.rewind_memory) << 20,
            checks_faults: !arguments.no_fault_checks,
        },
        console: Console::new(arguments.stdio),
    };
    if arguments.headless {
        headless(options)
    } else {
        in_window(options)
    }
}

#[cfg(feature = "window")]
fn in_window(options: RunOptions) -> Result<(), Failure> {
    crate::ui::open(options).map_err(Failure::Machine)
}

#[cfg(not(feature = "window"))]
fn in_window(_: RunOptions) -> Result<(), Failure> {
    Err(Failure::Machine(
        "this Plunge was built without the feature `window`; use `--headless`, or install it with its default features"
            .into(),
    ))
}

enum Wake {
    Built,
    /// `None` at the end of standard input.
    Request(Option<Request>),
}

fn headless(
    RunOptions {
        scene,
        settings,
        mut console,
        osc,
        ..
    }: RunOptions,
) -> Result<(), Failure> {
    let (sender, inbox) = channel();
    let built = sender.clone();
    let mut session = Session::live(&headless_gpu()?, &scene, settings, move || {
        _ = built.send(Wake::Built)
    })?;

    let received = sender.clone();
    session.osc = osc
        .map(|address| Osc::listen(address, move || _ = received.send(Wake::Built)))
        .transpose()?;
    if console.stdio {
        read_requests(move |request| _ = sender.send(Wake::Request(request)));
    }
    let mut step_cost = TICK;
    let mut request: Option<Request> = None;
    loop {
        let (gpu, step) = (session.gpu.clone(), session.steps_taken());
        let turn = gpu.unless_lost(|| match &request {
            Some(request) => Ok(Some(session.serve(request))),
            None => play(&mut session, &mut step_cost).map(|()| None),
        });
        let reply = match turn {
            Some(reply) => reply?,
            None => {
                session.move_to(&headless_gpu()?, step);
                request.as_ref().map(Request::lost)
            }
        };
        session
            .events
            .drain(..)
            .for_each(|event| console.announce(&event));
        reply.inspect(|reply| console.print(reply));
        match request
            .take()
            .map(|request| request.command.map(|command| *command))
        {
            _ if console.failure.is_some() => break,
            Some(Ok(Command::Quit)) => break,
            Some(_) => continue,
            None => {}
        }
        match if session.playing {
            inbox.recv_timeout(TICK).ok()
        } else {
            inbox.recv().ok()
        } {
            Some(Wake::Request(None)) => break,
            Some(Wake::Request(next)) => request = next,
            Some(Wake::Built) | None => {}
        }
    }
    console.failure.map_or(Ok(()), |error| Err(error.into()))
}

/// Applies saves, and takes the steps that are due.
fn play(session: &mut Session, step_cost: &mut Duration) -> Result<(), String> {
    session.poll();
    session.approach_goal()?;
    let (steps, started) = (session.steps_due(*step_cost), Instant::now());
    if steps > 0 {
        session.step(steps)?;
        *step_cost = started.elapsed() / steps;
    }
    Ok(())
}
