"""Runs inside Blender: renders Cycles' AO node for each shot of FOLDER/job.json."""

import json
import math
import sys
import time
from array import array
from pathlib import Path

import bpy
from mathutils import Vector

# Cycles is fastest with many rays from few camera samples.
MOST_NODE_SAMPLES = 64

folder = Path(sys.argv[-1])
job = json.loads((folder / "job.json").read_text())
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
mesh.from_pydata(job["vertices"], [], job["faces"])
mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
mesh.use_auto_smooth = True
mesh.normals_split_custom_set_from_vertices(job["normals"])
mesh.materials.append(material)
scene.collection.objects.link(bpy.data.objects.new("scene", mesh))

scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
scene.collection.objects.link(scene.camera)
scene.camera.location = job["eye"]
sight = Vector(job["target"]) - Vector(job["eye"])
scene.camera.rotation_euler = sight.to_track_quat("-Z", "Y").to_euler()
scene.camera.data.sensor_fit = "VERTICAL"
scene.camera.data.angle_y = math.radians(job["fov_y_deg"])

scene.render.engine = "CYCLES"
scene.render.use_persistent_data = True
scene.render.image_settings.file_format = "OPEN_EXR"
scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
scene.cycles.max_bounces = 0
scene.cycles.filter_width = 0.01

seconds = []
for number, (size, rays) in enumerate(job["shots"]):
    scene.render.resolution_x, scene.render.resolution_y = size
    if occlusion.samples != min(rays, MOST_NODE_SAMPLES):
        occlusion.samples = min(rays, MOST_NODE_SAMPLES)
    scene.cycles.samples = rays // occlusion.samples
    start = time.perf_counter()
    bpy.ops.render.render()
    seconds.append(time.perf_counter() - start)
    file = str(folder / f"{number}.exr")
    bpy.data.images["Render Result"].save_render(file)
    (folder / f"{number}.rgba").write_bytes(array("f", bpy.data.images.load(file).pixels[:]))
(folder / "result.json").write_text(json.dumps([bpy.app.version_string, seconds]))
