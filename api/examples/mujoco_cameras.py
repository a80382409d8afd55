"""Renders a MuJoCo simulation's cameras on an Overcast server: meshes once, poses each step.

python mujoco_cameras.py http://127.0.0.1:8000 [--model FILE.xml] [--frames 30] [--out DIR]
"""

import argparse
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
import overcast
from PIL import Image

FRAME_SECONDS = 1 / 30
ENDLESS_PLANE_METRES = 100
# MuJoCo hides the groups above, which by custom hold collision shapes.
LAST_VISIBLE_GROUP = 2

FALLING_SHAPES = """
<mujoco>
  <asset>
    <material name="teal" rgba="0.1 0.6 0.6 1"/>
    <mesh name="wedge" vertex="0 0 0  0.5 0 0  0 0.3 0  0.5 0.3 0  0 0 0.3  0 0.3 0.2"/>
  </asset>
  <worldbody>
    <light pos="0 -1 3"/>
    <camera name="front" pos="0 -1.7 1.1" xyaxes="1 0 0 0 0.5 0.9" fovy="45"/>
    <geom name="floor" type="plane" size="2 2 0.1" rgba="0.75 0.75 0.7 1"/>
    <body pos="-0.6 0.1 0.3" euler="0 10 25"><freejoint/>
      <geom name="box" type="box" size="0.15 0.1 0.12" rgba="0.8 0.2 0.2 1"/></body>
    <body pos="0.6 0.2 0.5"><freejoint/>
      <geom name="ball" size="0.15" rgba="0.2 0.4 0.9 1"/></body>
    <body pos="0.4 -0.3 0.3"><freejoint/>
      <geom name="can" type="cylinder" size="0.09 0.12" rgba="0.3 0.7 0.3 1"/></body>
    <body pos="-0.4 -0.4 0.4" euler="0 80 -20"><freejoint/>
      <geom name="pill" type="capsule" size="0.06 0.13" rgba="0.9 0.8 0.2 1"/></body>
    <body pos="0 -0.3 0.6"><freejoint/>
      <geom name="egg" type="ellipsoid" size="0.13 0.09 0.07" rgba="0.9 0.5 0.2 1"/>
      <camera name="chase" mode="track" pos="0.9 0 1" xyaxes="0 1 0 -1 0 0.9" fovy="60"/></body>
    <body pos="-0.2 0.2 0.2" euler="5 0 -15"><freejoint/>
      <geom name="wedge" type="mesh" mesh="wedge" material="teal"/></body>
  </worldbody>
</mujoco>
"""


def mesh_file(model: mujoco.MjModel, index: int) -> bytes:
    """MuJoCo indexes normals apart from vertices, so each corner becomes a vertex."""
    faces = slice(model.mesh_faceadr[index], model.mesh_faceadr[index] + model.mesh_facenum[index])
    vertices = model.mesh_vert[model.mesh_vertadr[index] + model.mesh_face[faces]]
    normals = model.mesh_normal[model.mesh_normaladr[index] + model.mesh_facenormal[faces]]
    # Like MuJoCo's renderer, keep an edge sharp where a normal strays far from its face's.
    flat = np.cross(vertices[:, 1:2] - vertices[:, :1], vertices[:, 2:] - vertices[:, :1])
    flat /= np.linalg.norm(flat, axis=2, keepdims=True).clip(min=1e-30)
    normals = np.where((normals * flat).sum(axis=2, keepdims=True) < 0.8, flat, normals)
    corners = np.arange(3 * len(vertices)).reshape(-1, 3)
    return overcast.mesh_glb(vertices.reshape(-1, 3), corners, normals.reshape(-1, 3))


