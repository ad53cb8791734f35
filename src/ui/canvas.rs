//! Connects winit, imgui and wgpu: forwards input and presents frames.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};

use imgui_winit_support::{HiDpiMode, WinitPlatform};
use wgpu::CurrentSurfaceTexture as Acquired;
use winit::event::{Event, WindowEvent};
use winit::window::Window;

use super::theme::{self, Fonts};
use super::{input, surface};
use crate::gpu::Gpu;
use crate::render;

/// A limit for displays that accept frames at any rate.
const VSYNC_FRAME_TIME: Duration = Duration::from_millis(4);

/// What a frame's panels are drawn with.
pub struct Frame<'a> {
    pub ui: &'a imgui::Ui,
    pub fonts: Fonts,
    pub renderer: &'a mut imgui_wgpu::Renderer,
    /// Whether imgui's colours are converted from sRGB to linear. Textures that it shows must
    /// match.
    pub is_linear: bool,
}

pub struct Canvas {
    pub gpu: Gpu,
    instance: wgpu::Instance,
    surface: wgpu::Surface<'static>,
    /// Set when a lost surface has been replaced.
    pub has_new_surface: bool,
    pub window: Arc<Window>,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
    is_occluded: bool,
    pub imgui: imgui::Context,
    /// The CPU's time for the last frame, without the waits for the display.
    pub busy: std::time::Duration,
    platform: WinitPlatform,
    renderer: imgui_wgpu::Renderer,
    fonts: Fonts,
    font_scale: f32,
    last_frame: Instant,
}

