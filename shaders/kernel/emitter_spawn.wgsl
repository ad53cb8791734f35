// Runs `emitter_spawn`, or the emitter's transform before the emitter starts.

import emitter_clock;
import faults;

@compute @workgroup_size(1)
fn main(@builtin(workgroup_id) group: vec3u) {
    enter_place(group.x);
    if !halted() && is_running() {
        ends_spawning = read_clock().spawning_steps == 1u;
        run();
    }
}
