// Copies every few pixels of a host's depth buffer, for kernel/depth_shape.wgsl. The generated code
// defines `Depth`, which depends on the sample count.

struct Capture {
    // Where the depths go in `shared_data`, and the pixels between two samples.
    start: u32,
    stride: u32,
    samples: vec2u,
    // The top left of the camera's viewport.
    corner: vec2u,
}

@group(0) @binding(0) var<uniform> capture: Capture;
@group(0) @binding(1) var depths: Depth;
@group(0) @binding(2) var<storage, read_write> shared_data: array<f32>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if all(invocation.xy < capture.samples) {
        shared_data[capture.start + invocation.y * capture.samples.x + invocation.x] = textureLoad(depths, capture.corner + invocation.xy * capture.stride, 0);
    }
}
