// Writes a transform to `state`, which draw shaders cannot do.

import bindings;
import transforms;

fn store_transform(at: u32, transform: Transform) {
    let first = bitcast<vec4u>(vec4f(transform.position, transform.scale));
    let second = bitcast<vec4u>(transform.orientation);
    for (var word = 0u; word < 4u; word++) {
        state[at + word] = first[word];
        state[at + 4u + word] = second[word];
    }
}

// Moves a local emitter's space. The emitter's attributes have no previous scale, so the stored one
// serves.
fn store_space(at: u32, now: Transform, before: Transform) {
    let earlier_scale = select(load_transform(at).scale, now.scale, state[own_record() + STEPS] == 0u);
    store_transform(at, now);
    store_transform(at + TRANSFORM_WORDS, Transform(before.position, earlier_scale, before.orientation));
}
