//! One emitter's state as the values of its prim's attributes.

use std::collections::BTreeSet;
use std::ops::Range;

use glam::{Quat, Vec3};

use super::names::{identifiers, quoted};
use crate::module::{Scalar, Type};
use crate::program::{Column, Emitter, Program};
use crate::scene::EmitterId;
use crate::sim::{Report, Space};

/// The attributes that USD has a place of its own for, if they have these types.
const STANDARD: [(&str, Type); 4] = [
    ("position", Type::VEC3),
    ("velocity", Type::VEC3),
    ("size", Type::F32),
    ("color", Type::VEC4),
];
const PER_VERTEX: &str = "interpolation = \"vertex\"";

/// What a stage needs, with the `chosen` attributes, or else with all that are stored.
pub fn attributes_to_read(program: &Program, chosen: Option<&[String]>) -> Vec<String> {
    let stored = program
        .emitters
        .iter()
        .flat_map(|emitter| emitter.layout.stored())
        .filter(|column| !column.on_demand);
    let mut names = chosen.map_or_else(
        || stored.map(|column| column.name.clone()).collect(),
        |chosen| BTreeSet::from_iter(chosen.iter().cloned()),
    );
    names.extend(STANDARD.map(|(name, _)| name.into()));
    names.extend(
        program
            .emitters
            .iter()
            .flat_map(|emitter| [&emitter.parent_attribute, &emitter.broken_attribute])
            .flatten()
            .cloned(),
    );
    names.into_iter().collect()
}

pub struct Value {
    pub declaration: String,
    /// Empty, or in brackets after a space.
    pub metadata: String,
    /// The array's, with commas between them.
    pub elements: String,
}

struct Primvar {
    /// As the user knows it.
    name: String,
    ty: String,
    elements: Vec<String>,
}

fn number(scalar: Scalar, word: u32) -> String {
    match scalar {
        Scalar::F32 => format!("{:?}", f32::from_bits(word)).to_lowercase(),
        Scalar::I32 => word.cast_signed().to_string(),
        Scalar::U32 | Scalar::Bool => word.to_string(),
    }
}

fn element(scalar: Scalar, words: &[u32]) -> String {
    match words {
        [word] => number(scalar, *word),
        _ => format!(
            "({})",
            Vec::from_iter(words.iter().map(|word| number(scalar, *word))).join(", ")
        ),
    }
}

fn floats(numbers: &[f32]) -> String {
    element(Scalar::F32, bytemuck::cast_slice(numbers))
}

fn value(declaration: &str, metadata: &str, elements: impl Iterator<Item = String>) -> Value {
    Value {
        declaration: declaration.into(),
        metadata: if metadata.is_empty() {
            String::new()
        } else {
            format!(" ({metadata})")
        },
        elements: Vec::from_iter(elements).join(", "),
    }
}

pub struct Sample<'a> {
    emitter: &'a Emitter,
    columns: &'a [(&'a Column, Vec<u32>)],
    /// The particle of each vertex, with its space.
    vertices: Vec<(usize, Space)>,
    /// The vertices of each curve.
    counts: Vec<usize>,
}

impl<'a> Sample<'a> {
    pub fn new(report: &'a Report<'a>, id: EmitterId) -> Self {
        let (program, count) = (report.simulation.program(), report.alive(id));
        let mut sample = Self {
            emitter: &program.emitters[id],
            columns: &report.particles[id],
            vertices: Vec::new(),
            counts: Vec::new(),
        };
        let (curves, spaces) = (sample.curves(count), report.status.spaces(program, id));
        let placed = |particle: usize| {
            (
                particle,
                spaces
                    .get(&sample.instance(particle))
                    .copied()
                    .unwrap_or(Space::WORLD),
            )
        };
        let vertices = curves.as_ref().map_or_else(
            || (0..count).map(placed).collect(),
            |curves| curves.iter().flatten().copied().map(placed).collect(),
        );
        (sample.vertices, sample.counts) =
            (vertices, curves.iter().flatten().map(Vec::len).collect());
        sample
    }

