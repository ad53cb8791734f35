//! The types of attributes and inputs. A value of any of them is a flat list of 32-bit words.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::PREFIX;

/// The size of the largest attribute or input.
pub const MAX_WORDS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    F32,
    I32,
    U32,
    Bool,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Type {
    Scalar(Scalar),
    Vector(usize, Scalar),
    Matrix { columns: usize, rows: usize },
    Array(Arc<Type>, usize),
    Struct(Arc<Struct>),
}

/// Names are private to a file, so two structs are the same type when their members are.
#[derive(Debug)]
pub struct Struct {
    pub name: String,
    pub members: Vec<(String, Type)>,
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.members == other.members
    }
}

impl Hash for Struct {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.members.hash(state);
    }
}

impl Scalar {
    pub fn name(self) -> &'static str {
        ["f32", "i32", "u32", "bool"][self as usize]
    }

    /// WGSL that gives the word of a value of this type.
    pub fn encode(self, value: &str) -> String {
        match self {
            Self::U32 => value.into(),
            Self::Bool => format!("u32({value})"),
            Self::F32 | Self::I32 => format!("bitcast<u32>({value})"),
        }
    }

    /// WGSL that gives the value of a word.
    pub fn decode(self, word: &str) -> String {
        match self {
            Self::U32 => word.into(),
            Self::Bool => format!("({word} != 0u)"),
            Self::F32 | Self::I32 => format!("bitcast<{}>({word})", self.name()),
        }
    }

    fn literal(self, word: u32) -> String {
        match self {
            // The shortest decimal for the largest f32 is above it, which WGSL does not allow.
            Self::F32 if f32::from_bits(word).abs() == f32::MAX => {
                format!("{}0x1.fffffep+127f", if word >> 31 == 1 { "-" } else { "" })
            }
            Self::F32 => format!("{:?}f", f32::from_bits(word)),
            Self::I32 => format!("i32({})", word as i32),
            Self::U32 => format!("{word}u"),
            Self::Bool => (word != 0).to_string(),
        }
    }

    pub fn number(self, word: u32) -> f64 {
        match self {
            Self::F32 => f32::from_bits(word).into(),
            Self::I32 => (word as i32).into(),
            Self::U32 | Self::Bool => word.into(),
        }
    }
}

impl Type {
    pub const F32: Self = Self::Scalar(Scalar::F32);
    pub const U32: Self = Self::Scalar(Scalar::U32);
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);
    pub const VEC2: Self = Self::Vector(2, Scalar::F32);
    pub const VEC3: Self = Self::Vector(3, Scalar::F32);
    pub const VEC4: Self = Self::Vector(4, Scalar::F32);

    pub fn words(&self) -> usize {
        match self {
            Self::Scalar(_) => 1,
            Self::Vector(size, _) => *size,
            Self::Matrix { columns, rows } => columns * rows,
            Self::Array(element, length) => element.words().saturating_mul(*length),
            Self::Struct(definition) => definition
                .members
                .iter()
                .fold(0, |sum, (_, ty)| sum.saturating_add(ty.words())),
        }
    }

    /// For a scalar or a vector: how many components it has, and their type.
    pub fn shape(&self) -> Option<(usize, Scalar)> {
        match *self {
            Self::Scalar(scalar) => Some((1, scalar)),
            Self::Vector(size, scalar) => Some((size, scalar)),
            _ => None,
        }
    }

    /// Its direct parts, each with the WGSL that selects it, such as `.x` or `[2]`.
    pub fn parts(&self) -> Vec<(String, Type)> {
        let indexed = |ty: Type, count: usize| {
            (0..count)
                .map(|index| (format!("[{index}]"), ty.clone()))
                .collect()
        };
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::Vector(size, scalar) => "xyzw"
                .chars()
                .take(*size)
                .map(|c| (format!(".{c}"), Self::Scalar(*scalar)))
                .collect(),
            Self::Matrix { columns, rows } => indexed(Self::Vector(*rows, Scalar::F32), *columns),
            Self::Array(element, length) => indexed(Type::clone(element), *length),
            Self::Struct(definition) => definition
                .members
                .iter()
                .map(|(name, ty)| (format!(".{name}"), ty.clone()))
                .collect(),
        }
    }

    /// For each word of `value`: the WGSL that selects it, and its type.
    pub fn leaves(&self, value: &str) -> Vec<(String, Scalar)> {
        match self {
            Self::Scalar(scalar) => vec![(value.into(), *scalar)],
            _ => self
                .parts()
                .iter()
                .flat_map(|(selector, ty)| ty.leaves(&format!("{value}{selector}")))
                .collect(),
        }
    }

    /// WGSL that builds a value from an expression for each of its scalars in turn.
    pub fn construct(&self, next: &mut dyn FnMut(Scalar) -> String) -> String {
        match self {
            Self::Scalar(scalar) => next(*scalar),
            _ => {
                let parts: Vec<String> = self
                    .parts()
                    .iter()
                    .map(|(_, ty)| ty.construct(next))
                    .collect();
                format!("{}({})", self.wgsl(), parts.join(", "))
            }
        }
    }

    /// WGSL that builds a value from an expression for each of its words.
    pub fn decode(&self, word: impl Fn(usize) -> String) -> String {
        let mut indices = 0..;
        self.construct(&mut |scalar| scalar.decode(&word(indices.next().unwrap_or(0))))
    }

    pub fn literal(&self, words: &[u32]) -> String {
        if words.iter().all(|word| *word == 0) {
            return format!("{}()", self.wgsl());
        }
        let mut words = words.iter();
        self.construct(&mut |scalar| scalar.literal(*words.next().unwrap_or(&0)))
    }

    /// Its name in generated code, where a struct is named after its members.
    pub fn wgsl(&self) -> String {
        match self {
            Self::Array(element, length) => format!("array<{}, {length}>", element.wgsl()),
            Self::Struct(definition) => {
                let mut hasher = DefaultHasher::new();
                definition.hash(&mut hasher);
                format!("{PREFIX}struct_{:016x}", hasher.finish())
            }
            _ => self.to_string(),
        }
    }

    /// The struct types in it, itself included.
    pub fn structs(&self) -> Vec<Type> {
        match self {
            Self::Array(element, _) => element.structs(),
            Self::Struct(definition) => definition
                .members
                .iter()
                .flat_map(|(_, ty)| ty.structs())
                .chain([self.clone()])
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => f.write_str(scalar.name()),
            Self::Vector(size, Scalar::Bool) => write!(f, "vec{size}<bool>"),
            Self::Vector(size, scalar) => write!(f, "vec{size}{}", &scalar.name()[..1]),
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}f"),
            Self::Array(element, length) => write!(f, "array<{element}, {length}>"),
            Self::Struct(definition) => f.write_str(&definition.name),
        }
    }
}
