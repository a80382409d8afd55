"""Ray-traced and baked AO beside Cycles' AO node, and SSAO's error against the rays."""

import io
import shutil
from dataclasses import replace
from functools import cache, partial

import numpy as np
import overcast
import scenes
import trimesh
import uploads
from lean_client import Client, Options, Reply, glb_upload, post_once
from numpy.lib.stride_tricks import sliding_window_view
from parts import Part
from peer_cycles import Cycles, one_mesh
from pictures import Picture, levels, rms
from plan import Entrant, Plan
from results import Case, Row
from running import started
from shot import Shot
from sides import Ask, served

TABLE = "Ray-traced AO"
SHOT = Shot(target=(0, 0, 0.2))
# Small, since Cycles takes long to converge.
SMALL_SHOT = replace(SHOT, size=(160, 120))
BAKED = Shot((256, 256))
RAYS, TRUE_RAYS = 64, 1024


def rays(count: int, blur: bool = False) -> Options:
    return {"ao": "raytraced", "raytraced.sample_count": count, "raytraced.blur": blur}


def looks_of(scene: str, shot: Shot, work: str) -> dict[Case, Options]:
    return {
        Case(scene, shot.name, work, "GLB"): rays(RAYS, blur=True),
        Case(scene, shot.name, f"{work}, no blur", "GLB"): rays(RAYS),
    }


def our_picture(options: Options, shot: Shot = SHOT, buffer: str = "ao") -> Picture:
    upload = uploads.as_glb(scenes.tabletop())
    with started(quiet=True) as server:
        reply = post_once(server.url, f"/v1/render/{buffer}.npy", upload, shot.options(0) | options)
    return np.load(io.BytesIO(reply.body))


@cache
def away_from_silhouettes(shot: Shot) -> Picture:
    """Pixels whose neighbours' depths all lie within 5% of each other."""
    around = sliding_window_view(np.pad(our_picture({}, shot, "depth"), 1, mode="edge"), (3, 3))
    return np.asarray(around.max(axis=(2, 3)) < 1.05 * around.min(axis=(2, 3)))


def error(picture: Picture, truth: Picture, shot: Shot = SHOT) -> float:
    return rms((picture - truth)[away_from_silhouettes(shot)])


def race_rays(plan: Plan) -> None:
    def prepare(options: Options, _: Client) -> Ask:
        route, upload = "/v1/render/ao.png", uploads.as_glb(scenes.tabletop())
        return lambda client, frame: client.post(route, upload, SHOT.options(frame) | options)

    def judge(case: Case) -> dict[str, float]:
        ours = our_picture(looks[case])
        return {"Our error": error(ours, truth()), "Its error": error(cycles.picture, truth())}

    looks = looks_of(scenes.TABLETOP, SHOT, "rays")
    truth = cache(lambda: our_picture(rays(TRUE_RAYS)))
    cycles = Cycles(one_mesh(scenes.tabletop()), SHOT, RAYS)
    ours: dict[Case, Entrant] = {
        case: partial(served, plan, partial(prepare, look)) for case, look in looks.items()
    }
    plan.race(TABLE, ours, {"Cycles": cycles.running}, judge)


def hills(side: int = 200) -> tuple[trimesh.Trimesh, Picture]:
    """A mesh with deep valleys, and its UVs, from the bottom left."""
    u, v = np.indices((side, side)).reshape(2, -1) / (side - 1)
    heights = 0.12 * np.sin(9 * u + 14 * u * u) * np.sin(11 * v + 9 * v * v)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (corner + np.array([0, side, side + 1, 0, side + 1, 1])).reshape(-1, 3)
    return trimesh.Trimesh(np.c_[u, v, heights], faces, process=False), np.c_[u, v]


def race_bake(plan: Plan) -> None:
    mesh, uvs = hills()
    glb = overcast.mesh_glb(mesh.vertices, mesh.faces, mesh.vertex_normals, [0, 1] + [1, -1] * uvs)
    arrays = one_mesh([Part(scenes.model_of(mesh, scenes.hue(0)))])
    cycles = Cycles(arrays | {"corner_uvs": uvs[mesh.faces].ravel().tolist()}, BAKED, RAYS)

    def bake(options: Options, client: Client, _: int = 0) -> Reply:
        texture = {"bake.size": BAKED.size[0], "bake.format": "png"}
        return client.post("/v1/bake", glb_upload(glb), texture | options)

    def judge(case: Case) -> dict[str, float]:
        with started(quiet=True) as server, Client(server.url) as client:
            ours, truth = (
                levels(bake(each, client).body) for each in (looks[case], rays(TRUE_RAYS))
            )
        return {"Our error": rms(ours - truth), "Its error": rms(cycles.picture - truth)}

    def prepare(options: Options, _: Client) -> Ask:
        return partial(bake, options)

    looks = looks_of("hills", BAKED, "bake")
    ours: dict[Case, Entrant] = {
        case: partial(served, plan, partial(prepare, look)) for case, look in looks.items()
    }
    plan.race(TABLE, ours, {"Cycles": cycles.running}, judge)


def measure_agreement(plan: Plan) -> None:
    case = Case(scenes.TABLETOP, SMALL_SHOT.name, "4096 rays", "")
    if plan.wants_figures(case):
        cycles = Cycles(one_mesh(scenes.tabletop()), SMALL_SHOT, 4096)
        with cycles.running() as side:
            side.turn(0)
        distance = error(cycles.picture, our_picture(rays(4096), SMALL_SHOT), SMALL_SHOT)
        plan.record(Row("Agreement with Cycles", case, figures={"RMS difference": distance}))


def measure_ssao(plan: Plan) -> None:
    dome = cache(lambda: our_picture(rays(512, blur=True)))
    for radius in 0.05, 0.1, 0.25, 0.5, 1.0:
        case = Case(scenes.TABLETOP, SHOT.name, f"radius {radius:g}", "")
        if plan.wants_figures(case):
            ssao = our_picture({"ssao.radius": radius})
            near = our_picture(rays(512, blur=True) | {"raytraced.max_distance": radius})
            figures = {
                "RMS from rays of that reach": error(ssao, near),
                "RMS from the dome": error(ssao, dome()),
            }
            plan.record(Row("SSAO beside rays", case, figures=figures))


def run(plan: Plan) -> None:
    if shutil.which("blender"):
        race_rays(plan)
        race_bake(plan)
        measure_agreement(plan)
    else:
        print("The rows beside Cycles are left out: Blender is not installed.")
    measure_ssao(plan)
