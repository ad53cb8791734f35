// The entry points that draw a renderer's triangles. `Fragment` is from split.wgsl or unsplit.wgsl.

import surface;

@vertex
fn vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Varyings {
    return vertex_at(index, instance);
}

@fragment
fn fragment(corner: Varyings) -> Fragment {
    return fragment_at(corner.clip, pixel_of(corner));
}
