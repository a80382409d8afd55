"""Procedural scenes beside VTK."""

import io
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scenes
import vtk_view
from lean_client import Client, Options, Reply, Upload, as_words, post_once
from numpy.typing import NDArray
from PIL import Image
from running import PROGRAM, serving
from shot import Shot
from tables import paragraph, row, table, versus
from timing import Plan, take_turns
from vtk_view import View
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints, vtkVersion
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper

SCENES = {
    "tabletop": scenes.tabletop,
    "dense model": scenes.dense_model,
    "5,000 objects": scenes.many_objects,
}
SIZES = ((640, 480), (1920, 1080))
MAIN_LOOK = "SSAO, blur"
DRAKE_LOOK: Options = {"shading": "drake"}
# VTK's settings, and the looks of ours that are timed beside them.
LOOKS: list[tuple[dict[str, Any], dict[str, Options]]] = [
    ({}, {MAIN_LOOK: DRAKE_LOOK, "default look": {}}),
    ({"blur": False}, {"SSAO, no blur": DRAKE_LOOK | {"ssao.blur": False}}),
    ({"sample_count": 0}, {"no AO": DRAKE_LOOK | {"ao": "off", "outputs": "color"}}),
]
MOST_VTK_SAMPLES = 1000


def mapper_of(model: scenes.Model) -> vtkPolyDataMapper:
    mesh = model.mesh
    triangles = vtkCellArray()
    triangles.SetData(3, numpy_to_vtkIdTypeArray(mesh.faces.ravel(), deep=True))
    points = vtkPoints(data=numpy_to_vtk(mesh.vertices.astype("f4"), deep=True))
    data = vtkPolyData(points=points, polys=triangles)
    data.GetPointData().SetNormals(numpy_to_vtk(mesh.vertex_normals.astype("f4"), deep=True))
    return vtkPolyDataMapper(input_data=data, static=True)


def show(view: View, scene: scenes.Scene, white: bool = False) -> None:
    """With every surface an unlit white, VTK's picture is its AO buffer."""
    mappers = {model: mapper_of(model) for model in scenes.models_in(scene)}
    for part in scene:
        actor = vtkActor(mapper=mappers[part.model], position=part.position)
        actor.RotateZ(part.yaw_deg)
        surface = actor.GetProperty()
        surface.BackfaceCullingOn()
        surface.SetColor(*((1, 1, 1) if white else part.model.color))
        surface.SetAmbient(white)
        surface.SetDiffuse(not white)
        view.renderer.AddActor(actor)
    if white:
        view.renderer.SetBackground(1, 1, 1)


def render(
    url: str, upload: Upload, shot: Shot, look: Options, frame: int, route: str = "/v1/render"
) -> Reply:
    return post_once(url, route, upload, shot.options(frame) | look)


def compare_speed(plan: Plan, url: str, name: str, scene: scenes.Scene) -> None:
    with Client(url) as client:
        uploads = {"GLB": scenes.as_glb(scene), "assets": scenes.as_assets(scene, client)}
    if shapes := scenes.as_shapes(scene):
        uploads["scene JSON"] = shapes
    megabytes = len(uploads["GLB"][1]) / 1e6
    paragraph(f"**{name}**: {scenes.triangle_count(scene):,} triangles, {megabytes:.1f} MB as GLB")
    table("Size", "Look", "Sent as", "Overcast", "VTK", "Ratio")
    for shot in map(Shot, SIZES):
        size = "{}x{}".format(*shot.size)
        for settings, looks in LOOKS:
            sides = {
                (look, interface): partial(render, url, uploads[interface], shot, options)
                for look, options in looks.items()
                for interface in (uploads if look == MAIN_LOOK else ["GLB"])
            }
            with View(shot, **settings) as view:
                show(view, scene)
                theirs, *ours = take_turns(plan.frames, view.draw, *sides.values())
                if plan.pictures and MAIN_LOOK in looks:
                    plan.keep_picture(f"{name} {size} VTK", view.png(0))
                    for interface in uploads:
                        reply = sides[MAIN_LOOK, interface](0, "/v1/render/color.png")
                        plan.keep_picture(f"{name} {size} {interface}", reply.body)
            for labels, seconds in zip(sides, ours, strict=True):
                row(size, *labels, *versus(seconds, theirs))


def compare_cold_start(plan: Plan, scene: scenes.Scene) -> None:
    def run_quietly(*command: str | Path) -> None:
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(f"{command[0]} failed: {result.stderr}")

    words = [f"{key}={value}" for key, value in as_words(Shot().options(0)).items()]
    with tempfile.TemporaryDirectory() as folder:
        model, png = Path(folder, "scene.glb"), Path(folder, "vtk.png")
        model.write_bytes(scenes.as_glb(scene)[1])
        ours, theirs = take_turns(
            plan.frames,
            lambda _: run_quietly(PROGRAM, "render", model, "-o", folder, "outputs=color", *words),
            lambda _: run_quietly(sys.executable, vtk_view.__file__, model, png),
        )
        plan.keep_picture("cold Overcast", Path(folder, "color.png").read_bytes())
        plan.keep_picture("cold VTK", png.read_bytes())
    table("From a cold process, warm shader cache", "overcast render", "VTK script", "Ratio")
    row("tabletop GLB to a 640x480 PNG with SSAO", *versus(ours, theirs))


def compare_noise(url: str, scene: scenes.Scene) -> None:
    shot, upload = Shot(), scenes.as_glb(scene)

    def levels(png: bytes) -> NDArray[Any]:
        return np.asarray(Image.open(io.BytesIO(png)).getchannel(0)) / 255

    def our_ao(sample_count: int, blur: bool) -> NDArray[Any]:
        look = {"ssao.sample_count": sample_count, "ssao.blur": blur}
        return levels(render(url, upload, shot, look, 0, "/v1/render/ao.png").body)

    def their_ao(sample_count: int, blur: bool) -> NDArray[Any]:
        with View(shot, sample_count, blur, fxaa=False) as view:
            show(view, scene, white=True)
            return levels(view.png(0))

    def rms(difference: NDArray[Any]) -> float:
        return float(np.sqrt(np.mean(difference**2)))

    ours, theirs = our_ao(MOST_VTK_SAMPLES, False), their_ao(MOST_VTK_SAMPLES, False)
    our_noise, their_noise = rms(our_ao(128, True) - ours), rms(their_ao(128, True) - theirs)
    paragraph(
        "RMS errors of AO on the tabletop, from 0 to 1. Noise is from a side's default to its own\n"
        f"picture with {MOST_VTK_SAMPLES} samples and no blur; agreement is between those two."
    )
    table("Our noise", "VTK's noise", "Ours / VTK's", "Agreement")
    share = f"{our_noise / their_noise:.2f}"
    row(f"{our_noise:.4f}", f"{their_noise:.4f}", share, f"{rms(ours - theirs):.4f}")


def run(plan: Plan) -> None:
    paragraph(f"## Beside VTK {vtkVersion.GetVTKVersion()}")
    paragraph(
        "VTK pays for drawing and read-back. Overcast also pays for the upload, HTTP and PNGs of\n"
        "colour and AO (colour alone with no AO). SSAO takes 128 samples."
    )
    with serving() as url:
        for name, make_scene in SCENES.items():
            compare_speed(plan, url, name, make_scene())
        compare_noise(url, scenes.tabletop())
    compare_cold_start(plan, scenes.tabletop())
