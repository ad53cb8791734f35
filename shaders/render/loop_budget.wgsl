// Ends a user's loop that would otherwise hang a draw.

const LOOP_BUDGET = 4096u;

var<private> loop_iterations: u32;

// Each property gets the whole budget, however many an invocation works out. A runaway loop uses it up for good.
fn renew_loop_budget() {
    loop_iterations *= u32(loop_iterations > LOOP_BUDGET);
}

fn pl_fn_out_of_budget() -> bool {
    loop_iterations++;
    return loop_iterations > LOOP_BUDGET;
}
