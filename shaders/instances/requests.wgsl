// What an instance should be like. The scene's `instances` lie in `assets` in this form, and the
// CPU's requests in `shared_data`: after their counts, those that start an instance, and then those
// that change one, sorted by key.

import effect;

const START_COUNT = 0u;
const CHANGE_COUNT = 1u;
// Starts that were past the capacity, and so were left out.
const SURPLUS_COUNT = 2u;
const FIRST_REQUEST = 3u;

const REQUEST_FLAGS = 0u;
// The key of a handle. An entry of `instances` has the step in which it starts here.
const REQUEST_KEY = 1u;
const REQUEST_SEED = 2u;
const REQUEST_TRANSFORM = 3u;
const REQUEST_USER = 11u;

const HAS_SEED = 1u;
const STOPS = 2u;
const KILLS = 4u;
const JUMPS = 8u;

struct Request {
    start: u32,
    is_entry: bool,
}

fn entry_at(effect: Effect, index: u32) -> Request {
    return Request(effect.entries + index * (REQUEST_USER + effect.user_words), true);
}

fn request_at(effect: Effect, index: u32) -> Request {
    return Request(effect.requests + FIRST_REQUEST + index * (REQUEST_USER + effect.user_words), false);
}

// The CPU reaches only the effects of the outermost scene.
fn request_count(effect: Effect, which: u32) -> u32 {
    return select(shared_data[effect.requests + which], 0u, INSTANCED);
}

fn request_word(request: Request, word: u32) -> u32 {
    if request.is_entry {
        return assets[request.start + word];
    }
    return shared_data[request.start + word];
}

fn request_quad(request: Request, word: u32) -> vec4u {
    return vec4u(request_word(request, word), request_word(request, word + 1u), request_word(request, word + 2u), request_word(request, word + 3u));
}

// The index of the request that changes a handle's instance, or MISSING.
fn find_change(effect: Effect, key: u32) -> u32 {
    var index = request_count(effect, START_COUNT);
    let count = request_count(effect, CHANGE_COUNT);
    for (var left = count; left > 1u; left -= left / 2u) {
        index += select(0u, left / 2u, request_word(request_at(effect, index + left / 2u), REQUEST_KEY) <= key);
    }
    return select(MISSING, index, count > 0u && request_word(request_at(effect, index), REQUEST_KEY) == key);
}

fn apply_request(effect: Effect, request: Request, block: u32) {
    let flags = request_word(request, REQUEST_FLAGS);
    let own = transform_of_words(request_quad(request, REQUEST_TRANSFORM), request_quad(request, REQUEST_TRANSFORM + 4u));
    var before = composed(parent_transform(1u), own);
    if (flags & JUMPS) == 0u {
        before = load_transform(block + INSTANCE_TRANSFORM);
    }
    place_instance(block, composed(parent_transform(0u), own), before);
    for (var word = 0u; word < effect.user_words; word++) {
        state[block + INSTANCE_USER + word] = request_word(request, REQUEST_USER + word);
    }
    state[block + INSTANCE_FLAGS] |= select(0u, STOPPED, (flags & STOPS) != 0u);
    if (flags & KILLS) != 0u {
        state[block + INSTANCE_FLAGS] = NEEDS_RESET;
    }
}

fn start_request(effect: Effect, request: Request, nth: u32) -> u32 {
    let block = open_instance(effect, nth);
    apply_request(effect, request, block);
    if (request_word(request, REQUEST_FLAGS) & HAS_SEED) != 0u {
        state[block + INSTANCE_SEED] = request_word(request, REQUEST_SEED);
    }
    return block;
}
