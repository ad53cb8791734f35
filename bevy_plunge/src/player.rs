//! Loads and steps the scenes in the render world, with an instance for each entity.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::MainWorld;
use bevy::render::renderer::{RenderContext, RenderQueue};
use bevy::render::view::{ViewDepthTexture, ViewTarget};
use bevy::tasks::futures::check_ready;
use bevy::tasks::{AsyncComputeTaskPool, Task};
use plunge::{Effect, Error, Event, Formats, Instance, Loader};

use crate::draw::formats_of;
use crate::{EffectEnded, ParticleEffect};

/// After a slow frame the effects fall behind, so that they do not make the next one slower still.
const MAX_STEPS_PER_FRAME: f64 = 4.0;
const RETRY_AFTER: Duration = Duration::from_secs(1);

/// Pipelines are built for one set of formats, so cameras that differ in them each get a player.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    scene: PathBuf,
    capacity: u32,
    formats: Formats,
}

type Entities = HashMap<Entity, (ParticleEffect, plunge::Transform)>;

#[derive(Resource)]
pub struct Players {
    hot_reload: bool,
    /// An `Effect` is not `Sync`, which a resource must be.
    players: Mutex<HashMap<Key, Player>>,
    entities: Entities,
    seconds: f64,
    ended: Vec<Entity>,
}

#[derive(Default)]
struct Player {
    effect: Option<Effect>,
    loading: Option<Task<Result<Effect, Error>>>,
    failed_at: Option<Instant>,
    last_error: String,
    /// With the component as it was last applied.
    instances: HashMap<Entity, (Instance, ParticleEffect)>,
    owed_steps: f64,
}

impl Players {
    pub fn new(hot_reload: bool) -> Self {
        Self {
            hot_reload,
            players: default(),
            entities: default(),
            seconds: 0.0,
            ended: Vec::new(),
        }
    }

    /// Calls `record` for each loaded scene that has entities and these formats.
    pub fn for_each(
        &mut self,
        formats: Formats,
        mut record: impl FnMut(&mut Effect) -> Result<(), Error>,
    ) {
        for (key, player) in self.players.get_mut().into_iter().flatten() {
            if key.formats == formats && !player.instances.is_empty() {
                let recorded = player.effect.as_mut().map_or(Ok(()), &mut record);
                player.report(recorded);
            }
        }
    }
}

/// Marks the entities whose effects have ended, and copies the others into the render world.
pub fn exchange(mut main_world: ResMut<MainWorld>, mut players: ResMut<Players>) {
    for entity in players.ended.drain(..) {
        if let Ok(mut entity) = main_world.get_entity_mut(entity) {
            entity.insert(EffectEnded);
        }
    }
    players.seconds = main_world.resource::<Time>().delta_secs_f64();
    players.entities = main_world
        .query_filtered::<(Entity, &ParticleEffect, &GlobalTransform), Without<EffectEnded>>()
        .iter(&main_world)
        .map(|(entity, component, transform)| {
            let (scale, rotation, position) = transform.to_scale_rotation_translation();
            let transform = plunge::Transform {
                position: position.into(),
                // A scale of zero leaves no rotation to find.
                rotation: if rotation.is_finite() {
                    rotation
                } else {
                    Quat::IDENTITY
                }
                .into(),
                scale: scale.abs().max_element(),
            };
            (entity, (component.clone(), transform))
        })
        .collect();
}

