"""Imports the stage with Blender's Python module, and compares it with the states that `sim` wrote as JSON."""

import json
from pathlib import Path
from typing import Any

import bpy
import numpy as np


def check_object(imported: bpy.types.Object, particles: dict[str, Any]) -> None:
    attributes = imported.data.attributes
    places = [(imported.matrix_world @ point.vector)[:] for point in attributes["position"].data]
    # Blender has turned it from Y up to Z up.
    np.testing.assert_allclose(places, np.array(particles["position"])[:, [0, 2, 1]] * [1, -1, 1], atol=1e-5)
    if "orientation" in particles:
        turns = [point.value[:] for point in attributes["orientation"].data]
        np.testing.assert_allclose(turns, np.roll(particles["orientation"], 1, axis=1), atol=1e-6)
    if "wärme" in particles:
        np.testing.assert_allclose([point.value for point in attributes["w_rme"].data], particles["wärme"], atol=1e-6)


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.usd_import(filepath=str(Path("stage.usda").resolve()))
    for line in Path("states.jsonl").read_text(encoding="utf-8").splitlines():
        state = json.loads(line)
        bpy.context.scene.frame_set(state["step"])
        objects = bpy.context.evaluated_depsgraph_get().objects
        for name, emitter in state["emitters"].items():
            identifier = "_3__puffs____f_r__you_" if "puffs" in name else name
            check_object(objects[identifier], emitter["particles"])
    print("Blender", bpy.app.version_string, "imported the stage")


main()
