//! Estimates what each module costs inside its fused kernel, by timing the kernel without it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use serde::Serialize;

use super::builder::Builder;
use super::{Samples, Session};
use crate::compile::Options;
use crate::gpu::{Gpu, Timers};
use crate::program::Dispatch;
use crate::sim::{Carry, Checkpoint, Simulation};
use crate::source::Vfs;

pub const METHOD: &str = "A module's share is the time that its stage saves without it, in one step from the same state. \
    Removing a module also removes the work that only it needed, so the shares need not add up to 100%.";
/// Fast steps are measured for more rounds, up to a time limit per module.
const ROUNDS: std::ops::Range<usize> = 9..200;
const TIME_PER_MODULE: std::time::Duration = std::time::Duration::from_millis(500);

#[derive(Serialize)]
pub struct Share {
    pub stage: String,
    pub module: String,
    pub gpu_ms: f64,
    pub share: f64,
}

/// All that an estimate needs, so that it can run on another thread.
pub struct Ablation {
    gpu: Gpu,
    scene: PathBuf,
    /// The files of the running version, which the disk may no longer have.
    vfs: Arc<Vfs>,
    options: Options,
    start: Checkpoint,
}

impl Session {
    pub fn estimate(&mut self) -> Result<Ablation, String> {
        if !self.gpu.has_timestamps() {
            return Err("this adapter has no timestamps, so modules cannot be timed".into());
        }
        let (gpu, scene, running) = (
            self.gpu.clone(),
            self.scene.clone(),
            self.require_running()?,
        );
        let start = running
            .simulation
            .checkpoint(None)
            .ok_or("the state is too large to copy")?;
        Ok(Ablation {
            gpu,
            scene,
            vfs: Arc::new(Vfs::clone(&running.build.vfs)),
            options: Options {
                stored: running.build.stored(),
                ..running.build.options.clone()
            },
            start,
        })
    }
}

impl Ablation {
    /// It compiles, so it needs a deep stack.
    pub fn run(&self) -> Result<Vec<Share>, String> {
        let (program, mut shares) = (&self.start.executable.program, Vec::new());
        let mut builder = Builder::new(&self.gpu, self.scene.clone(), Options::default());
        let mut whole = (
            Simulation::from_checkpoint(&self.gpu, &self.start)?,
            self.start.clone(),
        );
        for stack in &program.outline {
            let stage = format!("{}/{}", program.flow.owner(stack.emitter), stack.name);
            let is_worth_it =
                |dispatch: Dispatch| !dispatch.is_single() && dispatch != Dispatch::Births;
            let enabled: Vec<_> = stack
                .items
                .iter()
                .filter(|item| item.enabled_in_file)
                .collect();
            if enabled.len() < 2
                || !program
                    .kernels
                    .iter()
                    .any(|kernel| kernel.name == stage && is_worth_it(kernel.dispatch))
            {
                continue;
            }
            for item in enabled {
                builder.options = self.options.clone();
                builder.options.switches.insert(item.path.clone(), false);
                let [with, without] = self.time(&stage, [&mut whole, &mut self.variant(&builder)?]);
                if let Some((with, without)) = with.zip(without).filter(|(with, _)| *with > 0.0) {
                    let gpu_ms = (with - without).max(0.0);
                    shares.push(Share {
                        stage: stage.clone(),
                        module: item.name.clone(),
                        gpu_ms,
                        share: gpu_ms / with,
                    });
                }
            }
        }
        Ok(shares)
    }

    fn variant(&self, builder: &Builder) -> Result<(Simulation, Checkpoint), String> {
        let executable = builder
            .build(&self.vfs)
            .build
            .ok_or("the scene has errors")?
            .executable;
        let mut values = executable.program.values.clone();
        for value in &mut values {
            self.start
                .values
                .iter()
                .find(|set| set.path == value.path && set.ty == value.ty)
                .inspect(|set| value.words.clone_from(&set.words));
        }
        let source = Simulation::from_checkpoint(&self.gpu, &self.start)?;
        let (simulation, _) =
            Simulation::new(&self.gpu, executable, values, Carry::State(&source))?;
        let start = simulation
            .checkpoint(None)
            .ok_or("the state is too large to copy")?;
        Ok((simulation, start))
    }

    /// Alternates between both versions, so both run under the same load. The lower quartile
    /// excludes shader compiles and other programs' interference.
    fn time(&self, stage: &str, sides: [&mut (Simulation, Checkpoint); 2]) -> [Option<f64>; 2] {
        let (mut timers, mut samples) = (
            Timers::new(&self.gpu),
            [Samples::default(), Samples::default()],
        );
        let mut started = Instant::now();
        for turn in 0..2 * ROUNDS.end {
            let side = turn % 2;
            match turn {
                2 => started = Instant::now(),
                _ if turn >= 2 * ROUNDS.start
                    && side == 0
                    && started.elapsed() > TIME_PER_MODULE =>
                {
                    break;
                }
                _ => {}
            }
            let (simulation, start) = &mut *sides[side];
            simulation.restore(start);
            simulation.submit_step(Some(&mut timers));
            samples[side].0.extend(
                timers
                    .wait()
                    .iter()
                    .find(|timing| timing.name == stage)
                    .and_then(|timing| timing.milliseconds),
            );
        }
        samples.map(|samples| samples.percentile(25.0))
    }
}
