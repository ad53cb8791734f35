//! `type = "mesh"`: a copy of a mesh at each particle, or on each link of a chain.

use serde_json::json;

use super::keys::{self, Definition, FACINGS, SURFACE_PROPERTIES};
use crate::scene::model::{Blend, Facing, Geometry, MeshKeys, Playing, Renderer, RendererKind};
use crate::scene::read::notes::note;
use crate::scene::read::table::{Node, Table};
use crate::source::{Diagnostic, Diagnostics, Spanned};

const MAX_MESHES: usize = 64;

pub static DEFINITION: Definition = Definition {
    kind: RendererKind {
        name: "mesh",
        geometry: Geometry::Mesh,
        properties: &[
            SURFACE_PROPERTIES,
            &[
                "size",
                "scale",
                "rotation",
                "orientation",
                "velocity",
                "tiling",
                "twists",
                "mesh_index",
                "time",
            ],
        ],
        shader: |_, _| "meshes",
    },
    defaults: |style| (style.blend, style.facing) = (Some(Blend::Opaque), Facing::Orientation),
    read,
};

fn read(renderer: &mut Renderer, table: &mut Table<'_>, sink: &mut Diagnostics) {
    table.update("facing", &mut renderer.style.facing, sink, |node| {
        node.choice(&FACINGS)
    });
    keys::surface(renderer, table, sink);
    let MeshKeys {
        names,
        materials,
        animation,
        loops,
    } = &mut renderer.mesh;
    table.update("mesh", names, sink, one_or_several);
    table.update("materials", materials, sink, |node| {
        node.boolean().map(Some)
    });
    table.update("animation", animation, sink, |node| {
        Ok(Some(node.span.holding(playing(node)?)))
    });
    table.update("loop", loops, sink, |node| node.boolean().map(Some));
}

fn one_or_several(node: &Node<'_>) -> Result<Vec<Spanned<String>>, Diagnostic> {
    note(
        || json!({"type": ["string", "array"], "items": {"type": "string"}, "minItems": 1, "maxItems": MAX_MESHES}),
    );
    let nodes = node.array().unwrap_or_else(|_| vec![node.clone()]);
    if !(1..=MAX_MESHES).contains(&nodes.len()) {
        return Err(Diagnostic::error(
            &node.span,
            format!("`mesh` lists 1 to {MAX_MESHES} meshes"),
        ));
    }
    nodes.iter().map(Node::string).collect()
}

fn playing(node: &Node<'_>) -> Result<Playing, Diagnostic> {
    note(|| json!({"type": ["string", "boolean"]}));
    match (node.boolean(), node.string()) {
        (Ok(true), _) => Ok(Playing::First),
        (Ok(false), _) => Ok(Playing::Nothing),
        (_, Ok(name)) => Ok(Playing::Named(name.value)),
        _ => Err(node.expected("an animation's name, or `true` for the first")),
    }
}
