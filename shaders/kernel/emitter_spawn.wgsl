// Runs `emitter_spawn`, or the emitter's transform before the emitter starts.

import emitter_clock;
import faults;

@compute @workgroup_size(PLACE_GROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    if enter_used_place(invocation.x) && !halted() && is_running() {
        ends_spawning = read_clock().spawning_steps == 1u;
        run();
    }
}