impl Canvas {
    /// Opens a device that can draw to the window.
    pub fn new(window: Arc<Window>) -> Result<Self, String> {
        use wgpu::TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
        let instance = Gpu::instance();
        // Without a driver there is no surface either, and the adapter's error says what to
        // install.
        let surface = surface::create(&instance, &window);
        let gpu = Gpu::new(&instance, surface.as_ref().ok())?;
        let surface = surface.map_err(|error| format!("cannot draw to the window: {error}"))?;
        let adapter = gpu
            .adapter
            .as_ref()
            .ok_or("the window needs an adapter of its own")?;
        let wgpu::SurfaceCapabilities {
            formats: offered,
            present_modes,
            ..
        } = surface.get_capabilities(adapter);
        // With vsync, Wayland blocks while the window is hidden, and saves and requests would wait too.
        let is_wayland = window
            .window_handle()
            .is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)));
        let present_mode = match is_wayland && present_modes.contains(&wgpu::PresentMode::Mailbox) {
            true => wgpu::PresentMode::Mailbox,
            false => wgpu::PresentMode::AutoVsync,
        };
        // imgui's text is designed to be blended in sRGB space.
        let format = [Bgra8Unorm, Rgba8Unorm, Bgra8UnormSrgb, Rgba8UnormSrgb]
            .into_iter()
            .find(|format| offered.contains(format));
        let (format, default) = format
            .zip(surface.get_default_config(adapter, 1, 1))
            .ok_or("the adapter cannot draw to this display")?;
        let configuration = wgpu::SurfaceConfiguration {
            format,
            present_mode,
            ..default
        };

        let mut imgui = imgui::Context::create();
        imgui.set_ini_filename(None);
        if let Ok(clipboard) = arboard::Clipboard::new() {
            imgui.set_clipboard_backend(input::Clipboard(clipboard));
        }
        imgui.io_mut().config_flags |= imgui::ConfigFlags::DOCKING_ENABLE;
        imgui.io_mut().ini_saving_rate = 0.5;
        imgui.io_mut().config_drag_click_to_input_text = true;
        theme::apply(imgui.style_mut());
        let mut platform = WinitPlatform::new(&mut imgui);
        platform.attach_window(imgui.io_mut(), &window, HiDpiMode::Default);
        let font_scale = window.scale_factor() as f32;
        let fonts = Fonts::load(&mut imgui, font_scale);
        let shaders = if format.is_srgb() {
            imgui_wgpu::RendererConfig::new()
        } else {
            imgui_wgpu::RendererConfig::new_srgb()
        };
        let renderer = imgui_wgpu::Renderer::new(
            &mut imgui,
            &gpu.device,
            &gpu.queue,
            imgui_wgpu::RendererConfig {
                texture_format: format,
                ..shaders
            },
        );

        Ok(Self {
            gpu,
            instance,
            surface,
            has_new_surface: false,
            window,
            configuration,
            is_configured: false,
            is_occluded: false,
            busy: Default::default(),
            imgui,
            platform,
            renderer,
            fonts,
            font_scale,
            last_frame: Instant::now(),
        })
    }

    /// The least time between frames. Without vsync, nothing else keeps them to the display's rate.
    pub fn frame_time(&self) -> Duration {
        if self.configuration.present_mode != wgpu::PresentMode::Mailbox {
            return VSYNC_FRAME_TIME;
        }
        let millihertz = self
            .window
            .current_monitor()
            .and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs(1000) / millihertz.filter(|rate| *rate > 0).unwrap_or(60_000)
    }

    pub fn handle(&mut self, event: WindowEvent) {
        if let WindowEvent::Occluded(is_occluded) = event {
            self.is_occluded = is_occluded;
        }
        self.platform.handle_event::<()>(
            self.imgui.io_mut(),
            &self.window,
            &Event::WindowEvent {
                window_id: self.window.id(),
                event: input::as_wheel(event, self.window.scale_factor()),
            },
        );
    }

    /// Draws a frame to the window, and returns whether it could. A minimised window accepts none.
    pub fn present(&mut self, panels: impl FnOnce(&mut Frame<'_>)) -> bool {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 || self.is_occluded {
            return false;
        }
        let size = (
            size.width.min(render::MAX_SIDE),
            size.height.min(render::MAX_SIDE),
        );
        if !self.is_configured || size != (self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size;
            // This fails when the window changes again meanwhile. The next frame tries once more.
            self.is_configured = self
                .gpu
                .with_error_scope(|| {
                    self.surface
                        .configure(&self.gpu.device, &self.configuration)
                })
                .is_ok();
        }
        let acquired = self
            .is_configured
            .then(|| {
                self.gpu
                    .with_error_scope(|| self.surface.get_current_texture())
                    .ok()
            })
            .flatten();
        self.is_configured = matches!(
            acquired,
            Some(Acquired::Success(_) | Acquired::Timeout | Acquired::Occluded)
        );
        if let Some(Acquired::Lost) = acquired
            && let Ok(surface) = surface::create(&self.instance, &self.window)
        {
            (self.surface, self.has_new_surface) = (surface, true);
        }
        let Some(Acquired::Success(image) | Acquired::Suboptimal(image)) = acquired else {
            return false;
        };
        self.paint(&image.texture, panels);
        self.is_configured &= self.gpu.with_error_scope(|| image.present()).is_ok();
        true
    }

    /// Saves what the window shows.
    pub fn screenshot(
        &mut self,
        path: &Path,
        mut panels: impl FnMut(&mut Frame<'_>),
    ) -> Result<(), String> {
        let size = self.window.inner_size();
        let texture = render::color_texture(
            &self.gpu,
            [size.width, size.height].map(|side| side.clamp(1, render::MAX_SIDE)),
            self.configuration.format,
        );
        // imgui sizes a new panel in one frame and shows it in the next.
        (0..6).for_each(|_| self.paint(&texture, &mut panels));
        render::save_png(&render::read_image(&self.gpu, &texture, false)?, path)
    }

    fn paint(&mut self, target: &wgpu::Texture, panels: impl FnOnce(&mut Frame<'_>)) {
        let scale = self.window.scale_factor() as f32;
        if scale != self.font_scale {
            self.font_scale = scale;
            self.renderer.textures.remove(self.imgui.fonts().tex_id);
            self.fonts = Fonts::load(&mut self.imgui, scale);
            self.renderer
                .reload_font_texture(&mut self.imgui, &self.gpu.device, &self.gpu.queue);
        }
        let io = self.imgui.io_mut();
        io.update_delta_time(std::mem::replace(&mut self.last_frame, Instant::now()).elapsed());
        // imgui handles each press and release in a separate frame, so slow frames lengthen a
        // double click.
        io.mouse_double_click_time = 0.3 + 2.0 * io.delta_time.min(0.5);
        io.display_framebuffer_scale = [scale; 2];
        // Slightly smaller, or a fractional scale could round a scissor rectangle to outside the
        // texture.
        io.display_size =
            [target.width(), target.height()].map(|side| (side as f32 - 0.01) / scale);
        let ui = self.imgui.new_frame();
        panels(&mut Frame {
            ui,
            fonts: self.fonts,
            renderer: &mut self.renderer,
            is_linear: target.format().is_srgb(),
        });
        self.platform.prepare_render(ui, &self.window);

        let (view, lists) = (
            &target.create_view(&Default::default()),
            self.imgui.render(),
        );
        self.gpu.submit(|encoder| {
            let ops = wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            };
            let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })];
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments,
                ..Default::default()
            });
            // Its one error is a texture that is not registered, and the viewport registers its own
            // first.
            _ = self
                .renderer
                .render(lists, &self.gpu.queue, &self.gpu.device, &mut pass);
        });
        self.busy = self.last_frame.elapsed();
    }
}
