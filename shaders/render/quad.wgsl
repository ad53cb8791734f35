// The picture that sprites and decals share: a texture, or a disc.

import surface;

// A disc with a hard edge needs its size in `pixels`.
fn quad_picture(corner: Varyings, uv: vec2f, pixels: f32) -> vec4f {
    if IS_TEXTURED {
        return textured(corner, uv);
    }
    let inside = 1.0 - length(2.0 * uv - 1.0);
    var alpha = smoothstep(0.0, 0.75, inside);
    if HAS_SIX_WAY {
        alpha = texel_of(six_way_a, uv).a;
    } else if BLEND == OPAQUE || IS_POINTS || IS_OVERLAID {
        alpha = saturate(inside * 0.5 * pixels + 0.25);
    }
    return vec4f(1.0, 1.0, 1.0, eroded(corner, alpha));
}
