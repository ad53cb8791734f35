// Where the box of one decal is.

import renderer;

// The picture's right and top, and the direction that it faces.
fn decal_axes(slot: u32) -> mat3x3f {
    var axes = axes_of(orientation_of(slot));
    if !IS_ORIENTED {
        // On a wall the picture stands upright, and on the floor its top points along -z.
        let normal = unit_or(normal_of(slot), axes[1]);
        let up = dot(normal, axes[1]);
        let right = normalize(cross(select(axes[1], -axes[2] * sign(up), abs(up) > 0.9), normal));
        axes = mat3x3f(right, cross(normal, right), normal);
    }
    return rolled(axes, rotation_of(slot));
}

// From 1 down to 0, over the last of its life.
fn decal_fade(slot: u32) -> f32 {
    return saturate((1.0 - normalized_age_of(slot)) / max(fade_out_of(slot), 1e-6));
}
