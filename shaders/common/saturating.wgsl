// Counts stop at the largest u32, instead of wrapping.

fn saturating_add(a: u32, b: u32) -> u32 {
    return a + min(b, ~a);
}
