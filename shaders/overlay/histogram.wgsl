// Builds a histogram of the particles over the colour map. Values outside a fixed range count in
// the end bins.

import measurements;

var<workgroup> counts: array<atomic<u32>, 64>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(local_invocation_index) bin: u32) {
    atomicStore(&counts[bin], 0u);
    workgroupBarrier();
    for (var nth = invocation.x; nth < state[emitter.count] && emitter.shade.size > 0u; nth += INVOCATIONS) {
        let slot = living_slot(nth);
        if is_shown(slot) {
            atomicAdd(&counts[min(u32(ramp_fraction(shade_of(slot)) * f32(BINS)), BINS - 1u)], 1u);
        }
    }
    workgroupBarrier();
    if bin < BINS {
        atomicAdd(&measurements.histogram[bin], atomicLoad(&counts[bin]));
    }
}
