"""Writes scenes as JSON, and options as a query."""

import json
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode

import numpy as np

from .replies import Asset


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":"))


def to_query(options: Mapping[str, Any]) -> str:
    return urlencode(
        {key: value if isinstance(value, str) else to_json(value) for key, value in options.items()}
    )


def asking_for_arrays(options: Mapping[str, Any]) -> dict[str, Any]:
    """A copy in which every output that names no format, in any camera, is NPY."""
    changed = dict(options)
    if (outputs := options.get("outputs")) is not None:
        names = outputs.replace(",", " ").split() if isinstance(outputs, str) else outputs
        changed["outputs"] = [name if "." in name else f"{name}.npy" for name in names]
    if isinstance(cameras := options.get("cameras"), list | tuple):
        changed["cameras"] = [asking_for_arrays(camera) for camera in cameras]
    return changed


def objects_in(objects: object) -> Iterator[dict[str, Any]]:
    """Each object of a parsed list, and all their children."""
    for item in objects if isinstance(objects, list) else ():
        if isinstance(item, dict):
            yield item
            yield from objects_in(item.get("children"))


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray):
        # Only a pose's matrix is nested. A mesh's lists are flat.
        return (value if value.shape in ((), (4, 4)) else value.ravel()).tolist()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Asset):
        return value.id
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a scene cannot hold a {type(value).__name__}")
