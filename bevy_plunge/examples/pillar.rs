//! A torch that circles a pillar, which hides it. Save `pillar.toml` while this runs to change the flame.
//!
//! With a folder as its argument, it writes screenshots there and exits.

use std::f32::consts::TAU;
use std::path::PathBuf;
use std::time::Duration;

use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, save_to_disk};
use bevy::time::TimeUpdateStrategy;
use bevy_plunge::{ParticleEffect, PlungePlugin};

const SECONDS_PER_TURN: f32 = 3.0;
const FRAMES_PER_SCREENSHOT: u32 = 15;
const SCREENSHOTS: u32 = 36;

#[derive(Resource)]
struct Folder(PathBuf);

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, PlungePlugin { hot_reload: true }))
        .insert_resource(ClearColor(Color::srgb(0.03, 0.04, 0.07)))
        .add_systems(Startup, set_up)
        .add_systems(Update, circle);
    if let Some(folder) = std::env::args_os().nth(1) {
        app.insert_resource(Folder(folder.into()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(
                Duration::from_secs(1) / 60,
            ))
            .add_systems(Update, take_screenshots);
    }
    app.run()
}

fn set_up(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let stone = MeshMaterial3d(materials.add(Color::srgb(0.5, 0.48, 0.45)));
    commands.spawn((
        Mesh3d(meshes.add(Circle::new(6.0))),
        stone.clone(),
        Transform::from_rotation(Quat::from_rotation_x(-TAU / 4.0)),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Cylinder::new(0.45, 3.0))),
        stone,
        Transform::from_xyz(0.0, 1.5, 0.0),
    ));
    commands.spawn((
        Camera3d::default(),
        // The default needs lookup tables that this example leaves out of Bevy.
        bevy::core_pipeline::tonemapping::Tonemapping::AcesFitted,
        Transform::from_xyz(0.0, 2.0, 5.5).looking_at(Vec3::new(0.0, 1.2, 0.0), Vec3::Y),
    ));
    commands.spawn((
        ParticleEffect::new(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/pillar.toml")),
        PointLight {
            color: Color::srgb(1.0, 0.6, 0.3),
            intensity: 150_000.0,
            ..default()
        },
    ));
}

fn circle(time: Res<Time>, mut torch: Single<&mut Transform, With<ParticleEffect>>) {
    let (sin, cos) = (TAU * time.elapsed_secs() / SECONDS_PER_TURN).sin_cos();
    torch.translation = Vec3::new(1.3 * sin, 1.0, 1.3 * cos);
}

fn take_screenshots(mut commands: Commands, folder: Res<Folder>, mut frame: Local<u32>) {
    *frame += 1;
    let number = *frame / FRAMES_PER_SCREENSHOT;
    if number > SCREENSHOTS {
        commands.write_message(AppExit::Success);
    } else if frame.is_multiple_of(FRAMES_PER_SCREENSHOT) {
        let path = folder.0.join(format!("{number:02}.png"));
        commands
            .spawn(Screenshot::primary_window())
            .observe(save_to_disk(path));
    }
}
