//! A 2D draw list of text, boxes and lines in pixels. It works without a window.

use std::collections::HashMap;

use ab_glyph::{Font, FontRef, ScaleFont};
use glam::{Vec2, Vec4};

use crate::gpu::{Gpu, Lazy};

const MAX_QUADS: usize = 16384;
const ATLAS_SIDE: u32 = 512;
const TEXT_PIXELS: f32 = 14.0;

/// As in `shaders/overlay/draw_list.wgsl`.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Quad {
    corner: Vec2,
    across: Vec2,
    down: Vec2,
    /// The glyph's origin in the atlas, or negative for a solid quad.
    glyph: Vec2,
    color: Vec4,
}

struct Surface {
    quads: wgpu::Buffer,
    atlas: wgpu::Texture,
    group: wgpu::BindGroup,
}

pub struct DrawList {
    pub scale: f32,
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    font: Option<FontRef<'static>>,
    /// Created on first use.
    surface: Option<Surface>,
    /// Each character's quad at the origin, and its advance.
    glyphs: HashMap<char, (Quad, f32)>,
    quads: Vec<Quad>,
}

impl DrawList {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let font = FontRef::try_from_slice(dejavu::sans::regular()).ok();
        Self {
            scale: 1.0,
            gpu: gpu.clone(),
            layout: layout.clone(),
            font,
            surface: None,
            glyphs: HashMap::new(),
            quads: Vec::new(),
        }
    }

    pub fn begin(&mut self, scale: f32) {
        self.quads.clear();
        if std::mem::replace(&mut self.scale, scale.clamp(1.0, 3.0)) != self.scale {
            self.glyphs.clear();
        }
    }

    pub fn line_height(&self) -> f32 {
        (TEXT_PIXELS * self.scale).ceil() + 2.0
    }

    fn surface(&mut self) -> &Surface {
        let (gpu, layout) = (&self.gpu, &self.layout);
        self.surface.get_or_insert_with(|| {
            let quads = gpu.buffer(
                "sketch",
                (MAX_QUADS * size_of::<Quad>()) as u64,
                wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST,
            );
            let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
            let atlas = crate::render::textures::texture(
                gpu,
                [ATLAS_SIDE; 2],
                wgpu::TextureFormat::R8Unorm,
                1,
                usage,
            );
            let view = wgpu::BindingResource::TextureView(&atlas.create_view(&Default::default()));
            Surface {
                group: gpu.bind_group(layout, [quads.as_entire_binding(), view]),
                quads,
                atlas,
            }
        })
    }

    /// Each new character gets the next square of the atlas.
    fn glyph(&mut self, character: char) -> (Quad, f32) {
        if let Some(known) = self.glyphs.get(&character) {
            return *known;
        }
        let side = self.line_height() as u32;
        let (index, per_row) = (self.glyphs.len() as u32, ATLAS_SIDE / side);
        let Some(font) = self.font.clone().filter(|_| index < per_row * per_row) else {
            return Default::default();
        };
        let font = font.into_scaled(TEXT_PIXELS * self.scale);
        let mut glyph = font.scaled_glyph(character);
        glyph.position.y = font.ascent().round();
        let (advance, mut quad) = (font.h_advance(glyph.id).round(), Quad::default());
        if let Some(outline) = font.outline_glyph(glyph) {
            let mut coverage = vec![0; (side * side) as usize];
            outline.draw(|x, y, share| {
                coverage[(y.min(side - 1) * side + x.min(side - 1)) as usize] =
                    (share * 255.0) as u8
            });
            let (origin, low) = (
                wgpu::Origin3d {
                    x: index % per_row * side,
                    y: index / per_row * side,
                    z: 0,
                },
                outline.px_bounds().min,
            );
            let (queue, atlas) = (self.gpu.queue.clone(), &self.surface().atlas);
            let rows = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(side),
                ..Default::default()
            };
            let size = wgpu::Extent3d {
                width: side,
                height: side,
                depth_or_array_layers: 1,
            };
            queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    origin,
                    ..atlas.as_image_copy()
                },
                &coverage,
                rows,
                size,
            );
            let [across, down] = Vec2::AXES.map(|axis| axis * side as f32);
            quad = Quad {
                corner: Vec2::new(low.x, low.y),
                across,
                down,
                glyph: Vec2::new(origin.x as f32, origin.y as f32),
                ..quad
            };
        }
        *self.glyphs.entry(character).or_insert((quad, advance))
    }

    pub fn width(&mut self, text: &str) -> f32 {
        text.chars().map(|character| self.glyph(character).1).sum()
    }

    pub fn text(&mut self, corner: Vec2, color: Vec4, text: &str) {
        let mut pen = corner.round();
        for character in text.chars() {
            let (quad, advance) = self.glyph(character);
            self.quads.push(Quad {
                corner: pen + quad.corner,
                color,
                ..quad
            });
            pen.x += advance;
        }
    }

    pub fn rectangle(&mut self, corner: Vec2, size: Vec2, color: Vec4) {
        self.quads.push(Quad {
            corner,
            across: size * Vec2::X,
            down: size * Vec2::Y,
            glyph: Vec2::NEG_ONE,
            color,
        });
    }

    pub fn line(&mut self, start: Vec2, end: Vec2, color: Vec4) {
        let down = (end - start).normalize_or_zero().perp() * self.scale;
        self.quads.push(Quad {
            corner: start - down / 2.0,
            across: end - start,
            down,
            glyph: Vec2::NEG_ONE,
            color,
        });
    }

    pub fn upload(&mut self) {
        self.quads.truncate(MAX_QUADS);
        if !self.quads.is_empty() {
            let buffer = self.surface().quads.clone();
            self.gpu
                .queue
                .write_buffer(&buffer, 0, bytemuck::cast_slice(&self.quads));
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass<'_>, pipeline: &Lazy<wgpu::RenderPipeline>) {
        if let Some(surface) = self.surface.as_ref().filter(|_| !self.quads.is_empty()) {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &surface.group, &[]);
            pass.draw(0..6 * self.quads.len() as u32, 0..1);
        }
    }
}
