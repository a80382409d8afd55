"""Scenes and files that the tests of the Python client share."""

import io
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from overcast import Client, mesh_glb
from PIL import Image

# From 2 m above the origin, a pixel on the ground is 10 cm wide, with +X right and +Y up.
ABOVE = {"position": [0, 0, 2], "look_at": [0, 0, 0], "up": [0, 1, 0], "fx": 20}
VIEW: dict[str, Any] = {"width": 40, "height": 30, "camera": ABOVE, "outputs": ["depth"]}
FLOOR = {"shape": "plane", "size": [10, 10], "name": "floor"}
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
SQUARE_FACES = np.array([[0, 1, 2], [0, 2, 3]])
SQUARE_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])
ON_SQUARE = np.s_[5:15, 20:30]
RED, GREEN = (255, 0, 0), (0, 255, 0)
OBJ = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1 4/1\n"
STL = """solid
facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nendloop\nendfacet
endsolid
"""
PLY = """ply\nformat ascii 1.0
element vertex 3\nproperty float x\nproperty float y\nproperty float z
element face 1\nproperty list uchar int vertex_indices\nend_header
0 0 0\n1 0 0\n1 1 0\n3 0 1 2
"""
DAE = """<?xml version="1.0"?><COLLADA version="1.4.1"><asset><up_axis>Z_UP</up_axis></asset>
<library_images><image id="i"><init_from>a%20&amp;%20b.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
<diffuse><texture texture="i" texcoord="uv"/></diffuse>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="9">0 0 0 1 0 0 1 1 0</float_array>
<technique_common><accessor source="#a" count="3" stride="3">
<param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#p" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="m" target="#m"/></technique_common>
</bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>
"""


def scene_of(*objects: dict[str, Any]) -> dict[str, Any]:
    return {**VIEW, "objects": objects}


def floor_depth(client: Client, height: float = 0) -> float:
    return float(client.render(scene_of({**FLOOR, "position": [0, 0, height]})).depth[15, 20])


def square_at(height: float) -> bytes:
    """The servers outlive a test, so each test takes heights of its own."""
    return mesh_glb(np.add(SQUARE, [0, 0, height]), SQUARE_FACES)


def png_of(*rows: list[tuple[int, int, int]]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.array(rows, np.uint8).repeat(16, 0).repeat(16, 1)).save(file, "PNG")
    return file.getvalue()


def split_glb(glb: bytes) -> tuple[dict[str, Any], bytes]:
    """Its JSON and its buffer."""
    (length,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + length]), glb[28 + length :]


def join_glb(gltf: dict[str, Any], binary: bytes, padding: int = 0) -> bytes:
    text = json.dumps(gltf).encode() + b" " * padding
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(binary), b"BIN") + binary
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def write_gltf(folder: Path, color: tuple[int, int, int]) -> Path:
    """An unlit square, with its buffer below its folder and its texture above."""
    gltf, binary = split_glb(mesh_glb(SQUARE, SQUARE_FACES, uvs=SQUARE_UVS))
    gltf["buffers"][0]["uri"] = "data/the%20square.bin"
    gltf["images"] = [{"uri": "../paint.png"}]
    gltf["textures"] = [{"source": 0}]
    gltf["materials"][0] = {
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "extensions": {"KHR_materials_unlit": {}},
    }
    (folder / "model/data").mkdir(parents=True)
    (folder / "model/data/the square.bin").write_bytes(binary)
    (folder / "paint.png").write_bytes(png_of([color]))
    (folder / "model/square.gltf").write_text(json.dumps(gltf))
    return folder / "model/square.gltf"


def write_obj(folder: Path, color: tuple[int, int, int], texture: str = "paint.png") -> Path:
    """A square, with its MTL file and texture in a folder below."""
    (folder / "looks").mkdir(parents=True)
    (folder / "looks/paint.png").write_bytes(png_of([color]))
    (folder / "looks/my look.mtl").write_text(f"newmtl paint\r\n\tmap_Kd {texture}\r\n")
    (folder / "square.OBJ").write_text("mtllib looks/my look.mtl\r\n" + OBJ)
    return folder / "square.OBJ"


def hue(pixel: Any) -> tuple[int, ...]:
    """RED or GREEN, for a lit surface of that colour."""
    return tuple(255 * int(level > max(pixel) / 2) for level in pixel)
