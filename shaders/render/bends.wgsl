// Each distortion adds to a texel of `bends`: its shift in pixels, a weight, and the weight times its
// depth. See bend.wgsl.

import view;

// Below this, half floats cannot tell the depth.
const LEAST_WEIGHT = 0.002;
// In pixels.
const LEAST_SHIFT = 0.004;
// As in src/render/distortion.rs.
const NEAREST = -2.0;

// Depth as it is stored. It counts from the camera's target, where half floats are most precise.
fn relative_depth(depth: f32) -> f32 {
    return clamp(depth / view.focus - 1.0, NEAREST, 256.0);
}
