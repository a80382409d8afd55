"""Drake scenes that are seen both by RenderEngineVtk and, through Drake's client, by Overcast."""

import base64
import email
import http.server
import io
import json
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from pydrake import geometry as g
from pydrake.common import MemoryFile
from pydrake.math import RigidTransform, RollPitchYaw, RotationMatrix
from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph
from pydrake.systems.framework import DiagramBuilder
from pydrake.systems.sensors import CameraInfo
from running import CORPUS

CAMERA = CameraInfo(640, 480, np.pi / 4)


def vector(values: Sequence[float]) -> Any:
    """Untyped, because no numpy array satisfies pydrake's stubs."""
    return np.array(values, float)


def looking(eye: Sequence[float], target: Sequence[float]) -> RigidTransform:
    forward = np.subtract(target, eye) / np.linalg.norm(np.subtract(target, eye))
    right = np.cross(forward, [0, 0, 1])
    right /= np.linalg.norm(right)
    axes = np.column_stack([right, np.cross(forward, right), forward])
    return RigidTransform(RotationMatrix(axes), vector(eye))


class World:
    """The renderers are named "vtk" and "overcast"."""

    def __init__(
        self, url: str, populate: Callable[["World"], None], query: str = "", **vtk: Any
    ) -> None:
        builder = DiagramBuilder()
        self.plant, self.scene_graph = AddMultibodyPlantSceneGraph(builder, 0.0)
        self.source = self.scene_graph.RegisterSource("props")
        self.pose = looking([1.6, -1.9, 1.4], [0, 0, 0.2])
        self.labels = iter(range(100, 30000, 97))
        client = g.RenderEngineGltfClientParams(base_url=url, render_endpoint="render" + query)
        self.scene_graph.AddRenderer("overcast", g.MakeRenderEngineGltfClient(client))
        self.scene_graph.AddRenderer("vtk", g.MakeRenderEngineVtk(g.RenderEngineVtkParams(**vtk)))
        populate(self)
        self.plant.Finalize()
        self.diagram = builder.Build()
        self.context = self.diagram.CreateDefaultContext()

    def add(
        self,
        shape: g.Shape,
        position: Sequence[float],
        color: Sequence[float] | None = None,
        rpy: Sequence[float] = (0, 0, 0),
        texture: Path | None = None,
        label: g.RenderLabel | None = None,
        **phong: Any,
    ) -> None:
        number = next(self.labels)
        properties = g.PerceptionProperties()
        properties.AddProperty("label", "id", g.RenderLabel(number) if label is None else label)
        if color:
            properties.AddProperty("phong", "diffuse", g.Rgba(*color))
        if texture:
            properties.AddProperty("phong", "diffuse_map", str(texture))
        for name, value in phong.items():
            properties.AddProperty("phong", name, value)
        pose = RigidTransform(RollPitchYaw(*rpy), vector(position))
        instance = g.GeometryInstance(pose, shape, f"prop{number}")
        instance.set_perception_properties(properties)
        self.scene_graph.RegisterAnchoredGeometry(self.source, instance)

    def add_robot(self, file: str, base: str, position: Sequence[float]) -> None:
        parser = Parser(self.plant)
        parser.package_map().Remove("drake_models")
        parser.package_map().Add("drake_models", CORPUS / "robots")
        (model,) = parser.AddModels(CORPUS / "robots" / file)
        frame = self.plant.GetFrameByName(base, model)
        self.plant.WeldFrames(self.plant.world_frame(), frame, RigidTransform(vector(position)))

    def move(self, step: int) -> None:
        joints = np.arange(self.plant.num_positions())
        angles = 0.9 * np.sin(1.0 + 2.3 * joints + 0.03 * step) - 0.9 * (joints == 8)
        self.plant.SetPositions(self.plant.GetMyContextFromRoot(self.context), angles)

    def render(
        self,
        renderer: str,
        image_type: str,
        camera: CameraInfo = CAMERA,
        depth_range: tuple[float, float] = (0.1, 10.0),
    ) -> NDArray[Any]:
        core = g.RenderCameraCore(renderer, camera, g.ClippingRange(0.05, 20.0), RigidTransform())
        context = self.scene_graph.GetMyContextFromRoot(self.context)
        query = self.scene_graph.get_query_output_port().Eval(context)
        place = (self.scene_graph.world_frame_id(), self.pose)
        if image_type == "depth":
            sensor = g.DepthRenderCamera(core, g.DepthRange(*depth_range))
            image = query.RenderDepthImage(sensor, *place)
        elif image_type == "label":
            image = query.RenderLabelImage(g.ColorRenderCamera(core), *place)
        else:
            image = query.RenderColorImage(g.ColorRenderCamera(core), *place)
        return np.array(image.data).squeeze()


