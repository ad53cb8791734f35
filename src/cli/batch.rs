//! Shared code of the commands that simulate without a window.

use std::path::PathBuf;

use super::Failure;
use crate::compile::Options;
use crate::gpu::Gpu;
use crate::live::{Session, show_diagnostics};
use crate::scene::Literal;
use crate::source::Vfs;

const STEPS_PER_UPDATE: u32 = 64;

#[derive(clap::Args)]
pub struct Setup {
    /// A scene file, or the name of a gallery scene.
    pub scene: PathBuf,
    /// Set a user value, as in `User.wind=[0,0,1]`. Can be repeated.
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    assignments: Vec<(String, Literal)>,
    /// Do not check for NaNs and infinities.
    #[arg(long)]
    no_fault_checks: bool,
}

fn assignment(text: &str) -> Result<(String, Literal), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    let value = value.trim();
    let json = serde_json::from_str(value)
        .or_else(|_| serde_json::from_str(&format!("[{value}]")))
        .ok();
    let literal = json
        .as_ref()
        .map_or_else(|| Literal::from_hex(value), Literal::from_json);
    Ok((
        name.trim().into(),
        literal.ok_or("a value is a number, a bool, an array or a colour")?,
    ))
}

pub fn headless_gpu() -> Result<Gpu, Failure> {
    Gpu::new(&Gpu::instance(), None).map_err(Failure::Machine)
}

impl Setup {
    /// Another scene, with the same checks and its own values.
    pub fn of_other(&self, scene: PathBuf) -> Self {
        Self {
            scene,
            assignments: Vec::new(),
            no_fault_checks: self.no_fault_checks,
        }
    }

    pub fn open(&self, options: Options) -> Result<Session, Failure> {
        let given = self
            .assignments
            .iter()
            .map(|(name, _)| name.clone())
            .collect();
        let options = Options {
            given,
            unchecked: self.no_fault_checks,
            ..options
        };
        let mut session = Session::once(
            &headless_gpu()?,
            &Vfs::on_disk().find_scene(&self.scene),
            options,
        )?;
        show_diagnostics(&session.diagnostics);
        if session.running.is_none() {
            return Err(Failure::Run(String::new()));
        }
        self.assignments
            .iter()
            .try_for_each(|(name, literal)| session.set(name, literal))
            .map_err(Failure::Usage)?;
        session.catch_up()?;
        Ok(session)
    }
}

/// A progress bar. It appears only on a terminal, and only after a short delay.
pub struct Progress(indicatif::ProgressBar);

impl Progress {
    pub fn new(steps: u32) -> Self {
        let bar = indicatif::ProgressBar::new(steps.into())
            .with_finish(indicatif::ProgressFinish::AndClear);
        Self(bar)
    }

    /// Runs `steps` steps, or fewer if there is a fault.
    pub fn advance(&self, session: &mut Session, mut steps: u32) -> Result<(), Failure> {
        while steps > 0 && session.fault().is_none() {
            let batch = steps.min(STEPS_PER_UPDATE);
            session.step(batch)?;
            steps -= batch;
            if self.0.elapsed().as_secs() >= 1 {
                self.0
                    .set_position(session.require_running()?.simulation.step);
            }
        }
        Ok(())
    }

    /// Hides the progress bar while `print` runs.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        if self.0.position() > 0 {
            self.0.suspend(print)
        } else {
            print()
        }
    }
}

pub fn refuse_fault(session: &Session) -> Result<(), Failure> {
    session
        .fault()
        .map_or(Ok(()), |fault| Err(Failure::Run(fault.to_string())))
}
