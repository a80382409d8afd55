"""The ways of sending a scene."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import trimesh
from lean_client import Client, Upload, glb_upload, json_upload
from parts import Model, Part, Scene, models_in

# What scene JSON says of each model, apart from its pose.
Objects = Mapping[Model, dict[str, Any]]


def as_glb(scene: Scene) -> Upload:
    return glb_upload(glb_of(tuple(scene)))


@cache
def glb_of(parts: tuple[Part, ...]) -> bytes:
    file = trimesh.Scene()
    names = {model: f"model{number}" for number, model in enumerate(models_in(parts))}
    for model, name in names.items():
        material = trimesh.visual.material.PBRMaterial(
            baseColorFactor=[*model.color, 1.0], metallicFactor=0, roughnessFactor=0.5
        )
        file.geometry[name] = trimesh.Trimesh(
            model.vertices,
            model.faces,
            vertex_normals=model.normals,
            visual=trimesh.visual.TextureVisuals(material=material),
            process=False,
        )
    for number, part in enumerate(parts):
        matrix = trimesh.transformations.compose_matrix(
            angles=[0, 0, np.radians(part.yaw_deg)], translate=part.position
        )
        file.graph.update(f"part{number}", matrix=matrix, geometry=names[part.model])
    return trimesh.exchange.gltf.export_glb(file, include_normals=True)


def assets_of(scene: Scene, client: Client) -> Objects:
    return {
        model: {"asset": client.add_asset(as_glb([Part(model)])), "up_axis": "z"}
        for model in models_in(scene)
    }


def shapes_of(scene: Scene) -> Objects:
    """For a scene of primitives alone."""
    return {
        model: {**(model.shape or {}), "material": {"color": model.color}}
        for model in models_in(scene)
    }


def document(scene: Scene, objects: Objects, frame: int = 0) -> dict[str, Any]:
    poses = [
        objects[part.model] | {"position": part.position_at(frame), "rpy_deg": (0, 0, part.yaw_deg)}
        for part in scene
    ]
    return {"objects": poses}


def posed(scene: Scene, objects: Objects, frame: int = 0) -> Upload:
    return json_upload(document(scene, objects, frame))
