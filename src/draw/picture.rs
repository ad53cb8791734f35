//! Textures to draw into, and saving one as a PNG.

use std::path::Path;

use crate::sim::{Gpu, Readback};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// The widest and tallest texture that every adapter has.
pub const MAX_SIDE: u32 = 8192;

pub(super) fn texture(
    gpu: &Gpu,
    size: [u32; 2],
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[format.remove_srgb_suffix()],
    })
}

/// A texture that can be drawn into, shown and saved.
pub fn color_texture(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> wgpu::Texture {
    texture(gpu, size, format, 1, wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::TEXTURE_BINDING)
}

/// A pass that draws over what a texture has.
pub fn flat_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let color_attachments =
        &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, timestamp_writes, ..Default::default() })
}

/// Saves an 8-bit RGBA or BGRA texture. This waits for the GPU.
pub fn save_png(gpu: &Gpu, texture: &wgpu::Texture, path: &Path) -> Result<(), String> {
    let row_bytes = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let mut readback = Readback::new(gpu, row_bytes / 4 * texture.height());
    readback.request_with(gpu, |encoder, buffer| {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
    });
    let pixels = readback.wait(gpu)?;
    let is_bgra = texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm;
    let image = image::RgbImage::from_fn(texture.width(), texture.height(), |x, y| {
        let [first, green, third, _] = pixels[(y * row_bytes / 4 + x) as usize].to_ne_bytes();
        image::Rgb(if is_bgra { [third, green, first] } else { [first, green, third] })
    });
    image
        .save_with_format(path, image::ImageFormat::Png)
        .map_err(|error| format!("cannot write {}: {error}", path.display()))
}
