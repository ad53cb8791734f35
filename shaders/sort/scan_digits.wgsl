import radix_sort;

var<workgroup> totals: array<u32, DIGITS>;

@compute @workgroup_size(DIGITS)
fn main(@builtin(local_invocation_index) digit: u32) {
    var total = 0u;
    for (var group = 0u; group < round.groups; group++) {
        total += table[group * DIGITS + digit];
    }
    totals[digit] = total;
    workgroupBarrier();
    var start = 0u;
    for (var lower = 0u; lower < digit; lower++) {
        start += totals[lower];
    }
    for (var group = 0u; group < round.groups; group++) {
        let count = table[group * DIGITS + digit];
        table[group * DIGITS + digit] = start;
        start += count;
    }
}
