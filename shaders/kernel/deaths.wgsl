// Records this step's deaths as one bit per chain. Setting bits gives the same result in any order.
//
// An emitter's part of `atomics` is its chain count before the deaths, then four words per 32
// chains: the bits being set, the bits once counted, the number of dead chains before them, and the
// bits that handlers set in the previous step.

import bindings;

const MARKED = 0u;
const COUNTED = 1u;
const DEAD_BEFORE = 2u;
const DEFERRED = 3u;

fn death_word(block: u32, which: u32) -> u32 {
    return atomics_base + params.deaths + 1u + 4u * block + which;
}

fn load_deaths(block: u32, which: u32) -> u32 {
    return atomicLoad(&atomics[death_word(block, which)]);
}

fn bit_of(chain: u32) -> u32 {
    return 1u << (chain % 32u);
}

fn is_marked(chain: u32) -> bool {
    return (load_deaths(chain / 32u, MARKED) & bit_of(chain)) != 0u;
}

fn set_mark(chain: u32, dead: bool) {
    if dead {
        atomicOr(&atomics[death_word(chain / 32u, MARKED)], bit_of(chain));
    } else {
        atomicAnd(&atomics[death_word(chain / 32u, MARKED)], ~bit_of(chain));
    }
}

// Handlers run after dead particles are removed, so a particle that they kill is removed in the
// next step. It is inactive until then.
fn record_deferred_kill(chain: u32) {
    if is_marked(chain) {
        atomicOr(&atomics[death_word(chain / 32u, DEFERRED)], bit_of(chain));
    } else {
        atomicAnd(&atomics[death_word(chain / 32u, DEFERRED)], ~bit_of(chain));
    }
}

fn has_deferred_kill(chain: u32) -> bool {
    return (load_deaths(chain / 32u, DEFERRED) & bit_of(chain)) != 0u;
}

// The functions below are valid only after the dead particles are counted.

fn chains_before_deaths() -> u32 {
    return atomicLoad(&atomics[atomics_base + params.deaths]);
}

fn has_died(chain: u32) -> bool {
    return (load_deaths(chain / 32u, COUNTED) & bit_of(chain)) != 0u;
}

fn dead_before(chain: u32) -> u32 {
    let block = chain / 32u;
    return load_deaths(block, DEAD_BEFORE) + countOneBits(load_deaths(block, COUNTED) & (bit_of(chain) - 1u));
}

fn nth_dead(n: u32) -> u32 {
    var block = 0u;
    var end = (chains_before_deaths() + 31u) / 32u;
    while end - block > 1u {
        let middle = (block + end) / 2u;
        if load_deaths(middle, DEAD_BEFORE) <= n {
            block = middle;
        } else {
            end = middle;
        }
    }
    var bits = load_deaths(block, COUNTED);
    for (var skipped = load_deaths(block, DEAD_BEFORE); skipped < n; skipped++) {
        bits &= bits - 1u;
    }
    return block * 32u + firstTrailingBit(bits);
}

// Where a particle past the new count moves to, or MISSING if there is no survivor at `index`.
fn gap_for(index: u32, count: u32) -> u32 {
    let chain = index / params.links;
    if chain >= chains_before_deaths() || has_died(chain) {
        return MISSING;
    }
    let living = count / params.links;
    let survivors_before = (chain - living) - (dead_before(chain) - dead_before(living));
    return nth_dead(survivors_before) * params.links + index % params.links;
}
