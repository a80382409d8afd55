"""An offscreen VTK window with the pass chain of Drake's RenderEngineVtk.

As a script, `vtk_view.py MODEL PNG` is the peer of `overcast render`. That is why it imports
only the parts of VTK that it needs, and no numpy.
"""

import os
import sys
from pathlib import Path
from typing import Any

from shot import FOV_Y_DEG, Shot
from vtkmodules import vtkRenderingCore as core
from vtkmodules import vtkRenderingOpenGL2 as gl
from vtkmodules.vtkIOImage import vtkHDRReader, vtkPNGWriter
from vtkmodules.vtkIOImport import vtkGLTFImporter

os.environ.setdefault("VTK_DEFAULT_OPENGL_WINDOW", "vtkEGLRenderWindow")
os.environ.setdefault("EGL_PLATFORM", "surfaceless")


def around(outer: Any, inner: Any) -> Any:
    outer.SetDelegatePass(inner)
    return outer


class View:
    """A sample count of 0 turns SSAO off."""

    def __init__(
        self,
        shot: Shot,
        sample_count: int = 128,
        blur: bool = True,
        fxaa: bool = True,
        reads_depth: bool = False,
        tone_mapping: bool = False,
    ) -> None:
        self.shot, self.reads_depth = shot, reads_depth
        self.renderer = core.vtkRenderer(background=(0.8, 0.9, 1.0))
        self.window = core.vtkRenderWindow()
        self.window.SetOffScreenRendering(True)
        self.window.SetMultiSamples(0)
        self.window.SetSize(*shot.size)
        self.window.AddRenderer(self.renderer)

        self.ssao = gl.vtkSSAOPass(kernel_size=sample_count, blur=blur)
        opaque = gl.vtkOpaquePass()
        if sample_count:
            opaque = around(self.ssao, around(gl.vtkCameraPass(), opaque))
        steps = gl.vtkRenderPassCollection()
        for step in (gl.vtkLightsPass(), opaque, gl.vtkTranslucentPass()):
            steps.AddItem(step)
        self.chain = around(gl.vtkCameraPass(), gl.vtkSequencePass(passes=steps))
        if tone_mapping:
            neutral = gl.vtkToneMappingPass(tone_mapping_type=gl.vtkToneMappingPass.NeutralPBR)
            self.chain = around(neutral, self.chain)
        if fxaa:
            self.chain = around(gl.vtkOpenGLFXAAPass(), self.chain)
        self.renderer.SetPass(self.chain)

    def show_gltf(self, file: Path) -> None:
        importer = vtkGLTFImporter(file_name=str(file), render_window=self.window)
        if not importer.Update():
            raise RuntimeError(f"VTK cannot read {file}")

    def light_only_by(self, environment: Path) -> None:
        reader = vtkHDRReader(file_name=str(environment))
        texture = core.vtkTexture(mipmap=True, interpolate=True)
        texture.SetColorModeToDirectScalars()
        texture.SetInputConnection(reader.GetOutputPort())
        self.renderer.AutomaticLightCreationOff()
        self.renderer.UseImageBasedLightingOn()
        self.renderer.SetEnvironmentTexture(texture)

    def draw(self, frame: int, camera_number: int = 0) -> Any:
        """Renders, and reads the picture back as a vtkImageData."""
        self.ssao.SetRadius(self.shot.ssao_radius)
        self.ssao.SetBias(self.shot.ssao_bias)
        camera = self.renderer.GetActiveCamera()
        camera.SetPosition(*self.shot.eye(frame, camera_number))
        camera.SetFocalPoint(*self.shot.target)
        camera.SetViewUp(*(axis == self.shot.up_axis for axis in "xyz"))
        camera.SetViewAngle(FOV_Y_DEG)
        camera.SetClippingRange(*self.shot.clipping)
        self.window.Render()
        reader = core.vtkWindowToImageFilter(input=self.window, should_rerender=False)
        if self.reads_depth:
            reader.SetInputBufferTypeToZBuffer()
        else:
            reader.SetInputBufferTypeToRGBA()
        reader.Update()
        return reader.GetOutput()

    def png(self, frame: int) -> bytes:
        # The fastest level that compresses, since we encode for speed too.
        writer = vtkPNGWriter(write_to_memory=True, compression_level=1)
        writer.SetInputData(self.draw(frame))
        writer.Write()
        return bytes(memoryview(writer.GetResult()))


if __name__ == "__main__":
    view = View(Shot())
    view.show_gltf(Path(sys.argv[1]))
    Path(sys.argv[2]).write_bytes(view.png(0))
    view.chain.ReleaseGraphicsResources(view.window)
