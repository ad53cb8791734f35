// The scene's `[sun]`, `[sky]`, `[ground]` and `[image]`.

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
