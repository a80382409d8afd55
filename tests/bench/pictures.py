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


def levels(png: bytes) -> Picture:
    """The first channel, from 0 to 1."""
    return np.asarray(Image.open(io.BytesIO(png)).getchannel(0)) / 255


def rms(difference: Picture) -> float:
    return float(np.sqrt(np.mean(difference**2)))
