//! Warns about emitters and bursts that lie outside the time in which they could spawn.

use super::emitter::CheckedEmitter;
use super::stack::InputValue;
use super::symbols::Symbols;
use crate::module::Type;
use crate::program::first_step_from;
use crate::scene::{Scene, StackId, Timeline, TimelineKey};
use crate::source::{Diagnostic, Diagnostics, Span};

/// Returns the emitter's timeline, with the user values filled in.
pub fn check(
    scene: &Scene,
    emitter: &CheckedEmitter,
    symbols: &Symbols,
    sink: &mut Diagnostics,
) -> Timeline {
    let mut timeline = emitter.written.timeline;
    for (key, name) in &emitter.written.user_times {
        let span = scene.emitters[emitter.id].relocation.apply(&name.span);
        match sink
            .accept(user_time(*key, &name.value, &span, symbols))
            .flatten()
        {
            Some(word) => timeline = timeline.with_user_value(*key, word),
            None => return timeline,
        }
    }
    if emitter.written.enabled {
        warn_of_what_never_spawns(scene, emitter, timeline, sink);
    }
    timeline
}

/// `None` if the user value has an error of its own, or a missing scene would give it.
fn user_time(
    key: TimelineKey,
    name: &str,
    span: &Span,
    symbols: &Symbols,
) -> Result<Option<u32>, Diagnostic> {
    let Some(id) = symbols.user.find(name) else {
        let error = Diagnostic::error(
            span,
            format!("`User.{name}` is not in the scene's `[user]` table"),
        );
        let is_excused = symbols.user.is_open || symbols.user.broken.contains(name);
        return if is_excused {
            Ok(None)
        } else {
            Err(error.suggest(name, symbols.user.names()))
        };
    };
    let value = &symbols.user_values[id.index()];
    let found = match f32::from_bits(value.words[0]) {
        _ if value.curve.is_some() => "a curve".into(),
        _ if value.ty != Type::F32 => format!("`{}`", value.ty),
        seconds if seconds < 0.0 => format!("{seconds}"),
        _ => return Ok(Some(value.words[0])),
    };
    let message = format!(
        "`{}` must be a number of seconds from 0 up, but `User.{name}` is {found}",
        key.name()
    );
    Err(Diagnostic::error(span, message))
}

fn warn_of_what_never_spawns(
    scene: &Scene,
    emitter: &CheckedEmitter,
    timeline: Timeline,
    sink: &mut Diagnostics,
) {
    let (written, relocation) = (&emitter.written, &scene.emitters[emitter.id].relocation);
    let steps = |seconds: f64| first_step_from(seconds, scene.step_rate);
    let since_start = |end: u32| end.saturating_sub(steps(timeline.start));
    let ends = [
        (
            timeline
                .looping
                .duration
                .map(|seconds| steps(seconds).max(1)),
            "the emitter's `duration`",
        ),
        (
            timeline.stop.map(|stop| since_start(steps(stop))),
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
            let span = input.written_at.as_ref().unwrap_or(&item.span);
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
