//! Reduces a file's JSON to what Plunge reads, in the forms that the gltf crate accepts.

use serde_json::{Value, json};

/// The prefixes of extensions that Plunge reads, or that change neither shapes nor base colours.
const SUPPORTED: [&str; 13] = [
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_xmp",
    "KHR_animation_pointer",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_manifold",
    "MSFT_packing_",
];

pub fn check_support(json: &Value) -> Result<(), String> {
    if json["asset"]["version"]
        .as_str()
        .is_some_and(|version| version.starts_with('1'))
    {
        return Err("it is glTF 1; export it as glTF 2".into());
    }
    let mut required = json["extensionsRequired"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    match required.find(|name| !SUPPORTED.iter().any(|prefix| name.starts_with(prefix))) {
        None => Ok(()),
        Some(name) if name.ends_with("_compression") => Err(format!(
            "it is compressed with {} (`{name}`); export it again without compression, or decompress it with `gltf-transform copy`",
            if name.contains("draco") {
                "Draco"
            } else {
                "meshopt"
            }
        )),
        Some(name) => Err(format!(
            "it needs the extension `{name}`, which Plunge does not read; export it without that"
        )),
    }
}

fn entries<'a>(json: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    let list = json.get_mut(key).and_then(Value::as_array_mut);
    list.into_iter().flatten().filter(|entry| entry.is_object())
}

pub fn simplified(mut json: Value) -> Value {
    for key in [
        "extensionsRequired",
        "extensions",
        "textures",
        "images",
        "samplers",
    ] {
        json.as_object_mut().map(|root| root.remove(key));
    }
    // Materials are read from the original.
    entries(&mut json, "materials").for_each(|material| *material = json!({}));
    for scene in entries(&mut json, "scenes").filter(|scene| scene["nodes"].is_null()) {
        scene["nodes"] = json!([]);
    }
    for mesh in entries(&mut json, "meshes") {
        for attributes in entries(mesh, "primitives")
            .filter_map(|primitive| primitive["attributes"].as_object_mut())
        {
            attributes.retain(|name, _| !name.starts_with('_') && !name.contains(':'));
        }
        if let Some(primitives) = mesh["primitives"].as_array_mut() {
            primitives.retain(|primitive| !primitive["attributes"]["POSITION"].is_null());
        }
    }
    for animation in entries(&mut json, "animations") {
        if let Some(channels) = animation["channels"].as_array_mut() {
            channels.retain_mut(|channel| channel.get_mut("target").is_none_or(targets_a_node));
        }
    }
    // An accessor without a view is all zeros, but the crate requires one. `Scene::vectors` never reads it.
    for accessor in entries(&mut json, "accessors") {
        if accessor["bufferView"].is_null() && accessor["sparse"].is_null() {
            accessor["bufferView"] = 0.into();
        }
    }
    json
}

/// Turns a pointer to a node's transform or weights into an ordinary target. Other pointers move nothing.
fn targets_a_node(target: &mut Value) -> bool {
    let pointer = target["extensions"]["KHR_animation_pointer"]["pointer"]
        .as_str()
        .unwrap_or("");
    if let [
        "",
        "nodes",
        node,
        path @ ("translation" | "rotation" | "scale" | "weights"),
    ] = pointer.split('/').collect::<Vec<_>>()[..]
    {
        *target = json!({"node": node.parse::<u32>().ok(), "path": path});
    }
    !target["node"].is_null() && target["path"] != "pointer"
}
