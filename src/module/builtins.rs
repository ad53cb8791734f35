//! The names that the engine gives to modules. The checker, the code generator and the manual all
//! read these tables.
//!
//! Built-in attributes are declared in WGSL instead, in `shaders/modules/builtins.wgsl`.

use super::types::Type;

/// What a function needs from the kernel that calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    /// A stream of random numbers, seeded before each module.
    RandomStream,
    /// The id of a particle, or the index of a cell.
    ParticleId,
    Colliders,
    DebugLines,
    /// The transform between the particles' space and the world.
    Space,
}

/// It is defined in `shaders/kernel/` as `pl_fn_NAME`.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct BuiltinFunction {
    pub name: &'static str,
    pub parameters: &'static str,
    pub result: Option<&'static str>,
    pub needs: Feature,
    pub doc: &'static str,
}

const fn function(
    name: &'static str,
    parameters: &'static str,
    result: Option<&'static str>,
    needs: Feature,
    doc: &'static str,
) -> BuiltinFunction {
    BuiltinFunction {
        name,
        parameters,
        result,
        needs,
        doc,
    }
}

#[rustfmt::skip]
pub static FUNCTIONS: [BuiltinFunction; 18] = [
    function("random", "", Some("f32"), Feature::RandomStream,
        "A new number in [0, 1) at each call."),
    function("random_range", "low: f32, high: f32", Some("f32"), Feature::RandomStream,
        "Like `random()`, but from `low` to `high`."),
    function("particle_random", "key: u32", Some("f32"), Feature::ParticleId,
        "A number in [0, 1) that is fixed for this particle and key."),
    function("chain_random", "key: u32", Some("f32"), Feature::ParticleId,
        "A number in [0, 1) that is fixed for this chain and key."),
    function("scene_distance", "p: vec3f", Some("f32"), Feature::Colliders,
        "The signed distance to the nearest collider, negative inside it."),
    function("scene_normal", "p: vec3f", Some("vec3f"), Feature::Colliders,
        "The direction away from the nearest collider."),
    function("scene_surface", "p: vec3f", Some("vec4f"), Feature::Colliders,
        "The normal in `xyz` and the distance in `w`, for the cost of one query."),
    function("scene_velocity", "p: vec3f", Some("vec3f"), Feature::Colliders,
        "The velocity of the nearest collider at that point."),
    function("to_world", "p: vec3f", Some("vec3f"), Feature::Space,
        "A point, from the [space](scenes.md#local-space) of `Particle.position` to the world."),
    function("to_local", "p: vec3f", Some("vec3f"), Feature::Space,
        "A point, from the world to the space of `Particle.position`."),
    function("vector_to_world", "v: vec3f", Some("vec3f"), Feature::Space,
        "Like `to_world`, for an offset or a force: it only turns and scales."),
    function("vector_to_local", "v: vec3f", Some("vec3f"), Feature::Space,
        "The reverse of `vector_to_world`."),
    function("velocity_to_world", "p: vec3f, v: vec3f", Some("vec3f"), Feature::Space,
        "The velocity in the world of something at the local point `p`, with the emitter's own motion."),
    function("velocity_to_local", "p: vec3f, v: vec3f", Some("vec3f"), Feature::Space,
        "The reverse of `velocity_to_world`. `p` is local here too."),
    function("orientation_to_local", "q: vec4f", Some("vec4f"), Feature::Space,
        "A quaternion, from the world to the space of `Particle.orientation`."),
    function("space_scale", "", Some("f32"), Feature::Space,
        "The metres in the world that one local unit covers."),
    function("debug_line", "start: vec3f, end: vec3f, color: vec4f", None, Feature::DebugLines,
        "Draws a line over the scene for this step."),
    function("debug_point", "place: vec3f, color: vec4f", None, Feature::DebugLines,
        "Draws a dot over the scene for this step."),
];

/// A member of `Engine` or `Surface`.
pub struct BuiltinValue {
    pub name: &'static str,
    pub ty: Type,
    /// The WGSL expression that gives it.
    pub wgsl: &'static str,
    pub doc: &'static str,
}

