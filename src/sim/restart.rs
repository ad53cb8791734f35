//! Decides whether a reload must restart an emitter, because its change could not show otherwise.

use super::simulation::Simulation;
use crate::program::{Grid, Value, ValueRole};
use crate::scene::EmitterId;

/// Each argument is a version of the scene, with the emitter's id in it.
pub fn reason(
    (new, id): (&Simulation, EmitterId),
    (old, old_id): (&Simulation, EmitterId),
) -> Option<&'static str> {
    let (emitter, before) = (&new.program().emitters[id], &old.program().emitters[old_id]);
    let (values, old_values) = (
        &new.values[emitter.values.clone()],
        &old.values[before.values.clone()],
    );
    let changed = |role: ValueRole| {
        let [new, old] = [values, old_values].map(|values| {
            values
                .iter()
                .filter(move |value| value.role == role)
                .map(|value| &value.words)
        });
        new.ne(old)
    };
    let is_moved = |value: &Value| {
        value.role == ValueRole::Transform
            && value.restarts.is_some()
            && old_values
                .iter()
                .any(|old| old.path == value.path && old.words != value.words)
    };
    let is_resized = |grid: &Grid| {
        before
            .grids
            .iter()
            .any(|old| old.name == grid.name && old.shape.resolution != grid.shape.resolution)
    };
    let (is_paged, was_paged) = (new.program().is_paged(id), old.program().is_paged(old_id));
    let (capacity, old_capacity) = (emitter.layout.room, before.layout.room);
    let [start, old_start] = [(id, new), (old_id, old)]
        .map(|(id, version)| f64::from(version.timing(id).start) / version.program().step_rate);
    let is_start_moved =
        (start - old_start).abs() * new.program().step_rate.min(old.program().step_rate) > 0.999;
    let (code, old_code) = (emitter.fingerprints, before.fingerprints);

    if emitter.links != before.links {
        Some("its `links` changed")
    } else if emitter.space.is_some() != before.space.is_some() {
        Some("its `space` changed")
    } else if emitter.effect.is_some() && capacity < old_capacity {
        Some("its `capacity` shrank")
    } else if emitter.chain_shape != before.chain_shape {
        Some("its `branching` or `columns` changed")
    } else if is_paged && capacity < old_capacity
        || was_paged && !is_paged && capacity > old_capacity
    {
        Some("it is split into pages of another size")
    } else if emitter.grids.iter().any(is_resized) {
        Some("a grid's `resolution` changed")
    } else if values.iter().any(is_moved) {
        Some("its transform changed and its particles have no `lifetime`")
    } else if code.first_step != old_code.first_step || changed(ValueRole::FirstStep) {
        Some(if emitter.has_once_stage {
            "what it runs in its first step changed"
        } else {
            "its `emitter_spawn` changed"
        })
    } else if new.timeline_step(new.step as i64) <= new.timing(id).start.into()
        && is_start_moved
        && emitter.effect.is_none()
    {
        Some("its `start` has yet to come")
    } else if !emitter.has_lifetime
        && (code.particle_spawn != old_code.particle_spawn || changed(ValueRole::ParticleSpawn))
    {
        Some("its `particle_spawn` changed and its particles have no `lifetime`")
    } else {
        None
    }
}
