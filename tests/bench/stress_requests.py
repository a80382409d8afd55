"""For each limit on one request, a request of a given amount."""

import json
import math
import mmap
import struct
import zlib
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import scenes
import uploads
from lean_client import Client, Options, Upload, glb_upload, json_upload, multipart_upload
from pictures import png_of

MEBIBYTE = 1 << 20
TINY: Options = {"width": 64, "height": 64}
BOX = {"shape": "box"}
TEXTURE_SIDE = 2048

Request = tuple[Upload, Options]


def limits_of(client: Client) -> dict[str, Any]:
    return json.loads(client.get("/v1/info").body)["limits"]


def padded_glb(size: int) -> Upload:
    """Ends in a chunk of an unknown type, whose zeros take no memory on our side."""
    _, glb = uploads.as_glb(scenes.three_primitives())
    size = max(size // 4 * 4, len(glb) + 8)
    body = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    body.write(glb + struct.pack("<I4s", size - len(glb) - 8, b"PAD "))
    struct.pack_into("<I", body, 8, size)
    return glb_upload(cast(bytes, body))


def on_a_grid(objects: list[dict[str, Any]]) -> Upload:
    side = math.isqrt(len(objects)) + 1
    placed = [one | {"position": [n % side, n // side, 0]} for n, one in enumerate(objects)]
    return json_upload({"objects": placed})


def body_mb(_: Client, amount: int) -> Request:
    return padded_glb(amount * MEBIBYTE), TINY


def image_side(_: Client, amount: int) -> Request:
    return json_upload({"objects": [BOX]}), {"width": amount, "height": amount // 8}


def megapixels(client: Client, amount: int) -> Request:
    side = limits_of(client)["max_image_side"]
    count = math.ceil(amount * 1e6 / side**2)
    cameras = [{"name": f"c{number}"} for number in range(count)]
    size = {"width": side, "height": int(amount * 1e6 / count / side)}
    return json_upload({"objects": [BOX], "cameras": cameras}), size


def triangles(client: Client, amount: int) -> Request:
    ring = scenes.dense_model(8)[-1]
    copy = {"asset": client.add_asset(uploads.as_glb([ring]))}
    return on_a_grid([copy] * (amount // len(ring.model.faces))), TINY


def objects(client: Client, amount: int) -> Request:
    """Copies of a model, since so many objects in scene JSON would pass the limit on values."""
    boxes = scenes.many_objects(507)[7:]
    copy = {"asset": client.add_asset(uploads.as_glb(boxes))}
    # A copy is an object and a root node, and then a node and a primitive for each box.
    return on_a_grid([copy] * (amount // (2 + 2 * len(boxes)))), TINY


def lights(_: Client, amount: int) -> Request:
    places = [[3 * math.cos(number), 3 * math.sin(number), 2] for number in range(amount)]
    lamps = [{"type": "point", "position": place, "shadows": False} for place in places]
    return json_upload({"objects": [BOX], "lights": lamps}), {}


def json_values(_: Client, amount: int) -> Request:
    indices = "0,1,2" + ",0,0,0" * (amount // 3 - 20)
    mesh = f'{{"shape":"mesh","positions":[0,0,0,1,0,0,0,1,0],"indices":[{indices}]}}'
    return ("application/json", f'{{"objects":[{mesh}]}}'.encode()), TINY


def json_depth(_: Client, amount: int) -> Request:
    parents = (amount - 3) // 2
    tree = '{"children":[' * parents + json.dumps(BOX) + "]}" * parents
    return ("application/json", f'{{"objects":[{tree}]}}'.encode()), TINY


def texture_mb(client: Client, amount: int) -> Request:
    png = png_of(np.full((TEXTURE_SIDE, TEXTURE_SIDE, 3), 200, "u1"))

    def distinct(number: int) -> bytes:
        """With a comment before the last chunk, so that the cache cannot merge the copies."""
        chunk = f"tEXtComment\0{number}".encode()
        framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        return png[:-12] + framed + png[-12:]

    files = {f"{n}.png": distinct(n) for n in range(amount * MEBIBYTE // (4 * TEXTURE_SIDE**2))}
    _, scene = on_a_grid([BOX | {"material": {"texture": name}} for name in files])
    return multipart_upload(scene, files), TINY


# By the limit's name in /v1/info.
REQUESTS: dict[str, Callable[[Client, int], Request]] = {
    f"max_{make.__name__}": make
    for make in (
        body_mb,
        image_side,
        megapixels,
        triangles,
        objects,
        lights,
        json_values,
        json_depth,
        texture_mb,
    )
}
