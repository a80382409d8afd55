"""A camera and an SSAO reach, which both sides follow."""

import math
from dataclasses import dataclass
from typing import Any

Point = tuple[float, ...]
FOV_Y_DEG = 45


@dataclass(frozen=True)
class Shot:
    size: tuple[int, int] = (640, 480)
    target: Point = (0, 0, 0.05)
    distance: float = 1.9
    up_axis: str = "z"
    ssao_radius: float = 0.25

    @property
    def ssao_bias(self) -> float:
        return self.ssao_radius / 25

    @property
    def clipping(self) -> tuple[float, float]:
        return self.distance / 20, self.distance * 5

    def eye(self, frame: int) -> Point:
        """Circles the target, so that no picture can be reused."""
        azimuth, elevation = math.radians(25 + 0.4 * frame), math.radians(28)
        right = math.sin(azimuth) * math.cos(elevation)
        front = math.cos(azimuth) * math.cos(elevation)
        up = math.sin(elevation)
        way = (right, -front, up) if self.up_axis == "z" else (right, up, front)
        return tuple(at + self.distance * step for at, step in zip(self.target, way, strict=True))

    def options(self, frame: int) -> dict[str, Any]:
        return {
            "width": self.size[0],
            "height": self.size[1],
            "up_axis": self.up_axis,
            "camera.position": self.eye(frame),
            "camera.look_at": self.target,
            "camera.fov_y_deg": FOV_Y_DEG,
            "camera.near": self.clipping[0],
            "camera.far": self.clipping[1],
            "ssao.radius": self.ssao_radius,
            "ssao.bias": self.ssao_bias,
        }
