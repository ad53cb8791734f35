//! A capacity that a steady rate of births overflows.

use crate::compile::check::{BoundInput, Checked, CheckedEmitter, InputValue, Item, Symbols};
use crate::module::lex;
use crate::scene::{Looping, StackId};
use crate::source::Diagnostic;

/// The mean of a number that is a literal, a range or a user value.
fn mean(input: &BoundInput, symbols: &Symbols) -> Option<f64> {
    let number = |words: &[u32]| f64::from(f32::from_bits(words[0]));
    match &input.value {
        InputValue::Literal(words) => Some(number(words)),
        InputValue::Random {
            ends: [low, high], ..
        } => Some(number(low).midpoint(number(high))),
        InputValue::Expression(call) => {
            let tokens = lex(&call.linked.unit.root().snippet.text);
            match Vec::from_iter(tokens.iter().map(|token| token.text))[..] {
                ["random_range", "(", low, ",", high, ")"] => {
                    Some(low.parse::<f64>().ok()?.midpoint(high.parse().ok()?))
                }
                ["User", ".", name] => {
                    let value = &symbols.user_values[symbols.user.find(name)?.index()];
                    value.curve.is_none().then(|| number(&value.words))
                }
                _ => None,
            }
        }
        InputValue::Curve { .. } => None,
    }
}

/// How long births go on without a pause.
fn unbroken_time(
    Looping {
        duration,
        loops,
        delay,
    }: Looping,
) -> f64 {
    duration.map_or(f64::INFINITY, |seconds| {
        seconds * if delay == 0.0 { f64::from(loops) } else { 1.0 }
    })
}

pub fn too_small(checked: &Checked, emitter: &CheckedEmitter) -> Option<Diagnostic> {
    let input_of = |item: &Item, module: &str, name: &str| {
        let input = item.inputs.iter().find(|input| input.name == name)?;
        mean(input, &checked.symbols)
            .filter(|_| item.standard_name().is_some_and(|found| found == module))
    };
    let items = || emitter.stacks.iter().flat_map(|stack| stack.enabled());
    // A particle that can die early, or whose age a module changes, has no known life.
    let mut affecting = items().filter(|item| {
        ["lifetime", "alive", "age"]
            .iter()
            .any(|name| item.writes(name))
    });
    let lifetime = input_of(affecting.next()?, "initialize", "lifetime")
        .filter(|_| affecting.next().is_none())?;
    let spawning = || emitter.stack(StackId::EmitterUpdate).enabled();
    let sets_count = |item: &Item| {
        item.call
            .writes
            .iter()
            .any(|(_, name)| name == "spawn_count")
    };
    if spawning().any(|item| sets_count(item) && item.standard_name().is_none()) {
        return None;
    }
    let rate: f64 = spawning()
        .filter_map(|item| input_of(item, "spawn_rate", "rate"))
        .map(|rate| rate.max(0.0))
        .sum();
    let timeline = checked.timelines[emitter.id];
    let until_stop = timeline
        .stop
        .map_or(f64::INFINITY, |stop| stop - timeline.start);
    let in_system =
        unbroken_time(checked.scene.looping).min(match checked.scene.looping.duration {
            Some(duration) if timeline.start > 0.0 => duration - timeline.start,
            _ => f64::INFINITY,
        });
    let seconds = lifetime
        .min(until_stop)
        .min(unbroken_time(timeline.looping))
        .min(in_system);
    let written = &emitter.written;
    // The factor absorbs the rounding of a lifetime such as 0.1.
    let needed = (rate * seconds * 0.999999).ceil() * f64::from(written.links().unwrap_or(1));
    let span = Some(&written.capacity.span)
        .filter(|span| !span.file.standard || written.written_at.file.standard);
    (needed > f64::from(written.capacity.value)).then(|| {
        let message = format!(
            "`{}` has a `capacity` of {}, but {} births a second for {} s need {needed}, so births are dropped; raise it, or lower the rate or the lifetime",
            written.name.value, written.capacity.value, rate as f32, seconds as f32
        );
        Diagnostic::warning(span.unwrap_or(&written.written_at), message)
    })
}
