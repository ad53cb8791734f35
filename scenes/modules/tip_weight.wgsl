//! Hangs a weight on the tip of a chain, and makes the chain thick there to show it.

/// Every other particle weighs 1.
@range(1.0, 1000.0) @unit("kg") var<input> mass: f32 = 100.0;

fn main() {
    let from_tip = Chain.count - 1u - Particle.link_index;
    Particle.mass = select(1.0, mass, from_tip == 0u);
    Particle.size = select(0.035, 0.03 * pow(mass, 1.0 / 3.0) + 0.035, from_tip <= 1u);
}
