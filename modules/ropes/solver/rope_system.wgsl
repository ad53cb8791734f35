//! Solves the equations of `rope_links` directly. Each link involves only its neighbours, so the matrix is
//! block-tridiagonal. A forward sweep from the root does the elimination, and a backward sweep from the tip does the
//! substitution.
//!
//! A link's block is 6×6, and its inverse is stored as [X, Y; Yᵀ, −Z]. Without bending, only X is needed.

import symmetric;

/// A link's axial compliance is at least this fraction of its sideways compliance. A smaller value would be lost to
/// rounding.
const LEAST_GIVE = 4e-6;

/// One link's equations.
struct Row {
    /// The inverse masses of the link's two particles.
    first: mat3x3f,
    second: mat3x3f,
    /// 0 for a broken link, whose unknowns are then zero. Otherwise 1.
    holds: f32,
    direction: vec3f,
    compliance: f32,
    /// The link's total resistance to rotation: γ, plus the stiffness of both its joints.
    turning: f32,
    /// The stiffness of the joint with the previous link.
    joint: f32,
    /// The right-hand sides.
    stretch: vec3f,
    bend: vec3f,
}

struct Unknowns {
    impulse: vec3f,
    deflection: vec3f,
}

struct Pivot {
    x: mat3x3f,
    y: mat3x3f,
    z: mat3x3f,
}

@transient var<particle> rope_x: symmetric::Matrix;
@transient var<particle> rope_y: mat3x3f;
@transient var<particle> rope_z: symmetric::Matrix;
/// The partial solution: each link's unknowns, assuming that the unknowns of all later links are zero.
@transient var<particle> rope_impulse: vec3f;
@transient var<particle> rope_deflection: vec3f;

/// The pivot and the partial solution of the link that was eliminated last.
var<private> last_pivot: Pivot;
var<private> last: Unknowns;

fn start() {
    last_pivot = Pivot();
    last = Unknowns();
}

// A rope: no bending.

fn eliminate_rope(j: u32, row: Row) {
    let sideways = 1.0 / row.turning;
    let give = symmetric::identity(sideways) + symmetric::outer(row.direction, row.compliance - (1.0 - LEAST_GIVE) * sideways);
    last_pivot.x = symmetric::inverse(mobility(row) + give) * row.holds;
    last.impulse = last_pivot.x * (row.stretch + row.first * last.impulse);
    Chain[j].rope_x = symmetric::pack(last_pivot.x);
    Chain[j].rope_impulse = last.impulse;
}

/// Replaces link j's partial solution with the final one. `next_moves` is the displacement that the next link's impulse
/// gives to the particle that the two links share.
fn substitute_rope(j: u32, next_moves: vec3f) -> vec3f {
    Chain[j].rope_impulse += symmetric::unpack(Chain[j].rope_x) * next_moves;
    return Chain[j].rope_impulse;
}

/// The effective inverse mass for separating the link's two particles, including the effect of all earlier links.
fn mobility(row: Row) -> mat3x3f {
    return row.first + row.second - row.first * last_pivot.x * row.first;
}

// A rod: with bending.

fn eliminate_rod(j: u32, row: Row) {
    let sideways = symmetric::inverse(symmetric::identity(row.turning) - row.joint * (row.joint * last_pivot.z));
    let along = sideways * row.direction;
    // The link can deflect sideways, but along its axis it stretches only by its compliance.
    let share = 1.0 / dot(row.direction, along);
    let give = sideways - symmetric::outer(along, (1.0 - LEAST_GIVE) * share) + symmetric::outer(along * share, row.compliance);
    let coupling = symmetric::identity(1.0) + row.joint * (row.first * last_pivot.y);
    let coupled = coupling * give;
    let x = symmetric::inverse(mobility(row) + coupled * transpose(coupling)) * row.holds;
    let y = x * coupled;
    last_pivot = Pivot(x, y, give - transpose(coupled) * y);
    last = apply(last_pivot, row.stretch + row.first * last.impulse, row.bend - row.joint * last.deflection);
    Chain[j].rope_x = symmetric::pack(x);
    Chain[j].rope_y = y;
    Chain[j].rope_z = symmetric::pack(last_pivot.z);
    Chain[j].rope_impulse = last.impulse;
    Chain[j].rope_deflection = last.deflection;
}

fn substitute_rod(j: u32, next_moves: vec3f, next_bends: vec3f) -> Unknowns {
    let pivot = Pivot(symmetric::unpack(Chain[j].rope_x), Chain[j].rope_y, symmetric::unpack(Chain[j].rope_z));
    let change = apply(pivot, next_moves, -next_bends);
    Chain[j].rope_impulse += change.impulse;
    return Unknowns(Chain[j].rope_impulse, Chain[j].rope_deflection + change.deflection);
}

fn apply(pivot: Pivot, stretch: vec3f, bend: vec3f) -> Unknowns {
    return Unknowns(pivot.x * stretch + pivot.y * bend, stretch * pivot.y - pivot.z * bend);
}
