// Records the first fault, and halts the steps after it until the CPU has noticed.

// The start of `marks`: the pass at fault, its step counted from 1, and the lowest id at each site, inverted.
const FAULT_PASS = 0u;
const FAULT_STEP = 1u;
const FIRST_SITE = 2u;

const BLAMELESS = 0xffffffffu;
const LOOP_BUDGET = 60000u;

var<private> loop_iterations: u32;

fn halted() -> bool {
    let step = atomicLoad(&marks[FAULT_STEP]);
    return step != 0u && step <= frame.step;
}

// By its bits, since compilers may assume that floats are finite.
fn is_non_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) == 0x7f800000u;
}

// A site is a module and what it did wrong. Earlier sites compare lower.
fn culprit(site: u32, link: u32) -> u32 {
    return (site << 16u) | link;
}

// The blame stays with the first culprit for as long as the value is broken.
fn pass_blame(blame: u32, suspect: u32, is_broken: bool) -> u32 {
    return select(BLAMELESS, min(blame, suspect), is_broken);
}

// Starts the body of every loop in a module.
fn pl_fn_out_of_budget() -> bool {
    loop_iterations++;
    return loop_iterations > LOOP_BUDGET;
}

fn loops_ran_out() -> bool {
    // Some drivers count differently, and past their own limit silently end every loop after one round.
    var rounds = 0u;
    while rounds <= params.substeps {
        rounds += params.substeps;
    }
    return loop_iterations > LOOP_BUDGET || rounds == params.substeps;
}

fn report_fault(blame: u32, id: u32) {
    let this_pass = (params.kernel << 20u) | (substep << 12u) | iteration;
    let first_pass = atomicLoad(&marks[FAULT_PASS]);
    if first_pass == 0u || first_pass == this_pass {
        atomicStore(&marks[FAULT_PASS], this_pass);
        atomicStore(&marks[FAULT_STEP], frame.step + 1u);
        atomicMax(&marks[FIRST_SITE + (blame >> 16u)], ~id);
    }
}
