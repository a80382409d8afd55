"""The models, side files and meshes that the Python client sends."""

import base64
import hashlib
import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from client_scenes import (
    DAE,
    GREEN,
    OBJ,
    ON_SQUARE,
    PLY,
    RED,
    SQUARE,
    SQUARE_FACES,
    SQUARE_UVS,
    STL,
    VIEW,
    hue,
    png_of,
    scene_of,
    square_at,
    write_gltf,
    write_obj,
)
from overcast import Client, OvercastError, mesh_glb
from PIL import Image
from running import serving


def test_a_model_by_content(client: Client) -> None:
    frame = client.render(mesh_glb(SQUARE, SQUARE_FACES, up_axis="y"), **VIEW)
    assert np.allclose(frame.depth[ON_SQUARE], 2) and np.isfinite(frame.depth).sum() == 100


def test_a_gltf_brings_its_side_files(client: Client, tmp_path: Path) -> None:
    path = write_gltf(tmp_path, RED)
    view: dict[str, Any] = {"width": 9, "height": 9, "camera": {"position": [0.5, 2, -0.5]}}
    assert tuple(client.render(str(path), **view).color[4, 4]) == RED
    repainted = client.render(path, files={"../paint.png": png_of([GREEN])}, **view)
    assert tuple(repainted.color[4, 4]) == GREEN
    (tmp_path / "paint.png").unlink()
    with pytest.raises(OvercastError, match=r"paint\.png") as raised:
        client.render(path, **view)
    assert raised.value.code == "missing_file"


@pytest.mark.parametrize(
    ("name", "uri"), [('a"b\r\n.png', 'a"b\r\n.png'), ("a%22b%0A.png", "a%2522b%250A.png")]
)
def test_names_may_hold_what_multipart_escapes(tmp_path: Path, name: str, uri: str) -> None:
    path = write_gltf(tmp_path, RED)
    path.write_text(path.read_text().replace('"../paint.png"', json.dumps("../" + uri)))
    (tmp_path / "paint.png").rename(tmp_path / name)
    # With no cache, the asset's names are read back from its folder.
    with (
        serving("--asset-dir", str(tmp_path / "assets"), "--cache-mb", "0") as url,
        Client(url) as client,
    ):
        asset = client.upload(path)
        client.forget(asset)
        frame = client.render(scene_of({"asset": asset.id}), outputs=["color"])
    assert tuple(frame.color[10, 25]) == RED


def test_a_file_named_by_an_absolute_path_is_not_sent(client: Client, tmp_path: Path) -> None:
    path = write_gltf(tmp_path, RED)
    path.write_text(path.read_text().replace("../paint.png", str(tmp_path / "paint.png")))
    with pytest.raises(OvercastError, match="missing_file"):
        client.render(path)


def test_a_scene_file_brings_its_models_and_keeps_its_outputs(
    client: Client, tmp_path: Path
) -> None:
    write_gltf(tmp_path, RED)
    scene = {**scene_of({"children": [{"file": "model/square.gltf"}]}), "outputs": "color,depth"}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    frame = client.render(tmp_path / "scene.json")
    assert tuple(frame.color[10, 25]) == RED and np.allclose(frame.depth[ON_SQUARE], 2)


@pytest.mark.parametrize(("name", "text"), [("a.obj", OBJ), ("a.stl", STL), ("a.ply", PLY)])
def test_other_formats_go_by_name(client: Client, tmp_path: Path, name: str, text: str) -> None:
    (tmp_path / name).write_text(text)
    asset = client.upload(tmp_path / name)
    assert asset == client.upload(text.encode(), filename=name)
    for frame in (
        client.render(tmp_path / name, **VIEW),
        client.render(text.encode(), filename=name, **VIEW),
        client.render(scene_of({"asset": asset})),
    ):
        assert frame.depth[12, 27] == pytest.approx(2)


@pytest.mark.parametrize(
    "texture",
    [
        "paint.png",
        "looks\\PAINT.PNG",
        "-s 1 1 1 -o -0.5 0 0 -clamp on looks/paint.png",
        "C:\\Users\\me\\paint.png",
        "/home/me/paint.png",
    ],
)
def test_an_obj_brings_its_mtl_and_textures(client: Client, tmp_path: Path, texture: str) -> None:
    path = write_obj(tmp_path, RED, texture)
    for frame in (
        client.render(path, **VIEW | {"outputs": ["color"]}),
        client.render(scene_of({"asset": client.upload(path)}), outputs=["color"]),
        client.render(scene_of({"file": "x/y.obj"}), files={"x/y.obj": path}, outputs=["color"]),
    ):
        assert hue(frame.color[10, 25]) == RED


