// A surface over the rows and columns of each chain. `u` runs along a row, and `v` down the rows.

import surface;

const ROWS = LINKS / COLUMNS;

fn sheet_point(root: u32, cell: vec2i) -> vec3f {
    let inside = vec2u(clamp(cell, vec2i(), vec2i(i32(COLUMNS) - 1, i32(ROWS) - 1)));
    return position_of(root + inside.y * COLUMNS + inside.x);
}

fn vertex_at(index: u32, nth: u32) -> Varyings {
    let root = item_at(nth) * LINKS;
    let slot = root + index;
    let cell = vec2i(vec2u(index % COLUMNS, index / COLUMNS));
    let along = sheet_point(root, cell + vec2i(1, 0)) - sheet_point(root, cell - vec2i(1, 0));
    let down = sheet_point(root, cell + vec2i(0, 1)) - sheet_point(root, cell - vec2i(0, 1));
    let normal = unit_or(cross(down, along), -view.forward);
    let uv = vec2f(cell) / vec2f(f32(COLUMNS - 1u), f32(ROWS - 1u));
    let place = vec4f(uv * tiling_of(slot), f32(is_drawn(slot)), 0.0);
    let position = position_of(slot);
    return Varyings(to_clip(position), display_color_of(slot), place, position, normal, unit_or(along, view.right), material_params_of(slot), slot);
}

fn finish_surface(corner: Varyings, plain: Surface) -> Surface {
    var surface = plain;
    surface.color *= textured(corner, plain.uv);
    // A hidden particle leaves a hole that reaches halfway to its neighbours.
    surface.color.a *= step(0.5, corner.place.z);
    // The side that faces the camera, by the triangle itself: smooth normals can point away at a fold.
    let facet = cross(dpdx(corner.position), dpdy(corner.position));
    surface.normal *= select(1.0, -1.0, dot(plain.normal, facet) * dot(plain.view, facet) < 0.0);
    return surface;
}
