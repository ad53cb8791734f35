// Raises events. An event is a bit for the particle's slot, plus a copy of the attributes that its
// handlers read.

import bindings;

// Sets the bit, and returns whether it was clear.
fn set_event_bit(bits: u32, slot: u32) -> bool {
    let bit = 1u << (slot % 32u);
    return (atomicOr(&atomics[bits + slot / 32u], bit) & bit) == 0u;
}

// Payloads are double-buffered: handlers read this step's events while they raise the next step's.
fn payload_slot(slot: u32, second_half: u32, steps_ahead: u32) -> u32 {
    return slot + (frame.step + steps_ahead) % 2u * second_half;
}
