//! The library, as a host program uses it. These run without the feature `window` too.

mod frames;

use std::time::{Duration, Instant};

use plunge::wgpu::util::DeviceExt;
use plunge::{Camera, Effect, Event, wgpu};

const SCENE: &str = "user = { push = [0, 0, 0], on = false }\ndata.goals = { columns = { position = 3, size = 1 }, capacity = 4 }
[[emitter]]\nname = 'e'\ncapacity = 3\nemitter_spawn = [{ module = 'spawn_burst', count = 3 }]
particle_spawn = [{ wgsl = 'Particle.lifetime = f32(Particle.id) * 10 + 0.1; Particle.color = vec4f(1, 0, 0, 1);' }]
particle_update = [{ wgsl = 'Particle.position = Data.goals[Particle.id].position + User.push * f32(User.on); Particle.size = Data.goals[Particle.id].size;' }]
renderer = [{ type = 'sprite' }]";

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    fn new() -> Self {
        // Older validation layers reject the debug information that wgpu would add to shaders.
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags.remove(wgpu::InstanceFlags::DEBUG);
        let adapter = pollster::block_on(
            wgpu::Instance::new(descriptor).request_adapter(&Default::default()),
        )
        .unwrap();
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        Self { device, queue }
    }

    fn read(
        &self,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Vec<u8> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let staging = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes,
            usage,
            mapped_at_creation: false,
        });
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &staging);
        self.queue.submit([encoder.finish()]);
        staging.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
        staging.get_mapped_range(..).to_vec()
    }
}

fn next_event(effect: &mut Effect) -> Event {
    let started = Instant::now();
    loop {
        assert!(started.elapsed() < Duration::from_secs(120));
        if let Some(event) = effect.poll().pop() {
            return event;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

struct Host {
    effect: Effect,
    gpu: Gpu,
    folder: tempfile::TempDir,
}

impl Host {
    fn new() -> Self {
        let (gpu, folder) = (Gpu::new(), tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("scene.toml"), SCENE).unwrap();
        let effect =
            Effect::load(&gpu.device, &gpu.queue, folder.path().join("scene.toml")).unwrap();
        Self {
            effect,
            gpu,
            folder,
        }
    }

    fn save(&mut self, text: &str) -> Event {
        std::fs::write(self.folder.path().join("scene.toml"), text).unwrap();
        next_event(&mut self.effect)
    }
}

#[test]
fn values_and_tables_go_in_and_attributes_and_events_come_out() {
    let mut host = Host::new();
    let effect = &mut host.effect;
    effect
        .set_table("goals", &[1.0, 2.0, 3.0, 0.5, 4.0, 5.0, 6.0, 0.25])
        .unwrap();
    effect.set("User.push", &[10.0, 0.0, 0.0]).unwrap();
    effect.set("User.on", &[1.0]).unwrap();
    effect.listen("e", "death", &["position"]).unwrap();
    effect.step(10).unwrap();
    assert_eq!(
        effect.read("e", "position").unwrap(),
        [14.0, 5.0, 6.0, 10.0, 0.0, 0.0]
    );
    let [Event::Raised(death)] = &effect.poll()[..] else {
        panic!("one particle has died")
    };
    assert_eq!(
        (
            death.step,
            &death.attributes["id"][..],
            &death.attributes["position"][..]
        ),
        (6, &[0.0][..], &[11.0, 2.0, 3.0][..])
    );

    let (lanes, count) = (
        effect.lanes("e", "position").unwrap(),
        effect.count_lane("e").unwrap(),
    );
    let word = |lane: &plunge::Lane, nth: u64| {
        host.gpu.read(4, |encoder, to| {
            encoder.copy_buffer_to_buffer(&lane.buffer, lane.offset + nth * lane.stride, to, 0, 4)
        })
    };
    assert_eq!(
        [word(&count, 0), word(&lanes[1], 0)],
        [2_u32.to_ne_bytes(), 5_f32.to_ne_bytes()]
    );
}

#[test]
fn a_buffer_outlives_a_save_and_a_broken_save_is_reported() {
    let mut host = Host::new();
    let contents = [7_f32, 8.0, 9.0, 1.0].map(f32::to_ne_bytes).concat();
    let buffer = host
        .gpu
        .device
        .create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &contents,
            usage: wgpu::BufferUsages::COPY_SRC,
        });
    host.effect
        .set_table_from_buffer("goals", &buffer, 1)
        .unwrap();
    assert!(matches!(
        host.save(
            &SCENE
                .replace("capacity = 4", "capacity = 9")
                .replace("+ User.push", "* 2 + User.push")
        ),
        Event::Reloaded
    ));
    assert!(
        matches!(host.save("oops"), Event::Broken(error) if error.to_string().contains("scene.toml:1:"))
    );
    host.effect.step(1).unwrap();
    assert_eq!(
        host.effect.read("e", "position").unwrap()[..3],
        [14.0, 16.0, 18.0]
    );
}

#[test]
fn mistakes_are_errors_that_say_what_is_meant() {
    let Host {
        mut effect,
        gpu: Gpu { device, queue },
        ..
    } = Host::new();
    for (result, words) in [
        (effect.set("User.psuh", &[1.0]), "did you mean `User.push`"),
        (effect.set("User.push", &[1.0]), "an array of 3"),
        (
            effect.set_table("goals", &[0.0; 20]),
            "`capacity` of 4 rows",
        ),
        (effect.set_table("goals", &[0.0; 3]), "has 4 numbers"),
        (effect.listen("e", "bang", &[]), "no event `bang`"),
        (
            effect.read("e", "postion").map(drop),
            "did you mean `position`",
        ),
        (effect.lanes("e", "mass").map(drop), "nothing writes"),
        (
            Effect::load(&device, &queue, "missing.toml").map(drop),
            "there is no file missing.toml",
        ),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn it_draws_into_the_hosts_texture_or_over_it() {
    let mut host = Host::new();
    host.effect
        .set_table("goals", &[0.0, 0.0, 0.0, 1.0])
        .unwrap();
    host.effect.step(1).unwrap();
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width: 64,
            height: 64,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Bgra8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    let camera = Some(Camera::new([0.0, 0.0, 5.0], [0.0; 3], 40.0));
    for is_over in [false, true] {
        let texture = host.gpu.device.create_texture_with_data(
            &host.gpu.queue,
            &descriptor,
            Default::default(),
            &[200, 0, 0, 255].repeat(64 * 64),
        );
        let view = texture.create_view(&Default::default());
        if is_over {
            host.effect.draw_over(&view, camera)
        } else {
            host.effect.draw(&view, camera)
        }
        .unwrap();
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(256),
            ..Default::default()
        };
        let bytes = host.gpu.read(64 * 256, |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            )
        });
        let (middle, corner) = (&bytes[32 * 256 + 128..][..3], &bytes[..3]);
        assert!(
            middle[2] > 200 && middle[0] < 30 && (corner[0] == 200) == is_over,
            "{middle:?} {corner:?}"
        );
    }
}

