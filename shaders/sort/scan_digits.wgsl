// Radix sort, kernel 2 of 3: a scan over the table. The pipeline also defines what scan.wgsl asks of it.

import radix_sort;
import scan;

fn enter_segment(segment: u32) {}

fn scan_count() -> u32 {
    return DIGITS * used_groups(sort_count());
}

fn weigh(at: u32) -> u32 {
    return load_table(at);
}

fn place(at: u32, before: u32) -> u32 {
    let pairs = load_table(at);
    store_table(at, before);
    return pairs;
}

fn finish_scan(total: u32) {}
