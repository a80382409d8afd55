"""Replays the uploads of Drake's client, beside RenderEngineVtk."""

from functools import cache, partial

from drake_capture import POSE_COUNT, as_poses, capture
from lean_client import Client, Options, Upload, post_once
from plan import Entrant, Plan
from results import Case
from running import CORPUS, started
from sides import Ask, Prepare, peer, served

SCENE, SIZE, ROUTE = "robot cell", "640x480", "Drake's route"
# Each kind of work, with its type of image and our options.
WORKS: dict[str, tuple[str, Options]] = {
    "SSAO": ("color", {}),
    "no AO": ("color", {"ao": "off"}),
    "depth": ("depth", {}),
    "label": ("label", {}),
}
# What /render would choose, so that both routes draw the same picture.
POSES_LOOK = {"shading": "drake", "force_to_pbr": True, "ssao.radius": 0.25}


@cache
def captured() -> dict[str, list[Upload]]:
    with started(quiet=True) as server:
        return capture(server.url, ("color", "depth", "label"))


def replay(image_type: str, options: Options, client: Client) -> Ask:
    url, uploads = client.address.geturl(), captured()[image_type]
    return lambda _, frame: post_once(url, "/render", uploads[frame % POSE_COUNT], options)


def send_poses(client: Client) -> Ask:
    poses = as_poses(client, captured()["color"])
    route = "/v1/render/color.png"
    return lambda connection, frame: connection.post(route, poses[frame % POSE_COUNT], POSES_LOOK)


def run(plan: Plan) -> None:
    if not CORPUS.is_dir():
        print("The robot cell is left out: it needs the corpus of models.")
        return
    for work, (image_type, options) in WORKS.items():
        ways: dict[str, Prepare] = {
            ROUTE: partial(replay, image_type, options),
            "assets": send_poses,
        }
        lines = [(ROUTE, 1), (ROUTE, 2), ("assets", 1), ("assets", 2)]
        ours: dict[Case, Entrant] = {
            Case(SCENE, SIZE, work, way, clients): partial(served, plan, ways[way], clients)
            for way, clients in (lines if work == "SSAO" else lines[:1])
        }
        theirs = partial(peer, "peer_drake.RobotCell", image_type, work == "SSAO")
        plan.race("Frames", ours, {"RenderEngineVtk": theirs})
