"""Twenty scenes for `overcast check`, and small changes to them that it must catch."""

import copy
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Scene = dict[str, Any]
FOV_Y_DEG, HEIGHT = 40, 480
EYE, TARGET = (1.5, -2.1, 1.4), (0, 0, 0.15)
SUBJECT, SPECK, DARK = range(3)  # their places in every scene's objects
SENSORS = ["color", "ao", "depth", "label", "normal"]


def thing(shape: str, position: Any, color: Any, material: Any = (), **keys: Any) -> Scene:
    look = {"color": list(color), **dict(material)}
    return {"shape": shape, "position": list(position), "material": look, **keys}


def view(position: Any = EYE, **keys: Any) -> Scene:
    lens = {} if "ortho_height" in keys else {"fov_y_deg": FOV_Y_DEG}
    return {"position": list(position), "look_at": list(TARGET), **lens, **keys}


def clutter(seed: int, count: int, **material: Any) -> list[Scene]:
    """Behind the three objects that get changed."""
    random = np.random.RandomState(seed)
    things = []
    for index in range(count):
        x, y, r, turn = random.uniform((-1.3, 0.35, 0.05, 0), (0.6, 1.3, 0.16, 90))
        shapes: list[tuple[str, Scene]] = [
            ("box", {"size": 2 * r}),
            ("sphere", {"radius": r}),
            ("cone", {"radius": r, "length": 2 * r}),
            ("cylinder", {"radius": r, "length": 2 * r}),
            ("ellipsoid", {"radii": [r / 2, 1.5 * r, r]}),
        ]
        shape, keys = shapes[index % 5]
        color = random.uniform(0.2, 0.9, 3).round(2)
        things.append(thing(shape, (x, y, r), color, material, rpy_deg=[0, 0, turn], **keys))
    return things


def scene(seed: int, others: Any = None, floor: Any = (), **options: Any) -> Scene:
    shapes: list[tuple[str, Scene]] = [
        ("box", {"size": 0.3, "rpy_deg": [0, 0, 7 * seed]}),
        ("sphere", {"radius": 0.15}),
        ("cylinder", {"radius": 0.12, "length": 0.3}),
    ]
    shape, keys = shapes[seed % 3]
    objects = [
        thing(shape, (-0.2, -0.1, 0.15), (0.75, 0.3 + 0.02 * seed, 0.25), **keys),
        thing("sphere", (0.1, -0.55, 0.01), (0.6, 0.6, 0.62), radius=0.01),  # 5 pixels across
        thing("box", (0.5, -0.1, 0.025), (0.22, 0.24, 0.3), size=0.05),  # 14 pixels across
        thing("plane", (0, 0, 0), (0.8, 0.78, 0.74), floor, size=5),
    ]
    camera = {} if "cameras" in options else {"camera": view()}
    return {**camera, **options, "objects": objects + (others or clutter(seed, 8))}


def scenes() -> dict[str, Scene]:
    rays = {"ao": "raytraced", "raytraced": {"sample_count": 32}}
    glass = [
        thing("box", (0.3 * i - 0.7, 0.4, 0.35), (0.3 * i, 0.5, 0.8, 0.45), size=0.4 + i / 9)
        for i in range(3)
    ]
    lamps = [
        {"type": "point", "position": [0.4, -0.6, 1.1], "color": "#ffd9a8", "intensity": 1.2},
        {"type": "spot", "position": [-2, -1, 2], "direction": [2, 1, -2], "intensity": 5},
    ]
    rig = [
        {"name": "front", **view()},
        {"name": "above", "outputs": ["depth", "label"], **view((0.2, -0.4, 2.8))},
    ]
    model = [{"file": "models/hill.obj", "position": [-0.4, 0.7, 0]}]
    return {
        "plain": scene(0),
        "sensors": scene(1, outputs=SENSORS),
        "unblurred": scene(2, ssao={"radius": 0.15, "blur": False, "sample_count": 32}),
        "rays": scene(3, **rays, outputs=["color", "ao", "bent_normal"]),
        "short-rays": scene(4, ao="raytraced", raytraced={"sample_count": 16, "max_distance": 0.3}),
        "tiles": scene(5, floor={"texture": "tiles.png"}),
        "grain": scene(6, clutter(6, 10, texture="grain.png"), {"texture": "grain.png"}),
        "glass": scene(7, glass),
        "metal": scene(8, clutter(8, 10, metallic=1, roughness=0.2)),
        "sky": scene(9, environment={"file": "sky.png"}, background="environment"),
        "lamps": scene(10, lights=lamps, ambient={"intensity": 0.4}),
        "passes": scene(11, outputs=["color", "ao", "diffuse", "ambient", "shadow"]),
        "drake": scene(12, shading="drake", outputs=["color", "ao", "label"]),
        "cutout": scene(13, background="transparent"),
        "supersampled": scene(14, antialias="ssaa2"),
        "aliased": scene(15, antialias="off", tone_mapping="filmic", ao="off", outputs=["color"]),
        "orthographic": scene(16, camera=view(ortho_height=2), outputs=["color", "ao", "depth"]),
        "lens": scene(17, camera=view(distortion=[-0.2, 0.05, 0, 0]), outputs=SENSORS),
        "rig": scene(18, cameras=rig),
        "crowd": scene(19, clutter(19, 150) + model, outputs=["color", "ao", "label"]),
    }


