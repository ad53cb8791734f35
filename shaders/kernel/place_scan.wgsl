// A scan for each instance of an effect, or for each emitter of a batch.

import kernel_scan;

fn enter_segment(segment: u32) {
    find_params(segment);
    enter_place(segment);
}
