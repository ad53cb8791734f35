//! The parallel scans over deaths, events and instances, at sizes around their tiles.

use crate::support::*;

/// Around one invocation's share, one workgroup's and several workgroups'.
const SIZES: [u32; 6] = [1, 1024, 1025, 4097, 65_537, 300_001];

fn is_chosen(id: &u32) -> bool {
    id.is_multiple_of(7) || (id / 1000) % 5 == 2
}

const IS_CHOSEN: &str = "Particle.id % 7 == 0 || (Particle.id / 1000) % 5 == 2";

fn whole_numbers(list: &serde_json::Value) -> Vec<u32> {
    numbers(list)
        .into_iter()
        .map(|number| number as u32)
        .collect()
}

#[test]
fn the_dead_are_removed_and_their_events_handled_in_order() {
    for count in SIZES {
        let project = Project::new(&burst(count, &format!("particle_update = [{{ wgsl = 'Particle.alive = !({IS_CHOSEN});' }}]
[[emitter]]\nname = 'heirs'\ncapacity = {count}
on_event = [{{ source = 'e', event = 'death', spawn = 'Event.id % 3', modules = [{{ wgsl = 'Particle.ribbon_id = Event.id;' }}] }}]")));
        let state = project
            .lines("sim scene.toml --steps 2 --attributes id,ribbon_id")
            .remove(0);
        let (dead, living): (Vec<u32>, Vec<u32>) = (0..count).partition(is_chosen);
        assert!(whole_numbers(column(&state, "id")) == living, "{count}");
        let heirs = dead.into_iter().flat_map(|id| vec![id; id as usize % 3]);
        assert!(
            whole_numbers(of(&state, "heirs", "ribbon_id"))
                .into_iter()
                .eq(heirs),
            "{count}"
        );
    }
}

#[test]
fn instances_of_uneven_size_each_get_their_own_particles() {
    for count in [1, 129, 4097, 20_001] {
        let project = Project::new(&burst(count, &format!("particle_update = [{{ wgsl = 'Particle.alive = false;' }}]
[[effect]]\nname = 'hit'\nfrom = 'inner.toml'\ncapacity = {count}
on_event = [{{ source = 'e', event = 'death', limit = {count}, user = {{ source = 'f32(Event.id)' }} }}]")));
        // Long rows of instances are empty.
        project.write("inner.toml", "user = { source = 0 }\n[[emitter]]\nname = 'e'\ncapacity = 9
emitter_spawn = [{ module = 'spawn_burst', count = 'select(u32(User.source) % 10, 0u, u32(User.source) / 1000 % 3 == 1)' }]
particle_update = [{ wgsl = 'Particle.size = User.source; Particle.alive = Particle.id != 4;' }]");
        let state = project
            .lines("sim scene.toml --steps 3 --attributes size")
            .remove(0);
        let expected = (0..count)
            .filter(|id| id / 1000 % 3 != 1)
            .flat_map(|id| vec![id; (id % 10 - u32::from(id % 10 > 4)) as usize]);
        assert!(
            whole_numbers(of(&state, "hit/e", "size"))
                .into_iter()
                .eq(expected),
            "{count}"
        );
    }
}
