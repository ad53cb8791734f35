//! Effects in a host's own frame: its encoder, its attachments and its handles.

use std::time::Duration;

use glam::{Mat4, Vec3};
use plunge::wgpu::{self, TextureFormat as Format};
use plunge::{Effect, Event, Formats, Loader, Target, Transform, View};

use crate::Gpu;

const SIDE: u32 = 64;

/// One red square of 2 m that faces the camera.
fn square(renderer: &str) -> String {
    format!("[[emitter]]\nname = 'e'\ncapacity = 1\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
        renderer = [{{ type = 'mesh', mesh = 'quad', size = 2, color = '#f00', lit = false, {renderer} }}]")
}

const STREAM: &str = "user = { speed = 0 }\n[[emitter]]\nname = 'e'\ncapacity = 20\nemitter_update = [{ module = 'spawn_rate', rate = 60 }]
    particle_spawn = [{ module = 'initialize', lifetime = 0.1 }, { wgsl = 'Particle.velocity.x = User.speed;' }]";

/// From 5 m away, with 4 m over the picture's height at the origin.
fn view(projection: Mat4) -> View {
    View::new(
        Mat4::from_translation(Vec3::Z * -5.0).to_cols_array_2d(),
        projection.to_cols_array_2d(),
    )
}

fn perspective(near: f32, far: f32) -> Mat4 {
    glam::camera::rh::proj::directx::perspective(2.0 * 0.4_f32.atan(), 1.0, near, far)
}

impl Gpu {
    fn load(&self, loader: Loader) -> Effect {
        loader.load(&self.device, &self.queue).unwrap()
    }

    fn attachment(&self, format: Format, sample_count: u32) -> wgpu::TextureView {
        let read = if format.has_color_aspect() && sample_count == 1 {
            wgpu::TextureUsages::COPY_SRC
        } else {
            wgpu::TextureUsages::TEXTURE_BINDING
        };
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: SIDE,
                height: SIDE,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | read,
            view_formats: &[],
        };
        self.device
            .create_texture(&descriptor)
            .create_view(&Default::default())
    }

    /// Records, submits and waits, so that the next `poll` has this frame's results.
    fn frame(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
    }

    fn run(&self, effect: &mut Effect, frames: u32) -> Vec<Event> {
        let mut events = Vec::new();
        for _ in 0..frames {
            self.frame(|encoder| effect.record_steps(encoder, 1).unwrap());
            events.extend(effect.poll());
        }
        events
    }

    /// The host's attachments, with a blue wall at `z` over the left half of the picture.
    fn wall(&self, formats: Formats, view: &View, z: f32) -> [wgpu::TextureView; 2] {
        let [color, depth] =
            [formats.color, formats.depth].map(|format| self.attachment(format, formats.samples));
        let at = Mat4::from_cols_array_2d(&view.projection)
            .project_point3(Vec3::Z * (z - 5.0))
            .z;
        let code = format!(
            "@vertex fn place(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
                return vec4f(array(vec2f(0, -9), vec2f(0, 9), vec2f(-9, 0))[i], {at}, 1); }}
            @fragment fn paint() -> @location(0) vec4f {{ return vec4f(0, 0, 1, 1); }}"
        );
        let module = &self
            .device
            .create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(code.into()),
            });
        let pipeline = self
            .device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    targets: &[Some(formats.color.into())],
                }),
                primitive: Default::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: formats.depth,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::Always),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState {
                    count: formats.samples,
                    ..Default::default()
                },
                multiview_mask: None,
                cache: None,
            });
        self.frame(|encoder| {
            let far = wgpu::Operations {
                load: wgpu::LoadOp::Clear(f32::from(!formats.is_depth_reversed)),
                store: wgpu::StoreOp::Store,
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: &color,
                    depth_slice: None,
                    resolve_target: None,
                    ops: Default::default(),
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view: &depth,
                    depth_ops: Some(far),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            pass.set_pipeline(&pipeline);
            pass.draw(0..3, 0..1);
        });
        [color, depth]
    }

    /// The red of each pixel in the middle row, once the scene is drawn over the wall.
    fn reds(&self, scene: &str, formats: Formats, view: &View, wall: f32) -> Vec<u8> {
        let mut effect = self.load(Loader::from_memory("a.toml", scene).formats(formats));
        let ([color, depth], resolved) = (
            self.wall(formats, view, wall),
            self.attachment(formats.color, 1),
        );
        let mut target = Target::new(&color, &depth);
        target.resolve = (formats.samples > 1).then_some(&resolved);
        let texture = target.resolve.unwrap_or(&color).texture();
        let bytes = self.read(u64::from(4 * SIDE * SIDE), |encoder, buffer| {
            effect.record_steps(encoder, 1).unwrap();
            effect.record_draw(encoder, &target, view).unwrap();
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(4 * SIDE),
                ..Default::default()
            };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        });
        let red = if formats.color.remove_srgb_suffix() == Format::Bgra8Unorm {
            2
        } else {
            0
        };
        bytes
            .chunks(4)
            .skip((SIDE * SIDE / 2) as usize)
            .take(SIDE as usize)
            .map(|pixel| pixel[red])
            .collect()
    }
}

