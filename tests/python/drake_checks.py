"""Overcast's images judged by RenderEngineVtk's. `pytest -s` prints the shares."""

from typing import Any

import numpy as np
import pytest
from drake_world import World
from pydrake import geometry as g
from pydrake.systems.sensors import CameraInfo

SMALL = CameraInfo(320, 240, np.pi / 4)
EMPTY, DONT_CARE = int(g.RenderLabel.kEmpty), int(g.RenderLabel.kDontCare)
FLOOR, SUBJECT = 100, 197  # the labels of a World's first two shapes
MODES = pytest.mark.parametrize("pbr", [False, True], ids=["phong", "pbr"])


def both(
    world: World, image_type: str, camera: CameraInfo = SMALL, **more: Any
) -> list[np.ndarray]:
    return [world.render(name, image_type, camera, **more) for name in ("overcast", "vtk")]


def close_colors(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.abs(first.astype(int) - second).max(axis=2) <= 8


def require(what: str, agrees: np.ndarray, least: float) -> None:
    print(f"\n    {what}: {agrees.mean():.3%}", end=" ")
    assert agrees.mean() >= least, what


def check_color(world: World, camera: CameraInfo = SMALL) -> None:
    require("colour", close_colors(*both(world, "color", camera)), 0.97)


def check_depth(world: World, camera: CameraInfo = SMALL, **more: Any) -> np.ndarray:
    ours, theirs = both(world, "depth", camera, **more)
    require("depth", np.isclose(ours, theirs, rtol=0, atol=1e-3), 0.999)
    return ours


def check_labels(world: World, camera: CameraInfo = SMALL) -> np.ndarray:
    ours, theirs = both(world, "label", camera)
    require("labels", ours == np.where(theirs == EMPTY, DONT_CARE, theirs), 0.999)
    return ours
