"""The Python client, against real servers."""

import base64
import contextlib
import hashlib
import http.client
import http.server
import io
import json
import multiprocessing
import pickle
import socket
import struct
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from email.message import Message
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from overcast import Asset, Client, OvercastError, mesh_glb
from PIL import Image
from running import serving

# From 2 m above the origin, a pixel on the ground is 10 cm wide, with +X right and +Y up.
ABOVE = {"position": [0, 0, 2], "look_at": [0, 0, 0], "up": [0, 1, 0], "fx": 20}
VIEW: dict[str, Any] = {"width": 40, "height": 30, "camera": ABOVE, "outputs": ["depth"]}
FLOOR = {"shape": "plane", "size": [10, 10], "name": "floor"}
SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
SQUARE_FACES = np.array([[0, 1, 2], [0, 2, 3]])
SQUARE_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])
ON_SQUARE = np.s_[5:15, 20:30]
RED, GREEN = (255, 0, 0), (0, 255, 0)
OBJ = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1 4/1\n"
STL = """solid
facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 1 1 0\nendloop\nendfacet
endsolid
"""
PLY = """ply\nformat ascii 1.0
element vertex 3\nproperty float x\nproperty float y\nproperty float z
element face 1\nproperty list uchar int vertex_indices\nend_header
0 0 0\n1 0 0\n1 1 0\n3 0 1 2
"""
DAE = """<?xml version="1.0"?><COLLADA version="1.4.1"><asset><up_axis>Z_UP</up_axis></asset>
<library_images><image id="i"><init_from>a%20&amp;%20b.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
<diffuse><texture texture="i" texcoord="uv"/></diffuse>
</lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="9">0 0 0 1 0 0 1 1 0</float_array>
<technique_common><accessor source="#a" count="3" stride="3">
<param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1" material="m"><input semantic="VERTEX" source="#v" offset="0"/>
<input semantic="TEXCOORD" source="#p" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g">
<bind_material><technique_common><instance_material symbol="m" target="#m"/></technique_common>
</bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>
"""


class Balancer(http.server.ThreadingHTTPServer):
    """Passes requests to its replicas in turn, after first giving out its `canned` replies."""

    def __init__(self, *replicas: str) -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replicas = list(replicas)
        self.canned: list[bytes] = []
        self.sends_chunks = False
        self.requests: list[tuple[str, Message]] = []
        self.connections: list[socket.socket] = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def routes(self) -> list[str]:
        return [target.partition("?")[0] for target, _ in self.requests]

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


class Forwarder(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Balancer

    def setup(self) -> None:
        super().setup()
        self.server.connections.append(self.connection)

    def handle(self) -> None:
        # One test cuts the connection under it.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        balancer = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        balancer.requests.append((self.path, self.headers))
        if balancer.canned:
            self.wfile.write(balancer.canned.pop(0))
            self.close_connection = True
            return
        replica = balancer.replicas[len(balancer.requests) % len(balancer.replicas)]
        address = replica.removeprefix("http://")
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            connection.request("POST", self.path.removeprefix("/farm"), body, dict(self.headers))
            reply = connection.getresponse()
            content = reply.read()
        self.send_response(reply.status)
        if balancer.sends_chunks:
            self.send_header("Transfer-Encoding", "chunked")
            content = b"%x\r\n%b\r\n0\r\n\r\n" % (len(content), content)
        else:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@pytest.fixture(scope="module")
def url() -> Iterator[str]:
    with serving() as url:
        yield url


@pytest.fixture(scope="module")
def other_urls() -> Iterator[list[str]]:
    with serving("--workers", "1") as second, serving("--workers", "1") as third:
        yield [second, third]


@pytest.fixture
def client(url: str) -> Iterator[Client]:
    with Client(url) as client:
        yield client


@pytest.fixture
def balancer(url: str) -> Iterator[Balancer]:
    with Balancer(url) as balancer:
        yield balancer


@pytest.fixture
def waits(monkeypatch: pytest.MonkeyPatch) -> list[float]:
    """What the client asked to sleep for, which it does not."""
    asked: list[float] = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


def scene_of(*objects: dict[str, Any]) -> dict[str, Any]:
    return {**VIEW, "objects": objects}


def floor_depth(client: Client, height: float = 0) -> float:
    return float(client.render(scene_of({**FLOOR, "position": [0, 0, height]})).depth[15, 20])


def square_at(height: float) -> bytes:
    """The servers outlive a test, so each test takes heights of its own."""
    return mesh_glb(np.add(SQUARE, [0, 0, height]), SQUARE_FACES)


def png_of(*rows: list[tuple[int, int, int]]) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.array(rows, np.uint8).repeat(16, 0).repeat(16, 1)).save(file, "PNG")
    return file.getvalue()


