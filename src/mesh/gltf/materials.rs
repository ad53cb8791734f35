//! Materials and their images, read from the file's own JSON.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};
use gltf::Primitive;
use serde::Deserialize;
use serde_json::Value;

use super::accessors::SHORT;
use super::{Scene, invalid, read_uri};
use crate::mesh::material::{Image, Material, Sampling, Wrap};
use crate::source::Vfs;

/// OpenGL's constants, which samplers use.
const NEAREST: u64 = 9728;
const CLAMP_TO_EDGE: u64 = 33071;
const MIRRORED_REPEAT: u64 = 33648;

fn floats<T: for<'a> Deserialize<'a>>(json: &Value, default: T) -> T {
    T::deserialize(json).unwrap_or(default)
}

fn index_of(json: &Value) -> usize {
    json.as_u64().map_or(usize::MAX, |index| index as usize)
}

/// The factor and the texture of the base colour.
fn base_of(material: &Value) -> (&Value, &Value) {
    let (metal, glossy) = (
        &material["pbrMetallicRoughness"],
        &material["extensions"]["KHR_materials_pbrSpecularGlossiness"],
    );
    match metal.is_null() {
        true => (&glossy["diffuseFactor"], &glossy["diffuseTexture"]),
        false => (&metal["baseColorFactor"], &metal["baseColorTexture"]),
    }
}

fn uv_transform(texture: &Value) -> Affine2 {
    let transform = &texture["extensions"]["KHR_texture_transform"];
    Affine2::from_scale_angle_translation(
        floats(&transform["scale"], [1.0; 2]).into(),
        -floats(&transform["rotation"], 0.0_f32),
        floats(&transform["offset"], [0.0; 2]).into(),
    )
}

impl Scene {
    /// The base colour, and the set and transform of the coordinates that its texture uses.
    pub(super) fn base_color(&self, primitive: &Primitive<'_>) -> (Vec4, u32, Affine2) {
        let (color, texture) =
            base_of(&self.json["materials"][primitive.material().index().unwrap_or(usize::MAX)]);
        let set = texture["extensions"]["KHR_texture_transform"]["texCoord"]
            .as_u64()
            .or(texture["texCoord"].as_u64());
        (
            floats(color, [1.0; 4]).into(),
            set.unwrap_or(0) as u32,
            uv_transform(texture),
        )
    }

    /// The file is at `path`. What `base_color` gives is in the vertices already.
    pub fn materials(&self, path: &Path, vfs: &Vfs) -> Vec<Material> {
        let images = self.json["images"].as_array().map_or(0, Vec::len);
        let images = Vec::from_iter((0..images).map(|_| std::cell::OnceCell::new()));
        let texture_of = |used: &Value| &self.json["textures"][index_of(&used["index"])];
        let image_of = |used: &Value| {
            let source = index_of(&texture_of(used)["source"]);
            let image = images.get(source).ok_or_else(|| {
                format!(
                    "texture {} of {} has no PNG or JPEG image",
                    used["index"],
                    path.display()
                )
            })?;
            image.get_or_init(|| self.image(source, path, vfs)).clone()
        };
        let read = |material: &Value| {
            let used = [
                base_of(material).1,
                &material["normalTexture"],
                &material["emissiveTexture"],
            ];
            let first = used.iter().find(|used| !used.is_null()).unwrap_or(&used[0]);
            let sampler = &self.json["samplers"][index_of(&texture_of(first)["sampler"])];
            let strength =
                &material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"];
            Material {
                tint: Vec4::ONE,
                uv_transform: if used[0].is_null() {
                    uv_transform(first)
                } else {
                    Affine2::IDENTITY
                },
                emission: Vec3::from(floats(&material["emissiveFactor"], [0.0; 3]))
                    * floats(strength, 1.0_f32),
                normal_scale: floats(&used[1]["scale"], 1.0),
                cutoff: match material["alphaMode"].as_str() {
                    Some("MASK") => Some(floats(&material["alphaCutoff"], 0.5)),
                    Some("BLEND") => Some(0.5),
                    _ => None,
                },
                images: used.map(|used| (!used.is_null()).then(|| image_of(used))),
                sampling: Sampling {
                    wrap: ["wrapS", "wrapT"].map(|key| match sampler[key].as_u64() {
                        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
                        Some(MIRRORED_REPEAT) => Wrap::Mirror,
                        _ => Wrap::Repeat,
                    }),
                    is_nearest: sampler["magFilter"] == NEAREST,
                },
            }
        };
        self.json["materials"]
            .as_array()
            .into_iter()
            .flatten()
            .map(read)
            .collect()
    }

    fn image(&self, index: usize, path: &Path, vfs: &Vfs) -> Result<Image, String> {
        let (image, name) = (
            &self.json["images"][index],
            format!("image {index} of {}", path.display()),
        );
        let in_buffer = || -> Result<Arc<[u8]>, String> {
            let view = self
                .document
                .views()
                .nth(index_of(&image["bufferView"]))
                .ok_or(invalid("it has no data"))?;
            let bytes = self.buffers[view.buffer().index()]
                .get(view.offset()..)
                .and_then(|rest| rest.get(..view.length()));
            Ok(bytes.ok_or(SHORT)?.into())
        };
        let bytes = image["uri"]
            .as_str()
            .map_or_else(in_buffer, |uri| read_uri(uri, path, vfs));
        Ok(Image {
            bytes: bytes.map_err(|why| format!("cannot use {name}: {why}"))?,
            name: image["uri"]
                .as_str()
                .filter(|uri| !uri.starts_with("data:"))
                .map_or(name, String::from),
        })
    }
}
