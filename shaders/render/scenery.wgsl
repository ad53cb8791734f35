// The scene's `[sun]`, `[sky]`, `[ground]` and `[image]`.

// The ground is pushed back a little, to avoid z-fighting with things that lie flat on it.
const GROUND_BIAS = 0.998;

// How much of the ground shows at a point, before it fades into the horizon.
fn ground_share(scenery: Scenery, position: vec3f) -> f32 {
    return exp(-4.0 * dot(position.xz, position.xz) / (scenery.ground_reach * scenery.ground_reach));
}

struct Scenery {
    // Toward the sun.
    sun: vec3f,
    shadow_softness: f32,
    sunlight: vec3f,
    ground_height: f32,
    top: vec3f,
    ground_roughness: f32,
    horizon: vec3f,
    ground_reach: f32,
    ambient: vec3f,
    // 1 if the ground has a grid.
    grid: f32,
    bounce: vec3f,
    // 1 for the filmic tone map.
    filmic: f32,
    ground: vec3f,
    // A linear factor, not stops.
    exposure: f32,
    bloom: f32,
    vignette: f32,
}
