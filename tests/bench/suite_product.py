"""Textured models in environment light, beside VTK's glTF importer."""

from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from lean_client import Client, Options, Upload, json_upload, multipart_upload
from running import CORPUS, serving
from shot import Shot
from tables import paragraph, row, table, versus
from timing import Plan, seconds_for, take_turns
from vtk_view import View
from vtkmodules.vtkCommonCore import vtkVersion

MODELS = ("TeaSet", "WoodenTable", "CesiumMilkTruck")
ENVIRONMENT = CORPUS / "env/studio_small_03_1k.hdr"
WARM_UP_MODEL = "NormalTangentMirrorTest"
WARM_UP_ENVIRONMENT = CORPUS / "env/env_color_room_150.hdr"
MOST_FIRST_UPLOADS = 3


class Product:
    def __init__(self, name: str) -> None:
        self.name = name
        (self.file,) = (CORPUS / "models" / name).glob("*.gltf")
        low, high = trimesh.load(self.file, skip_materials=True).bounds
        diagonal = float(np.linalg.norm(high - low))
        centre = tuple(((low + high) / 2).tolist())
        self.shot = Shot((1024, 1024), centre, 1.25 * diagonal, "y", diagonal / 10)

    def upload(self, *more_files: Path) -> Upload:
        folder = self.file.parent
        side_files = {
            str(file.relative_to(folder)): file.read_bytes()
            for file in folder.rglob("*")
            if file.is_file() and file != self.file
        }
        side_files |= {file.name: file.read_bytes() for file in more_files}
        return multipart_upload(self.file.read_bytes(), side_files)


class Ours:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.environment: Options = {}

    def prepare(self, environment: Path) -> None:
        upload = ("image/vnd.radiance", environment.read_bytes())
        self.environment = {"environment.asset": self.client.add_asset(upload)}

    def first_view(self, product: Product, environment: Path | None, frame: int) -> bytes:
        if not environment:
            return self.view(product, product.upload(), frame)
        self.environment = {"environment.file": environment.name}
        return self.view(product, product.upload(environment), frame)

    def view(self, product: Product, upload: Upload, frame: int) -> bytes:
        options: Options = {**product.shot.options(frame), **self.environment, "lights": []}
        return self.client.post("/v1/render/color.png", upload, options).body


class Theirs:
    def __init__(self, view: View) -> None:
        self.view = view

    def prepare(self, environment: Path) -> None:
        self.view.light_only_by(environment)

    def first_view(self, product: Product, environment: Path | None, frame: int) -> bytes:
        if environment:
            self.prepare(environment)
        self.view.shot = product.shot
        self.view.show_gltf(product.file)
        return self.view.png(frame)


def compare(plan: Plan, product: Product, other: Product, is_prepared: bool) -> None:
    """Both sides start afresh for each first upload, and warm up on the other model."""
    rounds = min(plan.frames, MOST_FIRST_UPLOADS)
    seconds: tuple[list[float], list[float]] = ([], [])
    further = None
    for frame in range(rounds):
        with serving() as url, Client(url) as client, View(other.shot, tone_mapping=True) as view:
            ours = Ours(client)
            sides: list[Ours | Theirs] = [ours, Theirs(view)]
            for side in sides:
                side.prepare(ENVIRONMENT if is_prepared else WARM_UP_ENVIRONMENT)
                side.first_view(other, None, frame)
            for side, times in zip(sides, seconds, strict=True):
                first_view = partial(side.first_view, product, None if is_prepared else ENVIRONMENT)
                times.append(seconds_for(first_view, frame))
            if is_prepared and frame == rounds - 1:
                scene = json_upload({"objects": [{"asset": client.add_asset(product.upload())}]})
                further = take_turns(plan.frames, partial(ours.view, product, scene), view.png)
                if plan.pictures:
                    plan.keep_picture(f"{product.name} Overcast", ours.view(product, scene, 0))
                    plan.keep_picture(f"{product.name} VTK", view.png(0))
    work = "environment prepared" if is_prepared else "with the environment"
    row(product.name, f"first upload, {work}", *versus(*seconds))
    if further:
        row(product.name, "further view", *versus(*further))


def run(plan: Plan) -> None:
    paragraph(f"## Product shots beside the glTF importer of VTK {vtkVersion.GetVTKVersion()}")
    if not CORPUS.is_dir():
        paragraph("Skipped: these rows need the corpus of models.")
        return
    paragraph(
        "1024x1024, lit by the environment alone, with SSAO, PBR Neutral tone mapping and FXAA.\n"
        "Both sides are warm on another model, read the files from disk and write one PNG."
    )
    table("Model", "Work", "Overcast", "VTK", "Ratio")
    other = Product(WARM_UP_MODEL)
    for product in map(Product, MODELS):
        for is_prepared in (False, True):
            compare(plan, product, other, is_prepared)
