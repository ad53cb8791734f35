//! Wavefront OBJ. The crates for it reject or misread common forms, such as continued lines and
//! colours with alpha.

use glam::{Vec2, Vec3, Vec4};

use super::{Face, Vertex};
use crate::color::srgb_to_linear;
use crate::source::decode;

/// A face's corner: its vertex, and perhaps its texture coordinates and its normal, from 0.
type Corner = (usize, Option<usize>, Option<usize>);

#[derive(Default)]
struct Model {
    positions: Vec<Vec3>,
    /// In sRGB. Each is empty, or has three or four channels.
    colors: Vec<Vec<f32>>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    /// Each with its line and its material.
    polygons: Vec<(usize, u32, Vec<Corner>)>,
    material: Option<u32>,
    read: Obj,
}

#[derive(Default)]
pub struct Obj {
    pub(super) faces: Vec<Face>,
    /// The names of its MTL files, and of the materials that its faces use.
    pub libraries: Vec<String>,
    pub materials: Vec<String>,
}

impl Model {
    fn add(&mut self, statement: &str, line: usize) -> Result<(), &'static str> {
        let mut words = statement.split_whitespace();
        let keyword = words.next().unwrap_or("");
        let rest = statement.trim()[keyword.len()..].trim();
        let numbers = || {
            words
                .clone()
                .map(str::parse)
                .collect::<Result<Vec<f32>, _>>()
                .map_err(|_| "it has a word for a number")
        };
        match keyword {
            "v" => {
                let numbers = numbers()?;
                self.positions.push(Vec3::from(
                    *numbers.first_chunk().ok_or("a vertex has three numbers")?,
                ));
                // A fourth number alone is a weight, which only curves use.
                self.colors.push(if numbers.len() >= 6 {
                    numbers[3..].to_vec()
                } else {
                    Vec::new()
                });
            }
            // OBJ counts from the bottom of an image.
            "vt" => self.uvs.push(match numbers()?[..] {
                [u] => Vec2::new(u, 1.0),
                [u, v, ..] => Vec2::new(u, 1.0 - v),
                [] => return Err("texture coordinates have at least one number"),
            }),
            "vn" => self.normals.push(Vec3::from(
                *numbers()?
                    .first_chunk()
                    .ok_or("a normal has three numbers")?,
            )),
            "f" => {
                let corners = words
                    .map(|word| self.corner(word))
                    .collect::<Option<Vec<_>>>();
                self.polygons.push((
                    line,
                    self.material.unwrap_or(u32::MAX),
                    corners.ok_or("a corner is not written as `v/vt/vn`")?,
                ));
            }
            // A name may have spaces, and a line may have several names.
            "mtllib" => self
                .read
                .libraries
                .extend(rest.split_inclusive(".mtl ").map(|name| name.trim().into())),
            "usemtl" => {
                let names = &mut self.read.materials;
                let index = names
                    .iter()
                    .position(|name| name == rest)
                    .unwrap_or(names.len());
                names.extend((index == names.len()).then(|| rest.into()));
                self.material = Some(index as u32);
            }
            "surf" => return Err("Plunge reads no NURBS surfaces; export the model as polygons"),
            _ => {}
        }
        Ok(())
    }

    fn corner(&self, word: &str) -> Option<Corner> {
        let mut parts = word.split('/');
        // A negative index counts back from the last entry so far.
        let mut index = |count: usize| match parts
            .next()
            .filter(|part| !part.is_empty())
            .map(str::parse::<isize>)
        {
            // Some exporters write 0 for what is absent.
            None | Some(Ok(0)) => Some(None),
            Some(Ok(number)) => Some(Some(if number < 0 {
                count.wrapping_add_signed(number)
            } else {
                number as usize - 1
            })),
            Some(Err(_)) => None,
        };
        Some((
            index(self.positions.len())??,
            index(self.uvs.len())?,
            index(self.normals.len())?,
        ))
    }

    /// `white` is the value of a full channel, and of a full alpha. Some exporters name lists that they leave out.
    fn vertex(&self, (position, uv, normal): Corner, white: [f32; 2]) -> Option<Vertex> {
        let channels = self.colors.get(position)?;
        let channel = |at: usize| channels.get(at).map_or(1.0, |value| value / white[at / 3]);
        Some(Vertex {
            position: self.positions[position],
            uv: uv
                .filter(|_| !self.uvs.is_empty())
                .map_or(Some(Vec2::ZERO), |index| self.uvs.get(index).copied())?,
            normal: normal
                .filter(|_| !self.normals.is_empty())
                .map_or(Some(Vec3::ZERO), |index| self.normals.get(index).copied())?,
            color: Vec4::from([0, 1, 2, 3].map(|at| {
                if at < 3 {
                    srgb_to_linear(channel(at).into()) as f32
                } else {
                    channel(at)
                }
            })),
            ..Vertex::at(Vec3::ZERO)
        })
    }
}