const fn value(
    name: &'static str,
    ty: Type,
    wgsl: &'static str,
    doc: &'static str,
) -> BuiltinValue {
    BuiltinValue {
        name,
        ty,
        wgsl,
        doc,
    }
}

#[rustfmt::skip]
pub static ENGINE: [BuiltinValue; 22] = [
    value("dt", Type::F32, "1.0 / pass_rate()",
        "The length of this step or substep."),
    value("time", Type::F32, "frame.time + f32(substep) / pass_rate()",
        "The time at which this step or substep starts."),
    value("wrapped_time", Type::F32, "frame.wrapped_time + f32(substep) / pass_rate()",
        "Like `time`, but it starts again from 0 every hour, so it stays precise in a [long run](limits.md#long-runs)."),
    value("step", Type::U32, "frame.step",
        "The step, from 0."),
    value("step_rate", Type::F32, "frame.step_rate",
        "Steps per second."),
    value("substep", Type::U32, "substep",
        "The substep, from 0."),
    value("substeps", Type::U32, "params.substeps",
        "Substeps per step."),
    value("iteration", Type::U32, "iteration",
        "The iteration of a stage, from 0."),
    value("links", Type::U32, "LINKS",
        "The number of particles in a chain, or 1 without chains."),
    value("is_local", Type::BOOL, "IS_LOCAL",
        "Whether the emitter's `space` is `local`."),
    value("timeline", Type::F32, "frame.timeline",
        "The system's time on its timeline, in seconds."),
    value("loop_index", Type::U32, "frame.loop_index",
        "The system's current loop, from 0."),
    value("loop_step", Type::U32, "loop_step",
        "In an emitter's stacks: the step in the emitter's loop, from 0."),
    value("ends_spawning", Type::BOOL, "ends_spawning",
        "In an emitter's stacks: whether this is the last step of its loop in which it can spawn."),
    value("spawn_index", Type::U32, "spawn_index",
        "In `particle_spawn`: the index of this particle or chain among those born together."),
    value("spawn_total", Type::U32, "spawn_total",
        "In `particle_spawn`: the number of particles or chains born together."),
    value("spawn_origin", Type::VEC3, "spawn_origin",
        "For particles that a handler spawns, the position of the event."),
    value("camera_position", Type::VEC3, "frame.camera_position",
        "The camera's position. Without a window, that of the scene's camera."),
    value("camera_forward", Type::VEC3, "frame.camera_forward",
        "The direction in which the camera looks."),
    value("mouse_origin", Type::VEC3, "frame.mouse_origin",
        "The start of the ray under the mouse."),
    value("mouse_direction", Type::VEC3, "frame.mouse_direction",
        "The direction of that ray. Without a window, it goes through the middle of the view."),
    value("mouse_down", Type::BOOL, "frame.mouse_down != 0u",
        "Whether the left button is held in the view."),
];

/// In the order of the struct `Surface` in `shaders/render/light.wgsl`.
#[rustfmt::skip]
pub static SURFACE: [BuiltinValue; 9] = [
    value("color", Type::VEC4, "surface.color",
        "The colour times the texture. For a sprite, the alpha includes the disc's mask."),
    value("emission", Type::VEC3, "surface.emission",
        "The colour times `glow`."),
    value("normal", Type::VEC3, "surface.normal",
        "The normal that lighting uses, in world space."),
    value("roughness", Type::F32, "surface.roughness",
        "The renderer's `roughness`."),
    value("metallic", Type::F32, "surface.metallic",
        "The renderer's `metallic`."),
    value("position", Type::VEC3, "surface.position",
        "The point on the surface, in world space."),
    value("tangent", Type::VEC3, "surface.tangent",
        "The direction along a ribbon, tube or trail."),
    value("view", Type::VEC3, "surface.view",
        "The direction to the camera."),
    value("uv", Type::VEC2, "surface.uv",
        "On a sprite, the origin is the top left. On a ribbon, tube or trail, `x` runs from the \
         root (for a trail, from the particle) to the tip, and `y` runs across or around it."),
];
