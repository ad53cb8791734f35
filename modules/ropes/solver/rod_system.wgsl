//! Solves the linearised equations of `rod_links` directly, in time linear in the number of links.
//!
//! Each link involves only its parent and its children. A sweep from the tips expresses each subtree as a linear
//! response to the motion of its parent, and a sweep from the root then finds that motion. This is Featherstone's
//! articulated-body recursion, which Deul et al. (2018) applied to rods.
//!
//! A particle and the link that ends at it have three unknowns: the changes Δx of position, Δθ of rotation and Δp of the
//! link's impulse. With d as the link's vector, K as its joint's stiffness, and primes for the parent:
//!
//!     A Δx + B Δθ = a − Δp
//!     Bᵀ Δx + D Δθ + K (Δθ − Δθ′) = b + d × Δp
//!     Δx − Δx′ − Δθ × d − α Δp = −error

import symmetric;

/// These keep rounding from making a matrix indefinite. They slow the convergence a little, and do not change the result.
const LEAST_GIVE = 4e-6;
const LEAST_TURNING = 1e-6;

/// A, B, D, a and b: how a particle and everything beyond it resist its motion and its link's rotation.
struct Subtree {
    mass: symmetric::Matrix,
    coupling: mat3x3f,
    turning: symmetric::Matrix,
    force: vec3f,
    torque: vec3f,
}

/// A particle's motion for a given rotation, before its own link acts: Δx = `shift` − `yields` (Δp + B Δθ).
struct Mobility {
    yields: mat3x3f,
    shift: vec3f,
}

struct Link {
    /// d, K and α.
    vector: vec3f,
    joint: mat3x3f,
    compliance: f32,
    error: vec3f,
}

/// How a link responds to its parent's motion. With the joint's torque w = K Δθ′:
///
///     Δp = impulse − stiffness (Δx′ + lever w)
///     Δθ = turn + flexibility w + leverᵀ Δp
struct Response {
    impulse: vec3f,
    turn: vec3f,
    stiffness: symmetric::Matrix,
    lever: mat3x3f,
    flexibility: symmetric::Matrix,
    joint: symmetric::Matrix,
    compliance: f32,
}

struct Elimination {
    response: Response,
    /// What the subtree adds to its parent's.
    for_parent: Subtree,
}

/// Δx and Δθ.
struct Motion {
    shift: vec3f,
    turn: vec3f,
}

fn sum(a: Subtree, b: Subtree) -> Subtree {
    return Subtree(symmetric::sum(a.mass, b.mass), a.coupling + b.coupling, symmetric::sum(a.turning, b.turning), a.force + b.force, a.torque + b.torque);
}

fn trace(m: mat3x3f) -> f32 {
    return m[0].x + m[1].y + m[2].z;
}

/// Eliminates a particle and its link. `subtree` includes the particle's own terms.
fn eliminate(subtree: Subtree, mobility: Mobility, link: Link) -> Elimination {
    // First Δx, which leaves the rotation's equation with `turning` and `torque`.
    let follows = mobility.yields * subtree.coupling;
    let held_turning = symmetric::unpack(subtree.turning);
    let least = symmetric::identity(LEAST_TURNING * (trace(held_turning) + trace(link.joint)));
    let turning = held_turning - transpose(subtree.coupling) * follows + least;
    let torque = subtree.torque - mobility.shift * subtree.coupling;

    // Then Δθ. `opens` is how far a rotation separates the link's end from the particle.
    let flexibility = symmetric::inverse(turning + link.joint);
    let turn = flexibility * torque;
    let d = link.vector;
    let opens = follows + mat3x3f(0.0, -d.z, d.y, d.z, 0.0, -d.x, -d.y, d.x, 0.0);
    let lever = opens * flexibility;

    // And last Δp.
    let give = lever * transpose(opens);
    let compliance = link.compliance + LEAST_GIVE * trace(give);
    let stiffness = symmetric::inverse(mobility.yields + give + symmetric::identity(compliance));
    let impulse = stiffness * (link.error + mobility.shift - opens * turn);

    let arm = lever * link.joint;
    let coupling = stiffness * arm;
    // The joint in series with the subtree. As a product, it does not cancel when the joint is much stiffer.
    let in_series = link.joint * flexibility * turning;
    let passed_turning = symmetric::pack(0.5 * (in_series + transpose(in_series)) + transpose(arm) * coupling);
    return Elimination(
        Response(impulse, turn, symmetric::pack(stiffness), lever, symmetric::pack(flexibility), symmetric::pack(link.joint), compliance),
        Subtree(symmetric::pack(stiffness), coupling, passed_turning, impulse, link.joint * turn + impulse * arm),
    );
}

/// Δp and Δθ of a link, given its parent's motion.
fn substitute(response: Response, parent: Motion) -> array<vec3f, 2> {
    let torque = symmetric::unpack(response.joint) * parent.turn;
    let impulse = response.impulse - symmetric::unpack(response.stiffness) * (parent.shift + response.lever * torque);
    return array(impulse, response.turn + symmetric::unpack(response.flexibility) * torque + impulse * response.lever);
}
