// Particle lifetime and chain indexing. Without `links`, each particle is a chain of length one.

import columns;
import deaths;
import faults;

fn report_particle_fault(origin: u32, slot: u32) {
    report_fault(origin, words[slot + (origin & 0xffffu)]);
}

// At the end of a chain, these functions return the slot itself.
fn parent_of(slot: u32) -> u32 {
    return slot - u32(slot % LINKS > 0u);
}

fn child_of(slot: u32) -> u32 {
    return slot + u32(slot % LINKS < LINKS - 1u);
}

// `parents` is the column of `parent_index`. It never changes after birth, so reading it is no race.
fn parent_in_tree(parents: u32, slot: u32) -> u32 {
    return slot - slot % LINKS + words[parents + slot];
}

// The column `cache` holds one more than the first child's index, or 0 before the first search.
fn child_in_tree(parents: u32, cache: u32, slot: u32) -> u32 {
    let own = slot % LINKS;
    let root = slot - own;
    if words[cache + slot] == 0u {
        var child = own + 1u;
        while child < LINKS && words[parents + root + child] != own {
            child++;
        }
        words[cache + slot] = select(own, child, child < LINKS) + 1u;
    }
    return root + words[cache + slot] - 1u;
}
// The index of a slot's chain in its instance.
fn chain_of(slot: u32) -> u32 {
    return (slot - first_slot) / LINKS;
}
// Only the root of a chain decides whether it lives.
fn is_alive(slot: u32) -> bool {
    return slot % LINKS != 0u || !is_marked(chain_of(slot));
}

fn set_alive(slot: u32, alive: bool) {
    if slot % LINKS == 0u && alive != is_alive(slot) {
        set_mark(chain_of(slot), !alive);
    }
}

fn expire(slot: u32, age: f32, lifetime: f32) {
    // GPU division can round down by a few bits. The tolerance stops that from adding a step of
    // life.
    if age >= lifetime * 0.9999995 && substep == params.substeps - 1u && slot % LINKS == 0u {
        set_mark(chain_of(slot), true);
    }
}
