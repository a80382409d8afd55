"""The Python client's options, arrays and errors, against real servers."""

import io
import pickle
from pathlib import Path

import numpy as np
import pytest
from client_scenes import ABOVE, FLOOR, RED, SQUARE, SQUARE_FACES, floor_depth, scene_of
from overcast import Client, OvercastError
from PIL import Image
from running import serving


def test_every_buffer_is_an_array(client: Client) -> None:
    floor = {**FLOOR, "label": 300, "material": {"color": "#3070d0", "unlit": True}}
    frame = client.render(scene_of(floor), outputs="color,ao,depth,label,normal", width=41)
    assert {name: (array.shape, array.dtype.name) for name, array in frame.arrays.items()} == {
        "color": ((30, 41, 3), "uint8"),
        "ao": ((30, 41), "float32"),
        "depth": ((30, 41), "float32"),
        "label": ((30, 41), "uint16"),
        "normal": ((30, 41, 3), "float32"),
    }
    assert (frame.color == [0x30, 0x70, 0xD0]).all()
    assert (frame.label == 300).all()
    assert np.allclose(frame.ao, 1) and np.allclose(frame.depth, 2)
    assert np.allclose(frame.normal, [0, 0, 1], atol=1e-3)
    assert (frame.width, frame.height, frame.camera["fy"]) == (41, 30, 20)
    assert frame.labels == {300: "floor"}
    assert frame.server_ms.keys() == {"upload", "queue", "prepare", "render", "encode"}


def test_arrays_are_aligned_writable_and_outlive_the_next_render(client: Client) -> None:
    depth = client.render(scene_of(FLOOR)).depth
    assert depth.flags.aligned and depth.flags.c_contiguous
    depth += 1
    assert floor_depth(client, 1) == pytest.approx(1)
    assert np.allclose(depth, 3)


def test_outputs_default_to_color_and_ao(client: Client) -> None:
    frame = client.render({"objects": [FLOOR]}, width=8, height=8)
    assert frame.arrays.keys() == {"color", "ao"}
    with pytest.raises(AttributeError, match='add "depth" to outputs'):
        _ = frame.depth


def test_an_output_that_names_a_format_is_a_file(client: Client) -> None:
    frame = client.render(scene_of(FLOOR), outputs=["color.jpg", "depth.png", "label"])
    assert Image.open(io.BytesIO(frame.files["color.jpg"])).format == "JPEG"
    assert (np.array(Image.open(io.BytesIO(frame.files["depth.png"]))) == 2000).all()
    assert frame.arrays.keys() == {"label"}


def test_options_merge_with_the_scene_key_by_key(client: Client) -> None:
    scene = {**scene_of(FLOOR), "ssao": {"radius": 0.5, "sample_count": 8}}
    frame = client.render(
        scene,
        outputs=["color"],
        ssao={"radius": np.float32(2)},
        camera={"far": 1},
        background="#ff0000",
    )
    assert frame.ssao and (frame.ssao["radius"], frame.ssao["sample_count"]) == (2, 8)
    assert (frame.color == RED).all()
    assert scene["outputs"] == ["depth"]


def test_scenes_take_numpy_arrays_and_scalars(client: Client) -> None:
    pose = np.eye(4)
    pose[0, 3] = -1
    mesh = {"shape": "mesh", "positions": SQUARE, "indices": SQUARE_FACES, "matrix": pose}
    look = {"label": np.uint16(9), "material": {"unlit": np.True_, "color": np.ones(3, "f4")}}
    frame = client.render(scene_of(mesh | look), outputs=["label"], height=np.int64(30))
    assert (frame.label[5:15, 10:20] == 9).all() and np.count_nonzero(frame.label) == 100


def test_what_json_cannot_hold_is_refused(client: Client) -> None:
    with pytest.raises(ValueError, match="float"):
        client.render(scene_of({**FLOOR, "position": np.full(3, np.nan)}))
    with pytest.raises(TypeError, match="cannot hold a set"):
        client.render(scene_of({**FLOOR, "position": {1, 2, 3}}))


def test_several_cameras(client: Client) -> None:
    cameras = [
        {"name": "high", **ABOVE},
        {"name": "low", **ABOVE, "position": [0, 0, 1], "width": 7, "outputs": ["depth", "label"]},
    ]
    scene = {"objects": [FLOOR], "width": 40, "height": 30, "outputs": ["depth"]}
    for frames in (
        client.render_cameras({**scene, "cameras": cameras}),
        client.render_cameras(scene, cameras=cameras),
    ):
        assert list(frames) == ["high", "low"]
        assert np.allclose(frames["high"].depth, 2) and np.allclose(frames["low"].depth, 1)
        assert frames["high"].arrays.keys() == {"depth"} and frames["low"].label.shape == (30, 7)
    with pytest.raises(ValueError, match="call render_cameras"):
        client.render(scene, cameras=cameras)
    with pytest.raises(ValueError, match='no "cameras"'):
        client.render_cameras(scene)


def test_an_error_carries_what_the_server_said(client: Client) -> None:
    with pytest.raises(OvercastError, match="radius") as raised:
        client.render({"ssao": {"radious": 1}})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.status, error.code, error.path) == (400, "unknown_key", "ssao.radious")
    assert "radius" in error.message
    assert floor_depth(client) == pytest.approx(2)


@pytest.mark.parametrize("content", [b"{", b"glTF", b"[]", b'{"asset": {}, "images": 3}'])
def test_the_server_explains_a_broken_file(client: Client, tmp_path: Path, content: bytes) -> None:
    (tmp_path / "broken.gltf").write_bytes(content)
    with pytest.raises(OvercastError) as raised:
        client.render(tmp_path / "broken.gltf")
    assert raised.value.status in (400, 422)


def test_an_upload_past_the_limit_gives_the_servers_reason() -> None:
    with serving("--max-body-mb", "1") as url, Client(url) as client:
        with pytest.raises(OvercastError) as raised:
            client.upload(bytes(32 << 20))
        assert raised.value.code == "too_large"
        assert client.info()["limits"]["max_body_mb"] == 1


def test_a_url_needs_its_scheme() -> None:
    with pytest.raises(ValueError, match="http://"):
        Client("localhost:8000")


def test_the_client_sends_its_token(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("OVERCAST_TOKEN", "a-token-for-this-test")
    with serving() as url:
        assert Client(url).info()["version"]
        with pytest.raises(OvercastError) as refusal:
            Client(url, token="another").info()
        assert refusal.value.status == 401
