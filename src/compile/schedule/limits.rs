//! Refuses a program that needs too much memory, or too many dispatches in a step.

use std::collections::HashMap;

use crate::compile::wgsl::first_over;
use crate::program::{Iterations, MAX_BUFFER_BYTES, Pass, Program, SharedList, When};
use crate::scene::MAX_ITERATIONS;
use crate::source::Diagnostic;

const MAX_DISPATCHES: u64 = 100_000;

const MAX_GPU_BYTES: u64 = 4 << 30;

pub fn check_program(program: &Program) -> Result<(), Diagnostic> {
    for emitter in &program.emitters {
        if let Some(renderer) = emitter
            .renderers
            .iter()
            .find(|renderer| renderer.buffer_bytes(emitter)[2] > MAX_BUFFER_BYTES)
        {
            let message = format!(
                "for this `capacity`, this renderer needs a buffer over the limit of {} MiB",
                MAX_BUFFER_BYTES >> 20
            );
            return Err(Diagnostic::error(&renderer.span, message));
        }
    }
    check_shared_lists(program)?;
    let shared = [
        program.buffers.state,
        program.buffers.atomics,
        program.buffers.shared,
        program.colliders.asset_words,
    ];
    let bytes = program
        .emitters
        .iter()
        .map(|emitter| (emitter.written_at.clone(), emitter.gpu_bytes()));
    if let Some((span, total)) = first_over(
        bytes,
        shared.map(u64::from).iter().sum::<u64>() * 4,
        MAX_GPU_BYTES,
    ) {
        let message = format!(
            "the scene needs {} MiB of GPU memory, and the limit is {} MiB",
            total >> 20,
            MAX_GPU_BYTES >> 20
        );
        return Err(Diagnostic::error(&span, message)
            .note("lower the `capacity` of this emitter, or of those before it"));
    }
    let dispatches = program.schedule.iter().filter_map(|pass| {
        let first = &program.kernels[pass.kernels[0]];
        let emitter = match pass.when {
            When::EmitterRuns(emitter) => emitter,
            _ => first.effect.and(first.emitter)?,
        };
        Some((
            program.emitters[emitter].written_at.clone(),
            dispatches(program, pass),
        ))
    });
    first_over(dispatches, 0, MAX_DISPATCHES).map_or(Ok(()), |(span, total)| {
        let message = format!("a step needs {total} dispatches, and the limit is {MAX_DISPATCHES}");
        Err(Diagnostic::error(&span, message)
            .note("each stage runs `iterations` times in each of the `substeps`"))
    })
}

fn check_shared_lists(program: &Program) -> Result<(), Diagnostic> {
    const MAX_ITEMS: u64 = 16_000_000;
    let mut totals = HashMap::<SharedList, (usize, u64)>::new();
    for emitter in &program.emitters {
        for (renderer, list) in emitter
            .renderers
            .iter()
            .filter_map(|renderer| Some((renderer, renderer.shared_list()?)))
        {
            let what = if list == SharedList::Lights {
                "a scene's lights"
            } else {
                "what is sorted together"
            };
            let (draws, items) = totals.entry(list).or_default();
            *draws += renderer.draws();
            *items += renderer.draws() as u64 * u64::from(renderer.items(emitter));
            let limit = match (*draws > SharedList::MAX_DRAWS, *items > MAX_ITEMS) {
                (true, _) => format!("{} renderers, or parts of meshes", SharedList::MAX_DRAWS),
                (_, true) => format!("a `capacity` of {MAX_ITEMS} in all"),
                _ => continue,
            };
            return Err(Diagnostic::error(
                &renderer.span,
                format!("this is over the limit for {what}: {limit}"),
            ));
        }
    }
    Ok(())
}

fn dispatches(program: &Program, pass: &Pass) -> u64 {
    let iterations = match pass.iterations {
        Iterations::Fixed(count) => count,
        Iterations::Value(index) => program.values[index].count().min(MAX_ITERATIONS),
    };
    let each: u32 = pass
        .kernels
        .iter()
        .map(|kernel| program.kernels[*kernel].dispatch.count())
        .sum();
    u64::from(iterations) * u64::from(each)
}
