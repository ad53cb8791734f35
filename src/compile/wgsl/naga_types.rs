//! Converts naga's types to those of attributes and inputs.

use std::sync::Arc;

use super::names;
use crate::module::{Scalar, Struct, Type};

impl Scalar {
    fn from_naga(scalar: naga::Scalar) -> Option<Self> {
        [
            (naga::Scalar::F32, Self::F32),
            (naga::Scalar::I32, Self::I32),
            (naga::Scalar::U32, Self::U32),
            (naga::Scalar::BOOL, Self::Bool),
        ]
        .into_iter()
        .find_map(|(theirs, ours)| (theirs == scalar).then_some(ours))
    }
}

impl Type {
    /// `None` for what is not plain data: pointers, atomics, textures, arrays without a length.
    pub fn from_naga(
        module: &naga::Module,
        inner: &naga::TypeInner,
        name: Option<&str>,
    ) -> Option<Self> {
        let nested = |handle: naga::Handle<naga::Type>| {
            Self::from_naga(
                module,
                &module.types[handle].inner,
                module.types[handle].name.as_deref(),
            )
        };
        Some(match *inner {
            naga::TypeInner::Scalar(scalar) => Self::Scalar(Scalar::from_naga(scalar)?),
            naga::TypeInner::Vector { size, scalar } => {
                Self::Vector(size as usize, Scalar::from_naga(scalar)?)
            }
            naga::TypeInner::Matrix {
                columns,
                rows,
                scalar: naga::Scalar::F32,
            } => Self::Matrix {
                columns: columns as usize,
                rows: rows as usize,
            },
            naga::TypeInner::Array {
                base,
                size: naga::ArraySize::Constant(length),
                ..
            } => Self::Array(Arc::new(nested(base)?), length.get() as usize),
            naga::TypeInner::Struct { ref members, .. } => {
                let members = members
                    .iter()
                    .map(|member| Some((member.name.clone()?, nested(member.ty)?)));
                let name = names::demangle(name.unwrap_or("struct"));
                Self::Struct(Arc::new(Struct {
                    name,
                    members: members.collect::<Option<_>>()?,
                }))
            }
            _ => return None,
        })
    }
}
