"""VTK, drawing a scene from memory or a file from its glTF importer."""

from pathlib import Path
from typing import Any

from parts import Job, Model, Scene, models_in
from pictures import png_of
from shot import Shot
from vtk_view import View
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkPolyDataMapper


def mapper_of(model: Model) -> vtkPolyDataMapper:
    triangles = vtkCellArray()
    triangles.SetData(3, numpy_to_vtkIdTypeArray(model.faces.astype("i8").ravel(), deep=True))
    data = vtkPolyData(points=vtkPoints(data=numpy_to_vtk(model.vertices)), polys=triangles)
    data.GetPointData().SetNormals(numpy_to_vtk(model.normals))
    return vtkPolyDataMapper(input_data=data, static=True)


class Parts:
    """Labels are unlit colours. With every surface an unlit white, the picture is the AO buffer."""

    def __init__(self, scene: Scene, shot: Shot, job: Job) -> None:
        self.job = job
        self.view = View(shot, job.ssao_samples, job.blur, job.fxaa, job.buffer == "depth")
        mappers = {model: mapper_of(model) for model in models_in(scene)}
        for number, part in enumerate(scene, 1):
            actor = vtkActor(mapper=mappers[part.model], position=part.position)
            actor.RotateZ(part.yaw_deg)
            colors = {"ao": (1, 1, 1), "label": (number % 64 / 63, number // 64 / 255, 0)}
            surface = actor.GetProperty()
            surface.BackfaceCullingOn()
            surface.SetColor(*colors.get(job.buffer, part.model.color))
            if job.buffer == "ao":  # SSAO needs the normals, which only a lit surface writes.
                surface.SetAmbient(1)
                surface.SetDiffuse(0)
            surface.SetLighting(job.buffer in ("color", "ao"))
            self.view.renderer.AddActor(actor)
        if job.buffer == "ao":
            self.view.renderer.SetBackground(1, 1, 1)

    def draw(self, frame: int) -> Any:
        return [self.view.draw(frame, camera) for camera in range(self.job.cameras)][-1]

    def png(self, frame: int) -> bytes:
        pixels = vtk_to_numpy(self.draw(frame).GetPointData().GetScalars())
        return png_of(pixels.reshape(*self.view.shot.size[::-1], -1).squeeze()[::-1])


class File:
    """Gives a PNG. `reloads` names what each frame reads anew: "model", "environment"."""

    def __init__(
        self, model: Path, environment: Path | None, shot: Shot, reloads: tuple[str, ...]
    ) -> None:
        self.model, self.environment, self.reloads = model, environment, reloads
        self.view = View(shot, tone_mapping=bool(environment))
        self.load(("model", "environment"))

    def load(self, what: tuple[str, ...]) -> None:
        if "environment" in what and self.environment:
            self.view.light_only_by(self.environment)
        if "model" in what:
            self.view.show_gltf(self.model)

    def unload(self) -> None:
        if "model" in self.reloads:
            self.view.renderer.RemoveAllViewProps()

    def png(self, frame: int) -> bytes:
        self.load(self.reloads)
        return self.view.png(frame)

    draw = png
