// A particle's colour: its own, or the overlay's.
// Uses draw/view, draw/fields.

fn tint_of(slot: u32) -> vec4f {
    if unshared(drawn.shaded == 0u, slot) {
        return load_vec4(drawn.color, slot);
    }
    if unshared(drawn.shade.size == 0u, slot) {
        return vec4f(0.08, 0.08, 0.09, 1.0);
    }
    return vec4f(ramp_at(ramp_share(shade_of(slot))), 1.0);
}
