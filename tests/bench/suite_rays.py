"""Ray-traced AO beside Blender Cycles' AO node, and SSAO's error against the rays."""

import io
import json
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import scenes
import trimesh
from lean_client import Client, Options
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from running import CORPUS, serving
from shot import FOV_Y_DEG, Shot
from tables import paragraph, row, table
from timing import Plan

Picture = NDArray[Any]
ROBOT = CORPUS / "robots/iiwa_description/meshes/iiwa14/visual"
# Each link's meshes, the offset and turn from its parent, and its joint's angle.
LINKS = (
    ("0", (0, 0, 0), (0, 0, 0), 0),
    ("1", (0, 0, 0.1575), (0, 0, 0), 10),
    ("2_*", (0, 0, 0.2025), (90, 0, 180), 35),
    ("3", (0, 0.2045, 0), (90, 0, 180), 0),
    ("4_*", (0, 0, 0.2155), (90, 0, 0), -85),
    ("5", (0, 0.1845, 0), (-90, 180, 0), 0),
    ("6_*", (0, 0, 0.2155), (90, 0, 0), 55),
    ("7", (0, 0.081, 0), (-90, 180, 0), 0),
)
SHOT = Shot(target=(0, 0, 0.2))
# Small, since Cycles takes long to converge.
SMALL_SHOT = replace(SHOT, size=(160, 120))
CYCLES_RAYS = (64, 256)


def rays(count: int, blur: bool = False) -> Options:
    return {"ao": "raytraced", "raytraced.sample_count": count, "raytraced.blur": blur}


class Ours:
    def __init__(self, client: Client, scene: scenes.Scene) -> None:
        self.client, self.upload = client, scenes.as_glb(scene)

    def render(
        self, options: Options, shot: Shot = SHOT, buffer: str = "ao"
    ) -> tuple[Picture, float]:
        reply = self.client.post(f"/v1/render/{buffer}.npy", self.upload, shot.options(0) | options)
        return np.load(io.BytesIO(reply.body)), reply.seconds

    def timed(self, options: Options) -> tuple[Picture, float]:
        runs = [self.render(options) for _ in range(3)]
        return runs[0][0], median(seconds for _, seconds in runs)

    def away_from_silhouettes(self, shot: Shot) -> Picture:
        """Pixels whose neighbours' depths all lie within 5% of each other."""
        depth = np.pad(self.render({}, shot, "depth")[0], 1, mode="edge")
        around = sliding_window_view(depth, (3, 3))
        return np.asarray(around.max(axis=(2, 3)) < 1.05 * around.min(axis=(2, 3)))


def rms(a: Picture, b: Picture, mask: Picture) -> float:
    return float(np.sqrt(np.mean((a - b)[mask] ** 2)))


def cycles(
    scene: scenes.Scene, shots: list[tuple[Shot, int]]
) -> tuple[str, list[tuple[Picture, float]]]:
    job: dict[str, Any] = {"vertices": [], "normals": [], "faces": []}
    for part in scene:
        mesh = part.model.mesh
        turn = trimesh.transformations.euler_matrix(0, 0, np.radians(part.yaw_deg))[:3, :3]
        job["faces"] += (mesh.faces + len(job["vertices"])).tolist()
        job["vertices"] += (mesh.vertices @ turn.T + part.position).tolist()
        job["normals"] += (mesh.vertex_normals @ turn.T).tolist()
    job |= {"eye": SHOT.eye(0), "target": SHOT.target, "fov_y_deg": FOV_Y_DEG}
    job["shots"] = [(shot.size, count) for shot, count in shots]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job.json").write_text(json.dumps(job))
        script = Path(__file__).with_name("blender_ao.py")
        command = ["blender", "-b", "--python-exit-code", "1", "-P", str(script), "--", name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        version, seconds = json.loads((folder / "result.json").read_text())
        pictures = [
            np.fromfile(folder / f"{number}.rgba", "f4").reshape(*shot.size[::-1], 4)[::-1, :, 0]
            for number, (shot, _) in enumerate(shots)
        ]
    return version, list(zip(pictures, seconds, strict=True))


def compare(client: Client, name: str, scene: scenes.Scene) -> None:
    ours = Ours(client, scene)
    # The first shot also builds Cycles' BVH, which the timed ones reuse.
    shots = [(SMALL_SHOT, 4096), *((SHOT, count) for count in CYCLES_RAYS)]
    version, (converged, *theirs) = cycles(scene, shots)
    agreement = rms(
        converged[0], ours.render(rays(4096), SMALL_SHOT)[0], ours.away_from_silhouettes(SMALL_SHOT)
    )
    paragraph(
        f"**{name}**: {scenes.triangle_count(scene):,} triangles, Blender {version}. "
        f"At 4096 rays the two differ by {agreement:.4f} RMS."
    )
    truth, mask = ours.render(rays(1024))[0], ours.away_from_silhouettes(SHOT)
    rows = {f"Cycles, {count} rays": run for count, run in zip(CYCLES_RAYS, theirs, strict=True)}
    rows["Overcast, 64 rays, no blur"] = ours.timed(rays(64))
    rows["Overcast, defaults"] = ours.timed({"ao": "raytraced"})
    rows["Overcast, `sample_count=256`"] = ours.timed(rays(256, blur=True))
    table("Renderer", "ms", "RMS error")
    for label, (picture, seconds) in rows.items():
        row(label, f"{1e3 * seconds:.0f}", f"{rms(picture, truth, mask):.4f}")


def measure_ssao(client: Client, scene: scenes.Scene) -> None:
    ours = Ours(client, scene)
    mask = ours.away_from_silhouettes(SHOT)
    dome = ours.render(rays(512, blur=True))[0]
    table("Radius", "SSAO, ms", "RMS from rays of that reach", "RMS from the dome")
    for radius in (0.05, 0.1, 0.25, 0.5, 1.0):
        ssao, seconds = ours.timed({"ssao.radius": radius})
        near = ours.render(rays(512, blur=True) | {"raytraced.max_distance": radius})[0]
        errors = (f"{rms(ssao, truth, mask):.3f}" for truth in (near, dome))
        row(f"{radius:g}", f"{1e3 * seconds:.0f}", *errors)


def robot_on_table() -> scenes.Scene:
    compose = trimesh.transformations.compose_matrix
    parts, pose = scenes.furniture(), compose(translate=(-0.3, 0, 0))
    for name, offset, turn, angle in LINKS:
        pose = pose @ compose(translate=offset, angles=np.radians(turn))
        pose = pose @ compose(angles=np.radians([0, 0, angle]))
        for file in sorted(ROBOT.glob(f"link_{name}.gltf")):
            link = trimesh.load_mesh(file)
            link.apply_transform(pose @ compose(angles=(np.pi / 2, 0, 0)))
            mesh = trimesh.Trimesh(link.vertices, link.faces, process=False)
            parts.append(scenes.Part(scenes.Model(mesh, scenes.hue(0))))
    return parts


def run(_: Plan) -> None:
    paragraph("## Ray-traced AO")
    with serving() as url, Client(url) as client:
        measure_ssao(client, scenes.tabletop())
        if not shutil.which("blender"):
            paragraph("Blender is not installed, so Cycles is left out.")
            return
        compare(client, "tabletop", scenes.tabletop())
        if ROBOT.is_dir():
            compare(client, "iiwa", robot_on_table())
