// A host's budget: far emitters spawn a share of what they ask for. The generated `IS_BUDGETED` says
// whether this one may. The last word of the clock's loops is where its position is in `state`.

import emitter_clock;
import transforms;

fn distance_to_eye() -> f32 {
    let offset = params.data[params.table + 1u].w;
    let at = state_base + select(offset, 0u, offset == MISSING);
    var position = select(bitcast<vec3f>(vec3u(state[at], state[at + 1u], state[at + 2u])), vec3f(), offset == MISSING);
    if INSTANCED {
        position = transform_point(load_transform(state_base + INSTANCE_TRANSFORM), position);
    }
    return distance(position, frame.budget_eye);
}

// It rounds up and remembers the excess, so the first particle is born and rates stay exact.
fn within_budget(asked: u32) -> u32 {
    if !IS_BUDGETED {
        return asked;
    }
    let range = frame.budget_range;
    let beyond = saturate((distance_to_eye() - range.x) / max(range.y - range.x, 1e-20));
    if frame.budget_least >= 1.0 || !(beyond > 0.0) {
        return asked;
    }
    let owed = f32(asked) * mix(1.0, frame.budget_least, beyond) - bitcast<f32>(state[own_record() + BUDGET_EXCESS]);
    let granted = max(ceil(owed - 1e-4), 0.0);
    state[own_record() + BUDGET_EXCESS] = bitcast<u32>(granted - owed);
    return min(u32(granted), asked);
}
