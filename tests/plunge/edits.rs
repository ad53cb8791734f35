//! Someone who edits a project at random. The soak test and the soak benchmark share it.

use std::path::{Path, PathBuf};
use std::time::Duration;

/// The same numbers from the same seed.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % end
    }
}

const RENDERERS: [&str; 4] = ["sprite", "points", "trail", "mesh"];
const EXTRAS: [&str; 5] = [
    "",
    "[[collider]]\nshape = 'sphere'",
    "[[emitter]]\nname = 'f'\ncapacity = 50\non_event = [{ source = 'e', event = 'death' }]",
    "[[emitter]]\nname = 'f'\ncapacity = 8\nlinks = 4\nemitter_spawn = [{ module = 'spawn_burst', count = 2 }]",
    "[[emitter]]\nname = 'f'\ncapacity = 99999999",
];
const STATEMENTS: [&str; 5] = [
    "",
    "var<particle> a: vec3f; Particle.a.x += 1;",
    "var<particle> a: u32; Particle.a++;",
    "Particle.mass = 1.0 / (Particle.age * 0.0);",
    "oops",
];

pub struct Author {
    folder: PathBuf,
    random: Random,
}

fn scene(literal: usize, [capacity, renderer, extra, statement]: [usize; 4]) -> String {
    format!(
        "[[emitter]]\nname = 'e'\ncapacity = {}\nemitter_update = [{{ module = 'spawn_rate', rate = 600 }}]
particle_spawn = [{{ module = 'initialize', lifetime = 0.2 }}]\nrenderer = [{{ type = '{}' }}]
particle_update = [{{ module = 'own.wgsl', base = {literal} }}, {{ wgsl = '{} Particle.position.x += 0.1;' }}]\n{}",
        200 + 100 * capacity,
        RENDERERS[renderer],
        STATEMENTS[statement],
        EXTRAS[extra]
    )
}

fn module(number: usize) -> String {
    format!(
        "var<input> base: f32;\nvar<particle> version: f32;\nfn main() {{ Particle.version = base + {number}.0; }}"
    )
}

impl Author {
    pub fn new(folder: &Path) -> Self {
        let author = Self {
            folder: folder.into(),
            random: Random(7),
        };
        author.mend(0);
        author
    }

    /// Saves plain, good files, after which each particle's `version` is twice the number.
    pub fn mend(&self, number: u32) {
        std::fs::write(self.folder.join("own.wgsl"), module(number as usize)).unwrap();
        std::fs::write(
            self.folder.join("scene.toml"),
            scene(number as usize, [0; 4]),
        )
        .unwrap();
    }

    pub fn edit(&mut self) {
        let random = &mut self.random;
        let (name, mut text) = match random.below(2) {
            0 => ("own.wgsl", module(1000 + random.below(1000))),
            _ => (
                "scene.toml",
                scene(
                    1000 + random.below(1000),
                    [3, 4, 5, 5].map(|choices| random.below(choices)),
                ),
            ),
        };
        let (path, draft) = (self.folder.join(name), self.folder.join("draft~"));
        if random.below(8) == 0 {
            text.truncate(random.below(text.len()));
        }
        match random.below(16) {
            0 => _ = std::fs::remove_file(path),
            1..8 => std::fs::write(path, text).unwrap(),
            _ => std::fs::write(&draft, text)
                .and_then(|()| std::fs::rename(draft, path))
                .unwrap(),
        }
    }

    /// Some saves come in the middle of a build, and a few are left long enough for an error to show.
    pub fn pause(&mut self) -> Duration {
        Duration::from_millis(if self.random.below(50) == 0 {
            300
        } else {
            self.random.below(30) as u64
        })
    }
}
