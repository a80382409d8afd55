"""MuJoCo's renderer through its C calls, which spares it the Python Renderer's numpy work."""

import os

os.environ.setdefault("MUJOCO_GL", "egl")
os.environ.setdefault("EGL_PLATFORM", "surfaceless")

import mujoco
import numpy as np
from parts import SUN_DIRECTION, Job, Scene, models_in
from pictures import png_of
from shot import ELEVATION_DEG, FOV_Y_DEG, Shot

# As in Overcast.
SHADOW_MAP_SIZE = 1024
EVERYTHING = mujoco.mjtCatBit.mjCAT_ALL


def compile_model(scene: Scene, shot: Shot, job: Job) -> mujoco.MjModel:
    spec = mujoco.MjSpec()
    spec.visual.global_.offwidth, spec.visual.global_.offheight = shot.size
    spec.visual.global_.fovy = FOV_Y_DEG
    spec.visual.quality.offsamples = 0
    spec.visual.quality.shadowsize = SHADOW_MAP_SIZE if job.moving_shadows else 0
    spec.stat.extent = 1
    spec.visual.map.znear, spec.visual.map.zfar = shot.clipping
    if job.moving_shadows:
        spec.visual.map.shadowclip = 2
        spec.worldbody.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            pos=-2 * np.array(SUN_DIRECTION),
            dir=SUN_DIRECTION,
        )
    else:
        spec.visual.headlight.diffuse = [0.9, 0.9, 0.9]
    names = {model: f"model{number}" for number, model in enumerate(models_in(scene))}
    for model, name in names.items():
        mesh = spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        mesh.uservert, mesh.usernormal = model.vertices.ravel(), model.normals.ravel()
        mesh.userface = model.faces.ravel()
    for part in scene:
        half_yaw = np.radians(part.yaw_deg) / 2
        spec.worldbody.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=names[part.model],
            pos=part.position,
            quat=[np.cos(half_yaw), 0, 0, np.sin(half_yaw)],
            rgba=[*part.model.color, 1],
            contype=0,
            conaffinity=0,
        )
    return spec.compile()


class Parts:
    def __init__(self, scene: Scene, shot: Shot, job: Job) -> None:
        self.parts, self.shot, self.job = scene, shot, job
        self.model = compile_model(scene, shot, job)
        self.data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, self.data)
        mujoco.mj_camlight(self.model, self.data)
        # MuJoCo moves each mesh's origin to its centre.
        self.offsets = self.data.geom_xpos - [part.position for part in scene]
        self.gl = mujoco.GLContext(*shot.size)
        self.gl.make_current()
        self.context = mujoco.MjrContext(self.model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self.context)
        self.scene = mujoco.MjvScene(self.model, len(scene))
        self.options, self.camera = mujoco.MjvOption(), mujoco.MjvCamera()
        self.camera.lookat, self.camera.distance = shot.target, shot.distance
        self.camera.elevation = -ELEVATION_DEG
        flags, flag = self.scene.flags, mujoco.mjtRndFlag
        flags[flag.mjRND_SHADOW] = job.moving_shadows
        flags[flag.mjRND_REFLECTION] = flags[flag.mjRND_SKYBOX] = flags[flag.mjRND_HAZE] = False
        # Its fastest way to depth is unlit too.
        flags[flag.mjRND_SEGMENT] = flags[flag.mjRND_IDCOLOR] = job.buffer != "color"
        width, height = shot.size
        is_depth = job.buffer == "depth"
        self.pixels = (
            np.empty((height, width), "f4") if is_depth else np.empty((height, width, 3), "u1")
        )
        self.buffers = (None, self.pixels) if is_depth else (self.pixels, None)

    def draw(self, frame: int) -> None:
        viewport = mujoco.MjrRect(0, 0, *self.shot.size)
        if self.job.moving_shadows:
            self.data.geom_xpos = self.offsets + [part.position_at(frame) for part in self.parts]
        for camera in range(self.job.cameras):
            self.camera.azimuth = 90 + self.shot.azimuth_deg(frame, camera)
            mujoco.mjv_updateScene(
                self.model, self.data, self.options, None, self.camera, EVERYTHING, self.scene
            )
            mujoco.mjr_render(viewport, self.scene, self.context)
            mujoco.mjr_readPixels(*self.buffers, viewport, self.context)

    def png(self, frame: int) -> bytes:
        self.draw(frame)
        return png_of(self.pixels[::-1])