def write_side_files(folder: Path) -> None:
    y, x = np.mgrid[:256, :256]
    tiles = np.where((x // 8 + y // 8) % 2, 250, 120)
    grain = np.random.RandomState(0).randint(110, 256, (256, 256, 3))
    sky = np.stack([250 - y // 2, 200 + x // 8 - y // 2, 255 - 3 * y // 4], -1)[::2]
    for name, levels in {"tiles": tiles, "grain": grain, "sky": sky}.items():
        Image.fromarray(levels.astype("u1")).save(folder / f"{name}.png")
    side = 24
    steps = np.linspace(-0.4, 0.4, side)
    lines = ["mtllib hill.mtl", "usemtl moss"]
    lines += [
        f"v {a:.4f} {b:.4f} {0.6 / (1 + 30 * (a * a + b * b)):.4f}" for b in steps for a in steps
    ]
    corners = [side * row + column + 1 for row in range(side - 1) for column in range(side - 1)]
    lines += [f"f {i} {i + 1} {i + side + 1} {i + side}" for i in corners]
    (folder / "models").mkdir(exist_ok=True)
    (folder / "models/hill.obj").write_text("\n".join(lines) + "\n")
    (folder / "models/hill.mtl").write_text("newmtl moss\nKd 0.3 0.6 0.3\n")


def write(folder: Path, suite: dict[str, Scene]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_side_files(folder)
    for name, content in suite.items():
        (folder / f"{name}.json").write_text(json.dumps(content))


# A change says whether it applies to the scene.


def move_two_pixels(index: int) -> Callable[[Scene], bool]:
    def change(changed: Scene) -> bool:
        position = np.array(changed["objects"][index]["position"], float)
        forward = np.subtract(TARGET, EYE) / math.dist(TARGET, EYE)
        right = np.cross(forward, (0, 0, 1))
        seen = 2 * math.tan(math.radians(FOV_Y_DEG / 2)) * (position - EYE) @ forward
        pixel = changed.get("camera", {}).get("ortho_height", seen) / HEIGHT
        position += 2 * pixel * right / np.linalg.norm(right)
        changed["objects"][index]["position"] = position.tolist()
        return True

    return change


def darken(index: int) -> Callable[[Scene], bool]:
    def change(changed: Scene) -> bool:
        material = changed["objects"][index]["material"]
        material["color"] = [0.95 * channel for channel in material["color"]]
        return True

    return change


def remove_speck(changed: Scene) -> bool:
    # Out of sight, since the other objects' new labels would give a deletion away.
    changed["objects"][SPECK]["position"][2] = -0.1
    return True


def halve_ssao_radius(changed: Scene) -> bool:
    ssao = changed.setdefault("ssao", {})
    ssao["radius"] = ssao.get("radius", 0.25) / 2
    return "ao" not in changed


def relabel_speck(changed: Scene) -> bool:
    for label, item in enumerate(changed["objects"], 1):
        item["label"] = label
    changed["objects"][SPECK]["label"] += 1
    return '"label"' in json.dumps([changed.get("outputs"), changed.get("cameras")])


CHANGES = {
    "an object moved by two pixels": move_two_pixels(SUBJECT),
    "a small object moved by two pixels": move_two_pixels(SPECK),
    "a small object removed": remove_speck,
    "a colour changed by 5%": darken(SUBJECT),
    "a small, dark object's colour changed by 5%": darken(DARK),
    "the SSAO radius halved": halve_ssao_radius,
    "one wrong label": relabel_speck,
}


def changed_scenes(change: str) -> dict[str, Scene]:
    """Those that the change applies to."""
    suite = {name: copy.deepcopy(content) for name, content in scenes().items()}
    return {name: content for name, content in suite.items() if CHANGES[change](content)}