/// Comments and names are often in some old encoding.
pub fn text_of(bytes: &[u8]) -> String {
    decode(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).replace('\0', " "))
}

pub fn read(bytes: &[u8]) -> Result<Obj, String> {
    let text = text_of(bytes);
    let (mut model, mut statement) = (Model::default(), String::new());
    let invalid = |line: usize, why: &str| format!("line {line} is not valid OBJ: {why}");
    let mut last_line = 0;
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or("").trim_end();
        last_line = if line.is_empty() { last_line } else { number };
        // A name, such as a folder's, may end in a backslash too.
        let is_geometry = !statement.is_empty() || line.trim_start().starts_with(['v', 'f']);
        statement.extend([line.trim_end_matches('\\'), " "]);
        if !(is_geometry && line.ends_with('\\')) {
            model
                .add(&std::mem::take(&mut statement), number)
                .map_err(|why| invalid(number, why))?;
        }
    }
    if !statement.is_empty()
        || model
            .polygons
            .last()
            .is_some_and(|(line, _, corners)| *line == last_line && corners.len() < 3)
    {
        return Err(format!("it is cut short in line {last_line}"));
    }

    let white = [(0, 3), (3, 1)].map(|(first, count)| {
        let mut channels = model
            .colors
            .iter()
            .flat_map(|color| color.iter().skip(first).take(count));
        if channels.any(|channel| *channel > 1.5) {
            255.0
        } else {
            1.0
        }
    });
    let mut faces = Vec::new();
    for (line, material, corners) in &model.polygons {
        let polygon = corners
            .iter()
            .map(|corner| {
                Some(Vertex {
                    material: *material,
                    ..model.vertex(*corner, white)?
                })
            })
            .collect::<Option<Vec<_>>>();
        triangulate(
            &polygon.ok_or_else(|| invalid(*line, "a face names a vertex that does not exist"))?,
            &mut faces,
        );
    }
    Ok(Obj {
        faces,
        ..model.read
    })
}

fn triangulate(polygon: &[Vertex], faces: &mut Vec<Face>) {
    let facing = |face: &Face| super::area_vector(&face.map(|vertex| vertex.position));
    let fan = || (2..polygon.len()).map(|last| [polygon[0], polygon[last - 1], polygon[last]]);
    let normal = fan()
        .map(|face| facing(&face))
        .sum::<Vec3>()
        .normalize_or_zero();
    // A fan overlaps itself only where the polygon is concave.
    if !fan().any(|face| facing(&face).dot(normal) < 0.0) {
        return faces.extend(fan());
    }
    let ((across, up), mut corners) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
    let flat = polygon
        .iter()
        .map(|vertex| [across, up].map(|axis| f64::from(axis.dot(vertex.position))));
    earcut::Earcut::new().earcut(flat, &[], &mut corners);
    let cut = corners
        .as_chunks()
        .0
        .iter()
        .map(|corners: &[usize; 3]| corners.map(|corner| polygon[corner]));
    faces.extend(cut.map(|face @ [a, b, c]| {
        if facing(&face).dot(normal) < 0.0 {
            [a, c, b]
        } else {
            face
        }
    }));
}
