//! Turns an input into another form, so that it gives about the same value.

use crate::live::literal;
use crate::module::{Namespace, Scalar, Type};
use crate::program::{Control, InputOutline, StackOutline, Value, ValueId};
use crate::scene::{StackId, quoted};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Value,
    Range,
    Curve,
    Expression,
}

pub const FORMS: [(&str, Form); 4] = [
    ("A value", Form::Value),
    ("A random range", Form::Range),
    ("A curve", Form::Curve),
    ("An expression", Form::Expression),
];

impl Form {
    pub fn of(control: &Control) -> Self {
        match control {
            Control::Value(_) => Self::Value,
            Control::Random { .. } => Self::Range,
            Control::Curve(_) => Self::Curve,
            Control::Expression(_) => Self::Expression,
        }
    }

    /// `stack` is `None` for a user value.
    pub fn suits(self, ty: &Type, stack: Option<&StackOutline>) -> bool {
        let is_numeric = ty.shape().is_some_and(|(_, scalar)| scalar != Scalar::Bool);
        match self {
            Self::Value => true,
            Self::Range => is_numeric && stack.is_some(),
            Self::Curve => is_numeric,
            Self::Expression => stack.is_some(),
        }
    }
}

pub fn words_of(ty: &Type, numbers: impl IntoIterator<Item = f32>) -> Vec<u32> {
    let word = |((_, scalar), number): ((String, Scalar), f32)| match scalar {
        Scalar::F32 => number.to_bits(),
        Scalar::I32 => number.round() as i32 as u32,
        Scalar::U32 | Scalar::Bool => number.round() as u32,
    };
    ty.leaves("").into_iter().zip(numbers).map(word).collect()
}

/// The two values that it goes between. An expression is known only if it has nothing but numbers.
fn ends(input: &InputOutline, ty: &Type, value: impl Fn(ValueId) -> Value) -> [Vec<u32>; 2] {
    match &input.control {
        Control::Value(id) => [*id; 2].map(|id| value(id).words),
        Control::Random { ends, .. } => ends.map(|id| value(id).words),
        Control::Curve(curve) => curve
            .time_range()
            .map(|time| words_of(ty, curve.sample(time).to_array())),
        Control::Expression(code) => {
            let (function, arguments) = code
                .strip_suffix(')')
                .and_then(|call| call.split_once('('))
                .unwrap_or(("", code));
            let numbers: Option<Vec<f32>> = arguments
                .split(',')
                .map(|number| number.trim().trim_end_matches('u').parse().ok())
                .collect();
            let is_constructor = function.is_empty() || function.starts_with("vec");
            match numbers.as_deref() {
                Some(&[low, high]) if function == "random_range" => {
                    [low, high].map(|end| words_of(ty, std::iter::repeat(end)))
                }
                Some(numbers) if is_constructor => {
                    [(); 2].map(|()| words_of(ty, numbers.iter().copied().cycle()))
                }
                _ => [(); 2].map(|()| input.default.clone()),
            }
        }
    }
}

fn wgsl(ty: &Type, words: &[u32]) -> String {
    let number = |(_, scalar): &(String, Scalar), word: u32| match scalar {
        Scalar::F32 => format!("{:?}", f32::from_bits(word)),
        other => literal(&Type::Scalar(*other), &[word], ""),
    };
    let numbers = Vec::from_iter(
        ty.leaves("")
            .iter()
            .zip(words)
            .map(|(leaf, word)| number(leaf, *word)),
    )
    .join(", ");
    if words.len() == 1 {
        numbers
    } else {
        format!("{ty}({numbers})")
    }
}

/// The input in a form, as TOML.
pub fn in_form(
    form: Form,
    input: &InputOutline,
    ty: &Type,
    stack: Option<&StackOutline>,
    value: impl Fn(ValueId) -> Value,
) -> String {
    let ends = ends(input, ty, value);
    let [first, last] = ends
        .each_ref()
        .map(|words| literal(ty, words, input.spelling()));
    match form {
        Form::Value => first,
        Form::Range => format!("{{ random = [{first}, {last}] }}"),
        Form::Curve => {
            let is_own_key = |stack: &StackOutline| {
                stack.inputs.iter().any(|own| own.path == input.path)
                    && stack.writes != Namespace::Surface
            };
            let at = match stack {
                None => "",
                Some(stack) if stack.emitter.is_none() => ", at = \"System.age\"",
                // A new particle's age is always 0.
                Some(stack) if stack.id == Some(StackId::ParticleSpawn) || is_own_key(stack) => {
                    ", at = \"Emitter.loop_age\""
                }
                Some(stack) if matches!(stack.writes, Namespace::Particle | Namespace::Surface) => {
                    ""
                }
                Some(_) => ", at = \"Emitter.loop_age\"",
            };
            format!("{{ curve = [[0, {first}], [1, {last}]]{at} }}")
        }
        Form::Expression => quoted(&match (
            &input.control,
            ends.each_ref().map(|words| wgsl(ty, words)),
        ) {
            (Control::Random { .. }, [low, high]) if *ty == Type::F32 => {
                format!("random_range({low}, {high})")
            }
            (_, [first, _]) => first,
        }),
    }
}
