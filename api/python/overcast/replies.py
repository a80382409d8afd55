"""What the server answers, and how it is read."""

import functools
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .transport import Reply

TAR_BLOCK = 512


@dataclass(frozen=True)
class Asset:
    """A model or picture that the server holds. It may stand wherever a scene takes its id."""

    id: str
    bounds: dict[str, list[float]]
    triangles: int
    nodes: list[str]
    animations: list[str]
    ignored: list[str]


@dataclass(frozen=True, eq=False)
class Frame:
    """One camera's buffers. The arrays are writable, and no later render touches them."""

    width: int
    height: int
    camera: dict[str, Any]
    """The pose and intrinsics used; valid as the `camera` of a later scene."""
    arrays: dict[str, NDArray[Any]] = field(repr=False)
    """By buffer, such as "depth"."""
    files: dict[str, bytes] = field(repr=False)
    """The outputs that named a format, such as "color.jpg"."""
    labels: dict[int, str]
    ssao: dict[str, Any] | None
    ignored: list[str]
    server_ms: dict[str, float]
    """The Server-Timing header, by stage. Render and encode are summed over the cameras."""

    @property
    def color(self) -> NDArray[np.uint8]:
        """Height x width x 3, in sRGB; x 4, with straight alpha, on a transparent background."""
        return self._array("color")

    @property
    def ao(self) -> NDArray[np.float32]:
        """1 is open and 0 is fully occluded."""
        return self._array("ao")

    @property
    def depth(self) -> NDArray[np.float32]:
        """Metres along the optical axis; 0 is too near, and inf is too far or nothing."""
        return self._array("depth")

    @property
    def label(self) -> NDArray[np.uint16]:
        """0 is the background, and `labels` names the rest."""
        return self._array("label")

    @property
    def normal(self) -> NDArray[np.float32]:
        """Height x width x 3, in the world frame."""
        return self._array("normal")

    @property
    def bent_normal(self) -> NDArray[np.float32]:
        """Height x width x 3: the mean open direction, in the world frame."""
        return self._array("bent_normal")

    @property
    def diffuse(self) -> NDArray[np.float32]:
        """Height x width x 3: linear direct light before shadows."""
        return self._array("diffuse")

    @property
    def ambient(self) -> NDArray[np.float32]:
        """Height x width x 3: linear ambient light before AO."""
        return self._array("ambient")

    @property
    def shadow(self) -> NDArray[np.float32]:
        """Height x width x 3: the share of `diffuse` that arrives."""
        return self._array("shadow")

    def _array(self, buffer: str) -> NDArray[Any]:
        if buffer not in self.arrays:
            raise AttributeError(f'this frame has no {buffer} array; add "{buffer}" to outputs')
        return self.arrays[buffer]


def read_asset(reply: Reply) -> Asset:
    asset = json.loads(bytes(reply.body))
    return Asset(
        id=asset["id"],
        bounds=asset["bounds"],
        triangles=asset["triangles"],
        nodes=asset["nodes"],
        animations=asset["animations"],
        ignored=asset.get("ignored", []),
    )


def read_frames(reply: Reply) -> dict[str, Frame]:
    """By camera. The only camera of a scene without `cameras` is named ""."""
    members = dict(_tar_members(reply.body))
    job = json.loads(bytes(members["reply.json"]))
    labels = {int(number): name for number, name in job.get("labels", {}).items()}
    timings = re.findall(r"(\w+);dur=([\d.]+)", reply.headers.get("Server-Timing", ""))
    server_ms = {stage: float(duration) for stage, duration in timings}
    frames = {}
    for name, view in job.get("cameras", {"": job}).items():
        arrays, files = {}, {}
        for buffer, path in view["images"].items():
            if path.endswith(".npy"):
                arrays[buffer] = _view_npy(members[path])
            else:
                files[path.rpartition("/")[2]] = bytes(members[path])
        frames[name] = Frame(
            width=view["width"],
            height=view["height"],
            camera=view["camera"],
            arrays=arrays,
            files=files,
            labels=labels,
            ssao=job.get("ssao"),
            ignored=job.get("ignored", []),
            server_ms=server_ms,
        )
    return frames


def _tar_members(archive: memoryview) -> Iterator[tuple[str, memoryview]]:
    """The tarfile module would copy each member."""
    start = 0
    while archive[start]:
        header = bytes(archive[start : start + TAR_BLOCK])
        name, size = header[:100].rstrip(b"\0").decode(), int(header[124:135], 8)
        start += TAR_BLOCK
        yield name, archive[start : start + size]
        start += size + -size % TAR_BLOCK


def _view_npy(file: memoryview) -> NDArray[Any]:
    """np.load would copy the samples."""
    start = 10 + int.from_bytes(file[8:10], "little")
    shape, dtype = _npy_layout(bytes(file[8:start]))
    return np.frombuffer(file[start:], dtype).reshape(shape)


@functools.lru_cache(maxsize=256)
def _npy_layout(header: bytes) -> tuple[tuple[int, ...], np.dtype[Any]]:
    shape, _, dtype = np.lib.format.read_array_header_1_0(io.BytesIO(header))
    return shape, dtype
