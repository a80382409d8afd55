"""Makes a GLB file of a triangle mesh."""

import json
import struct
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

FLOAT, UNSIGNED_INT = 5126, 5125
Z_UP_TO_Y_UP = [1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0, 0, 1]
# As the server's shapes look. glTF's own default is a metal.
PLAIN_MATERIAL = {
    "pbrMetallicRoughness": {
        "baseColorFactor": [0.6038, 0.6038, 0.6038, 1],
        "metallicFactor": 0,
        "roughnessFactor": 0.5,
    },
    "doubleSided": True,
}


def mesh_glb(
    vertices: ArrayLike,
    faces: ArrayLike,
    normals: ArrayLike | None = None,
    uvs: ArrayLike | None = None,
    *,
    up_axis: Literal["y", "z"] = "z",
) -> bytes:
    """A model for `Client.upload`, from N x 3 vertices and M x 3 anticlockwise faces.

    Faces are flat without `normals`. `uvs` run from the texture's top left. `up_axis` is that of
    the vertices: the file is Y-up, as glTF must be, and in a scene with this up axis its vertices
    lie as given, with no `up_axis` on the object.
    """
    if up_axis not in ("y", "z"):
        raise ValueError(f'up_axis must be "y" or "z", not {up_axis!r}')
    positions = _rows("vertices", vertices, 3).astype("<f4")
    indices = _rows("faces", faces, 3)
    if indices.dtype.kind not in "iu" or indices.min() < 0 or indices.max() >= len(positions):
        raise ValueError(f"faces must be integers from 0 to {len(positions) - 1}")
    attributes = {"POSITION": positions}
    if normals is not None:
        attributes["NORMAL"] = _rows("normals", normals, 3).astype("<f4")
    if uvs is not None:
        attributes["TEXCOORD_0"] = _rows("uvs", uvs, 2).astype("<f4")
    if any(len(values) != len(positions) for values in attributes.values()):
        raise ValueError("normals and uvs must have one row for each vertex")

    accessors: list[dict[str, Any]] = [
        {"componentType": FLOAT, "count": len(values), "type": f"VEC{values.shape[1]}"}
        for values in attributes.values()
    ]
    accessors[0] |= {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
    accessors.append({"componentType": UNSIGNED_INT, "count": indices.size, "type": "SCALAR"})
    binary, views = bytearray(), []
    for index, values in enumerate([*attributes.values(), indices.astype("<u4")]):
        accessors[index]["bufferView"] = index
        views.append({"buffer": 0, "byteOffset": len(binary), "byteLength": values.nbytes})
        binary += values.tobytes()
    primitive = {
        "attributes": {name: index for index, name in enumerate(attributes)},
        "indices": len(attributes),
        "material": 0,
    }
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "matrix": Z_UP_TO_Y_UP} if up_axis == "z" else {"mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [PLAIN_MATERIAL],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(binary)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sII", b"glTF", 2, 28 + len(text) + len(binary))
    text_header = struct.pack("<I4s", len(text), b"JSON")
    binary_header = struct.pack("<I4s", len(binary), b"BIN")
    return b"".join([header, text_header, text, binary_header, binary])


def _rows(name: str, values: ArrayLike, columns: int) -> NDArray[Any]:
    rows = np.asarray(values)
    if rows.ndim != 2 or rows.shape[1] != columns or len(rows) == 0:
        raise ValueError(f"{name} must be one or more rows of {columns}, not of shape {rows.shape}")
    if not np.isfinite(rows).all():
        raise ValueError(f"{name} must be finite")
    return rows
