// A stable radix sort of (key, item) pairs by their keys. Each byte of a key takes three kernels:
// `count_digits`, `scan_digits` and `scatter_pairs`. Each workgroup handles one range of the pairs.
//
// The pipeline defines:
//   sort_count(), sort_groups()        the pairs, and the workgroups that are dispatched
//   sort_shift()                       the bit offset of the current byte in the key
//   load_key(at), load_item(at)        the pairs before this round
//   store_pair(at, key, item)          the pairs after it
//   load_table(at), store_table(at, value)
//
// The table has an entry for each digit and workgroup: first its number of pairs, and after the scan
// their destination.

// One thread per bit of a word.
const SORT_THREADS = 32u;
const DIGITS = 256u;
// With fewer, a workgroup would spend most of its time on the table.
const LEAST_PAIRS = 2048u;

var<workgroup> shared_pairs: u32;

fn pairs_per_group(count: u32) -> u32 {
    return max((count / sort_groups() / SORT_THREADS + 1u) * SORT_THREADS, LEAST_PAIRS);
}

fn used_groups(count: u32) -> u32 {
    return (count + pairs_per_group(count) - 1u) / pairs_per_group(count);
}

// The number of pairs, in a form that may decide whether a barrier is reached.
fn uniform_count(thread: u32) -> u32 {
    if thread == 0u {
        shared_pairs = sort_count();
    }
    return workgroupUniformLoad(&shared_pairs);
}

// A workgroup's first pair, and the one after its last.
fn range_of(group: u32, count: u32) -> vec2u {
    return min(vec2u(group, group + 1u) * pairs_per_group(count), vec2u(count));
}

fn digit_of(key: u32) -> u32 {
    return (key >> sort_shift()) % DIGITS;
}
