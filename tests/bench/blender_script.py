"""Runs inside Blender: renders or bakes Cycles' AO node on the mesh in FOLDER/mesh.json.

Each line of standard input is a job. The answer is a line of seconds, and FOLDER/picture.rgba.
"""

import json
import math
import sys
import time
from array import array
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

# Cycles is fastest with many rays from few camera samples.
MOST_NODE_SAMPLES = 64

folder = Path(sys.argv[-1])
arrays = json.loads((folder / "mesh.json").read_text())
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene

material = bpy.data.materials.new("occlusion")
material.use_nodes = True
tree = material.node_tree
occlusion = tree.nodes.new("ShaderNodeAmbientOcclusion")
occlusion.inputs["Distance"].default_value = 1e4
tree.links.new(occlusion.outputs["AO"], tree.nodes["Material Output"].inputs["Surface"])
material.cycles.sample_as_light = False

mesh = bpy.data.meshes.new("scene")
mesh.from_pydata(arrays["vertices"], [], arrays["faces"])
mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
mesh.use_auto_smooth = True
mesh.normals_split_custom_set_from_vertices(arrays["normals"])
mesh.materials.append(material)
if "corner_uvs" in arrays:
    mesh.uv_layers.new().data.foreach_set("uv", arrays["corner_uvs"])
subject = bpy.data.objects.new("scene", mesh)
scene.collection.objects.link(subject)
subject.select_set(True)
bpy.context.view_layer.objects.active = subject

scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
scene.collection.objects.link(scene.camera)
scene.camera.data.sensor_fit = "VERTICAL"

scene.render.engine = "CYCLES"
scene.render.use_persistent_data = True
scene.render.image_settings.file_format = "OPEN_EXR"
scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
scene.cycles.max_bounces = 0
scene.cycles.filter_width = 0.01


def render(size: list[int], camera: dict[str, Any]) -> Any:
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.camera.location = camera["position"]
    sight = Vector(camera["look_at"]) - Vector(camera["position"])
    scene.camera.rotation_euler = sight.to_track_quat("-Z", "Y").to_euler()
    scene.camera.data.angle_y = math.radians(camera["fov_y_deg"])
    bpy.ops.render.render()
    return bpy.data.images["Render Result"]


def bake(size: list[int]) -> Any:
    tree.nodes.active = texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("baked", *size, float_buffer=True)
    bpy.ops.object.bake(type="EMIT")
    return texture.image


for job in map(json.loads, sys.stdin):
    if occlusion.samples != min(job["rays"], MOST_NODE_SAMPLES):
        occlusion.samples = min(job["rays"], MOST_NODE_SAMPLES)
    scene.cycles.samples = job["rays"] // occlusion.samples
    start = time.perf_counter()
    image = render(job["size"], job["camera"]) if job["camera"] else bake(job["size"])
    seconds = time.perf_counter() - start
    file = str(folder / "picture.exr")
    image.save_render(file)
    saved = bpy.data.images.load(file)
    (folder / "picture.rgba").write_bytes(array("f", saved.pixels[:]))
    bpy.data.images.remove(saved)
    print(f"\nseconds {seconds}", flush=True)
