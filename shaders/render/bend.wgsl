// Bends a finished picture. Blended renderers have drawn it in their usual order, and also into two layers: one
// behind the distortion, and one in front. A pixel gets the part behind from its source.

import bends;
import depth_buffer;

@group(1) @binding(0) var depths: Depth;
@group(1) @binding(1) var bends: texture_2d<f32>;
// The picture before the blended renderers, and after them.
@group(2) @binding(0) var opaque: texture_2d<f32>;
@group(2) @binding(1) var whole: texture_2d<f32>;
@group(2) @binding(2) var blended_behind: texture_2d<f32>;
@group(2) @binding(3) var blended_in_front: texture_2d<f32>;
// Of the distortions that shift a pixel: the relative depth of the farthest, at its source.
@group(2) @binding(4) var farthest: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return at_near_plane(fullscreen_vertex(index), IS_DEPTH_REVERSED);
}

// The layers are floats, but the picture may have been clipped at 1.
fn clipped(light: vec4f) -> vec4f {
    return min(light, vec4f(select(60000.0, 1.0, IS_CLIPPED)));
}

fn behind(blended_texel: vec2i, opaque_texel: vec2i) -> vec4f {
    let blended = textureLoad(blended_behind, blended_texel, 0);
    return clipped(blended + (1.0 - blended.a) * textureLoad(opaque, opaque_texel, 0));
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let own = vec2i(pixel.xy);
    let bend = textureLoad(bends, own, 0);
    let shift = bend.xy;
    // How far the depth of a slanted sprite differs at the source, with a texel more and with rounding.
    let slack = bend.z * (1.0 + 2.0 / max(length(shift), 0.1)) + 0.002 * abs(bend.w) + 1e-4;
    let least_depth = view.focus * (1.0 + textureLoad(farthest, own, 0).x);
    var sum = vec4f();
    var taken = 0.0;
    // Bilinear filtering, which leaves out the texels that show something opaque in front.
    let place = clamp(pixel.xy + shift, vec2f(0.5), view.size - 0.5) - 0.5;
    for (var corner = 0u; corner < 4u && any(abs(shift) > vec2f(LEAST_SHIFT)); corner++) {
        let side = vec2f(vec2u(corner % 2u, corner / 2u));
        let texel = min(floor(place) + side + 0.5, view.size - 0.5);
        let weights = mix(1.0 - fract(place), fract(place), side);
        let weight = weights.x * weights.y * f32(scene_depths(texel).x >= least_depth);
        // Where another distortion splits the source, other blended layers count as behind, which would leave a seam.
        let is_split_alike = abs(textureLoad(bends, vec2i(texel), 0).w - bend.w) <= slack;
        sum += weight * behind(select(own, vec2i(texel), is_split_alike), vec2i(texel));
        taken += weight;
    }
    if taken < 0.01 {
        discard;
    }
    let front = clipped(textureLoad(blended_in_front, own, 0));
    let drawn = clipped(textureLoad(whole, own, 0));
    // What the order of the renderers has changed stays, or the sprite's outline would show. A small difference
    // is only rounding, which in bright light would leave a trace.
    let reordered = drawn - clipped(front + (1.0 - front.a) * behind(own, own));
    let kept = select(reordered, vec4f(), abs(reordered) < 0.03 * drawn);
    return max(front + kept, vec4f()) + (1.0 - front.a) * sum / taken;
}
