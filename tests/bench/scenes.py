"""Z-up scenes: procedural ones, and model files stood on the table."""

import colorsys
import random
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from parts import DENSE, HEAP, MANY, PRIMITIVES, TABLETOP, Model, Part, Scene
from running import CORPUS
from shot import Point
from trimesh import creation

UNTUNED_MODELS = 2
# Smaller files hold little more than a cube.
LEAST_MODEL_BYTES = 30_000


def hue(number: int) -> Point:
    return colorsys.hsv_to_rgb(number * 0.382 % 1, 0.5, 0.85)


def model_of(mesh: trimesh.Trimesh, color: Point, shape: dict[str, Any] | None = None) -> Model:
    vertices, normals = np.array(mesh.vertices, "f4"), np.array(mesh.vertex_normals, "f4")
    return Model(vertices, normals, np.array(mesh.faces, "i4"), color, shape)


def box(size: Point, color: Point) -> Model:
    mesh = creation.box(size)
    mesh.unmerge_vertices()  # For flat faces.
    return model_of(mesh, color, {"shape": "box", "size": size})


@cache
def three_primitives() -> Scene:
    ball = model_of(creation.icosphere(3, 0.2), hue(1), {"shape": "sphere", "radius": 0.2})
    return [
        Part(box((3, 3, 0.1), (0.6, 0.6, 0.6)), (0, 0, -0.05)),
        Part(box((0.4, 0.4, 0.4), hue(0)), (-0.25, 0, 0.2)),
        Part(ball, (0.25, 0, 0.2)),
    ]


def furniture() -> list[Part]:
    """A floor, a wall, and a table whose top is at z = 0."""
    leg = box((0.07, 0.07, 0.7), (0.3, 0.28, 0.26))
    return [
        Part(box((7, 7, 0.1), (0.55, 0.57, 0.6)), (0, 0, -0.79)),
        Part(box((7, 0.1, 3), (0.85, 0.82, 0.78)), (0, 0.9, 0.7)),
        Part(box((1.7, 1.1, 0.04), (0.72, 0.58, 0.42)), (0, 0, -0.02)),
        *(Part(leg, (x, y, -0.39)) for x in (-0.75, 0.75) for y in (-0.45, 0.45)),
    ]


@cache
def tabletop() -> Scene:
    chance = np.random.default_rng(7)
    parts = furniture()
    for number, (column, line) in enumerate(np.ndindex(7, 4)):
        scale, color = chance.uniform(0.8, 1.2), hue(number)
        model = [
            model_of(creation.icosphere(4, 0.07 * scale), color),
            model_of(creation.torus(0.06 * scale, 0.025, 80, 40), color),
            model_of(creation.capsule(0.14 * scale, 0.045, [36, 36]), color),
            box((0.13, 0.09, 0.2 * scale), color),
        ][(column + line) % 4]
        x, y = np.array([column - 3, line - 1.5]) * 0.22 + chance.uniform(-0.03, 0.03, 2)
        position = (x, y, -float(model.vertices[:, 2].min()))
        parts.append(Part(model, position, chance.uniform(0, 180), moves=True))
    return parts


@cache
def dense_model(rings: int = 1600) -> Scene:
    """A ring with a rippled skin, like a scan: its triangles are smaller than pixels."""
    ring = creation.torus(0.36, 0.14, rings, 625)
    ripple = np.sin(45 * ring.vertices).prod(axis=1, keepdims=True)
    vertices = ring.vertices + 0.025 * ripple * ring.vertex_normals
    model = model_of(trimesh.Trimesh(vertices, ring.faces, process=False), hue(0))
    return [*furniture(), Part(model, (0, 0, 0.15))]


@cache
def many_objects(count: int = 5000) -> Scene:
    """Boxes, which have the same triangles on both sides even when sent as shapes."""
    chance = np.random.default_rng(7)
    models = [box((0.03, 0.02, 0.02 + 0.003 * number), hue(number)) for number in range(10)]
    parts = furniture()
    while len(parts) < count:
        position = chance.uniform([-0.8, -0.5, 0.01], [0.8, 0.5, 0.25]).round(4).tolist()
        parts.append(
            Part(models[len(parts) % 10], tuple(position), round(chance.uniform(0, 180), 2))
        )
    return parts


@cache
def heap(count: int = 300) -> Scene:
    """Round parts that hide each other, as in a bin."""
    chance = np.random.default_rng(7)
    meshes = [
        creation.icosphere(4, 0.05),
        creation.torus(0.05, 0.02, 80, 40),
        creation.capsule(0.08, 0.035, [36, 36]),
    ]
    models = [model_of(meshes[number % 3], hue(number)) for number in range(9)]
    places = chance.uniform([-0.6, -0.4, 0.05], [0.6, 0.4, 0.3], (count, 3)).round(4).tolist()
    return furniture() + [Part(models[i % 9], tuple(place)) for i, place in enumerate(places)]


@cache
def model_on_table(file: Path) -> Scene:
    """A model's triangles in plain colours, a metre across. A glTF is Y-up, and the rest Z-up."""
    shapes = trimesh.load_scene(file, skip_materials=True).dump()
    meshes = [shape for shape in shapes if isinstance(shape, trimesh.Trimesh)]
    axes = [2, 0, 1] if file.suffix.lower() in (".gltf", ".glb") else [0, 1, 2]
    points = np.vstack([mesh.vertices for mesh in meshes])[:, axes]
    low, high = points.min(axis=0), points.max(axis=0)
    foot = np.append((low + high)[:2] / 2, low[2])
    parts = furniture()
    for number, mesh in enumerate(meshes):
        vertices = (mesh.vertices[:, axes] - foot) / (high - low).max()
        placed = trimesh.Trimesh(vertices, mesh.faces, process=False)
        parts.append(Part(model_of(placed, hue(number))))
    return parts


def untuned_models(seed: int) -> list[Path]:
    """Models of the corpus, drawn by lot. There are none without it."""

    def size(file: Path) -> int:
        return sum(
            part.stat().st_size for part in (file, file.with_suffix(".bin")) if part.exists()
        )

    files = [
        file
        for folder in ("meshes", "robots")
        for file in sorted((CORPUS / folder).rglob("*"))
        if file.suffix.lower() in (".gltf", ".obj", ".stl") and size(file) > LEAST_MODEL_BYTES
    ]
    return random.Random(seed).sample(files, min(UNTUNED_MODELS, len(files)))


BUILDERS: dict[str, Callable[[], Scene]] = {
    PRIMITIVES: three_primitives,
    TABLETOP: tabletop,
    DENSE: dense_model,
    MANY: many_objects,
    HEAP: heap,
}


def name_of(scene: str | Path) -> str:
    return f"model {scene.name}" if isinstance(scene, Path) else scene


def build(scene: str | Path) -> Scene:
    return model_on_table(scene) if isinstance(scene, Path) else BUILDERS[scene]()
