"""The kinds of work and the interfaces of the matrix, and the peers that can do each."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import overcast
import scenes
import uploads
from lean_client import Client, Options, Reply, post_once
from parts import SUN_DIRECTION, Job
from pictures import png_of
from plan import Entrant
from shot import Shot
from sides import Ask, peer
from timing import Side

GLB, ASSETS, SHAPES, PYTHON = "GLB", "assets", "scene JSON", "Python client"


@dataclass(frozen=True, eq=False)
class Work:
    name: str
    options: Options
    # The nearest that a peer can do, which is never more.
    job: Job
    route: str = "/v1/render"
    has_environment: bool = False


PLAIN: Options = {"shading": "drake"}
BARE: Options = PLAIN | {"ao": "off", "outputs": "color", "antialias": "off"}
SUN: Options = {"lights": [{"type": "directional", "direction": SUN_DIRECTION, "shadows": True}]}
BUFFERS = "color,ao,depth,label,normal,bent_normal,diffuse,ambient,shadow"
WITH_SSAO = Job(ssao_samples=128, fxaa=True)

SSAO = Work("SSAO", PLAIN, WITH_SSAO)
NO_BLUR = Work("SSAO, no blur", PLAIN | {"ssao.blur": False}, Job("color", 128, False, True))
NO_AO = Work("no AO", BARE | {"antialias": "fxaa"}, Job(fxaa=True))
DEFAULT_LOOK = Work("default look", {}, WITH_SSAO)
DEFAULT_PNG = Work("default look, one PNG", {}, WITH_SSAO, "/v1/render/color.png")
ENVIRONMENT = Work("shadows and environment", SUN, WITH_SSAO, has_environment=True)
ALL_BUFFERS = Work("all nine buffers", {"outputs": BUFFERS}, WITH_SSAO)
BARE_COLOUR = Work("bare colour", BARE, Job(), "/v1/render/color.png")
DEPTH = Work("depth", {}, Job("depth"), "/v1/render/depth.png")
LABEL = Work("label", {}, Job("label"), "/v1/render/label.png")
FOUR_CAMERAS = Work("four cameras", BARE, Job(cameras=4))
MOVING = Work("moving poses, shadows", BARE | SUN | {"shading": "pbr"}, Job(moving_shadows=True))


def sky_png() -> bytes:
    heights = np.linspace(0, 1, 256)[:, None, None]
    sky = (1 - heights) * np.array([170, 200, 255]) + heights * np.array([110, 90, 70])
    return png_of(sky.repeat(512, axis=1).astype("u1"))


def prepare(name: str | Path, shot: Shot, work: Work, interface: str, client: Client) -> Ask:
    scene, look, url = scenes.build(name), work.options, client.address.geturl()
    if work.has_environment:
        look = look | {"environment.asset": client.add_asset(("image/png", sky_png()))}

    def options(frame: int) -> Options:
        return shot.options(frame, work.job.cameras) | look

    if interface == GLB:
        glb = uploads.as_glb(scene)
        return lambda _, frame: post_once(url, work.route, glb, options(frame))

    objects = uploads.shapes_of(scene) if interface == SHAPES else uploads.assets_of(scene, client)
    if interface == PYTHON:
        python_client = overcast.Client(url)

        def ask_for_arrays(_: Client, frame: int) -> Reply:
            start = time.perf_counter()
            arrays = python_client.render(uploads.document(scene, objects), **options(frame))
            return Reply(b"", time.perf_counter() - start, arrays.server_ms)

        return ask_for_arrays

    still = uploads.posed(scene, objects)

    def ask(connection: Client, frame: int) -> Reply:
        upload = uploads.posed(scene, objects, frame) if work.job.moving_shadows else still
        return connection.post(work.route, upload, options(frame))

    return ask


def peers_for(name: str | Path, shot: Shot, job: Job) -> dict[str, Entrant]:
    @contextmanager
    def entrant(renderer: str) -> Iterator[Side]:
        with peer(renderer, scenes.build(name), shot, job) as side:
            yield side

    peers: dict[str, Entrant] = {}
    if not job.moving_shadows:
        peers["VTK"] = partial(entrant, "peer_vtk.Parts")
    if not job.ssao_samples:
        peers["MuJoCo"] = partial(entrant, "peer_mujoco.Parts")
    return peers
