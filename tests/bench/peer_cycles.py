"""Blender's Cycles, kept running so that it can take turns and keep its BVH."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from parts import Scene
from pictures import Picture, png_of
from shot import Shot
from timing import Frame, Side
from usage import peak_megabytes


def one_mesh(scene: Scene) -> dict[str, Any]:
    mesh: dict[str, Any] = {"vertices": [], "normals": [], "faces": []}
    for part in scene:
        turn = trimesh.transformations.euler_matrix(0, 0, np.radians(part.yaw_deg))[:3, :3]
        mesh["faces"] += (part.model.faces + len(mesh["vertices"])).tolist()
        mesh["vertices"] += (part.model.vertices @ turn.T + part.position).tolist()
        mesh["normals"] += (part.model.normals @ turn.T).tolist()
    return mesh


class Cycles:
    """Bakes a mesh that has `corner_uvs`, and else renders it."""

    def __init__(self, mesh: dict[str, Any], shot: Shot, rays: int) -> None:
        self.mesh, self.shot, self.rays = mesh, shot, rays
        # Of frame 0, once it is drawn.
        self.picture: Picture = np.empty(0)

    @contextmanager
    def running(self) -> Iterator[Side]:
        def turn(frame: int) -> list[Frame]:
            assert blender.stdin and blender.stdout
            camera = None if "corner_uvs" in self.mesh else self.shot.camera(frame)
            job = {"size": self.shot.size, "rays": self.rays, "camera": camera}
            print(json.dumps(job), file=blender.stdin, flush=True)
            answer = next((line for line in blender.stdout if line.startswith("seconds ")), None)
            if not answer:
                raise RuntimeError("Blender failed")
            if frame == 0:
                pixels = np.fromfile(Path(folder, "picture.rgba"), "f4")
                self.picture = pixels.reshape(*self.shot.size[::-1], 4)[::-1, :, 0]
            return [Frame(float(answer.split()[1]))]

        script, pipe = Path(__file__).with_name("blender_script.py"), subprocess.PIPE
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "mesh.json").write_text(json.dumps(self.mesh))
            words = ["blender", "-b", "-P", str(script), "--", folder]
            with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True) as blender:
                yield Side(
                    turn,
                    lambda: peak_megabytes(blender.pid),
                    lambda: {"image": png_of(self.picture)},
                )
                blender.communicate()
