"""RenderEngineVtk, drawing the robot cell."""

from drake_capture import move
from drake_world import World, robot_cell
from pictures import Picture, png_of
from pydrake.geometry import SsaoParameter

# The world's other renderer, which is never asked here.
UNUSED_URL = "http://127.0.0.1:0"


class RobotCell:
    def __init__(self, image_type: str, has_ssao: bool) -> None:
        self.image_type = image_type
        self.world = World(UNUSED_URL, robot_cell, ssao=SsaoParameter() if has_ssao else None)

    def draw(self, frame: int) -> Picture:
        move(self.world, frame)
        return self.world.render("vtk", self.image_type)

    def png(self, frame: int) -> bytes:
        picture = self.draw(frame)
        return png_of(picture if picture.ndim == 3 else picture.astype("f4").clip(0, 200))
