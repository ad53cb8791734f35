// Records the first fault, and halts the passes after it until the CPU has noticed.

import bindings;

// The start of `atomics` holds the first pass that faulted, the last step that ran (from 1), and
// the lowest id at each fault site. Passes and ids are stored inverted, so 0 means none and an
// atomic maximum keeps the first.
const FAULT_PASS = 0u;
const LAST_STEP = 1u;
// The lowest id that ran over the loop budget.
const RUNAWAY = 2u;
const FIRST_SITE = 3u;

const NO_FAULT = 0xffffffffu;
const LOOP_BUDGET = 60000u;

var<private> loop_iterations: u32;

fn this_pass() -> u32 {
    return ~(((params.first_pass + substep * params.passes_per_substep) << 12u) | iteration);
}

// Whether an earlier pass of this step has faulted.
fn has_earlier_fault() -> bool {
    return atomicLoad(&atomics[FAULT_PASS]) > this_pass();
}

// Whether any earlier pass has faulted, in this step or before it.
fn halted() -> bool {
    if atomicLoad(&atomics[FAULT_PASS]) == 0u {
        atomicStore(&atomics[LAST_STEP], scene_step() + 1u);
    }
    return atomicLoad(&atomics[LAST_STEP]) != scene_step() + 1u || has_earlier_fault();
}

// After a runaway loop, the rest of its pass is skipped too. Only lower ids still run, so that the
// same particle is reported in every run.
fn follows_runaway(id: u32) -> bool {
    return atomicLoad(&atomics[RUNAWAY]) > ~fault_key(id);
}

fn report_if_runaway(id: u32) -> bool {
    if loop_iterations > LOOP_BUDGET {
        atomicMax(&atomics[RUNAWAY], ~fault_key(id));
    }
    return loop_iterations > LOOP_BUDGET;
}

// Tests the bits, because compilers may assume that floats are finite.
fn is_non_finite(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) == 0x7f800000u;
}

// A fault site is a module plus a kind of fault. Earlier sites compare lower.
fn fault_site(site: u32, link: u32) -> u32 {
    return (site << 16u) | link;
}

// A value keeps its first fault site for as long as it is not finite.
fn propagate_fault(origin: u32, candidate: u32, is_broken: bool) -> u32 {
    return select(NO_FAULT, min(origin, candidate), is_broken);
}

// Called at the start of every loop body in a module.
fn pl_fn_out_of_budget() -> bool {
    loop_iterations++;
    return loop_iterations > LOOP_BUDGET;
}

fn exceeded_loop_budget() -> bool {
    // Some drivers have their own iteration limit. Past it, they silently end every loop after one
    // iteration.
    var rounds = 0u;
    while rounds <= params.substeps {
        rounds += params.substeps;
    }
    return loop_iterations > LOOP_BUDGET || rounds == params.substeps;
}

// Few memory accesses, because a software driver pays for them even in a branch that is not taken.
fn report_fault(origin: u32, id: u32) {
    if atomicMax(&atomics[FAULT_PASS], this_pass()) <= this_pass() {
        atomicMax(&atomics[FIRST_SITE + (origin >> 16u)], ~fault_key(id));
    }
}

// System and emitter stacks have no iterations or ids, so the site fits in the same word as the
// pass, and the order of reports does not matter.
fn report_single_fault(origin: u32) {
    atomicMax(&atomics[FAULT_PASS], ~((params.first_pass << 12u) | (origin >> 16u)));
    if INSTANCED {
        atomicMax(&atomics[FIRST_SITE + (origin >> 16u)], ~fault_key(0u));
    }
}
