// The words that describe a list that several draws share. As in src/render/shared_list.rs.
//
// Draws cannot be mixed in one command. So a sort group's list is cut into *slices* by depth, and each
// slice is drawn by all members in turn. That is exact if a slice ends wherever an item belongs to an
// earlier member than the one before it: at each *descent*.

// The number of pairs, where sort/sort_buffers.wgsl reads it.
const MERGED = 5u;
const SLICES = 6u;
const DESCENTS = 7u;
// For each bit of a key: how many neighbours in the list first differ there.
const DIFFERENCES = 8u;
const KEY_BITS = 24u;
const MEMBER_STARTS = 32u;
// The first key of each slice.
const SLICE_KEYS = 288u;

// Above its depth, a key has its member's index.
fn depth_bits(key: u32) -> u32 {
    return key & 0xffffffu;
}

fn is_descent(before: u32, key: u32) -> bool {
    return (key >> KEY_BITS) < (before >> KEY_BITS);
}
