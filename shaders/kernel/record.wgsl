// The words that start an emitter's record in `state`. The emitter's attributes follow them.

const COUNT = 0u;
const FIRST_NEWBORN = 1u;
const FIRST_NEWBORN_ID = 2u;
const SPAWNED = 3u;
const DROPPED = 4u;
const STEPS = 5u;
const SPAWN_COUNT = 6u;
const LOOP_AGE = 7u;
const LOOP_INDEX = 8u;
const LOOP_SHARE = 9u;
const IS_SPAWNING = 10u;
// The number of chains requested in this step that have no slots yet.
const UNPLACED = 11u;
const LOOP_STEP = 12u;
// The rate that LOOP_STEP was counted at.
const STEP_RATE = 13u;
// Two words, the low one first: the births before the ids last started again from 0.
const EARLIER_BIRTHS = 14u;
// In an instance: the invocations that it needs of the next dispatch of births or movers, and
// whether it can spawn in a later step.
const WORK = 16u;
const CAN_SPAWN = 17u;
// Outside effects: how many of the next steps are sure to have no births, in this loop of the system.
const QUIET_STEPS = 18u;
// What spawn_budget.wgsl has granted beyond the exact share.
const BUDGET_EXCESS = 19u;
// The dead particles whose trails linger, and the index in their ring that is written next.
const REMAINS = 20u;
const NEXT_REMAINS = 21u;

fn own_record() -> u32 {
    return state_base + params.record;
}
