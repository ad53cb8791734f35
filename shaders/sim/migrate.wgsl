// Copies particles from the old version's columns into the new version's.

// One word of an attribute. Lanes are as in kernel/columns.wgsl.
struct Move {
    source: u32,
    destination: u32,
    // The initial value of a new attribute.
    fallback: u32,
}

const MISSING = 0xffffffffu;

struct Slots {
    // The number of new slots to fill.
    count: u32,
    // The slots of each instance, in the new version and in the old.
    room: u32,
    old_room: u32,
}

@group(0) @binding(0) var<uniform> slots: Slots;
@group(0) @binding(1) var<storage> moves: array<Move>;
// The old slot of each particle, if they are being sorted. Slots past its end stay in place.
@group(0) @binding(2) var<storage> order: array<u32>;
@group(0) @binding(3) var<storage> old_quads: array<u32>;
@group(0) @binding(4) var<storage> old_words: array<u32>;
@group(0) @binding(5) var<storage, read_write> quads: array<u32>;
@group(0) @binding(6) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let slot = invocation.x;
    if slot >= slots.count || slot % slots.room >= slots.old_room {
        return;
    }
    var old_slot = slot / slots.room * slots.old_room + slot % slots.room;
    if old_slot < arrayLength(&order) {
        old_slot = order[old_slot];
    }
    for (var index = 0u; index < arrayLength(&moves); index++) {
        let lanes = moves[index];
        var word = lanes.fallback;
        if (lanes.source & 1u) == 0u {
            word = old_words[(lanes.source >> 1u) + old_slot];
        } else if lanes.source != MISSING {
            word = old_quads[(lanes.source >> 1u) + 4u * old_slot];
        }
        if (lanes.destination & 1u) == 0u {
            words[(lanes.destination >> 1u) + slot] = word;
        } else {
            quads[(lanes.destination >> 1u) + 4u * slot] = word;
        }
    }
}
