//! Generates the code that sets an input before its module runs.

use super::KernelWriter;
use crate::compile::check::{BoundInput, Call, InputValue, Item};
use crate::compile::wgsl::names;
use crate::module::{Scalar, Type};

impl KernelWriter<'_> {
    pub(super) fn set_inputs(&mut self, item: &Item, unit: usize) {
        for input in item.used_inputs() {
            let variable = names::input(unit, &input.name);
            self.set_input(input, &variable, &item.name);
            self.place_input(input, &variable);
        }
    }

    /// Declares the variable and assigns it. A fault in its expression is reported under `module`.
    pub(super) fn set_input(&mut self, input: &BoundInput, variable: &str, module: &str) {
        self.code.variable(variable, &input.ty);
        match &input.value {
            InputValue::Literal(_) => {
                let value = self.params.value(
                    self.plan.values_of(self.spec.emitter).find(input),
                    &input.ty,
                );
                self.statement(format!("{variable} = {value};"));
            }
            InputValue::Expression(call) => {
                self.evaluate(call, variable, &input.ty, &input.path, module)
            }
            InputValue::Random { draw, .. } => {
                let (share, share_type) = (
                    names::input(self.next_unit(), "share"),
                    draw.result.clone().unwrap_or(Type::F32),
                );
                self.code.variable(&share, &share_type);
                self.evaluate(draw, &share, &share_type, &input.path, module);
                let ends = self.plan.values_of(self.spec.emitter).find_ends(input);
                let [low, high] = ends.map(|end| self.params.value(end, &input.ty));
                let value = between(&format!("({low})"), &format!("({high})"), &share, &input.ty);
                self.statement(format!("{variable} = {value};"));
            }
            InputValue::Curve { curve, at } => {
                let time = names::input(self.next_unit(), "at");
                self.code.variable(&time, &Type::F32);
                self.evaluate(at, &time, &Type::F32, &input.path, module);
                let (size, scalar) = input.ty.shape().unwrap_or((1, Scalar::F32));
                let sample = format!(
                    "sample_curve({}, {time}).{}",
                    self.params.list(&curve.words()),
                    &"xyzw"[..size]
                );
                let value = if scalar == Scalar::F32 {
                    sample
                } else {
                    format!("{}(round({sample}))", input.ty.wgsl())
                };
                self.statement(format!("{variable} = {value};"));
            }
        }
    }

    fn evaluate(&mut self, call: &Call, variable: &str, ty: &Type, stream: &str, module: &str) {
        let conversion = match &call.result {
            Some(result) if result == ty => String::new(),
            Some(Type::Scalar(Scalar::I32)) if *ty == Type::U32 => "pl_at_least_zero".into(),
            _ => ty.wgsl(),
        };
        let unit = self.next_unit();
        self.call(
            call,
            unit,
            &format!("{variable} = {conversion}"),
            stream,
            module,
        );
    }
}

/// WGSL for the value at a share of a range. Whole numbers include both ends.
fn between(low: &str, high: &str, share: &str, ty: &Type) -> String {
    let floats = match ty.shape() {
        None | Some((_, Scalar::F32)) => return format!("{low} + ({high} - {low}) * {share}"),
        Some((1, _)) => Type::F32,
        Some((size, _)) => Type::Vector(size, Scalar::F32),
    };
    let (least, most) = (format!("min({low}, {high})"), format!("max({low}, {high})"));
    format!(
        "min({least} + {}(({}({most} - {least}) + 1.0) * {share}), {most})",
        ty.wgsl(),
        floats.wgsl()
    )
}
