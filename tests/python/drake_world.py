"""Drake scenes that are seen both by RenderEngineVtk and, through Drake's client, by Overcast."""

import http.server
import threading
import urllib.request
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydrake import geometry as g
from pydrake.math import RigidTransform, RollPitchYaw, RotationMatrix
from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph
from pydrake.systems.framework import DiagramBuilder
from pydrake.systems.sensors import CameraInfo
from running import CORPUS

CAMERA = CameraInfo(640, 480, np.pi / 4)


def looking(eye: Sequence[float], target: Sequence[float]) -> RigidTransform:
    forward = np.subtract(target, eye) / np.linalg.norm(np.subtract(target, eye))
    right = np.cross(forward, [0, 0, 1])
    right /= np.linalg.norm(right)
    axes = np.column_stack([right, np.cross(forward, right), forward])
    return RigidTransform(RotationMatrix(axes), eye)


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
    ) -> None:
        number = next(self.labels)
        properties = g.PerceptionProperties()
        properties.AddProperty("label", "id", label or g.RenderLabel(number))
        if color:
            properties.AddProperty("phong", "diffuse", g.Rgba(*color))
        if texture:
            properties.AddProperty("phong", "diffuse_map", str(texture))
        pose = RigidTransform(RollPitchYaw(*rpy), position)
        instance = g.GeometryInstance(pose, shape, f"prop{number}")
        instance.set_perception_properties(properties)
        self.scene_graph.RegisterAnchoredGeometry(self.source, instance)

    def add_robot(self, file: str, base: str, position: Sequence[float]) -> None:
        parser = Parser(self.plant)
        parser.package_map().Remove("drake_models")
        parser.package_map().Add("drake_models", str(CORPUS / "robots"))
        (model,) = parser.AddModels(str(CORPUS / "robots" / file))
        frame = self.plant.GetFrameByName(base, model)
        self.plant.WeldFrames(self.plant.world_frame(), frame, RigidTransform(position))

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
    world.add_robot("ur_description/urdf/ur3e_cylinders_collision.urdf", "ur_base_link", [0.3, 0.4, 0])
    world.add(g.Mesh(str(CORPUS / "robots/manipulation_station/assets/bin.gltf")), [0.3, -0.3, 0])
    world.pose = looking([1.2, -1.4, 1.2], [0, 0, 0.35])


class Recorder(http.server.ThreadingHTTPServer):
    """Stands between Drake and the server, and keeps each upload as (Content-Type, body)."""

    def __init__(self, server_url: str) -> None:
        uploads: list[tuple[str, bytes]] = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                content_type = self.headers["Content-Type"]
                body = self.rfile.read(int(self.headers["Content-Length"]))
                uploads.append((content_type, body))
                headers = {"Content-Type": content_type}
                try:
                    reply = urllib.request.urlopen(
                        urllib.request.Request(server_url + self.path, body, headers)
                    )
                except urllib.error.HTTPError as error:
                    reply = error
                self.send_response(reply.status)
                self.end_headers()
                self.wfile.write(reply.read())

            def log_message(self, format: str, *args: Any) -> None:
                pass

        super().__init__(("127.0.0.1", 0), Handler)
        self.uploads = uploads
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()
