//! A renderer's properties: the keys that can differ from particle to particle.

use crate::module::Type;

pub struct Property {
    pub name: &'static str,
    pub ty: Type,
    /// If the scene does not set the property, it reads this attribute, if one exists with the
    /// right type.
    pub attribute: &'static str,
    /// Otherwise, it is constructed from these WGSL arguments.
    pub otherwise: &'static str,
    /// The ends of its slider.
    pub range: [f32; 2],
}

const fn property(
    name: &'static str,
    ty: Type,
    attribute: &'static str,
    otherwise: &'static str,
    most: f32,
) -> Property {
    Property {
        name,
        ty,
        attribute,
        otherwise,
        range: [0.0, most],
    }
}

pub static PROPERTIES: [Property; 31] = [
    property("position", Type::VEC3, "position", "0.0", 10.0),
    property("color", Type::VEC4, "color", "1.0", 1.0),
    property("visible", Type::BOOL, "", "true", 1.0),
    property("size", Type::F32, "size", "0.1", 1.0),
    property("width", Type::F32, "size", "0.1", 1.0),
    property("scale", Type::VEC3, "", "1.0", 4.0),
    property(
        "rotation",
        Type::F32,
        "rotation",
        "0.0",
        std::f32::consts::TAU,
    ),
    property(
        "orientation",
        Type::VEC4,
        "orientation",
        "0.0, 0.0, 0.0, 1.0",
        1.0,
    ),
    property("velocity", Type::VEC3, "velocity", "0.0", 10.0),
    property("stretch", Type::F32, "", "0.0", 0.2),
    property("frame", Type::F32, "frame", "0.0", 64.0),
    property("frame_count", Type::F32, "flipbook_frames", "0.0", 64.0),
    property("taper", Type::F32, "", "f32(IS_TRAIL)", 1.0),
    property("fade", Type::F32, "", "f32(IS_TRAIL)", 1.0),
    property("tiling", Type::VEC2, "", "1.0", 32.0),
    property("twists", Type::BOOL, "rod_has_frame", "false", 1.0),
    property("soft", Type::F32, "", "0.0", 1.0),
    property("glow", Type::F32, "", "0.0", 10.0),
    property("roughness", Type::F32, "", "0.45", 1.0),
    property("metallic", Type::F32, "", "0.0", 1.0),
    property("emission", Type::VEC4, "", "1.0", 1.0),
    property("erosion", Type::F32, "", "0.0", 1.0),
    property("mesh_index", Type::U32, "mesh_index", "id_of(slot)", 16.0),
    property("time", Type::F32, "", "0.0", 10.0),
    property("intensity", Type::F32, "", "1.0", 20.0),
    property("radius", Type::F32, "", "3.0", 20.0),
    property("source_radius", Type::F32, "", "0.1", 2.0),
    property("strength", Type::F32, "", "0.05", 0.5),
    property("normal", Type::VEC3, "normal", "0.0, 1.0, 0.0", 1.0),
    property("max_angle", Type::F32, "", "75.0", 180.0),
    property("fade_out", Type::F32, "", "0.3", 1.0),
];
