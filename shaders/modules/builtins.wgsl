//! The attributes that every scene has. A module's own declaration of the same name replaces one.

/// Seconds since the system started, counting the current step.
var<system> age: f32;

/// Seconds since the emitter started, counting the current step.
var<emitter> age: f32;
/// Particles, or chains, to be born in this step. It is 0 when a step starts.
var<emitter> spawn_count: u32;
/// Seconds since the emitter's loop began, counting the current step. Without loops it equals
/// `age`.
var<emitter> loop_age: f32;
/// The index of the current loop, from 0.
var<emitter> loop_index: u32;
/// `loop_age / duration`, from 0 to 1. Without a `duration` it is 0.
var<emitter> loop_share: f32;

/// The emitter's keys `position`, `rotation` and `scale` set these.
var<emitter> position: vec3f;
var<emitter> orientation: vec4f = vec4f(0.0, 0.0, 0.0, 1.0);
var<emitter> scale: f32 = 1.0;
var<emitter> velocity: vec3f;
/// The emitter's position one step ago.
var<emitter> previous_position: vec3f;
var<emitter> previous_orientation: vec4f = vec4f(0.0, 0.0, 0.0, 1.0);
/// Where the first and last birth lie along this step's path, from 0 to 1, and the birth count that
/// this applies to. With any other count, births are spread evenly.
var<emitter> spawn_stretch: vec3f;

/// A cell's index along each axis of its grid, from 0, and its centre in world space.
var<cell> coordinates: vec3i;
var<cell> position: vec3f;

/// The order of birth in the emitter, from 0.
var<particle> id: u32;
/// In an effect, the order of birth of the particle's instance, from 0.
var<particle> instance: u32;
/// Clear it to remove the particle at the end of the step.
var<particle> alive: bool = true;
var<particle> age: f32;
/// The largest f32 means that the particle never expires.
var<particle> lifetime: f32 = 0x1.fffffep+127f;
/// `age / lifetime`, from 0 to 1.
var<particle> normalized_age: f32;

var<particle> position: vec3f;
/// `position` in the world. The two differ if the emitter's `space` is `local`.
var<particle> world_position: vec3f;
/// The position before this step or substep.
var<particle> previous_position: vec3f;
var<particle> velocity: vec3f;
@transient var<particle> force: vec3f;
var<particle> mass: f32 = 1.0;
/// Forces and solvers leave a pinned particle where it is.
var<particle> pinned: bool;

/// Linear, with alpha that is not premultiplied.
var<particle> color: vec4f = vec4f(1.0);
/// The diameter in metres.
var<particle> size: f32 = 0.1;
/// Radians, anticlockwise on screen.
var<particle> rotation: f32;
/// A quaternion, as x, y, z, w.
var<particle> orientation: vec4f = vec4f(0.0, 0.0, 0.0, 1.0);

/// In chains, the chain's order of birth. Otherwise a ribbon or a tube joins the particles that have
/// the same.
var<particle> ribbon_id: u32;
/// The particle's index in its chain, from 0 at the root.
var<particle> link_index: u32;
/// 0 at the root and 1 at the tip.
var<particle> link_order: f32;
/// The `link_index` of the particle that this one hangs from; 0 at the root. With `branching`,
/// `particle_spawn` may set it to any index below `link_index`.
var<particle> parent_index: u32;
/// Set it to cut the link to the parent.
var<particle> link_broken: bool;
/// The force in the link to the parent, in newtons. `rope_solver` and `rod_solver` write it.
var<particle> link_tension: f32;