#[test]
fn the_lanes_of_an_emitter_with_several_pages_hold_all_its_particles() {
    let mut host = Host::new();
    // With 4 kB a particle, a page holds about 32,000. Every third dies at once.
    let scene = "[[emitter]]\nname = 'big'\ncapacity = 70000\nemitter_spawn = [{ module = 'spawn_burst', count = 70000 }]
        particle_spawn = [{ wgsl = 'Particle.position.y = f32(Particle.id); Particle.alive = Particle.id % 3 != 0;' }]
        renderer = [{ type = 'trail', points = 128, duration = 3 }, { type = 'trail', points = 128, duration = 3 }]";
    assert!(matches!(host.save(scene), Event::Reloaded));
    host.effect.step(1).unwrap();
    let (lane, count) = (
        host.effect.lanes("big", "position").unwrap().remove(1),
        host.effect.count_lane("big").unwrap(),
    );
    let read = |lane: &plunge::Lane, bytes| {
        host.gpu.read(bytes, |encoder, to| {
            encoder.copy_buffer_to_buffer(&lane.buffer, lane.offset, to, 0, bytes)
        })
    };
    let count = u32::from_le_bytes(read(&count, 4).try_into().unwrap());
    let bytes = read(&lane, u64::from(count) * lane.stride);
    let mut found: Vec<u32> = bytes
        .chunks(lane.stride as usize)
        .map(|word| f32::from_le_bytes(word[..4].try_into().unwrap()) as u32)
        .collect();
    found.sort_unstable();
    assert!(found.into_iter().eq((0..70000).filter(|id| id % 3 != 0)));
}
