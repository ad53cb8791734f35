//! The attributes through which other modules change a rod. Each describes the link from the parent to the particle.

/// The link's rest length, as a multiple of its length at birth.
var<particle> rod_growth: f32 = 1.0;
/// The link's thickness, as a multiple of the one that `bending` and `twisting` describe. Both go with its fourth power.
var<particle> rod_thickness: f32 = 1.0;
/// Added to the rest shape: how it turns about the link's own x, y and z, in radians per metre. It acts as a muscle.
var<particle> rod_curl: vec3f;
/// Whether the link keeps its `orientation`, as in a vice.
var<particle> rod_clamped: bool;
