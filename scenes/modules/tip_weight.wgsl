//! Hangs a weight on the tip of a chain, and thickens the chain there to show the weight.

/// The mass of the tip. All other particles weigh 1 kg.
@range(1.0, 1000.0) @unit("kg") var<input> mass: f32 = 100.0;

fn main() {
    let from_tip = Chain.count - 1u - Particle.link_index;
    Particle.mass = select(1.0, mass, from_tip == 0u);
    // The tube's round end is the lower half of a ball, and the last links make the upper half.
    let radius = 0.022 * pow(mass, 1.0 / 3.0);
    let height = f32(from_tip) * 1.2 / f32(Chain.count - 1u);
    Particle.size = max(0.035, 2.0 * sqrt(max(radius * radius - height * height, 0.0)));
}