fn covered(reds: &[u8]) -> Vec<usize> {
    (0..reds.len()).filter(|x| reds[*x] > 250).collect()
}

fn cameras() -> [(Formats, View); 4] {
    let orthographic =
        glam::camera::rh::proj::directx::orthographic(-2.0, 2.0, -2.0, 2.0, 0.1, 20.0);
    [
        (
            Formats::new(Format::Rgba8UnormSrgb, Format::Depth32Float),
            view(perspective(0.1, 50.0)),
        ),
        (
            Formats::new(Format::Bgra8UnormSrgb, Format::Depth32Float)
                .reversed_depth()
                .samples(4),
            view(perspective(50.0, 0.1)),
        ),
        (
            Formats::new(Format::Rgba8UnormSrgb, Format::Depth24PlusStencil8).samples(4),
            view(perspective(1.0, 20.0)),
        ),
        (
            Formats::new(Format::Rgba8UnormSrgb, Format::Depth16Unorm),
            view(orthographic),
        ),
    ]
}

#[test]
fn the_hosts_geometry_hides_an_effect_and_softens_it() {
    let gpu = Gpu::new();
    for (formats, view) in cameras() {
        for blend in ["blend = 'opaque'", "blend = 'alpha'"] {
            assert_eq!(
                covered(&gpu.reds(&square(blend), formats, &view, 1.0)),
                Vec::from_iter(32..48),
                "{formats:?}"
            );
            assert_eq!(
                covered(&gpu.reds(&square(blend), formats, &view, -1.0)),
                Vec::from_iter(16..48),
                "{formats:?}"
            );
        }
        // Half of `soft` in front of the wall gives half the light, which is 188 in sRGB.
        let reds = gpu.reds(
            &square("blend = 'additive', soft = 2"),
            formats,
            &view,
            -1.0,
        );
        assert!(
            reds[24].abs_diff(188) <= 2 && reds[40] == 255,
            "{formats:?}: {reds:?}"
        );
    }
}

#[test]
fn a_viewport_places_and_clips_the_picture() {
    let (gpu, [(formats, mut view), ..]) = (Gpu::new(), cameras());
    view.viewport = Some([24, 16, 32, 32]);
    assert_eq!(
        covered(&gpu.reds(&square(""), formats, &view, -1.0)),
        Vec::from_iter(32..48)
    );
    assert_eq!(
        covered(&gpu.reds(&square("scale = [9, 1, 1]"), formats, &view, -1.0)),
        Vec::from_iter(24..56)
    );
}

