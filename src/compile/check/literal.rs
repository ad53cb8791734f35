//! Gives a scene's literals their types.

use crate::module::{Scalar, Type};
use crate::scene::Literal;

/// The words of a literal as a value of `ty`. The error completes "it …".
pub fn to_words(literal: &Literal, ty: &Type) -> Result<Vec<u32>, String> {
    let mismatch = || format!("takes {}, not {}", expectation(ty), description(literal));
    match (literal, ty) {
        (Literal::Bool(flag), Type::Scalar(Scalar::Bool)) => Ok(vec![u32::from(*flag)]),
        (Literal::Number(number), Type::Scalar(scalar)) => match scalar {
            Scalar::F32 if (*number as f32).is_finite() => Ok(vec![(*number as f32).to_bits()]),
            Scalar::U32 if f64::from(*number as u32) == *number => Ok(vec![*number as u32]),
            Scalar::I32 if f64::from(*number as i32) == *number => Ok(vec![*number as i32 as u32]),
            _ => Err(mismatch()),
        },
        (Literal::Color(rgba), Type::Vector(size @ (3 | 4), Scalar::F32)) => {
            Ok(rgba[..*size].iter().map(|c| c.to_bits()).collect())
        }
        (Literal::Array(flat), Type::Matrix { .. }) if flat.len() == ty.words() => {
            concat(flat.iter().map(|number| to_words(number, &Type::F32)))
        }
        (Literal::Array(elements), Type::Vector(..) | Type::Matrix { .. } | Type::Array(..))
            if elements.len() == ty.parts().len() =>
        {
            concat(
                elements
                    .iter()
                    .zip(ty.parts())
                    .map(|(element, (_, ty))| to_words(element, &ty)),
            )
        }
        (Literal::Struct(given), Type::Struct(definition))
            if given.len() == definition.members.len() =>
        {
            concat(definition.members.iter().map(|(name, ty)| {
                to_words(
                    &given
                        .iter()
                        .find(|(key, _)| key == name)
                        .ok_or_else(mismatch)?
                        .1,
                    ty,
                )
            }))
        }
        _ => Err(mismatch()),
    }
}

impl Type {
    /// Builds a literal of this type from one number per word.
    pub fn literal_of(&self, numbers: &mut impl Iterator<Item = f64>) -> Literal {
        let parts = self
            .parts()
            .into_iter()
            .map(|(selector, part)| (selector[1..].to_owned(), part.literal_of(numbers)));
        match self {
            Self::Scalar(Scalar::Bool) => {
                Literal::Bool(numbers.next().is_some_and(|number| number != 0.0))
            }
            Self::Scalar(_) => Literal::Number(numbers.next().unwrap_or(0.0)),
            Self::Struct(_) => Literal::Struct(parts.collect()),
            _ => Literal::Array(parts.map(|(_, part)| part).collect()),
        }
    }
}

fn concat(parts: impl Iterator<Item = Result<Vec<u32>, String>>) -> Result<Vec<u32>, String> {
    Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The type of a literal that no declaration describes.
pub fn natural_type(literal: &Literal) -> Option<Type> {
    match literal {
        Literal::Number(_) => Some(Type::F32),
        Literal::Bool(_) => Some(Type::BOOL),
        Literal::Color(_) => Some(Type::VEC4),
        Literal::Array(elements) => match (natural_type(elements.first()?)?, elements.len()) {
            (Type::Scalar(scalar), size @ 2..=4) => Some(Type::Vector(size, scalar)),
            (element, length) => Some(Type::Array(element.into(), length)),
        },
        Literal::Struct(_) => None,
    }
}

fn expectation(ty: &Type) -> String {
    match ty {
        Type::Scalar(Scalar::F32) => "a number".into(),
        Type::Scalar(Scalar::I32) => "a whole number".into(),
        Type::Scalar(Scalar::U32) => "a whole number from 0 to 4294967295".into(),
        Type::Scalar(Scalar::Bool) => "`true` or `false`".into(),
        Type::Struct(definition) => {
            format!(
                "a table of {}",
                crate::source::quoted_list(
                    definition.members.iter().map(|(name, _)| name.as_str())
                )
            )
        }
        _ => format!("an array of {}", ty.parts().len()),
    }
}

fn description(literal: &Literal) -> String {
    match literal {
        Literal::Number(number) => format!("`{number}`"),
        Literal::Bool(flag) => format!("`{flag}`"),
        Literal::Color(_) => "a colour".into(),
        Literal::Array(elements) => format!("an array of {}", elements.len()),
        Literal::Struct(members) => {
            format!(
                "a table of {}",
                crate::source::quoted_list(members.iter().map(|(name, _)| name.as_str()))
            )
        }
    }
}