def primitives(world: World) -> None:
    world.add(g.Box(5, 5, 0.1), [0, 0, -0.05], [0.7, 0.7, 0.65])
    world.add(g.Box(0.4, 0.3, 0.5), [-0.5, 0.3, 0.25], [0.8, 0.2, 0.2], rpy=[0, 0, 0.4])
    world.add(g.Sphere(0.2), [0.3, 0.4, 0.2], [0.2, 0.4, 0.9])
    world.add(g.Cylinder(0.15, 0.4), [0.6, -0.1, 0.2], [0.2, 0.7, 0.3])
    world.add(g.Capsule(0.08, 0.4), [-0.1, -0.5, 0.08], [0.9, 0.8, 0.2], rpy=[0, 1.57, 0.5])
    world.add(g.Ellipsoid(0.2, 0.1, 0.15), [-0.6, -0.3, 0.15])


def robot_cell(world: World) -> None:
    world.add(g.Box(5, 5, 0.1), [0, 0, -0.05], [0.7, 0.7, 0.65])
    world.add_robot("iiwa_description/urdf/iiwa14_no_collision.urdf", "base", [-0.4, 0.1, 0])
    world.add_robot(
        "ur_description/urdf/ur3e_cylinders_collision.urdf", "ur_base_link", [0.3, 0.4, 0]
    )
    world.add(g.Mesh(CORPUS / "robots/manipulation_station/assets/bin.gltf"), [0.3, -0.3, 0])
    world.pose = looking([1.2, -1.4, 1.2], [0, 0, 0.35])


def png_of(texels: ArrayLike) -> bytes:
    file = io.BytesIO()
    Image.fromarray(np.array(texels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def data_uri(data: bytes) -> str:
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def cube_arrays() -> dict[str, NDArray[Any]]:
    """A cube of side 1 with the whole texture on each face, under glTF's attribute names."""
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    positions, normals = [], []
    for axis in range(3):
        for side in (1, -1):
            normal, right, up = np.roll(np.eye(3), -axis, axis=0) * [[side], [side], [1]]
            positions += [(normal + x * right + y * up) / 2 for x, y in corners]
            normals += [normal] * 4
    return {
        "POSITION": np.array(positions),
        "NORMAL": np.array(normals),
        "TEXCOORD_0": np.tile((corners * [1, -1] + 1) / 2, (6, 1)),
        "indices": (np.arange(6)[:, None] * 4 + [0, 1, 2, 0, 2, 3]).reshape(-1, 1),
    }


def gltf_of(
    material: dict[str, Any] | None,
    images: Sequence[bytes] = (),
    arrays: dict[str, NDArray[Any]] | None = None,
) -> dict[str, Any]:
    """One mesh, by default the cube. Texture i shows image i."""
    arrays = arrays or cube_arrays()
    gltf: dict[str, Any] = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}]}
    gltf |= {"nodes": [{"mesh": 0}], "buffers": [], "bufferViews": [], "accessors": []}
    for place, (name, values) in enumerate(arrays.items()):
        data = values.astype("<u2" if name == "indices" else "<f4").tobytes()
        gltf["buffers"].append({"uri": data_uri(data), "byteLength": len(data)})
        gltf["bufferViews"].append({"buffer": place, "byteLength": len(data)})
        accessor = {
            "bufferView": place,
            "componentType": 5123 if name == "indices" else 5126,
            "count": len(values),
            "type": "SCALAR" if name == "indices" else f"VEC{values.shape[1]}",
        }
        if name == "POSITION":
            accessor |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        gltf["accessors"].append(accessor)
    attributes = {name: place for place, name in enumerate(arrays)}
    primitive = {"indices": attributes.pop("indices"), "attributes": attributes}
    if material is not None:
        gltf["materials"], primitive["material"] = [material], 0
    gltf["meshes"] = [{"primitives": [primitive]}]
    if images:
        uris = [
            data_uri(image).replace("application/octet-stream", "image/png") for image in images
        ]
        gltf["images"] = [{"uri": uri} for uri in uris]
        gltf["samplers"] = [{"magFilter": 9729, "minFilter": 9729}]
        gltf["textures"] = [{"source": i, "sampler": 0} for i in range(len(images))]
    return gltf