def write_gltf(folder: Path, color: tuple[int, int, int]) -> Path:
    """An unlit square, with its buffer below its folder and its texture above."""
    glb = mesh_glb(SQUARE, SQUARE_FACES, uvs=SQUARE_UVS)
    (length,) = struct.unpack_from("<I", glb, 12)
    gltf = json.loads(glb[20 : 20 + length])
    gltf["buffers"][0]["uri"] = "data/the%20square.bin"
    gltf["images"] = [{"uri": "../paint.png"}]
    gltf["textures"] = [{"source": 0}]
    gltf["materials"][0] = {
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "extensions": {"KHR_materials_unlit": {}},
    }
    (folder / "model/data").mkdir(parents=True)
    (folder / "model/data/the square.bin").write_bytes(glb[28 + length :])
    (folder / "paint.png").write_bytes(png_of([color]))
    (folder / "model/square.gltf").write_text(json.dumps(gltf))
    return folder / "model/square.gltf"


def write_obj(folder: Path, color: tuple[int, int, int], texture: str = "paint.png") -> Path:
    """A square, with its MTL file and texture in a folder below."""
    (folder / "looks").mkdir(parents=True)
    (folder / "looks/paint.png").write_bytes(png_of([color]))
    (folder / "looks/my look.mtl").write_text(f"newmtl paint\r\n\tmap_Kd {texture}\r\n")
    (folder / "square.OBJ").write_text("mtllib looks/my look.mtl\r\n" + OBJ)
    return folder / "square.OBJ"


def hue(pixel: Any) -> tuple[int, ...]:
    """RED or GREEN, for a lit surface of that colour."""
    return tuple(255 * int(level > max(pixel) / 2) for level in pixel)


def canned(status: int, headers: str = "", body: str = "") -> bytes:
    return f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()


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
    assert frame.server_ms.keys() == {"prepare", "render", "encode"}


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


def test_only_missing_assets_are_sent_again(balancer: Balancer, other_urls: list[str]) -> None:
    with Client(balancer.url) as client:
        lost = client.upload(square_at(0.11))
        balancer.replicas = other_urls[:1]
        held = client.upload(square_at(0.12))
        balancer.requests.clear()
        scene = scene_of({"asset": lost.id}, {"asset": held, "position": [-1, 0, 0]})
        assert client.render(scene).depth[10, [25, 15]] == pytest.approx([1.89, 1.88])
    assert balancer.routes() == ["/v1/render", "/v1/assets", "/v1/render"]


def test_an_asset_that_the_client_forgot_is_an_error(
    balancer: Balancer, other_urls: list[str]
) -> None:
    with Client(balancer.url) as client:
        asset = client.upload(square_at(0.21))
        client.forget(asset)
        balancer.replicas = other_urls[:1]
        with pytest.raises(OvercastError) as raised:
            client.render(scene_of({"asset": asset}))
    assert (raised.value.code, raised.value.ids) == ("unknown_asset", (asset.id,))


@pytest.mark.parametrize("replica_count", [2, 3])
@pytest.mark.parametrize("asset_count", [1, 2, 3])
def test_replicas_in_turn_all_come_to_hold_the_assets(
    url: str, other_urls: list[str], replica_count: int, asset_count: int
) -> None:
    heights = 0.1 * replica_count + 0.01 * asset_count + 0.001 * np.arange(1, asset_count + 1)
    with Balancer(*[url, *other_urls][:replica_count]) as balancer, Client(balancer.url) as client:
        scene = scene_of(*({"asset": client.upload(square_at(height))} for height in heights))
        for _ in range(12):
            assert client.render(scene).depth[10, 25] == pytest.approx(2 - heights.max())
    assert balancer.routes()[-replica_count:] == ["/v1/render"] * replica_count


def test_assets_travel_with_the_scene_when_uploads_do_not_help(
    balancer: Balancer, other_urls: list[str], tmp_path: Path
) -> None:
    with Client(balancer.url) as client:
        # Their files have the same names, and must not be taken for each other's.
        red = client.upload(write_gltf(tmp_path / "red", RED))
        green = client.upload(write_gltf(tmp_path / "green", GREEN))
        balancer.replicas = other_urls[:1]
        balancer.requests.clear()
        balancer.canned = [unknown(red), stored(red), unknown(red), stored(red), stored(red)]
        scene = scene_of({"asset": red}, {"children": [{"asset": green, "position": [-1, 0, 0]}]})
        color = client.render(scene, outputs=["color"]).color
    assert (tuple(color[10, 25]), tuple(color[10, 15])) == (RED, GREEN)
    assert balancer.routes().count("/v1/render") == 3 and not balancer.canned


