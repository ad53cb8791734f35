#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod draw;
mod player;

use std::collections::BTreeMap;
use std::path::PathBuf;

use bevy::core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d};
use bevy::core_pipeline::schedule::camera_driver;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::render_resource::TextureUsages;
use bevy::render::renderer::{RenderGraph, RenderGraphSystems};

/// Plays every [`ParticleEffect`], and draws it in every 3D camera.
pub struct PlungePlugin {
    /// Whether saved scenes and modules are swapped in while they play. By default they are, in debug builds.
    pub hot_reload: bool,
}

impl Default for PlungePlugin {
    fn default() -> Self {
        Self {
            hot_reload: cfg!(debug_assertions),
        }
    }
}

impl Plugin for PlungePlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(PostUpdate, make_depth_readable);
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else {
            return;
        };
        render_app
            .insert_resource(player::Players::new(self.hot_reload))
            .add_systems(ExtractSchedule, player::exchange)
            .add_systems(
                RenderGraph,
                player::step
                    .in_set(RenderGraphSystems::Render)
                    .before(camera_driver),
            )
            .add_systems(
                Core3d,
                draw::draw
                    .in_set(Core3dSystems::MainPass)
                    .after(main_opaque_pass_3d)
                    .before(main_transparent_pass_3d),
            );
    }
}

/// Plays a scene at the entity's transform. Removing the component removes its particles at once.
///
/// Entities with the same `scene` and `capacity` share their dispatches and draws.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct ParticleEffect {
    /// The path of a scene file, or the name of a scene of the gallery.
    pub scene: PathBuf,
    /// The most entities that play this scene at once. Memory is set aside for all of them.
    pub capacity: u32,
    /// User values by name, such as `User.power`, with one number for each component. One that is removed keeps
    /// its last value.
    pub values: BTreeMap<String, Vec<f64>>,
    /// Once this is set, nothing more is spawned, and the effect ends when its particles have died.
    pub is_stopped: bool,
}

impl ParticleEffect {
    /// With a capacity of 16, and the scene's own values.
    pub fn new(scene: impl Into<PathBuf>) -> Self {
        Self {
            scene: scene.into(),
            capacity: 16,
            values: BTreeMap::new(),
            is_stopped: false,
        }
    }
}

/// Is added to an entity whose effect has ended, or found no room. Remove it to play the effect again.
#[derive(Component, Clone, Copy, Debug)]
pub struct EffectEnded;

/// Soft edges sample the depth buffer.
fn make_depth_readable(mut cameras: Query<&mut Camera3d, Added<Camera3d>>) {
    for mut camera in &mut cameras {
        let usages = TextureUsages::from(camera.depth_texture_usages);
        camera.depth_texture_usages = (usages | TextureUsages::TEXTURE_BINDING).into();
    }
}
