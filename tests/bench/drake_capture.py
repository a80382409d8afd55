"""Captures what Drake's client uploads, and restates it as an asset with poses."""

import json
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from drake_world import Recorder, World, robot_cell
from lean_client import Client, Upload, json_upload

POSE_COUNT = 4

logging.getLogger("drake").setLevel(logging.ERROR)  # It warns of extensions in each mesh.


def move(world: World, frame: int) -> None:
    """Cycles through a few poses, since each captured upload is tens of megabytes."""
    step = frame % POSE_COUNT
    world.move(step)
    x, y, _ = world.pose.translation()
    world.pose.set_translation(np.array([x, y, 1.2 + 0.01 * step]))


def capture(url: str, image_types: Sequence[str]) -> dict[str, list[Upload]]:
    """For each type of image, the upload at each pose."""
    with Recorder(url) as recorder:
        world = World(recorder.url, robot_cell)
        for frame in range(POSE_COUNT):
            move(world, frame)
            for image_type in image_types:
                world.render("overcast", image_type)
        uploads = recorder.uploads
    return {name: uploads[place :: len(image_types)] for place, name in enumerate(image_types)}


def gltf_in(upload: Upload) -> dict[str, Any]:
    """The scene is the form's only JSON."""
    _, body = upload
    return json.loads(body[body.index(b"{") : body.rindex(b"}") + 1])


def as_poses(client: Client, uploads: Sequence[Upload]) -> list[Upload]:
    """Keeps the first upload as an asset, and gives scenes that only pose its nodes."""
    asset = gltf_in(uploads[0])
    for number, node in enumerate(asset["nodes"]):
        node["name"] = f"node{number}"  # Drake's names repeat.
    model = {"asset": client.add_asset(json_upload(asset)), "up_axis": "z"}

    def pose_of(node: dict[str, Any]) -> dict[str, Any]:
        return {"matrix": np.reshape(node["matrix"], (4, 4)).T.tolist()}

    scenes = []
    for gltf in map(gltf_in, uploads):
        nodes = {
            f"node{number}": pose_of(node)
            for number, node in enumerate(gltf["nodes"])
            if "matrix" in node
        }
        (camera_node,) = (node for node in gltf["nodes"] if node.get("name") == "Camera Node")
        camera = {
            "pose": pose_of(camera_node) | {"convention": "opengl"},
            "fov_y_deg": np.degrees(gltf["cameras"][0]["perspective"]["yfov"]),
        }
        scenes.append(json_upload({"camera": camera, "objects": [model | {"nodes": nodes}]}))
    return scenes
