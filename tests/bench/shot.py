"""A camera and an SSAO reach, which both sides follow."""

import math
from dataclasses import dataclass
from typing import Any

Point = tuple[float, ...]
FOV_Y_DEG = 45
ELEVATION_DEG = 28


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

    @property
    def name(self) -> str:
        return "{}x{}".format(*self.size)

    def azimuth_deg(self, frame: int, camera: int = 0) -> float:
        """Sways without repeating, so that sides that draw more frames see no other view."""
        return 25 + 3 * math.sin(frame) - 20 * camera

    def eye(self, frame: int, camera: int = 0) -> Point:
        azimuth = math.radians(self.azimuth_deg(frame, camera))
        elevation = math.radians(ELEVATION_DEG)
        right = math.sin(azimuth) * math.cos(elevation)
        front = math.cos(azimuth) * math.cos(elevation)
        up = math.sin(elevation)
        way = (right, -front, up) if self.up_axis == "z" else (right, up, front)
        return tuple(at + self.distance * step for at, step in zip(self.target, way, strict=True))

    def camera(self, frame: int, camera: int = 0) -> dict[str, Any]:
        return {
            "position": self.eye(frame, camera),
            "look_at": self.target,
            "fov_y_deg": FOV_Y_DEG,
            "near": self.clipping[0],
            "far": self.clipping[1],
        }

    def options(self, frame: int, cameras: int = 1) -> dict[str, Any]:
        options = {
            "width": self.size[0],
            "height": self.size[1],
            "up_axis": self.up_axis,
            "ssao.radius": self.ssao_radius,
            "ssao.bias": self.ssao_bias,
        }
        if cameras == 1:
            return options | {f"camera.{key}": value for key, value in self.camera(frame).items()}
        named = [self.camera(frame, number) | {"name": f"c{number}"} for number in range(cameras)]
        return options | {"cameras": named}


SMALL, VGA, HD, UHD = map(Shot, ((128, 128), (640, 480), (1920, 1080), (3840, 2160)))
