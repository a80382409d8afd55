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


def places_of_sources(options: Mapping[str, Any]) -> Iterator[tuple[Any, str | int]]:
    """Each dict and key, or list and index, where parsed JSON names a file or an asset."""
    for holder in _holders([*_list(options.get("objects")), options.get("environment")]):
        yield from ((holder, key) for key in ("asset", "file", "texture") if key in holder)
        faces = _list(holder.get("faces"))
        yield from ((faces, index) for index in range(len(faces)))


def _holders(items: list[Any]) -> Iterator[dict[str, Any]]:
    for item in items:
        if isinstance(item, dict):
            yield item
            yield from _holders([item.get("material"), *_list(item.get("children"))])


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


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