#[test]
fn particles_collide_with_the_hosts_depth() {
    let scene = "[[emitter]]\nname = 'e'\ncapacity = 2\nemitter_spawn = [{ module = 'spawn_burst', count = 2 }]
        particle_spawn = [{ wgsl = 'Particle.position.x = f32(Particle.id) - 0.5; Particle.velocity.z = -4;' }]
        particle_update = [{ module = 'solve_forces' }, { module = 'sdf_collision' }]";
    let gpu = Gpu::new();
    for (formats, view) in cameras() {
        let mut effect = gpu.load(Loader::from_memory("a.toml", scene).collide_with_depth());
        let [_, depth] = gpu.wall(formats, &view, -1.0);
        gpu.frame(|encoder| effect.record_depth(encoder, &depth, &view, 0.5).unwrap());
        gpu.run(&mut effect, 30);
        let positions = effect.read("e", "position").unwrap();
        assert!(
            (positions[2] + 1.0).abs() < 0.01 && (positions[5] + 2.0).abs() < 1e-4,
            "{formats:?}: {positions:?}"
        );
    }
}

#[test]
fn a_wrong_target_or_view_is_an_error_and_not_a_panic() {
    let (gpu, [(formats, ordinary), (_, reversed), ..]) = (Gpu::new(), cameras());
    let mut effect = gpu.load(Loader::from_memory("a.toml", square("")).formats(formats));
    let [color, depth] = gpu.wall(formats, &ordinary, 0.0);
    let (other, mut outside) = (gpu.attachment(Format::Rgba16Float, 1), ordinary);
    outside.viewport = Some([40, 0, 32, 32]);
    gpu.frame(|encoder| {
        for (color, view, words) in [
            (&other, ordinary, "Rgba16Float"),
            (&color, reversed, "reversed"),
            (&color, outside, "viewport"),
            (&color, view(Mat4::ZERO), "projection"),
        ] {
            let error = effect
                .record_draw(encoder, &Target::new(color, &depth), &view)
                .unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
        }
    });
    let unblendable = Loader::from_memory("a.toml", square("blend = 'alpha'"))
        .formats(Formats::new(Format::Rgba8Uint, Format::Depth32Float));
    assert!(unblendable.load(&gpu.device, &gpu.queue).is_err());
}

#[test]
fn handles_move_set_stop_and_kill_and_stale_ones_do_nothing() {
    let gpu = Gpu::new();
    let mut effect = gpu.load(Loader::from_memory("jet.toml", STREAM).instances(2).listen(
        "jet/e",
        "death",
        &["position"],
    ));
    let [first, second, surplus] = [1.0, 2.0, 3.0].map(|y| {
        effect
            .spawn("jet", Transform::at([0.0, y, 0.0]), None)
            .unwrap()
    });
    effect.set_on(second, "User.speed", &[7.0]).unwrap();
    let events = gpu.run(&mut effect, 10);
    assert_eq!(
        [first, second, surplus].map(|instance| effect.has_ended(instance)),
        [false, false, true]
    );
    let counts = effect.counts("jet").unwrap();
    assert_eq!(
        (
            counts.alive,
            counts.spawned,
            counts.dropped,
            effect.counts("jet/e").unwrap().alive
        ),
        (2, 2, 1, 10)
    );
    let deaths = events.iter().filter_map(|event| match event {
        Event::Raised(death) if death.instance == Some(second) => {
            Some((death.step, death.attributes["position"][1]))
        }
        _ => None,
    });
    assert_eq!(Vec::from_iter(deaths.take(2)), [(6, 2.0), (7, 2.0)]);
    assert_eq!(
        effect
            .read("jet/e", "velocity")
            .unwrap()
            .iter()
            .step_by(15)
            .collect::<Vec<_>>(),
        [&0.0, &7.0]
    );

    effect.kill(first);
    effect
        .jump_to(second, Transform::at([0.0, 9.0, 0.0]))
        .unwrap();
    gpu.run(&mut effect, 6);
    assert_eq!(
        effect.read("jet/e", "position").unwrap(),
        [0.0, 9.0, 0.0].repeat(5)
    );

    // It takes the place that `first` had.
    let third = effect
        .spawn("jet", Transform::at([0.0, 4.0, 0.0]), None)
        .unwrap();
    effect.stop(second);
    gpu.run(&mut effect, 2);
    assert!(!effect.has_ended(second));
    effect.move_to(first, Transform::at([5.0; 3])).unwrap();
    effect.kill(first);
    gpu.run(&mut effect, 8);
    assert_eq!(
        [first, second, third].map(|instance| effect.has_ended(instance)),
        [true, true, false]
    );
    assert_eq!(
        effect.read("jet/e", "position").unwrap(),
        [0.0, 4.0, 0.0].repeat(5)
    );
}