@pytest.mark.parametrize("uploads_help", [True, False])
@pytest.mark.parametrize("use", ["texture", "asset", "faces", "option", "obj"])
def test_pictures_and_other_formats_are_sent_again(
    balancer: Balancer, other_urls: list[str], tmp_path: Path, use: str, uploads_help: bool
) -> None:
    # A shade that no other test has given to the servers.
    shade = (255, sum(use.encode()) % 32, uploads_help)
    with Client(balancer.url) as client:
        asset = client.upload(write_obj(tmp_path, shade) if use == "obj" else png_of([shade]))
        scene: Any = {
            "texture": scene_of({"children": [{**FLOOR, "material": {"texture": asset}}]}),
            "asset": {"environment": {"asset": asset}},
            "faces": {"environment": {"faces": [asset] * 6}},
            "option": mesh_glb(SQUARE - 9, SQUARE_FACES),
            "obj": scene_of({"asset": asset}),
        }[use]
        options: dict[str, Any] = {**VIEW, "outputs": ["color"], "background": "environment"}
        if use == "option":
            options["environment"] = {"asset": asset}
        balancer.replicas = other_urls[:1]
        balancer.requests.clear()
        if not uploads_help:
            balancer.canned = [unknown(asset), stored(asset), unknown(asset), *[stored(asset)] * 2]
        assert hue(client.render(scene, **options).color[10, 25]) == RED
    assert balancer.routes().count("/v1/render") == (2 if uploads_help else 3)


def unknown(asset: Asset) -> bytes:
    error = {"code": "unknown_asset", "message": "", "ids": [asset.id]}
    return canned(404, body=json.dumps({"error": error}))


def stored(asset: Asset) -> bytes:
    return canned(200, body=json.dumps(vars(asset)))


def test_one_connection_serves_until_the_server_closes_it(balancer: Balancer) -> None:
    with Client(balancer.url) as client:
        assert [floor_depth(client, height) for height in (0, 1)] == pytest.approx([2, 1])
        (first,) = balancer.connections
        first.shutdown(socket.SHUT_RDWR)
        assert [floor_depth(client, height) for height in (0, 1)] == pytest.approx([2, 1])
    assert len(balancer.connections) == 2


def test_small_writes_are_not_delayed(url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    connect, sockets = socket.create_connection, []

    def keep_socket(*arguments: Any) -> socket.socket:
        sockets.append(connect(*arguments))
        return sockets[-1]

    monkeypatch.setattr(socket, "create_connection", keep_socket)
    with Client(url) as client:
        client.info()
        assert sockets[0].getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
    assert sockets[0].fileno() == -1


def test_busy_is_tried_again_after_the_time_asked(balancer: Balancer, waits: list[float]) -> None:
    balancer.canned = [canned(503, f"Retry-After: {asked}\r\n") for asked in (4, 9999, "soon")]
    with Client(balancer.url) as client:
        assert floor_depth(client) == pytest.approx(2)
    assert 4 <= waits[0] <= 5 and waits[1] == 30 and 1 <= waits[2] <= 1.25


def test_retries_end(balancer: Balancer, waits: list[float]) -> None:
    balancer.canned = [canned(503, body="<h1>No replicas</h1>")] * 5
    with Client(balancer.url, retries=2) as client, pytest.raises(OvercastError) as raised:
        floor_depth(client)
    assert (raised.value.status, raised.value.code) == (503, "http_error")
    assert "No replicas" in raised.value.message
    assert (len(balancer.requests), len(waits)) == (3, 2)


def test_a_reply_cut_short_is_an_error(balancer: Balancer) -> None:
    balancer.canned = [canned(200, body="x" * 2000)[:-1]]
    with Client(balancer.url) as client:
        with pytest.raises(ConnectionError, match="middle of a reply"):
            floor_depth(client)
        assert floor_depth(client) == pytest.approx(2)


def test_a_silent_server_times_out() -> None:
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Client(url, timeout=0.05) as client, pytest.raises(TimeoutError):
            client.info()


def test_a_proxy_with_a_prefix_a_token_and_chunked_replies(balancer: Balancer) -> None:
    balancer.sends_chunks = True
    with Client(balancer.url + "/farm/", headers={"Authorization": "Bearer x"}) as client:
        depth = client.render(scene_of(FLOOR)).depth
    assert np.allclose(depth, 2) and depth.flags.writeable
    assert balancer.routes() == ["/farm/v1/render"]
    assert balancer.requests[0][1]["Authorization"] == "Bearer x"


def test_threads_share_a_client(client: Client) -> None:
    heights = np.linspace(0, 1, 32)
    with ThreadPoolExecutor(4) as threads:
        depths = list(threads.map(lambda height: floor_depth(client, height), heights))
    assert depths == pytest.approx(2 - heights)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_opens_its_own_connection(balancer: Balancer) -> None:
    with Client(balancer.url) as client:
        floor_depth(client)
        child = multiprocessing.get_context("fork").Process(target=floor_depth, args=[client])
        child.start()
        child.join()
        assert child.exitcode == 0 and floor_depth(client) == pytest.approx(2)
    assert len(balancer.connections) == 2
