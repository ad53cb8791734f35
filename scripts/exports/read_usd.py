"""Reads the stage with USD, and compares it with the states that `sim` wrote as JSON."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom, UsdValidation


def check_prim(prim: Usd.Prim, state: dict[str, Any]) -> None:
    name, step = prim.GetCustomDataByKey("name"), state["step"]
    particles = state["emitters"][name]["particles"]
    assert prim.IsA(UsdGeom.BasisCurves if name == "soft" else UsdGeom.Points)
    pairs = {"points": "position", "ids": "id", "velocities": "velocity", "widths": "size"}
    primvars = UsdGeom.PrimvarsAPI(prim).GetAuthoredPrimvars()
    pairs |= {primvar.GetName(): primvar.GetAttr().GetDisplayName() for primvar in primvars}
    for attribute, own in pairs.items():
        if own in particles:
            values = prim.GetAttribute(attribute).Get(step)
            if own == "orientation":
                values = [[*value.imaginary, value.real] for value in values]
            np.testing.assert_allclose(np.array(values), particles[own], atol=1e-6)
    assert all(len(primvar.Get(step)) == len(particles["id"]) for primvar in primvars)
    assert "puffs" not in name or "wärme" in pairs.values()
    if name == "soft":
        assert list(UsdGeom.BasisCurves(prim).GetCurveVertexCountsAttr().Get(step)) == [8, 8]


def main() -> None:
    stage = Usd.Stage.Open("stage.usda")
    assert (UsdGeom.GetStageUpAxis(stage), UsdGeom.GetStageMetersPerUnit(stage)) == ("Y", 1)
    assert (stage.GetStartTimeCode(), stage.GetEndTimeCode(), stage.GetTimeCodesPerSecond()) == (10, 40, 60)
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    errors = UsdValidation.ValidationContext(validators).Validate(stage)
    assert not errors, [error.GetMessage() for error in errors]
    prims = stage.GetPrimAtPath("/Effect").GetChildren()
    assert len(prims) == 3
    for line in Path("states.jsonl").read_text(encoding="utf-8").splitlines():
        for prim in prims:
            check_prim(prim, json.loads(line))
    print("USD", Usd.GetVersion(), "read", [prim.GetName() for prim in prims])


main()
