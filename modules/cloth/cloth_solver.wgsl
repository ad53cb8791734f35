//! A solver for sheets, which keep the distances that they were born with. Put it in a stage over particles, followed by
//! `sdf_collision` and `accurate_velocity`. Use about 16 substeps and one iteration.
//!
//! This is position-based dynamics with compliance (XPBD), in which all particles move at once. A correction travels only
//! one particle in a pass, so each particle is also tethered: it stays within its distance at birth of the nearest pins.

import cloth_grid;

/// The emitter itself.
var<input> cloth: Reader;
/// The force that would double the length of a strip, for each metre of its width.
@range(0.0, 100000.0) @unit("N/m") var<input> stretching: f32 = 100000.0;
/// Likewise along the diagonals. Woven cloth shears easily, which lets it drape.
@range(0.0, 1000.0) @unit("N/m") var<input> shearing: f32 = 20.0;
/// The bending stiffness. Cotton has about 0.00001, and leather 0.001.
@range(0.0, 0.01) @unit("N·m") var<input> bending: f32 = 0.0001;
/// Whether particles are tethered to the ones that are pinned at birth. Switch it off for cloth that should stretch.
var<input> tethers: bool = true;

/// The largest part of its error that one constraint corrects in a pass. A particle has several of each kind, and with
/// larger parts their sum would overshoot.
const MOST_STRETCH = 0.45;
const MOST_END_STRETCH = 0.7;
const MOST_LONG_STRETCH = 0.25;
const MOST_SHEAR = 0.08;
const MOST_BEND = 0.03;
const NO_PIN = 0xffffffffu;

/// The position at birth in xyz. w is 1 once it has been recorded, and 2 once the pins have been found.
var<particle> cloth_home: vec4f;
/// The nearest pin in each quadrant of the sheet around the particle: its `link_index`, and the tether's length.
var<particle> cloth_pins: vec4u;
var<particle> cloth_tethers: vec4f;

struct Node {
    position: vec3f,
    home: vec3f,
    inverse_mass: f32,
}

/// Where the sheet's first particle is among the emitter's.
var<private> root: u32;

fn node_at(cell: vec2i) -> Node {
    let i = root + cloth_grid::index_at(cell);
    return Node(cloth.at(i).position, cloth.at(i).cloth_home.xyz, f32(!cloth.at(i).pinned) / max(cloth.at(i).mass, 1e-9));
}

/// The impulse for each metre of a constraint's error. `mobility` is how far a unit impulse changes the error.
fn impulse_rate(stiffness: f32, mobility: f32, most: f32) -> f32 {
    return min(max(stiffness, 0.0) * Engine.dt * Engine.dt, most / max(mobility, 1e-20));
}

/// The impulse on `own` that restores its distance to `other`.
fn keep_distance(own: Node, other: Node, stiffness: f32, most: f32) -> vec3f {
    let toward = other.position - own.position;
    let error = 1.0 - distance(other.home, own.home) / max(length(toward), 1e-12);
    return toward * error * impulse_rate(stiffness, own.inverse_mass + other.inverse_mass, most);
}

/// The impulse on the outer ones of three particles in a line that restores their curvature. The middle one gets
/// twice the opposite.
fn keep_curvature(first: Node, middle: Node, last: Node) -> vec3f {
    let curve = (first.position - middle.position) + (last.position - middle.position);
    let at_rest = length((first.home - middle.home) + (last.home - middle.home));
    let spacing = max(distance(first.home, middle.home), 1e-6);
    let mobility = first.inverse_mass + 4.0 * middle.inverse_mass + last.inverse_mass;
    let error = 1.0 - at_rest / max(length(curve), 1e-12);
    return -curve * error * impulse_rate(bending / (spacing * spacing), mobility, MOST_BEND);
}

/// The impulse on `own` that keeps `far` within two links. It supplies the stiffness that single links cannot.
fn keep_near(own: Node, middle: Node, far: Node) -> vec3f {
    let toward = far.position - own.position;
    let error = saturate(1.0 - (distance(far.home, middle.home) + distance(middle.home, own.home)) / max(length(toward), 1e-12));
    let mobility = own.inverse_mass + far.inverse_mass;
    let missing = stretching - MOST_STRETCH / (mobility * Engine.dt * Engine.dt);
    return toward * error * impulse_rate(0.25 * missing, mobility, MOST_LONG_STRETCH);
}

