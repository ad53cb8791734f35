//! Warns about emitters and bursts that lie outside the time in which they could spawn.

use super::emitter::CheckedEmitter;
use super::stack::InputValue;
use crate::program::first_step_from;
use crate::scene::{Scene, StackId};
use crate::source::{Diagnostic, Diagnostics};

pub fn check(scene: &Scene, emitter: &CheckedEmitter, sink: &mut Diagnostics) {
    let (written, relocation) = (&emitter.written, &scene.emitters[emitter.id].relocation);
    let steps = |seconds: f64| first_step_from(seconds, scene.step_rate);
    let since_start = |end: u32| end.saturating_sub(steps(written.start));
    let ends = [
        (
            written
                .looping
                .duration
                .map(|seconds| steps(seconds).max(1)),
            "the emitter's `duration`",
        ),
        (
            written
                .stop
                .as_ref()
                .map(|stop| since_start(steps(stop.value))),
            "the emitter's `stop`",
        ),
        (
            scene
                .looping
                .duration
                .map(|seconds| since_start(steps(seconds).max(1))),
            "the system's `duration`",
        ),
    ];
    let Some((length, key)) = ends
        .into_iter()
        .filter_map(|(length, key)| Some((length?, key)))
        .min()
    else {
        return;
    };
    if length == 0 {
        let message = format!(
            "`{}` never spawns, because {key} leaves no step after its `start`",
            written.name.value
        );
        return sink.push(Diagnostic::warning(
            &relocation.apply(&written.written_at),
            message,
        ));
    }
    let items = [StackId::EmitterSpawn, StackId::EmitterUpdate]
        .into_iter()
        .flat_map(|id| emitter.stack(id).enabled());
    for (item, input) in items.flat_map(|item| item.inputs.iter().map(move |input| (item, input))) {
        let InputValue::Literal(words) = &input.value else {
            continue;
        };
        let time = f32::from_bits(words[0]);
        if input.hints.is_loop_time
            && f64::from(time) * scene.step_rate * 1.000001 >= f64::from(length)
        {
            let span = input
                .save_location
                .as_ref()
                .map_or(&item.span, |location| location.span());
            let end = (f64::from(length) / scene.step_rate) as f32;
            let message = format!(
                "`{}` never fires: its `{}` is {time} s, and {key} ends the spawning after {end} s",
                item.name, input.name
            );
            sink.push(
                Diagnostic::warning(&relocation.apply(span), message)
                    .note("the time counts from the start of the emitter's loop"),
            );
        }
    }
}
