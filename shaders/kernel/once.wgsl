// Runs a system stack.

import faults;

@compute @workgroup_size(1)
fn main() {
    if !halted() {
        run();
    }
}
