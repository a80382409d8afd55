"""Pictures as arrays."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Picture = NDArray[Any]


def png_of(picture: Picture) -> bytes:
    """Floats are stretched over the greys, to be looked at."""
    if picture.dtype.kind == "f":
        picture = np.interp(picture, (picture.min(), picture.max()), (0, 255)).astype("u1")
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()


def pixels_of(png: bytes) -> Picture:
    return np.asarray(Image.open(io.BytesIO(png)))


def differing_values(png: bytes, other: bytes) -> int:
    return 0 if png == other else int((pixels_of(png) != pixels_of(other)).sum())


def levels(png: bytes) -> Picture:
    """The first channel, from 0 to 1."""
    return np.atleast_3d(pixels_of(png))[..., 0] / 255


def rms(difference: Picture) -> float:
    return float(np.sqrt(np.mean(difference**2)))
