"""Runs in Blender: lays the flipbooks over the sky with Cycles, and imports the vertex animation's meshes."""

import json
from pathlib import Path

import bpy
import numpy as np


def load(path: str) -> bpy.types.Image:
    return bpy.data.images.load(str(Path(path).resolve()))


def pixels(image: bpy.types.Image) -> np.ndarray:
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)


def render_frame(atlas: bpy.types.Image) -> np.ndarray:
    """The third of 2 by 2 frames, with the material that the manual describes."""
    scene = bpy.context.scene
    material = bpy.data.materials.new("flipbook")
    material.use_nodes = True
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    kinds = ["TexCoord", "Mapping", "TexImage", "Emission", "BsdfTransparent", "MixShader"]
    coordinates, mapping, texture, emission, clear, mix = (nodes.new("ShaderNode" + kind) for kind in kinds)
    mapping.inputs["Scale"].default_value = (0.5, 0.5, 1)
    texture.image = atlas
    link(coordinates.outputs["UV"], mapping.inputs["Vector"])
    link(mapping.outputs[0], texture.inputs[0])
    link(texture.outputs["Color"], emission.inputs["Color"])
    for source, socket in zip([texture.outputs["Alpha"], clear.outputs[0], emission.outputs[0]], mix.inputs):
        link(source, socket)
    link(mix.outputs[0], nodes["Material Output"].inputs["Surface"])
    bpy.data.objects["Plane"].active_material = material
    scene.render.filepath = str(Path(f"blender_{atlas.name}.png").resolve())
    bpy.ops.render.render(write_still=True)
    return pixels(load(scene.render.filepath))


def check_flipbooks() -> None:
    scene = bpy.context.scene
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_plane_add(size=2)
    camera = scene.camera
    camera.location, camera.rotation_euler = (0, 0, 5), (0, 0, 0)
    camera.data.type, camera.data.ortho_scale = "ORTHO", 2
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 64, False
    scene.cycles.filter_width = 0.01
    scene.render.resolution_x = scene.render.resolution_y = 256
    scene.view_settings.view_transform = "Standard"
    sky = [((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in (0x33, 0x44, 0x55)]
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*sky, 1)
    live = pixels(load("live.png"))
    for path in ["flipbook.png", "maps/exr.exr"]:
        difference = 255 * np.abs(render_frame(load(path)) - live).mean()
        print(f"Blender drew {path}, {difference:.2f} of 255 from the live picture")
        assert difference < 1


def check_mesh(name: str) -> None:
    bpy.ops.import_scene.gltf(filepath=str(Path(f"{name}.glb").resolve()), merge_vertices=False)
    mesh, file = bpy.context.selected_objects[0].data, json.loads(Path(f"{name}.json").read_text())
    image = load(file["maps"]["position"])
    image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    texels = np.array([corner.uv[:] for corner in mesh.uv_layers[1].data]) * image.size[:]
    np.testing.assert_allclose(texels % 1, 0.5, atol=0.01)
    if file["kind"] == "soft":
        # The mesh rests in its first frame. Blender has turned it from Y up to Z up.
        low, high = (np.array(file["bounds"][end]) for end in ["min", "max"])
        played = low + (high - low) * pixels(image)[texels[:, 1].astype(int), texels[:, 0].astype(int), :3]
        rest = np.array([mesh.vertices[corner.vertex_index].co[:] for corner in mesh.loops])
        np.testing.assert_allclose(played[:, [0, 2, 1]] * [1, -1, 1], rest, atol=1e-4)
    print(f"Blender read {name}.glb, with {len(mesh.polygons)} triangles")


# Debian's Blender 3.4 has an importer that is older than its NumPy.
np.bool = bool
check_flipbooks()
check_mesh("rigid")
check_mesh("soft")
