// Lets radix_sort.wgsl sort a renderer's pairs.

struct Round {
    shift: u32,
    groups: u32,
    // Which of the scan's dispatches this is, and where its sums are in `table`.
    scan_dispatch: u32,
    first_partial: u32,
}

@group(0) @binding(0) var<uniform> round: Round;
// As in render/preparing.wgsl.
@group(0) @binding(1) var<storage> draws: array<vec4u, 2>;
@group(0) @binding(2) var<storage> unsorted: array<vec2u>;
@group(0) @binding(3) var<storage, read_write> sorted: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> table: array<u32>;

fn sort_count() -> u32 { return draws[1].y; }
fn sort_groups() -> u32 { return round.groups; }
fn sort_shift() -> u32 { return round.shift; }
fn load_key(at: u32) -> u32 { return unsorted[at].x; }
fn load_item(at: u32) -> u32 { return unsorted[at].y; }
fn store_pair(at: u32, key: u32, item: u32) { sorted[at] = vec2u(key, item); }
fn load_table(at: u32) -> u32 { return table[at]; }
fn store_table(at: u32, value: u32) { table[at] = value; }

fn is_second_dispatch() -> bool { return round.scan_dispatch == 1u; }
fn load_partial(at: u32) -> u32 { return table[round.first_partial + at]; }
fn store_partial(at: u32, sum: u32) { table[round.first_partial + at] = sum; }