def shape_of(client: overcast.Client, model: mujoco.MjModel, index: int) -> dict[str, Any]:
    """MuJoCo's sizes are half extents, and Overcast's are full."""
    size = model.geom_size[index]
    match mujoco.mjtGeom(model.geom_type[index]):
        case mujoco.mjtGeom.mjGEOM_PLANE:
            extents = np.where(size[:2] > 0, 2 * size[:2], ENDLESS_PLANE_METRES)
            return {"shape": "plane", "size": extents}
        case mujoco.mjtGeom.mjGEOM_BOX:
            return {"shape": "box", "size": 2 * size}
        case mujoco.mjtGeom.mjGEOM_SPHERE:
            return {"shape": "sphere", "radius": size[0]}
        case mujoco.mjtGeom.mjGEOM_ELLIPSOID:
            return {"shape": "ellipsoid", "radii": size}
        case mujoco.mjtGeom.mjGEOM_CYLINDER:
            return {"shape": "cylinder", "radius": size[0], "length": 2 * size[1]}
        case mujoco.mjtGeom.mjGEOM_CAPSULE:
            return {"shape": "capsule", "radius": size[0], "length": 2 * size[1]}
        case mujoco.mjtGeom.mjGEOM_MESH:
            return {"asset": client.upload(mesh_file(model, model.geom_dataid[index]))}
        case other:
            raise ValueError(f"this example does not draw {other.name}")


def color_of(model: mujoco.MjModel, index: int) -> Any:
    """A geom's own colour wins over its material's, unless it is the default grey."""
    rgba, material = model.geom_rgba[index], model.geom_matid[index]
    is_default = np.array_equal(rgba, [0.5, 0.5, 0.5, 1])
    return model.mat_rgba[material] if material >= 0 and is_default else rgba


def pose_matrix(position: np.ndarray, rotation: np.ndarray) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotation.reshape(3, 3), position
    return matrix


class Cameras:
    """Renders every camera of a model. A pixel's label is its geom's id plus 1."""

    def __init__(self, client: overcast.Client, model: mujoco.MjModel) -> None:
        self.client, self.model = client, model
        self.geoms = {
            index: {
                **shape_of(client, model, index),
                "name": model.geom(index).name or f"geom{index}",
                "label": index + 1,
                "material": {"color": color_of(model, index)},
            }
            for index in range(model.ngeom)
            if model.geom_group[index] <= LAST_VISIBLE_GROUP and color_of(model, index)[3] > 0
        }

    def render(self, data: mujoco.MjData) -> dict[str, overcast.Frame]:
        objects = [
            {**geom, "matrix": pose_matrix(data.geom_xpos[index], data.geom_xmat[index])}
            for index, geom in self.geoms.items()
        ]
        cameras = [
            {
                "name": self.model.camera(index).name.replace("/", ".") or f"camera{index}",
                "pose": {
                    "matrix": pose_matrix(data.cam_xpos[index], data.cam_xmat[index]),
                    "convention": "opengl",
                },
                "fov_y_deg": self.model.cam_fovy[index],
                # Without it, a camera inside a robot's wrist would see the wrist.
                "near": self.model.vis.map.znear * self.model.stat.extent,
            }
            for index in range(self.model.ncam)
        ]
        scene = {"objects": objects, "cameras": cameras}
        return self.client.render_cameras(scene, outputs=["color", "depth", "label"])


def main() -> None:
    parser = argparse.ArgumentParser(description="Render a MuJoCo simulation on Overcast.")
    parser.add_argument("url", help="the server, such as http://127.0.0.1:8000")
    parser.add_argument("--model", help="an MJCF file with one or more cameras")
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--out", type=Path, default=Path("out"), help="takes the last frame")
    arguments = parser.parse_args()

    if arguments.model:
        model = mujoco.MjModel.from_xml_path(arguments.model)
    else:
        model = mujoco.MjModel.from_xml_string(FALLING_SHAPES)
    data = mujoco.MjData(model)
    frames: dict[str, overcast.Frame] = {}
    with overcast.Client(arguments.url) as client:
        cameras = Cameras(client, model)
        for _ in range(arguments.frames):
            mujoco.mj_step(model, data, max(1, round(FRAME_SECONDS / model.opt.timestep)))
            # mj_step leaves the poses one step behind the joints.
            mujoco.mj_forward(model, data)
            frames = cameras.render(data)

    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, frame in frames.items():
        Image.fromarray(frame.color).save(arguments.out / f"{name}_color.png")
        np.save(arguments.out / f"{name}_depth.npy", frame.depth)
        np.save(arguments.out / f"{name}_label.npy", frame.label)
        seen = [frame.labels[int(label)] for label in np.unique(frame.label) if label]
        print(f"{name} sees {', '.join(seen)}; the nearest is {frame.depth.min():.3f} m away")


if __name__ == "__main__":
    main()
