// Like draw.wgsl, for an opaque surface with holes in a multisampled picture whose alpha is kept. Alpha
// becomes coverage. The GPU can do that itself, but then also writes that alpha to the covered samples.

import surface;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    return vertex_at(index, instance);
}

@fragment
fn fragment(corner: Varyings, @builtin(sample_index) sample: u32) -> @location(0) vec4f {
    let pixel = pixel_of(corner);
    if f32(sample) >= pixel.a * f32(SAMPLES) {
        discard;
    }
    return vec4f(pixel.rgb, 1.0);
}
