//! Reads a `[[collider]]`.

use super::table::{Node, Table};
use super::value::{self, up_to};
use super::{input, stack};
use crate::scene::model::{Collider, ColliderMaterial, MAX_COLLIDERS, SHAPES, Shape};
use crate::source::Diagnostics;

const DEFAULT_COLOR: [f32; 4] = [0.16, 0.18, 0.23, 1.0];

pub fn read(parent: &mut Table<'_>, sink: &mut Diagnostics) -> Vec<Collider> {
    let mut colliders: Vec<Collider> = Vec::new();
    for table in parent.tables("collider", sink) {
        let Some(mut new) = collider(table, sink) else {
            continue;
        };
        if colliders.len() == MAX_COLLIDERS {
            sink.error(
                &new.span,
                format!("there are more colliders than the limit of {MAX_COLLIDERS}"),
            );
            break;
        }
        let is_taken = |name: &str| colliders.iter().any(|other| other.name == name);
        if is_taken(&new.name) {
            new.name = stack::numbered(&new.name, is_taken);
        }
        colliders.push(new);
    }
    colliders
}

fn collider(mut table: Table<'_>, sink: &mut Diagnostics) -> Option<Collider> {
    let shape = table.kind("shape", "a collider", &SHAPES, sink)?;
    let fields = shape.fields().into_iter().map(|field| {
        (
            field,
            table
                .take(field.name)
                .and_then(|node| input::read(&node, sink)),
        )
    });
    let fields = fields.collect();
    let name = table
        .optional("name", sink, Node::name)
        .map_or(shape.name().into(), |name| name.value);
    let mut collider = Collider {
        fields,
        base_name: name.clone(),
        name,
        shape,
        span: table.span.clone(),
        enabled: table
            .optional("enabled", sink, Node::boolean)
            .unwrap_or(true),
        file: None,
        code: None,
        resolution: 64,
        material: Some(ColliderMaterial {
            color: table
                .optional("color", sink, value::color)
                .unwrap_or(DEFAULT_COLOR),
            roughness: table
                .optional("roughness", sink, up_to(1.0))
                .unwrap_or(0.55),
            metallic: table.optional("metallic", sink, up_to(1.0)).unwrap_or(0.0),
            glow: table.optional("glow", sink, up_to(1e4)).unwrap_or(0.0),
        }),
    };
    if table.optional("visible", sink, Node::boolean) == Some(false) {
        collider.material = None;
    }
    if shape == Shape::Mesh || shape == Shape::Wgsl && table.has("file") {
        collider.file = table.required("file", sink, Node::string);
    } else if shape == Shape::Wgsl {
        collider.code = table.required("wgsl", sink, Node::snippet);
    }
    if shape == Shape::Mesh {
        collider.resolution = table
            .optional("resolution", sink, |node| node.whole(8..=256))
            .unwrap_or(collider.resolution);
    }
    table.finish(&format!("a {} collider", shape.name()), sink);
    Some(collider)
}
