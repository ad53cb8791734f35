// Copies one lane of a page behind the particles of the pages before it.

import work_lists;

struct Page {
    // As in kernel/columns.wgsl.
    lane: u32,
    // In an effect: where the emitter's lists and the number of places in use are in `state`, and the
    // number of places and of slots in each.
    lists: u32,
    in_use: u32,
    places: u32,
    room: u32,
    // Where the count of each page up to this one is in `state`.
    counts: array<u32>,
}

@group(0) @binding(0) var<storage> page: Page;
@group(0) @binding(1) var<storage> state: array<u32>;
@group(0) @binding(2) var<storage> quads: array<vec4u>;
@group(0) @binding(3) var<storage> words: array<u32>;
// The count of all pages so far, and then their particles.
@group(0) @binding(4) var<storage, read_write> gathered: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    var before = 0u;
    var count = 0u;
    for (var index = 0u; index < arrayLength(&page.counts); index++) {
        before += count;
        count = state[page.counts[index]];
    }
    let nth = invocation.x;
    var slot = nth;
    if page.lists != 0xffffffffu {
        let found = find_work(page.lists, PARTICLE_LIST, page.places, state[page.in_use], page.room, nth);
        slot = found.x * page.room + found.y;
    }
    if nth == 0u {
        gathered[0] = before + count;
    }
    // The particles start at an offset that any adapter can bind.
    let to = 64u + before + nth;
    let start = page.lane >> 1u;
    if nth >= count || to >= arrayLength(&gathered) {
        return;
    } else if (page.lane & 1u) != 0u {
        gathered[to] = quads[start / 4u + slot][start % 4u];
    } else {
        gathered[to] = words[start + slot];
    }
}
