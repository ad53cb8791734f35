// Runs a system stack, or an emitter's transform before the emitter starts.

import faults;

@compute @workgroup_size(1)
fn main() {
    if !halted() {
        run();
    }
}
