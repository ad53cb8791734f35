//! For a `distortion`: a ring at the sprite's edge, which acts as a lens. Let the sprite grow to make the wave spread.

/// The ring's width, as a share of the sprite's radius.
@range(0.01, 1.0) @unit("share") var<input> width: f32 = 0.3;

fn main() {
    let outward = Surface.position - Particle.world_position;
    // From 0 at the ring's outer edge to 1 at its inner one.
    let across = saturate((1.0 - length(2.0 * Surface.uv - 1.0)) / width);
    let slope = sin(radians(360.0) * across) * sin(radians(180.0) * across);
    Surface.normal = Surface.view + 3.0 * slope * outward / max(length(outward), 1e-6);
    Surface.color.a = Particle.color.a;
}
