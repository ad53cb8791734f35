//! Creates render textures, and reads them back.

use std::path::Path;

use image::DynamicImage;

use crate::color::{byte_to_linear, to_srgb_bytes, with_straight_alpha};
use crate::gpu::{Gpu, Readback};
use crate::source::{AtomicFile, PendingFile};

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
/// The largest texture side that every adapter supports.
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
        size: wgpu::Extent3d {
            width: size[0],
            height: size[1],
            depth_or_array_layers: 1,
        },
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
    texture(
        gpu,
        size,
        format,
        1,
        wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::TEXTURE_BINDING,
    )
}

/// A texture that one pass draws into and another reads.
pub fn attachment(
    gpu: &Gpu,
    size: [u32; 2],
    format: wgpu::TextureFormat,
    samples: u32,
) -> wgpu::TextureView {
    texture(
        gpu,
        size,
        format,
        samples,
        wgpu::TextureUsages::TEXTURE_BINDING,
    )
    .create_view(&Default::default())
}

/// The words of a texture's texels, row by row. This waits for the GPU.
pub(super) fn read_texels(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    words_per_texel: u32,
) -> Result<Vec<u32>, String> {
    let row_words = texture.width() * words_per_texel;
    let row_bytes = (row_words * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let mut readback = Readback::new(gpu, row_bytes / 4 * texture.height());
    readback.request_with(gpu, |encoder, buffer| {
        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(row_bytes),
            ..Default::default()
        };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
    });
    let padded = readback.wait(gpu)?;
    Ok(Vec::from_iter(
        padded
            .chunks(row_bytes as usize / 4)
            .map(|row| &row[..row_words as usize]),
    )
    .concat())
}

/// The texels of an `Rgba16Float` texture, row by row. This waits for the GPU.
pub fn read_floats(gpu: &Gpu, texture: &wgpu::Texture) -> Result<Vec<glam::Vec4>, String> {
    let halves: Vec<[u16; 4]> = bytemuck::pod_collect_to_vec(&read_texels(gpu, texture, 2)?);
    Ok(halves
        .into_iter()
        .map(|texel| texel.map(|bits| half::f16::from_bits(bits).to_f32()).into())
        .collect())
}

/// Of an `Rgba16Float` texture. This waits for the GPU.
pub fn mean_red(gpu: &Gpu, texture: &wgpu::Texture) -> Result<f64, String> {
    let texels = read_floats(gpu, texture)?;
    Ok(texels.iter().map(|texel| f64::from(texel.x)).sum::<f64>() / texels.len() as f64)
}

/// Reads an 8-bit RGBA or BGRA texture. Without `has_alpha` the result has none. This waits for the
/// GPU.
pub fn read_image(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    has_alpha: bool,
) -> Result<DynamicImage, String> {
    let words = read_texels(gpu, texture, 1)?;
    let is_bgra = texture.format().remove_srgb_suffix() == wgpu::TextureFormat::Bgra8Unorm;
    let mut bytes = Vec::with_capacity(4 * words.len());
    for word in words {
        let [first, green, third, alpha] = word.to_ne_bytes();
        let pixel = if is_bgra {
            [third, green, first, alpha]
        } else {
            [first, green, third, alpha]
        };
        if has_alpha {
            bytes.extend(straightened(pixel))
        } else {
            bytes.extend(&pixel[..3])
        }
    }
    let (width, height) = (texture.width(), texture.height());
    let image = match has_alpha {
        true => image::RgbaImage::from_raw(width, height, bytes).map(DynamicImage::from),
        false => image::RgbImage::from_raw(width, height, bytes).map(DynamicImage::from),
    };
    image.ok_or_else(|| "the picture came back short".into())
}

fn straightened(pixel: [u8; 4]) -> [u8; 4] {
    if pixel[3] == u8::MAX || pixel == [0; 4] {
        return pixel;
    }
    let color = glam::Vec3::from([0, 1, 2].map(|channel| byte_to_linear(pixel[channel])));
    to_srgb_bytes(with_straight_alpha(color.extend(f32::from(pixel[3]) / 255.0)).into())
}

pub fn write_png(image: &DynamicImage, mut output: AtomicFile) -> Result<PendingFile, String> {
    let written = image.write_to(&mut output.writer, image::ImageFormat::Png);
    written.map_err(|error| output.failure(error))?;
    output.close()
}

pub fn save_png(image: &DynamicImage, path: &Path) -> Result<(), String> {
    write_png(image, AtomicFile::new(path)?)?.publish()
}
