// Ends a user's loop that would otherwise hang a draw.

var<private> loop_iterations: u32;

fn pl_fn_out_of_budget() -> bool {
    loop_iterations++;
    return loop_iterations > 4096u;
}
