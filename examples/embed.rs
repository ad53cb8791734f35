//! Plunge inside a bare winit program: `cargo run --example embed -- [SCENE]`. The scene reloads when it is saved.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use plunge::{Effect, Event};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

/// A slow frame slows the effect down, instead of making the next frame slower still.
const MOST_STEPS_IN_A_FRAME: f64 = 4.0;

struct Host {
    effect: Effect,
    device: wgpu::Device,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    window: Arc<Window>,
    last_frame: Instant,
    steps_owed: f64,
}

impl Host {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self, Box<dyn Error>> {
        let window = Arc::new(
            event_loop.create_window(Window::default_attributes().with_title("Embedded Plunge"))?,
        );
        let instance = wgpu::Instance::default();
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let size = window.inner_size();
        let configuration = surface
            .get_default_config(&adapter, size.width, size.height)
            .ok_or("the adapter cannot draw here")?;
        surface.configure(&device, &configuration);
        let effect = Effect::load(
            &device,
            &queue,
            std::env::args().nth(1).unwrap_or("fountain".into()),
        )?;
        Ok(Self {
            effect,
            device,
            surface,
            configuration,
            window,
            last_frame: Instant::now(),
            steps_owed: 0.0,
        })
    }

    fn frame(&mut self) -> Result<(), plunge::Error> {
        self.window.request_redraw();
        for event in self.effect.poll() {
            if let Event::Broken(error) | Event::Fault(error) = event {
                eprintln!("{error}");
            }
        }
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f64();
        self.steps_owed = (self.steps_owed.fract() + elapsed * self.effect.step_rate())
            .min(MOST_STEPS_IN_A_FRAME);
        // After a fault, which `poll` has reported, it stands still until the next save.
        _ = self.effect.step(self.steps_owed as u32);
        match self.surface.get_current_texture() {
            wgpu::CurrentSurfaceTexture::Success(frame)
            | wgpu::CurrentSurfaceTexture::Suboptimal(frame) => {
                self.effect
                    .draw(&frame.texture.create_view(&Default::default()), None)?;
                frame.present();
            }
            _ => self.surface.configure(&self.device, &self.configuration),
        }
        Ok(())
    }
}

#[derive(Default)]
struct App(Option<Host>);

fn fail(error: impl std::fmt::Display) -> ! {
    eprintln!("{error}");
    std::process::exit(1)
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0
            .get_or_insert_with(|| Host::new(event_loop).unwrap_or_else(|error| fail(error)));
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(host) = &mut self.0 else { return };
        match event {
            WindowEvent::RedrawRequested => host.frame().unwrap_or_else(|error| fail(error)),
            WindowEvent::Resized(size) if size.width > 0 && size.height > 0 => {
                (host.configuration.width, host.configuration.height) = size.into();
                host.surface.configure(&host.device, &host.configuration);
            }
            WindowEvent::CloseRequested => {
                self.0 = None;
                event_loop.exit();
            }
            _ => {}
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    Ok(EventLoop::new()?.run_app(&mut App::default())?)
}
