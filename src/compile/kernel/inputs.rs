//! Gives an input its value before a module runs.

use super::Writer;
use crate::compile::bind::{BoundInput, Source};
use crate::compile::names;
use crate::compile::probe::Call;
use crate::compile::program::Track;
use crate::compile::types::{Scalar, Type};

impl Writer<'_> {
    /// Declares the variable and assigns it. A fault on the way blames `module`.
    pub(super) fn set_input(&mut self, input: &BoundInput, variable: &str, module: &str) {
        self.code.variable(variable, &input.ty);
        match &input.source {
            Source::Literal(_) => {
                let value = self.params.value(self.plan.value_index[&input.path], &input.ty);
                self.say(format!("{variable} = {value};"));
            }
            Source::Expression(call) => self.evaluate(call, variable, &input.ty, &input.path, module),
            Source::Curve { track, at } => {
                let time = names::input(self.next_unit(), "at");
                self.code.variable(&time, &Type::F32);
                self.evaluate(at, &time, &Type::F32, &input.path, module);
                let (size, scalar) = input.ty.shape().unwrap_or((1, Scalar::F32));
                let sample =
                    format!("sample_curve({}, {time}).{}", self.params.list(&curve_words(track)), &"xyzw"[..size]);
                let value =
                    if scalar == Scalar::F32 { sample } else { format!("{}(round({sample}))", input.ty.wgsl()) };
                self.say(format!("{variable} = {value};"));
            }
        }
    }

    fn evaluate(&mut self, call: &Call, variable: &str, ty: &Type, stream: &str, module: &str) {
        let conversion = if call.result.as_ref() == Some(ty) { String::new() } else { ty.wgsl() };
        let unit = self.next_unit();
        self.call(call, unit, &format!("{variable} = {conversion}"), stream, module);
    }
}

/// Two `vec4u` for each key: its time with the number of keys, and its value.
fn curve_words(Track(keys): &Track) -> Vec<u32> {
    let words = keys.iter().flat_map(|(time, value)| {
        let component = |index: usize| value.get(index).map_or(0, |number| number.to_bits());
        [time.to_bits(), keys.len() as u32, 0, 0, component(0), component(1), component(2), component(3)]
    });
    words.collect()
}
