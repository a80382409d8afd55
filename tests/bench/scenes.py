"""Procedural Z-up scenes, and the ways of sending them."""

import colorsys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import trimesh
from lean_client import Client, Upload, glb_upload, json_upload
from shot import Point
from trimesh import creation


@dataclass(frozen=True, eq=False)
class Model:
    mesh: trimesh.Trimesh
    color: Point
    # The same triangles as a shape of scene JSON, if there is one.
    shape: dict[str, Any] | None = None


@dataclass(frozen=True)
class Part:
    model: Model
    position: Point = (0, 0, 0)
    yaw_deg: float = 0


Scene = Sequence[Part]


def hue(number: int) -> Point:
    return colorsys.hsv_to_rgb(number * 0.382 % 1, 0.5, 0.85)


def box(size: Point, color: Point) -> Model:
    mesh = creation.box(size)
    mesh.unmerge_vertices()  # For flat faces.
    return Model(mesh, color, {"shape": "box", "size": size})


def furniture() -> list[Part]:
    """A floor, a wall, and a table whose top is at z = 0."""
    leg = box((0.07, 0.07, 0.7), (0.3, 0.28, 0.26))
    return [
        Part(box((7, 7, 0.1), (0.55, 0.57, 0.6)), (0, 0, -0.79)),
        Part(box((7, 0.1, 3), (0.85, 0.82, 0.78)), (0, 0.9, 0.7)),
        Part(box((1.7, 1.1, 0.04), (0.72, 0.58, 0.42)), (0, 0, -0.02)),
        *(Part(leg, (x, y, -0.39)) for x in (-0.75, 0.75) for y in (-0.45, 0.45)),
    ]


def tabletop() -> Scene:
    random = np.random.default_rng(7)
    parts = furniture()
    for number, (column, line) in enumerate(np.ndindex(7, 4)):
        scale, color = random.uniform(0.8, 1.2), hue(number)
        model = [
            Model(creation.icosphere(4, 0.07 * scale), color),
            Model(creation.torus(0.06 * scale, 0.025, 80, 40), color),
            Model(creation.capsule(0.14 * scale, 0.045, [36, 36]), color),
            box((0.13, 0.09, 0.2 * scale), color),
        ][(column + line) % 4]
        x, y = np.array([column - 3, line - 1.5]) * 0.22 + random.uniform(-0.03, 0.03, 2)
        parts.append(Part(model, (x, y, -model.mesh.bounds[0, 2]), random.uniform(0, 180)))
    return parts


def dense_model() -> Scene:
    """A ring with a rippled skin, like a scan: its triangles are smaller than pixels."""
    ring = creation.torus(0.36, 0.14, 1600, 625)
    ripple = np.sin(45 * ring.vertices).prod(axis=1, keepdims=True)
    vertices = ring.vertices + 0.025 * ripple * ring.vertex_normals
    model = Model(trimesh.Trimesh(vertices, ring.faces, process=False), hue(0))
    return [*furniture(), Part(model, (0, 0, 0.15))]


def many_objects() -> Scene:
    """Boxes, which have the same triangles on both sides even when sent as shapes."""
    random = np.random.default_rng(7)
    models = [box((0.03, 0.02, 0.02 + 0.003 * number), hue(number)) for number in range(10)]
    parts = furniture()
    while len(parts) < 5000:
        position = random.uniform([-0.8, -0.5, 0.01], [0.8, 0.5, 0.25]).round(4).tolist()
        parts.append(Part(models[len(parts) % 10], position, round(random.uniform(0, 180), 2)))
    return parts


def models_in(scene: Scene) -> list[Model]:
    return list(dict.fromkeys(part.model for part in scene))


def triangle_count(scene: Scene) -> int:
    return sum(len(part.model.mesh.faces) for part in scene)


def as_glb(scene: Scene) -> Upload:
    file = trimesh.Scene()
    names = {model: f"model{number}" for number, model in enumerate(models_in(scene))}
    for model, name in names.items():
        material = trimesh.visual.material.PBRMaterial(
            baseColorFactor=[*model.color, 1.0], metallicFactor=0, roughnessFactor=0.5
        )
        file.geometry[name] = model.mesh.copy(include_cache=True)
        file.geometry[name].visual = trimesh.visual.TextureVisuals(material=material)
    for number, part in enumerate(scene):
        matrix = trimesh.transformations.compose_matrix(
            angles=[0, 0, np.radians(part.yaw_deg)], translate=part.position
        )
        file.graph.update(f"part{number}", matrix=matrix, geometry=names[part.model])
    return glb_upload(trimesh.exchange.gltf.export_glb(file, include_normals=True))


def posed(scene: Scene, objects: dict[Model, dict[str, Any]]) -> Upload:
    poses = [
        objects[part.model] | {"position": part.position, "rpy_deg": (0, 0, part.yaw_deg)}
        for part in scene
    ]
    return json_upload({"objects": poses})


def as_assets(scene: Scene, client: Client) -> Upload:
    ids = {model: client.add_asset(as_glb([Part(model)])) for model in models_in(scene)}
    return posed(scene, {model: {"asset": id, "up_axis": "z"} for model, id in ids.items()})


def as_shapes(scene: Scene) -> Upload | None:
    """None unless the scene is made of primitives alone."""
    objects = {}
    for model in models_in(scene):
        if not model.shape:
            return None
        objects[model] = model.shape | {"material": {"color": model.color}}
    return posed(scene, objects)
