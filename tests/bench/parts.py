"""A scene and a job as plain data, which a peer's process reads without a mesh library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray
from shot import Point

SUN_DIRECTION = (0.4, 0.5, -1.0)

PRIMITIVES, TABLETOP = "three primitives", "tabletop"
DENSE, MANY, HEAP = "2M triangles", "5,000 objects", "heap"
GOLDEN_RATIO = (1 + 5**0.5) / 2


@dataclass(frozen=True, eq=False)
class Model:
    vertices: NDArray[Any]
    normals: NDArray[Any]
    faces: NDArray[Any]
    color: Point
    # The same as a shape of scene JSON, if there is one.
    shape: dict[str, Any] | None = None


@dataclass(frozen=True)
class Part:
    model: Model
    position: Point = (0, 0, 0)
    yaw_deg: float = 0
    moves: bool = False

    def position_at(self, frame: int) -> Point:
        """Where it is in a job with moving poses. They never repeat, so no shadow map is reused."""
        x, y, z = self.position
        return x, y, z + 0.05 * (frame * GOLDEN_RATIO % 1) * self.moves


Scene = Sequence[Part]


@dataclass(frozen=True)
class Job:
    """What a peer draws. No samples means no SSAO."""

    buffer: str = "color"
    ssao_samples: int = 0
    blur: bool = True
    fxaa: bool = False
    cameras: int = 1
    moving_shadows: bool = False


def models_in(scene: Scene) -> list[Model]:
    return list(dict.fromkeys(part.model for part in scene))
