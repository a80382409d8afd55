"""Writes tests/fixtures/drake from Drake's live client, and prints the pixels of its README."""

import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from drake_world import Recorder, World, fields_of, gltf_of, looking, matte, mesh_of, png_of
from pydrake import geometry as g
from pydrake.systems.sensors import CameraInfo
from running import ROOT, serving

FOLDER = ROOT / "tests/fixtures/drake"
CAMERA = CameraInfo(64, 48, 64, 64, 32, 24)
PIXELS = [(0, 0), (8, 24), (24, 24), (40, 24), (56, 24), (36, 20), (44, 20), (36, 28), (44, 28)]
RED, GREEN, BLUE, YELLOW = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]
QUARTERS = png_of(np.kron([[RED, GREEN], [BLUE, YELLOW]], np.ones((4, 4, 1))))


def primitives(world: World) -> None:
    world.add(g.Box(0.5, 0.5, 0.5), [-0.75, 0.25, 0], [0.8, 0.2, 0.2])
    world.add(g.Box(0.5, 0.5, 0.5), [-0.2, -0.25, 0], [0.2, 0.4, 1])
    world.add(g.Cylinder(0.3, 0.5), [0.375, 1.25, 0], [0.2, 0.6, 0.2], rpy=[np.pi / 2, 0, 0])
    world.add(g.Box(0.4, 0.5, 0.4), [0.75, 0.25, 0], label=g.RenderLabel(0))


def shared_textures(folder: Path, world: World) -> None:
    for x, name, color in zip(
        [-0.75, -0.25, 0.25, 0.75], "aabb", [RED, RED, BLUE, BLUE], strict=True
    ):
        file = folder / f"{name}.png"
        file.write_bytes(png_of([[color] * 2] * 2))
        world.add(g.Box(0.4, 0.4, 0.4), [x, 0.2, 0], texture=file)


def gltf_only(world: World) -> None:
    textured = gltf_of(matte(1, 1, 1, baseColorTexture={"index": 0}), [QUARTERS])
    world.add(mesh_of(textured, [0.5] * 3), [0.25, 0.25, 0])


def merged(world: World) -> None:
    gltf_only(world)
    world.add(g.Box(0.5, 0.5, 0.5), [-0.75, 0.25, 0], [0.8, 0.2, 0.2])
    world.add(mesh_of(gltf_of(None), [0.4] * 3), [0.75, 0.2, 0])


def capture(
    recorder: Recorder, name: str, populate: Callable[[World], None], *image_types: str
) -> None:
    world = World(recorder.url, populate, "?ao=off")
    world.pose = looking([0, -2, 0], [0, 0, 0])
    for image_type in image_types:
        print(f"{name}.{image_type}.gltf")
        for renderer in ("vtk", "overcast"):
            try:
                image = world.render(renderer, image_type, CAMERA)
                print(f"  {renderer:8}", *(image[y, x].tolist() for x, y in PIXELS))
            except RuntimeError as error:
                print(f"  {renderer:8}", str(error).splitlines()[-1].strip())
        fields = fields_of(recorder.uploads[-1])
        (FOLDER / f"{name}.{image_type}.gltf").write_bytes(fields.pop("scene"))
        print(" ", *(f"{key}={value.decode()}" for key, value in fields.items()))


def capture_texture_fault(recorder: Recorder, folder: Path) -> None:
    """Drake exports shapes in the order of a hash, and only some orders show the fault."""
    for _ in range(20):
        capture(recorder, "shared_textures", partial(shared_textures, folder), "color")
        scene = json.loads((FOLDER / "shared_textures.color.gltf").read_bytes())
        if [texture["source"] for texture in scene["textures"]] == [0, 0, 1, 2]:
            return
    raise RuntimeError("this Drake does not have the shared-texture fault")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    print("pixels:", *PIXELS)
    with serving() as url, Recorder(url) as recorder, tempfile.TemporaryDirectory() as folder:
        capture(recorder, "primitives", primitives, "color", "depth", "label")
        capture(recorder, "merged", merged, "color", "depth", "label")
        capture(recorder, "empty", lambda _: None, "color")
        capture(recorder, "gltf_only", gltf_only, "color")
        capture_texture_fault(recorder, Path(folder))


if __name__ == "__main__":
    main()
