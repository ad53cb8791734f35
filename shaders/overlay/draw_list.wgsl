// Boxes, lines and glyphs, in pixels from the top left.

import view;

struct Quad {
    corner: vec2f,
    edges: mat2x2f,
    // The glyph's origin in the atlas, or negative for a solid quad.
    glyph: vec2f,
    color: vec4f,
}

@group(1) @binding(0) var<storage> draw_list: array<Quad>;
@group(1) @binding(1) var atlas: texture_2d<f32>;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let quad = draw_list[index / 6u];
    let offset = quad.edges * (quad_corner(index % 6u) * 0.5 + 0.5);
    let place = ((quad.corner + offset) / view.size - 0.5) * vec2f(2.0, -2.0);
    return Varyings(vec4f(place, 1.0, 1.0), select(quad.glyph + offset, quad.glyph, quad.glyph < vec2f()), quad.color);
}

@fragment
fn fragment(corner: Varyings) -> @location(0) vec4f {
    let cover = textureLoad(atlas, max(vec2i(corner.texel), vec2i()), 0).r;
    // Blending is linear, which would make light text look bold.
    return vec4f(corner.color.rgb, 1.0) * corner.color.a * select(cover * sqrt(cover), 1.0, corner.texel.x < 0.0);
}