def matte(*color: float, **more: Any) -> dict[str, Any]:
    pbr = {"baseColorFactor": [*color, 1][:4], "metallicFactor": 0, "roughnessFactor": 0.8}
    return {"pbrMetallicRoughness": pbr | more}


def mesh_of(gltf: dict[str, Any], scale: Sequence[float] = (1, 1, 1)) -> g.Mesh:
    file = MemoryFile(json.dumps(gltf), ".gltf", "asset.gltf")
    return g.Mesh(g.InMemoryMesh(mesh_file=file), vector(scale))


def fields_of(upload: tuple[str, bytes]) -> dict[str, bytes]:
    """The form of an upload that a Recorder kept."""
    content_type, body = upload
    form: Any = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
    return {
        part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
        for part in form.get_payload()
    }


class Relay(http.server.BaseHTTPRequestHandler):
    server_url: str
    folder: Path

    def do_POST(self) -> None:
        content_type = self.headers["Content-Type"]
        body = self.rfile.read(int(self.headers["Content-Length"]))
        number = len(list(self.folder.iterdir()))
        (self.folder / f"{number:09}").write_bytes(content_type.encode() + b"\n" + body)
        headers = {"Content-Type": content_type}
        try:
            reply = urllib.request.urlopen(
                urllib.request.Request(self.server_url + self.path, body, headers)
            )
        except urllib.error.HTTPError as error:
            reply = error
        self.send_response(reply.status)
        self.end_headers()
        self.wfile.write(reply.read())

    def log_message(self, format: str, *args: Any) -> None:
        pass


def relay(server_url: str, folder: str) -> None:
    Relay.server_url, Relay.folder = server_url, Path(folder)
    server = http.server.HTTPServer(("127.0.0.1", 0), Relay)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


class Recorder:
    """Stands between Drake and the server, and keeps each upload as (Content-Type, body).

    It is a process, because Drake holds Python's lock while it waits for an image.
    """

    def __init__(self, server_url: str) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._uploads: list[tuple[str, bytes]] = []
        command = [sys.executable, __file__, server_url, self._folder.name]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert self._process.stdout
        self.url = self._process.stdout.readline().strip()

    @property
    def uploads(self) -> list[tuple[str, bytes]]:
        self._collect()
        return self._uploads

    def _collect(self) -> None:
        for file in sorted(Path(self._folder.name).glob("*"))[len(self._uploads) :]:
            content_type, body = file.read_bytes().split(b"\n", 1)
            self._uploads.append((content_type.decode(), body))

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.terminate()
        self._process.communicate()
        self._collect()
        self._folder.cleanup()


if __name__ == "__main__":
    relay(*sys.argv[1:])
