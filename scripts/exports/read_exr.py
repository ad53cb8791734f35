"""Reads the EXR files with OpenEXR, and compares the rigid animation with the states that `sim` wrote."""

import json
from pathlib import Path

import numpy as np
import OpenEXR


def pixels(path: Path) -> np.ndarray:
    with OpenEXR.File(str(path)) as file:
        return file.channels()["RGBA"].pixels.astype(float)


def main() -> None:
    for name in json.loads(Path("maps/exr.json").read_text())["maps"].values():
        atlas = pixels(Path("maps") / name)
        assert atlas.shape == (512, 512, 4) and np.isfinite(atlas).all(), name
    lengths = np.linalg.norm(2 * pixels(Path("maps/exr_normal.exr"))[..., :3] - 1, axis=2)
    np.testing.assert_allclose(lengths, 1, atol=0.005)

    bounds = json.loads(Path("rigid.json").read_text())["bounds"]
    low, high = np.array(bounds["min"]), np.array(bounds["max"])
    states = Path("states.jsonl").read_text(encoding="utf-8").splitlines()
    for row, state in zip(pixels(Path("rigid_position.exr")), states, strict=True):
        centers = low + (high - low) * row[row[:, 3] == 1, :3]
        expected = json.loads(state)["emitters"]["rigid"]["particles"]["position"]
        np.testing.assert_allclose(np.sort(centers, axis=0), np.sort(expected, axis=0), atol=1e-5)
    print("OpenEXR", OpenEXR.__version__, "read the flipbook and the vertex animation")


main()
