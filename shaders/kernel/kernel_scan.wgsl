// Lets a kernel use scan.wgsl. The sums between its two dispatches start the scratch memory.

import bindings;
import scan;

fn is_second_dispatch() -> bool {
    return iteration == 1u;
}

fn load_partial(at: u32) -> u32 {
    return shared_data[params.scratch + at];
}

fn store_partial(at: u32, sum: u32) {
    shared_data[params.scratch + at] = sum;
}