/// Stretching and bending along a row or a column.
fn thread_impulse(own: Node, cell: vec2i, step: vec2i) -> vec3f {
    let before = node_at(cell - step);
    let after = node_at(cell + step);
    let far_before = node_at(cell - 2 * step);
    let far_after = node_at(cell + 2 * step);
    let has_before = f32(cloth_grid::has(cell - step));
    let has_after = f32(cloth_grid::has(cell + step));
    let most_before = select(MOST_END_STRETCH, MOST_STRETCH, cloth_grid::has(cell - 2 * step) && has_after > 0.0);
    let most_after = select(MOST_END_STRETCH, MOST_STRETCH, cloth_grid::has(cell + 2 * step) && has_before > 0.0);
    return has_before * keep_distance(own, before, stretching, most_before)
        + has_after * keep_distance(own, after, stretching, most_after)
        - 2.0 * has_before * has_after * keep_curvature(before, own, after)
        + f32(cloth_grid::has(cell - 2 * step)) * (keep_curvature(far_before, before, own) + keep_near(own, before, far_before))
        + f32(cloth_grid::has(cell + 2 * step)) * (keep_curvature(own, after, far_after) + keep_near(own, after, far_after));
}

fn shear_impulse(own: Node, cell: vec2i) -> vec3f {
    return f32(cloth_grid::has(cell)) * keep_distance(own, node_at(cell), shearing, MOST_SHEAR);
}

/// The distance at birth to the next particle in a direction, or at the sheet's edge to the one before.
fn spacing(cell: vec2i, step: vec2i) -> f32 {
    return distance(Particle.cloth_home.xyz, node_at(select(cell - step, cell + step, cloth_grid::has(cell + step))).home);
}

fn find_pins(cell: vec2i) {
    let spacings = vec2f(spacing(cell, vec2i(1, 0)), spacing(cell, vec2i(0, 1)));
    var pins = vec4u(NO_PIN);
    var lengths = vec4f(1e30);
    for (var index = 0u; index < Chain.count; index++) {
        let i = root + index;
        let offset = cloth_grid::cell_of(index) - cell;
        // In a sheet that was born curved, the way along the cloth is longer than the straight line.
        let way = max(length(vec2f(offset) * spacings), distance(cloth.at(i).cloth_home.xyz, Particle.cloth_home.xyz));
        let is_quadrant = vec4u(u32(offset.x > 0) + 2u * u32(offset.y > 0)) == vec4u(0u, 1u, 2u, 3u);
        let is_nearer = is_quadrant & (vec4f(way) < lengths) & vec4(cloth.at(i).pinned);
        pins = select(pins, vec4u(index), is_nearer);
        lengths = select(lengths, vec4f(way), is_nearer);
    }
    Particle.cloth_pins = pins;
    Particle.cloth_tethers = lengths;
    Particle.cloth_home.w = 2.0;
}

fn pull_tether(pin: u32, most: f32) {
    let i = root + min(pin, Chain.count - 1u);
    let toward = cloth.at(i).position - Particle.position;
    let is_held = pin != NO_PIN && cloth.at(i).pinned;
    Particle.position += toward * saturate(1.0 - most / max(length(toward), 1e-12)) * f32(is_held && tethers);
    if pin != NO_PIN && !is_held {
        // The pin has let go, so the next pass looks for others.
        Particle.cloth_home.w = 1.0;
    }
}

@after(solve_forces, "constraints correct the positions that the forces predict")
fn main() {
    // The neighbours see this only in the next pass.
    if Particle.cloth_home.w == 0.0 {
        Particle.cloth_home = vec4f(Particle.previous_position, 1.0);
        return;
    }
    if Particle.pinned {
        return;
    }
    root = cloth.index_of(Particle.id) - Particle.link_index;
    let cell = cloth_grid::own_cell();
    if Particle.cloth_home.w == 1.0 {
        find_pins(cell);
    }
    let own = Node(Particle.position, Particle.cloth_home.xyz, 1.0 / max(Particle.mass, 1e-9));
    let impulse = thread_impulse(own, cell, vec2i(1, 0)) + thread_impulse(own, cell, vec2i(0, 1))
        + shear_impulse(own, cell + vec2i(1, 1)) + shear_impulse(own, cell - vec2i(1, 1))
        + shear_impulse(own, cell + vec2i(1, -1)) + shear_impulse(own, cell - vec2i(1, -1));
    Particle.position += impulse * own.inverse_mass;
    pull_tether(Particle.cloth_pins.x, Particle.cloth_tethers.x);
    pull_tether(Particle.cloth_pins.y, Particle.cloth_tethers.y);
    pull_tether(Particle.cloth_pins.z, Particle.cloth_tethers.z);
    pull_tether(Particle.cloth_pins.w, Particle.cloth_tethers.w);
}