/// Runs once a frame, before any camera is drawn.
pub fn step(
    players: ResMut<Players>,
    views: Query<(&ViewTarget, &ViewDepthTexture)>,
    queue: Res<RenderQueue>,
    mut context: RenderContext,
) {
    let Players {
        hot_reload,
        players,
        entities,
        seconds,
        ended,
    } = players.into_inner();
    let Ok(players) = players.get_mut() else {
        return;
    };
    let in_use: HashSet<Formats> = views
        .iter()
        .map(|(target, depth)| formats_of(target, depth))
        .collect();
    // A minimised window has no view, and its effects should still be there afterwards.
    players.retain(|key, _| in_use.is_empty() || in_use.contains(&key.formats));
    for (component, _) in entities.values() {
        for &formats in &in_use {
            let (scene, capacity) = (component.scene.clone(), component.capacity);
            players
                .entry(Key {
                    scene,
                    capacity,
                    formats,
                })
                .or_default();
        }
    }

    for (key, player) in players {
        let may_load = player
            .failed_at
            .is_none_or(|at| *hot_reload && at.elapsed() > RETRY_AFTER);
        if player.effect.is_none() && player.loading.is_none() && may_load {
            let loader = Loader::from_path(&key.scene)
                .instances(key.capacity)
                .formats(key.formats)
                .hot_reload(*hot_reload);
            let (device, queue) = (context.render_device().clone(), queue.clone());
            player.loading = Some(
                AsyncComputeTaskPool::get()
                    .spawn(async move { loader.load(device.wgpu_device(), &queue) }),
            );
        }
        player.poll(key);
        let was_idle = player.instances.is_empty();
        player.follow(key, entities, ended);
        if let Some(effect) = player
            .effect
            .as_mut()
            .filter(|_| !(was_idle && player.instances.is_empty()))
        {
            player.owed_steps =
                (player.owed_steps + *seconds * effect.step_rate()).min(MAX_STEPS_PER_FRAME);
            // An instance that was killed needs a step to go.
            let steps = if player.instances.is_empty() {
                1.0
            } else {
                player.owed_steps.floor()
            };
            player.owed_steps = player.owed_steps.fract();
            let recorded = effect.record_steps(context.command_encoder(), steps as u32);
            player.report(recorded);
        }
    }
}

impl Player {
    /// Logs an error once, although it comes again in every frame.
    fn report(&mut self, result: Result<(), Error>) {
        if let Some(text) = result
            .err()
            .map(|error| error.to_string())
            .filter(|text| *text != self.last_error)
        {
            error!("{text}");
            self.last_error = text;
        }
    }

    fn poll(&mut self, key: &Key) {
        if let Some(loaded) = self.loading.as_mut().and_then(check_ready) {
            (self.loading, self.failed_at) = (None, loaded.is_err().then(Instant::now));
            let loaded = loaded.map(|effect| self.effect = Some(effect));
            self.report(loaded);
        }
        for event in self.effect.iter_mut().flat_map(Effect::poll) {
            match event {
                Event::Reloaded => info!("reloaded {}", key.scene.display()),
                Event::Broken(error) | Event::Fault(error) => error!("{error}"),
                _ => {}
            }
        }
    }

    /// Starts, changes and kills instances, so that they match the entities.
    fn follow(&mut self, key: &Key, entities: &Entities, ended: &mut Vec<Entity>) {
        let Some(effect) = &mut self.effect else {
            return;
        };
        let is_played = |component: &ParticleEffect| {
            (&component.scene, component.capacity) == (&key.scene, key.capacity)
        };
        self.instances.retain(|entity, (instance, _)| {
            let stays = entities
                .get(entity)
                .is_some_and(|(component, _)| is_played(component));
            if !stays {
                effect.kill(*instance);
            }
            stays
        });

        let Some(name) = effect.effects().pop() else {
            return;
        };
        let mut apply =
            |entity: Entity, component: &ParticleEffect, transform: plunge::Transform| {
                let (instance, applied) = match self.instances.remove(&entity) {
                    Some(known) => known,
                    None => (
                        effect.spawn(&name, transform, None)?,
                        ParticleEffect::new(&key.scene),
                    ),
                };
                self.instances.insert(entity, (instance, component.clone()));
                ended.extend(effect.has_ended(instance).then_some(entity));
                if component.is_stopped && !applied.is_stopped {
                    effect.stop(instance);
                }
                let changed = component
                    .values
                    .iter()
                    .filter(|(name, numbers)| applied.values.get(*name) != Some(numbers));
                // One mistake must not keep the other values from being set.
                let results: Vec<_> = changed
                    .map(|(name, numbers)| effect.set_on(instance, name, numbers))
                    .collect();
                effect
                    .move_to(instance, transform)
                    .and(results.into_iter().collect())
            };
        let played = entities
            .iter()
            .filter(|(_, (component, _))| is_played(component));
        let results: Vec<_> = played
            .map(|(entity, (component, transform))| apply(*entity, component, *transform))
            .collect();
        self.report(results.into_iter().collect());
    }
}
