"""From a file on disk to a PNG, beside VTK's glTF importer: first uploads and cold starts."""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import scenes
import trimesh
import uploads
from lean_client import Client, Options, Upload, as_words, glb_upload, json_upload, multipart_upload
from plan import Entrant, Plan
from results import Case
from running import CORPUS, PROGRAM, started
from shot import VGA, Shot
from sides import Ask, command, peer, served
from timing import Frame, Side
from usage import peak_megabytes

TABLE, ROUTE = "From files", "/v1/render/color.png"
PRODUCTS = ("TeaSet", "WoodenTable", "CesiumMilkTruck")
STUDIO = CORPUS / "env/studio_small_03_1k.hdr"
WARM_UP_PRODUCT = "NormalTangentMirrorTest"
WARM_UP_STUDIO = CORPUS / "env/env_color_room_150.hdr"


@dataclass(frozen=True)
class Subject:
    file: Path
    shot: Shot
    environment: Path | None = None

    def upload(self, *more_files: Path) -> Upload:
        if self.file.suffix == ".glb":
            return glb_upload(self.file.read_bytes())
        folder = self.file.parent
        side_files = {
            str(file.relative_to(folder)): file.read_bytes()
            for file in folder.rglob("*")
            if file.is_file() and file != self.file
        }
        side_files |= {file.name: file.read_bytes() for file in more_files}
        return multipart_upload(self.file.read_bytes(), side_files)

    def look(self, client: Client) -> Options:
        """Uploads the environment, which is then the only light."""
        if not self.environment:
            return {}
        asset = client.add_asset(("image/vnd.radiance", self.environment.read_bytes()))
        return {"environment.asset": asset, "lights": []}


def product(name: str, environment: Path) -> Subject:
    (file,) = (CORPUS / "models" / name).glob("*.gltf")
    low, high = trimesh.load(file, skip_materials=True).bounds
    diagonal = float(np.linalg.norm(high - low))
    centre = tuple(((low + high) / 2).tolist())
    shot = Shot((1024, 1024), centre, 1.25 * diagonal, "y", diagonal / 10)
    return Subject(file, shot, environment)


def saved(scene: str, folder: Path) -> Subject:
    file = folder / f"{scene}.glb"
    file.write_bytes(uploads.as_glb(scenes.build(scene))[1])
    return Subject(file, VGA)


@contextmanager
def first_uploads(subject: Subject, warm_up: Subject) -> Iterator[Side]:
    """Each frame meets a new server, which has drawn only another model."""
    peaks, pictures = [], {}

    def turn(frame: int) -> list[Frame]:
        with started(quiet=True) as server, Client(server.url) as client:
            look = warm_up.look(client)
            client.post(ROUTE, warm_up.upload(), warm_up.shot.options(frame) | look)
            start = time.perf_counter()
            if subject.environment and subject.environment != warm_up.environment:
                upload = subject.upload(subject.environment)
                look = {"environment.file": subject.environment.name, "lights": []}
            else:
                upload = subject.upload()
            reply = client.post(ROUTE, upload, subject.shot.options(frame) | look)
            seconds = time.perf_counter() - start
            peaks.append(peak_megabytes(server.pid))
        if frame == 0:
            pictures["image"] = reply.body
        return [Frame(seconds, reply.stages)]

    yield Side(turn, lambda: max(peaks), lambda: pictures)


def further_views(subject: Subject, client: Client) -> Ask:
    scene = json_upload({"objects": [{"asset": client.add_asset(subject.upload())}]})
    look = subject.look(client)
    return lambda client, frame: client.post(ROUTE, scene, subject.shot.options(frame) | look)


def importer(subject: Subject, *reloads: str) -> dict[str, Entrant]:
    arguments = subject.file, subject.environment, subject.shot, reloads
    return {"VTK": partial(peer, "peer_vtk.File", *arguments)}


def race_products(plan: Plan) -> None:
    for name in PRODUCTS:
        subject = product(name, STUDIO)
        case = partial(Case, name, subject.shot.name)
        first = partial(first_uploads, subject, product(WARM_UP_PRODUCT, STUDIO))
        plan.race(TABLE, {case("first upload", "glTF"): first}, importer(subject, "model"))
        if name == PRODUCTS[0]:  # Each race costs VTK seconds for the environment.
            further = partial(served, plan, partial(further_views, subject))
            plan.race(TABLE, {case("further view", "assets"): further}, importer(subject))
            unlit = partial(first_uploads, subject, product(WARM_UP_PRODUCT, WARM_UP_STUDIO))
            theirs = importer(subject, "model", "environment")
            plan.race(TABLE, {case("first upload and environment", "glTF"): unlit}, theirs)


def race_cold_start(plan: Plan, folder: Path) -> None:
    case = Case(scenes.TABLETOP, VGA.name, "cold process", "command line")
    if not plan.wants(case):
        return
    model, png = saved(scenes.TABLETOP, folder).file, folder / "vtk.png"
    words = [f"{key}={value}" for key, value in as_words(VGA.options(0)).items()]
    ours: list[str | Path] = [PROGRAM, "render", model, "-o", folder, "outputs=color", *words]
    theirs: list[str | Path] = [sys.executable, Path(__file__).with_name("vtk_view.py"), model, png]
    peers = {"VTK": partial(command, theirs, png)}
    plan.race(TABLE, {case: partial(command, ours, folder / "color.png")}, peers)


def run(plan: Plan) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        race_cold_start(plan, folder)
        for scene in scenes.TABLETOP, scenes.DENSE, scenes.MANY:
            if plan.wants(case := Case(scene, VGA.name, "first upload", "GLB")):
                subject = saved(scene, folder)
                ours = partial(first_uploads, subject, saved(scenes.PRIMITIVES, folder))
                plan.race(TABLE, {case: ours}, importer(subject, "model"))
    if CORPUS.is_dir():
        race_products(plan)
    else:
        print("The product shots are left out: they need the corpus of models.")