@pytest.mark.parametrize("folder", ["maps/", "file://maps\\", "\\.\\maps\\"])
def test_a_dae_brings_its_images(client: Client, tmp_path: Path, folder: str) -> None:
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/a & b.png").write_bytes(png_of([GREEN]))
    (tmp_path / "part.dae").write_text(DAE.replace("<init_from>", "<init_from>" + folder))
    (tmp_path / "scene.json").write_text(json.dumps(scene_of({"file": "part.dae"})))
    assert hue(client.render(tmp_path / "scene.json", outputs="color").color[12, 27]) == GREEN


@pytest.mark.parametrize("environment", [{"file": "sky.png"}, {"faces": ["sky.png"] * 6}])
def test_a_path_brings_its_environment(client: Client, tmp_path: Path, environment: Any) -> None:
    (tmp_path / "sky.png").write_bytes(png_of([GREEN]))
    (tmp_path / "part.stl").write_text(STL)
    options = {**VIEW, "outputs": "color", "environment": environment, "background": "environment"}
    (tmp_path / "scene.json").write_text(json.dumps(options))
    assert hue(client.render(tmp_path / "scene.json").color[0, 0]) == GREEN
    assert hue(client.render(tmp_path / "part.stl", **options).color[0, 0]) == GREEN


def test_a_transparent_background_adds_alpha(client: Client) -> None:
    options: dict[str, Any] = {**VIEW, "background": "transparent", "outputs": ["color"]}
    color = client.render(square_at(0), up_axis="z", **options).color
    assert color.shape == (30, 40, 4) and color[0, 0, 3] == 0
    files = client.render(square_at(0), **options | {"outputs": ["color.webp"]}).files
    assert Image.open(io.BytesIO(files["color.webp"])).mode == "RGBA"


def test_an_asset_lists_its_animations(client: Client, tmp_path: Path) -> None:
    path = write_gltf(tmp_path, RED)
    gltf = json.loads(path.read_text())
    time = {"componentType": 5126, "count": 1, "type": "SCALAR", "min": [0], "max": [0]}
    gltf["accessors"] += [time, {"componentType": 5126, "count": 1, "type": "VEC3"}]
    gltf["nodes"] = [{"mesh": 0}]
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    sampler = {"input": 3, "output": 4}
    gltf["animations"] = [{"name": "wave", "channels": [channel], "samplers": [sampler]}]
    path.write_text(json.dumps(gltf))
    assert client.upload(path).animations == ["wave"]


def test_a_mesh_lies_as_its_vertices_say(client: Client) -> None:
    glb = square_at(0)
    asset = client.upload(glb)
    assert (asset.id, asset.triangles) == ("sha256:" + hashlib.sha256(glb).hexdigest(), 2)
    depth = client.render(scene_of({"asset": asset})).depth
    assert np.allclose(depth[ON_SQUARE], 2) and np.isfinite(depth).sum() == 100


def test_a_mesh_keeps_its_normals_and_uvs(client: Client) -> None:
    normal = [0.6, 0, 0.8]
    asset = client.upload(mesh_glb(SQUARE, SQUARE_FACES, [normal] * 4, SQUARE_UVS))
    texture = png_of([RED, GREEN], [GREEN, GREEN])
    uri = "data:image/png;base64," + base64.b64encode(texture).decode()
    for name, files in ("paint.png", {"paint.png": texture}), (uri, None):
        scene = scene_of({"asset": asset, "material": {"texture": name, "unlit": True}})
        frame = client.render(scene, files=files, outputs=["color", "normal"])
        assert np.allclose(frame.normal[ON_SQUARE], normal, atol=2e-3)
        assert [tuple(frame.color[at]) for at in ((7, 22), (7, 27), (12, 22))] == [
            RED,
            GREEN,
            GREEN,
        ]


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"vertices": SQUARE.ravel()}, "vertices must be one or more rows of 3"),
        ({"vertices": SQUARE + np.inf}, "finite"),
        ({"faces": np.empty((0, 3), int)}, "faces must be one or more rows"),
        ({"faces": [[0, 1, 4]]}, "from 0 to 3"),
        ({"faces": [[0, 1, -1]]}, "from 0 to 3"),
        ({"faces": [[0, 1, 1.5]]}, "integers"),
        ({"normals": SQUARE[:3]}, "one row for each vertex"),
        ({"up_axis": "x"}, "up_axis"),
    ],
)
def test_a_bad_mesh_is_refused(wrong: dict[str, Any], message: str) -> None:
    with pytest.raises(ValueError, match=message):
        mesh_glb(**{"vertices": SQUARE, "faces": SQUARE_FACES, **wrong})
