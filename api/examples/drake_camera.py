"""Renders a Drake RgbdSensor on an Overcast server, through Drake's own glTF client.

python drake_camera.py http://127.0.0.1:8000 [--out DIR]
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from pydrake.geometry import (
    ClippingRange,
    DepthRange,
    DepthRenderCamera,
    MakeRenderEngineGltfClient,
    RenderCameraCore,
    RenderEngineGltfClientParams,
)
from pydrake.math import RigidTransform, RollPitchYaw
from pydrake.multibody.parsing import Parser
from pydrake.multibody.plant import AddMultibodyPlantSceneGraph
from pydrake.systems.analysis import Simulator
from pydrake.systems.framework import DiagramBuilder
from pydrake.systems.sensors import CameraInfo, ImageIo, RgbdSensor


def link(name: str, shape: str, rgba: str) -> str:
    return f"""
      <link name="{name}">
        <inertial>
          <mass value="1"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/>
        </inertial>
        <collision><geometry>{shape}</geometry></collision>
        <visual>
          <geometry>{shape}</geometry><material name="{name}"><color rgba="{rgba}"/></material>
        </visual>
      </link>"""


PROPS = f"""
<robot name="props">
  {link("floor", '<box size="4 4 0.1"/>', "0.75 0.75 0.7 1")}
  {link("crate", '<box size="0.4 0.4 0.4"/>', "0.8 0.2 0.2 1")}
  {link("ball", '<sphere radius="0.15"/>', "0.2 0.4 0.9 1")}
</robot>"""


def placed(position: Any, rpy_deg: Any = (0, 0, 0)) -> RigidTransform:
    return RigidTransform(RollPitchYaw(*np.radians(rpy_deg)), position)


def main() -> None:
    parser = argparse.ArgumentParser(description="Render a Drake camera on Overcast.")
    parser.add_argument("url", help="the server, such as http://127.0.0.1:8000")
    parser.add_argument("--out", type=Path, default=Path("out"))
    arguments = parser.parse_args()

    builder = DiagramBuilder()
    plant, scene_graph = AddMultibodyPlantSceneGraph(builder, time_step=0.002)
    Parser(plant).AddModelsFromString(PROPS, "urdf")
    for name, position in ("floor", [0, 0, -0.05]), ("crate", [-0.25, 0.1, 0.2]):
        plant.WeldFrames(plant.world_frame(), plant.GetFrameByName(name), placed(position))
    plant.Finalize()

    # All that Overcast needs. The default base_url is `overcast serve`'s default address.
    engine = MakeRenderEngineGltfClient(RenderEngineGltfClientParams(base_url=arguments.url))
    scene_graph.AddRenderer("overcast", engine)

    intrinsics = CameraInfo(width=640, height=480, fov_y=np.pi / 4)
    core = RenderCameraCore("overcast", intrinsics, ClippingRange(0.05, 20), RigidTransform())
    pose = placed([0, -1.5, 1], rpy_deg=[-120, 0, 0])
    camera = DepthRenderCamera(core, DepthRange(0.1, 10))
    sensor = RgbdSensor(scene_graph.world_frame_id(), pose, camera)
    builder.AddSystem(sensor)
    builder.Connect(scene_graph.get_query_output_port(), sensor.query_object_input_port())

    simulator = Simulator(builder.Build())
    root = simulator.get_mutable_context()
    ball = plant.GetBodyByName("ball")
    plant.SetFreeBodyPose(plant.GetMyContextFromRoot(root), ball, placed([0.2, 0, 0.6]))
    simulator.AdvanceTo(1.0)

    context = sensor.GetMyContextFromRoot(root)
    images: dict[str, Any] = {
        port: sensor.GetOutputPort(port).Eval(context)
        for port in ("color_image", "depth_image_32f", "label_image")
    }
    depth, label = images["depth_image_32f"].data.squeeze(), images["label_image"].data.squeeze()
    arguments.out.mkdir(parents=True, exist_ok=True)
    ImageIo().Save(images["color_image"], arguments.out / "drake_color.png")
    np.save(arguments.out / "drake_depth.npy", depth)
    np.save(arguments.out / "drake_label.npy", label)
    # The plant labels each body with its index.
    on_ball = label == int(ball.index())
    print(f"the ball covers {on_ball.sum()} pixels, and is {depth[on_ball].min():.3f} m away")


if __name__ == "__main__":
    main()