    fn words(&self, name: &str, particle: usize) -> Option<&'a [u32]> {
        let (column, words) = self
            .columns
            .iter()
            .find(|(column, _)| column.name == name)?;
        Some(&words[particle * column.default.len()..][..column.default.len()])
    }

    fn instance(&self, particle: usize) -> u32 {
        self.emitter
            .instance_column()
            .and_then(|column| self.words(&column.name, particle))
            .map_or(0, |words| words[0])
    }

    fn is_standard(column: &Column) -> bool {
        STANDARD
            .iter()
            .any(|(name, ty)| column.name == *name && column.ty == *ty)
    }

    /// One of `STANDARD`. A declaration of another type leaves only the `default`.
    fn standard<const N: usize>(&self, name: &str, particle: usize, default: f32) -> [f32; N] {
        let is_usable = self
            .columns
            .iter()
            .any(|(column, _)| column.name == name && Self::is_standard(column));
        std::array::from_fn(|at| {
            self.words(name, particle)
                .filter(|_| is_usable)
                .map_or(default, |words| f32::from_bits(words[at]))
        })
    }

    /// The particles of each curve, if the emitter has chains. A curve ends at a broken link and at the end
    /// of a sheet's row, and a branch starts at its parent.
    fn curves(&self, count: usize) -> Option<Vec<Vec<usize>>> {
        let (links, columns) = (
            self.emitter.links? as usize,
            self.emitter.chain_shape.columns as usize,
        );
        let word = |name: &Option<String>, particle: usize| {
            Some(self.words(name.as_ref()?, particle)?[0] as usize)
        };
        let mut curves: Vec<Vec<usize>> = Vec::new();
        for particle in 0..count {
            let link = particle % links;
            let is_linked = link > 0
                && (columns <= 1 || link % columns > 0)
                && word(&self.emitter.broken_attribute, particle).unwrap_or(0) == 0;
            let parent = is_linked.then(|| {
                particle - link + word(&self.emitter.parent_attribute, particle).unwrap_or(link - 1)
            });
            match curves
                .last_mut()
                .filter(|curve| curve.last() == parent.as_ref())
            {
                Some(curve) => curve.push(particle),
                None => curves.push(parent.into_iter().chain([particle]).collect()),
            }
        }
        // A curve needs two vertices.
        curves
            .iter_mut()
            .filter(|curve| curve.len() == 1)
            .for_each(|curve| curve.push(curve[0]));
        Some(curves)
    }

    /// The same attributes in each state, in the same order.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        let each = |text: &dyn Fn(usize, &Space) -> String| {
            Vec::from_iter(
                self.vertices
                    .iter()
                    .map(|(particle, space)| text(*particle, space)),
            )
            .into_iter()
        };
        let vector = |name: &str, particle: usize| Vec3::from(self.standard(name, particle, 0.0));
        let width = |particle: usize, space: &Space| {
            self.standard::<1>("size", particle, 0.1)[0].abs() * space.size_scale
        };
        let color = |particle: usize| self.standard::<4>("color", particle, 1.0);
        let id = |particle: usize| {
            u64::from(self.instance(particle)) << 32
                | u64::from(
                    self.words(&self.emitter.layout.id().name, particle)
                        .map_or(0, |words| words[0]),
                )
        };
        let extent = [
            (-0.5, Vec3::min as fn(Vec3, Vec3) -> Vec3),
            (0.5, Vec3::max),
        ]
        .map(|(side, pick)| {
            let corners = self.vertices.iter().map(|(particle, space)| {
                space.point(vector("position", *particle)) + side * width(*particle, space)
            });
            floats(corners.reduce(pick).unwrap_or_default().as_ref())
        });
        let has_curves = self.emitter.links.is_some();
        let standard = [
            value("float3[] extent", "", extent.into_iter()),
            value(
                "point3f[] points",
                "",
                each(&|particle, space| floats(space.point(vector("position", particle)).as_ref())),
            ),
            // Curves have no ids in USD's schema.
            value(
                if has_curves {
                    "custom int64[] ids"
                } else {
                    "int64[] ids"
                },
                "",
                each(&|particle, _| id(particle).to_string()),
            ),
            value(
                "vector3f[] velocities",
                "",
                each(&|particle, space| {
                    floats(
                        space
                            .velocity(vector("position", particle), vector("velocity", particle))
                            .as_ref(),
                    )
                }),
            ),
            value(
                "float[] widths",
                PER_VERTEX,
                each(&|particle, space| floats(&[width(particle, space)])),
            ),
            value(
                "color3f[] primvars:displayColor",
                PER_VERTEX,
                each(&|particle, _| floats(&color(particle)[..3])),
            ),
            value(
                "float[] primvars:displayOpacity",
                PER_VERTEX,
                each(&|particle, _| floats(&color(particle)[3..])),
            ),
        ];
        let counts = has_curves.then(|| {
            value(
                "int[] curveVertexCounts",
                "",
                self.counts.iter().map(usize::to_string),
            )
        });
        standard.into_iter().chain(counts).chain(self.primvars())
    }

    /// An attribute of a type that USD lacks becomes one primvar for each of its numbers.
    fn primvars_of(&self, column: &Column, words: &[u32]) -> Vec<Primvar> {
        let size = column.default.len();
        let each = |text: &dyn Fn(&[u32], &Space) -> String| {
            let vertices = self.vertices.iter();
            Vec::from_iter(
                vertices.map(|(particle, space)| text(&words[particle * size..][..size], space)),
            )
        };
        let primvar = |name: String, scalar: Scalar, range: Range<usize>| {
            let mut ty = String::from(["float", "int", "uint", "bool"][scalar as usize]);
            if range.len() > 1 {
                ty += &range.len().to_string();
            }
            let elements = each(&|words, _| element(scalar, &words[range.clone()]));
            Primvar { name, ty, elements }
        };
        // Blender reads neither `float4` nor `uint`, and on points it drops the primvars after one. So the
        // two built-in attributes that most stages hold get types that it reads.
        let name = column.name.clone();
        if name == "orientation" && column.ty == Type::VEC4 {
            let elements = each(&|words, space| {
                let own = Quat::from_slice(bytemuck::cast_slice(words));
                let [x, y, z, w] = space.orientation(own).to_array();
                floats(&[w, x, y, z])
            });
            return vec![Primvar {
                name,
                ty: "quatf".into(),
                elements,
            }];
        }
        if self.emitter.instance_column() == Some(column) {
            return vec![primvar(name, Scalar::I32, 0..1)];
        }
        match column.ty.shape() {
            Some((1, scalar) | (_, scalar @ (Scalar::F32 | Scalar::I32))) => {
                vec![primvar(name, scalar, 0..size)]
            }
            _ => (column.ty.leaves(&name).into_iter().enumerate())
                .map(|(at, (name, scalar))| primvar(name, scalar, at..at + 1))
                .collect(),
        }
    }

    fn primvars(&self) -> Vec<Value> {
        let primvars = Vec::from_iter(
            self.columns
                .iter()
                .filter(|(column, _)| {
                    !Self::is_standard(column) && *column != self.emitter.layout.id()
                })
                .flat_map(|(column, words)| self.primvars_of(column, words)),
        );
        let names = identifiers(
            &Vec::from_iter(primvars.iter().map(|primvar| primvar.name.as_str())),
            &[
                "displayColor",
                "displayOpacity",
                "indices",
                "widths",
                "normals",
            ],
        );
        let declared = |(Primvar { name, ty, elements }, identifier)| {
            value(
                &format!("{ty}[] primvars:{identifier}"),
                &format!("{PER_VERTEX}; displayName = {}", quoted(&name)),
                elements.into_iter(),
            )
        };
        primvars.into_iter().zip(names).map(declared).collect()
    }
}