#[test]
fn recording_submits_nothing() {
    let gpu = Gpu::new();
    let mut effect = gpu.load(Loader::from_memory("a.toml", STREAM));
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    effect.record_steps(&mut encoder, 3).unwrap();
    assert_eq!(effect.read("e", "id").unwrap(), [0.0; 0]);
    gpu.queue.submit([encoder.finish()]);
    assert_eq!(effect.read("e", "id").unwrap(), [0.0, 1.0, 2.0]);
}

#[test]
fn a_scene_in_memory_has_its_own_files_and_reloads_only_on_request() {
    let gpu = Gpu::new();
    let scene = format!("{STREAM}\nparticle_update = [{{ module = 'lift' }}]");
    let lift = |height: u32| format!("fn main() {{ Particle.position.y = {height}.0; }}");
    let loader = Loader::from_memory("fx/a.toml", &scene);
    assert!(
        loader
            .clone()
            .load(&gpu.device, &gpu.queue)
            .is_err_and(|error| error.to_string().contains("lift"))
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.toml");
    std::fs::write(&path, STREAM).unwrap();
    let mut unwatched = gpu.load(Loader::from_path(&path));
    let mut watched = gpu.load(Loader::from_path(&path).hot_reload(true));
    std::fs::write(&path, "broken").unwrap();

    let (device, queue) = (gpu.device.clone(), gpu.queue.clone());
    let loading = std::thread::spawn(move || {
        loader
            .file("fx/modules/lift.wgsl", lift(1))
            .load(&device, &queue)
    });
    let mut effect = loading.join().unwrap().unwrap();
    gpu.run(&mut effect, 1);
    assert_eq!(effect.read("e", "position").unwrap(), [0.0, 1.0, 0.0]);
    effect.replace_file("fx/modules/lift.wgsl", lift(2));
    assert!(matches!(crate::next_event(&mut effect), Event::Reloaded));
    gpu.run(&mut effect, 1);
    assert_eq!(
        effect.read("e", "position").unwrap(),
        [0.0, 2.0, 0.0].repeat(2)
    );

    assert!(matches!(crate::next_event(&mut watched), Event::Broken(_)));
    std::thread::sleep(Duration::from_millis(600));
    assert!(unwatched.poll().is_empty());
}

#[test]
fn a_budget_scales_spawning_with_distance() {
    let gpu = Gpu::new();
    let scene = STREAM
        .replace("capacity = 20", "capacity = 200")
        .replace("rate = 60", "rate = 600");
    let spawned = |budget: Option<plunge::SpawnBudget>| {
        let mut effect = gpu.load(Loader::from_memory("jet.toml", &scene).instances(1));
        effect
            .spawn("jet", Transform::at([30.0, 0.0, 0.0]), None)
            .unwrap();
        effect.set_spawn_budget(budget).unwrap();
        gpu.run(&mut effect, 20);
        effect.counts("jet/e").unwrap().spawned
    };
    let from = |x: f32| {
        let mut budget = plunge::SpawnBudget::new(10.0, 20.0, 0.05);
        budget.eye = Some([x, 0.0, 0.0]);
        Some(budget)
    };
    // Halfway between `near` and `far` the share is 0.525.
    assert_eq!(
        [None, from(25.0), from(15.0), from(0.0)].map(spawned),
        [200, 200, 105, 10]
    );
    let mut effect = gpu.load(Loader::from_memory("jet.toml", STREAM));
    assert!(
        effect
            .set_spawn_budget(Some(plunge::SpawnBudget::new(5.0, 1.0, 0.5)))
            .is_err()
    );
}

#[test]
fn instances_play_again_once_a_fault_is_mended() {
    let gpu = Gpu::new();
    let broken = STREAM.replace("= User.speed", "= 1 / User.speed");
    let mut effect = gpu.load(Loader::from_memory("jet.toml", broken).instances(2));
    let instance = effect
        .spawn("jet", Transform::at([0.0, 3.0, 0.0]), None)
        .unwrap();
    assert!(
        gpu.run(&mut effect, 4)
            .iter()
            .any(|event| matches!(event, Event::Fault(_)))
    );
    effect.replace_file("jet.toml", STREAM);
    assert!(matches!(crate::next_event(&mut effect), Event::Reloaded));
    gpu.run(&mut effect, 2);
    assert!(!effect.has_ended(instance));
    assert_eq!(
        effect.read("jet/e", "position").unwrap(),
        [0.0, 3.0, 0.0].repeat(2)
    );
}

/// An emitter with one particle at `z`.
fn single(name: &str, z: f32, renderer: &str) -> String {
    format!("[[emitter]]\nname = '{name}'\ncapacity = 1\nemitter_spawn = [{{ module = 'spawn_burst', count = 1 }}]
        particle_spawn = [{{ module = 'initialize', position = [0, 0, {z}], color = '#f00' }}]\nrenderer = [{renderer}]\n")
}

#[test]
fn lights_and_decals_fall_on_the_hosts_geometry() {
    let gpu = Gpu::new();
    for (formats, view) in cameras() {
        let reds = gpu.reds(
            &single("e", 1.0, "{ type = 'light', radius = 100 }"),
            formats,
            &view,
            0.0,
        );
        for x in [4, 20, 30] {
            let square = 1.0 + ((31.5 - x as f64) / 16.0).powi(2);
            let light = 0.3 / (square + 0.01) / square.sqrt();
            assert!(
                (f64::from(reds[x]) - 255.0 * (1.055 * light.powf(1.0 / 2.4) - 0.055)).abs() < 3.0,
                "{formats:?}: {reds:?}"
            );
        }
        assert!(
            reds[33..].iter().all(|red| *red == 0),
            "{formats:?}: {reds:?}"
        );

        let decal = "{ type = 'decal', size = 2, normal = [0, 0, 1], lit = false, material = { wgsl = 'Surface.color.a = 1;' } }";
        assert_eq!(
            covered(&gpu.reds(&single("e", 0.0, decal), formats, &view, 0.0)),
            Vec::from_iter(16..32),
            "{formats:?}"
        );
    }
}

#[test]
fn distortion_and_sort_groups_work_in_the_hosts_attachments() {
    let gpu = Gpu::new();
    // It shifts the picture by a quarter of a metre, which is 4 pixels.
    let haze = "{ type = 'distortion', size = 4, strength = 0.0625, material = { wgsl = 'Surface.normal = vec3f(1, 0, 0); Surface.color.a = 1;' } }";
    let pane = |name: &str, z: f32, color: &str| {
        single(
            name,
            z,
            &format!(
                "{{ type = 'mesh', mesh = 'quad', size = 2, blend = 'alpha', color = '{color}', sort_group = 'g' }}"
            ),
        )
    };
    for (formats, view) in cameras() {
        let scene = [
            pane("near", 0.0, "#f00"),
            pane("far", -0.02, "#000"),
            single("haze", 0.1, haze),
        ]
        .concat();
        let reds = gpu.reds(&scene, formats, &view, -1.0);
        // In perspective the shift is 2% more, so the edges are filtered.
        assert_eq!(
            Vec::from_iter((0..64).filter(|x| reds[*x] > 188)),
            Vec::from_iter(20..52),
            "{formats:?}"
        );
    }
}
