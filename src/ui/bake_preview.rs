//! Plays a baked flipbook in the Bake panel.

use imgui::{TextureId, Ui};

use super::canvas::Frame;
use super::theme;
use crate::bake::Baked;
use crate::color::{byte_to_linear, to_srgb_bytes};
use crate::gpu::Gpu;

/// The checkerboard behind a frame: the squares across it, and their two greys in linear light.
const SQUARES: usize = 16;
const GREYS: [f32; 2] = [0.02, 0.045];

#[derive(Default)]
pub struct Preview {
    pub is_paused: bool,
    /// In frames.
    position: f64,
    image: usize,
    /// The image and the frame that were last prepared.
    prepared: Option<(usize, u32)>,
    /// Pixels that wait for `upload`, with their size.
    pending: Option<(Vec<[u8; 4]>, [u32; 2])>,
    texture: Option<TextureId>,
}

impl Preview {
    pub fn start_over(&mut self) {
        *self = Self {
            texture: self.texture,
            ..Self::default()
        };
    }

    /// For a new device, whose imgui has no textures yet.
    pub fn forget_texture(&mut self) {
        (self.texture, self.prepared) = (None, None);
    }

    pub fn show(&mut self, ui: &Ui, baked: &Baked) {
        let (count, names, size) = (
            baked.file.columns * baked.file.rows,
            baked.image_names(),
            baked.frame_size(),
        );
        if ui.button_with_size(if self.is_paused { "Play" } else { "Pause" }, [52.0, 0.0]) {
            self.is_paused ^= true;
        }
        ui.same_line();
        ui.set_next_item_width(100.0);
        ui.combo_simple_string("##image", &mut self.image, &names);
        ui.same_line();
        ui.set_next_item_width(-1.0);
        if !self.is_paused {
            self.position = (self.position
                + f64::from(ui.io().delta_time) * baked.file.frames_per_second)
                % f64::from(count);
        }
        let mut frame = self.position as u32;
        if ui
            .slider_config("##frame", 0, count - 1)
            .display_format("frame %d")
            .flags(imgui::SliderFlags::ALWAYS_CLAMP)
            .build(&mut frame)
        {
            (self.position, self.is_paused) = (frame.into(), true);
        }
        ui.text_colored(
            theme::DIM,
            format!(
                "{:.3} m high, a frame every {} steps",
                baked.file.height, baked.every
            ),
        );
        if self.prepared.replace((self.image, frame)) != Some((self.image, frame)) {
            self.pending = Some((
                over_checkerboard(baked.preview(self.image, frame), size),
                size,
            ));
        }
        if let Some(texture) = self.texture {
            let ([room_x, room_y], [width, height]) =
                (ui.content_region_avail(), size.map(|side| side as f32));
            let scale = (room_x / width).min(room_y / height).max(0.0);
            imgui::Image::new(texture, [scale * width, scale * height]).build(ui);
        }
    }

    /// Call it after the panels are laid out.
    pub fn upload(&mut self, frame: &mut Frame<'_>, gpu: &Gpu) {
        let Some((pixels, [width, height])) = self.pending.take() else {
            return;
        };
        let format = if frame.is_linear {
            wgpu::TextureFormat::Rgba8UnormSrgb
        } else {
            wgpu::TextureFormat::Rgba8Unorm
        };
        let size = wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        };
        let texture = imgui_wgpu::Texture::new(
            &gpu.device,
            frame.renderer,
            imgui_wgpu::TextureConfig {
                size,
                format: Some(format),
                ..Default::default()
            },
        );
        texture.write(&gpu.queue, pixels.as_flattened(), width, height);
        match self.texture {
            Some(id) => drop(frame.renderer.textures.replace(id, texture)),
            None => self.texture = Some(frame.renderer.textures.insert(texture)),
        }
    }
}

/// In linear light, as an engine would blend it.
fn over_checkerboard(mut pixels: Vec<[u8; 4]>, size: [u32; 2]) -> Vec<[u8; 4]> {
    let (width, square) = (
        size[0] as usize,
        (size[0].max(size[1]) as usize).div_ceil(SQUARES),
    );
    for (at, pixel) in pixels.iter_mut().enumerate() {
        let (grey, alpha) = (
            GREYS[(at % width / square + at / width / square) % 2],
            f32::from(pixel[3]) / 255.0,
        );
        let [red, green, blue, _] = pixel.map(|byte| grey + (byte_to_linear(byte) - grey) * alpha);
        *pixel = to_srgb_bytes([red, green, blue, 1.0]);
    }
    pixels
}
