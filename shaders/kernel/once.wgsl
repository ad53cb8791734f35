// Runs a system stack, or `emitter_spawn`.

import faults;

@compute @workgroup_size(1)
fn main() {
    if !halted() {
        run();
    }
}
