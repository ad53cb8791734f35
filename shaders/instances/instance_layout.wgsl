// The memory of an effect. Each instance has a *place*: a block in each of `state`, `atomics` and
// `shared_data`, and a range of slots in each emitter's columns.

// The words that start an instance's block of `state`.
const INSTANCE_FLAGS = 0u;
// Its order of birth.
const INSTANCE_NUMBER = 1u;
// The key of a host's handle, or 0.
const INSTANCE_KEY = 2u;
// One more than its index in the scene's `instances`, or 0.
const INSTANCE_ENTRY = 3u;
const INSTANCE_SEED = 4u;
// The steps that it has begun, and the rate that they were counted at.
const INSTANCE_STEPS = 5u;
const INSTANCE_STEP_RATE = 6u;
// Eight words, with its own values of the clocks in `Frame`.
const INSTANCE_CLOCKS = 7u;
// Its transform at the end of the step, and then at its start.
const INSTANCE_TRANSFORM = 15u;
// For each user value: whether the instance has its own, and then its words.
const INSTANCE_USER = 31u;

const RUNNING = 1u;
const STARTING = 2u;
const STOPPED = 4u;
const NEEDS_RESET = 8u;
const HAS_LATER_LOOP = 16u;

// An effect's summary in `state`: one more than the last place in use, the instances so far, and
// the list of places to reset.
const PLACES_IN_USE = 0u;
const NUMBERED = 1u;
const RESET_LIST = 2u;
