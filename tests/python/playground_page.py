"""The playground in a browser, as its tests use it, and files for it to open."""

import base64
import io
import json
import os
import subprocess
import sys
import urllib.request
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from client_scenes import join_glb, split_glb
from overcast import mesh_glb
from PIL import Image
from playwright.sync_api import Page, expect
from running import ROOT

SIZE = {"width": 160, "height": 120}
SMALL = ["--log", "errors", *(f"{key}={value}" for key, value in SIZE.items())]
MARKUP = "<img src=x onerror=alert(1)>"
# Chromium alone resolves this name, to loopback. Unlike localhost, it is no secure origin.
LAN_HOST = "overcast.test"
CRATE: dict[str, Any] = {
    **SIZE,
    "camera": {"position": [1.5, -1.5, 1.2], "look_at": [0, 0, 0.2]},
    "objects": [
        {"name": "floor", "shape": "box", "size": [3, 3, 0.1], "position": [0, 0, -0.05]},
        {"name": "crate", "shape": "box", "size": [0.6, 0.4, 0.4], "position": [0, 0, 0.2]},
    ],
}
CORNER_VERTICES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])
CORNER_FACES = [[0, 1, 2], [0, 2, 3], [0, 3, 1]]


class Playground:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.requests: list[str] = []
        self.faults: list[str] = []
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda line: self.note_refusal(line.text))

    def note_refusal(self, text: str) -> None:
        if "Content Security Policy" in text:
            self.faults.append(text)

    def settle(self) -> None:
        self.page.wait_for_function("() => document.getElementById('stage').ariaBusy === 'false'")

    def visit(self, url: str) -> None:
        self.page.goto(url)
        self.settle()

    def write(self, scene: dict[str, Any] | str) -> None:
        with self.page.expect_request("**/v1/render?*"):
            self.page.fill("#editor", scene if isinstance(scene, str) else json.dumps(scene))
        self.settle()

    def open_files(self, *paths: Path) -> None:
        self.page.set_input_files("#chooser", paths)
        expect(self.page.locator("#files")).to_contain_text(paths[0].name)
        self.settle()

    def choose(self, group: str, value: str) -> None:
        self.page.check(f"#{group} [value={value}]")

    def set_number(self, key: str, value: float) -> None:
        self.page.fill(f"[id='{key}']", str(value))
        self.page.keyboard.press("Enter")

    def press(self, selector: str, *keys: str) -> None:
        self.page.focus(selector)
        for key in keys:
            self.page.keyboard.press(key)

    def grab(self) -> tuple[float, float]:
        """Presses the mouse on the picture, clear of the wipe."""
        box = self.page.locator("#orbit").bounding_box()
        assert box
        x, y = box["x"] + box["width"] / 4, box["y"] + box["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        return x, y

    def picture(self, canvas: str = "#picture") -> np.ndarray:
        self.settle()
        expect(self.page.locator("#error")).to_have_text("")
        uri = self.page.eval_on_selector(canvas, "canvas => canvas.toDataURL()")
        return pixels(base64.b64decode(uri.partition(",")[2]))

    def snippet(self, language: str) -> str:
        self.settle()
        self.choose("languages", language)
        return self.page.input_value("#snippet")

    def queries(self, route: str = "/v1/render") -> list[dict[str, str]]:
        urls = [urlsplit(address) for address in self.requests]
        return [dict(parse_qsl(url.query)) for url in urls if url.path.endswith(route)]

    def camera(self) -> tuple[np.ndarray, np.ndarray]:
        """The position and the target that were last asked for."""
        self.settle()
        query = self.queries()[-1]
        position, target = (query[f"camera.{key}"].split(",") for key in ("position", "look_at"))
        return np.array(position, float), np.array(target, float)

    def run(self, language: str, folder: Path, output: str) -> Path:
        """Runs the copied request, and returns the file that it wrote."""
        (folder / output).unlink(missing_ok=True)
        subprocess.run(
            ["sh"] if language == "curl" else [sys.executable, "-B", "-"],
            input=self.snippet(language).encode(),
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(ROOT / "api/python")},
            check=True,
        )
        return folder / output


def pixels(image: bytes | Path) -> np.ndarray:
    source = io.BytesIO(image) if isinstance(image, bytes) else image
    return np.asarray(Image.open(source).convert("RGB")).astype(int)


def rendered(url: str, scene: dict[str, Any] | bytes, target: str = "color.png") -> np.ndarray:
    body = scene if isinstance(scene, bytes) else json.dumps(scene).encode()
    with urllib.request.urlopen(f"{url}/v1/render/{target}", body) as reply:
        return pixels(reply.read())


def share_changed(a: np.ndarray, b: np.ndarray) -> float:
    return float((np.abs(a - b).max(axis=2) > 8).mean())


def corner_glb(size: float = 1, camera: dict[str, Any] | None = None) -> bytes:
    """Three faces that occlude each other, with a camera of the file's own if one is given."""
    glb = mesh_glb(size * CORNER_VERTICES, CORNER_FACES, up_axis="y")
    if not camera:
        return glb
    gltf, binary = split_glb(glb)
    gltf["cameras"] = [camera]
    gltf["scenes"][0]["nodes"].append(len(gltf["nodes"]))
    gltf["nodes"].append({"camera": 0, "translation": [1.4, 0.5, 3], "rotation": [0, 0.2, 0, 0.98]})
    return join_glb(gltf, binary)


def write_green_obj(folder: Path, name: str, texture: str) -> list[Path]:
    """An OBJ that is green only if its MTL and its texture both arrive."""
    lines = ["mtllib paint.mtl", "usemtl paint", "vt 0.5 0.5"]
    lines += [f"v {x} {y} {z}" for x, y, z in CORNER_VERTICES]
    lines += ["f " + " ".join(f"{corner + 1}/1" for corner in face) for face in CORNER_FACES]
    (folder / name).write_text("\r\n".join(lines))
    (folder / "paint.mtl").write_text(f"newmtl paint\nmap_Kd {texture}\n")
    (folder / texture).parent.mkdir(exist_ok=True)
    Image.new("RGB", (2, 2), (0, 200, 0)).save(folder / texture)
    return [folder / name, folder / "paint.mtl", folder / texture]


def share_green(picture: np.ndarray) -> float:
    return float((picture[..., 1] > picture[..., 0] + 50).mean())
