//! Reads an `[[emitter.grid]]`.

use glam::{UVec3, Vec3};

use super::table::{Node, Table};
use crate::scene::model::{Grid, GridShape};
use crate::source::{Diagnostic, Diagnostics};

const MAX_GRIDS: usize = 8;
const MAX_SIDE: u32 = 2048;
const MAX_CELLS: u64 = 16_000_000;

/// Adds a grid. The first to have one of the `inherited` names changes that grid instead.
pub fn read(
    grids: &mut Vec<Grid>,
    inherited: &mut Vec<String>,
    mut table: Table<'_>,
    sink: &mut Diagnostics,
) {
    let name = table
        .required("name", sink, Node::name)
        .unwrap_or_else(|| table.span.holding(String::new()));
    if matches!(name.value.as_str(), "particles" | "chains") {
        sink.error(
            &name.span,
            format!(
                "a grid cannot be called `{}`: `over` has another use for that",
                name.value
            ),
        );
    }
    let is_inherited = inherited
        .extract_if(.., |known| *known == name.value)
        .count()
        > 0;
    if let Some(grid) = grids
        .iter_mut()
        .find(|grid| is_inherited && grid.name.value == name.value)
    {
        return change(grid, table, sink);
    }
    if grids.len() == MAX_GRIDS {
        sink.error(
            &name.span,
            format!("this emitter has more grids than the limit of {MAX_GRIDS}"),
        );
    }
    table.require("resolution");
    change(
        grids.push_mut(Grid {
            name,
            is_local: None,
            shape: GridShape {
                resolution: UVec3::ONE,
                cell_size: 0.1,
                center: Vec3::ZERO,
            },
        }),
        table,
        sink,
    );
}

pub fn change(grid: &mut Grid, mut table: Table<'_>, sink: &mut Diagnostics) {
    table.update("resolution", &mut grid.shape.resolution, sink, resolution);
    table.update("cell_size", &mut grid.shape.cell_size, sink, |node| {
        Ok(node.number_in(1e-6..=1e6)? as f32)
    });
    table.update("center", &mut grid.shape.center, sink, |node| {
        node.numbers().map(Vec3::from)
    });
    table.update("space", &mut grid.is_local, sink, |node| {
        super::value::is_local(node).map(Some)
    });
    table.finish("a grid", sink);
}

fn resolution(node: &Node<'_>) -> Result<UVec3, Diagnostic> {
    let sides = node
        .array()?
        .iter()
        .map(|side| side.whole(1..=MAX_SIDE))
        .collect::<Result<Vec<u32>, _>>()?;
    let resolution = match sides[..] {
        [x, y] => UVec3::new(x, y, 1),
        [x, y, z] => UVec3::new(x, y, z),
        _ => {
            return Err(Diagnostic::error(
                &node.span,
                "`resolution` is the cells along two or three axes",
            ));
        }
    };
    match resolution.as_u64vec3().element_product() {
        ..=MAX_CELLS => Ok(resolution),
        cells => Err(Diagnostic::error(
            &node.span,
            format!("this is {cells} cells, and the limit is {MAX_CELLS}"),
        )),
    }
}
