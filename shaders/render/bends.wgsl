// A texel of `bends` has the sum of the distortions' shifts in pixels, the sum of how much deeper or nearer
// each is at its source, and the depth of the farthest. See bend.wgsl.

import view;

// In pixels.
const LEAST_SHIFT = 0.004;
// The depth where there is no distortion. As in src/render/distortion.rs.
const NEAREST = -2.0;

// Depth as it is stored. It counts from the camera's target, where half floats are most precise.
fn relative_depth(depth: f32) -> f32 {
    return clamp(depth / view.focus - 1.0, NEAREST, 256.0);
}
