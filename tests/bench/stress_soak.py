"""Many mixed small requests with changing meshes, through a cache that keeps evicting."""

import contextlib

import numpy as np
import overcast
import scenes
import uploads
from checks import ROUTE, Finding, capped_server
from lean_client import Client, Options, Refusal, glb_upload, json_upload, multipart_upload
from pictures import differing_values, png_of
from shot import SMALL
from trimesh import creation
from usage import peak_megabytes, resident_megabytes

REQUESTS, QUICK_REQUESTS = 140_000, 2000
SAMPLES = 20
# Of the last quarter's resident memory over the second's, when the cache has long been full.
MOST_GROWTH = 1.03
BALL = creation.icosphere(1, 0.3)
LOOKS: list[Options] = [
    {},
    {"shading": "drake", "ao": "off"},
    {"outputs": "depth.npy,label,normal"},
    {"ao": "raytraced", "raytraced.sample_count": 4},
    {"outputs": "color.jpg", "ground": True},
    {"antialias": "ssaa2", "background": "transparent"},
    {"cameras": [{"name": "a"}, {"name": "b", "azimuth_deg": 90}]},
]


def is_evicted(client: Client, asset: str) -> bool:
    try:
        client.post(ROUTE, json_upload({"objects": [{"asset": asset}]}))
    except Refusal as refusal:
        return refusal.status == 404
    return False


def ask(client: Client, number: int) -> None:
    """The counts of ways, looks and sizes share no factor, so every mixture comes up."""
    chance = np.random.default_rng(number)
    vertices = BALL.vertices * chance.uniform(0.8, 1.2, (len(BALL.vertices), 1))
    upload = glb_upload(overcast.mesh_glb(vertices, BALL.faces))
    options = LOOKS[number % len(LOOKS)] | {"width": 32 + number % 31, "height": 32 + number % 17}
    match number % 5:
        case 0:
            mesh = {"positions": vertices.ravel().tolist(), "indices": BALL.faces.ravel().tolist()}
            upload = json_upload({"objects": [{"shape": "mesh", **mesh}]})
        case 1:
            upload = json_upload({"objects": [{"asset": client.add_asset(upload)}]})
        case 2:
            shape = {"shape": "capsule", "radius": chance.uniform(0.1, 0.3), "length": 0.5}
            _, scene = json_upload({"objects": [shape | {"material": {"texture": "t.png"}}]})
            texture = png_of(chance.integers(0, 256, (16, 16, 3), "u1"))
            upload = multipart_upload(scene, {"t.png": texture})
        case 3 if number % 100 == 3:  # The importer is a process, and takes longer.
            lines = [f"v {x} {y} {z}" for x, y, z in vertices]
            lines += [f"f {a} {b} {c}" for a, b, c in BALL.faces + 1]
            upload, options["filename"] = ("text/plain", "\n".join(lines).encode()), "ball.obj"
        case 3 if number % 100 == 8:
            with contextlib.suppress(Refusal):
                client.post(ROUTE, json_upload({"objects": [{"shape": "blob"}]}))
    client.post("/v1/render", upload, options)


def check(is_quick: bool) -> Finding:
    count, tabletop = QUICK_REQUESTS if is_quick else REQUESTS, uploads.as_glb(scenes.tabletop())
    with (
        capped_server("--cache-mb", "4" if is_quick else "16") as server,
        Client(server.url) as client,
    ):
        first = client.post(ROUTE, tabletop, SMALL.options(0)).body
        asset = client.add_asset(uploads.as_glb(scenes.three_primitives()))
        resident = []
        for number in range(count):
            ask(client, number)
            if (number + 1) % (count // SAMPLES) == 0:
                resident.append(resident_megabytes(server.pid))
        has_evicted = is_evicted(client, asset)
        is_same = not differing_values(client.post(ROUTE, tabletop, SMALL.options(0)).body, first)
        peak = peak_megabytes(server.pid)
    _, early, _, late = np.reshape(resident, (4, -1)).mean(axis=1)
    outcome = (
        f"{count:,} requests; {early:.1f} MB in the second quarter and {late:.1f} in the last; "
        f"the last picture {'equals' if is_same else 'DIFFERS from'} the first"
        f"{'' if has_evicted else '; NOTHING was evicted'}"
    )
    return Finding(outcome, peak, is_same and has_evicted and late <= MOST_GROWTH * early)
