"""The server's own costs: start-up, memory, and the overhead of a small frame."""

import os
import tempfile
import time
from unittest import mock

import scenes
from lean_client import Client, json_upload, warm_replies
from running import serving
from shot import Shot
from tables import milliseconds, paragraph, row, table
from timing import Plan
from usage import ServerUsage

THREE_PRIMITIVES = [
    {"shape": "plane", "size": [3, 3]},
    {"shape": "box", "size": [0.4, 0.4, 0.4], "position": [-0.25, 0, 0.2]},
    {"shape": "sphere", "radius": 0.2, "position": [0.25, 0, 0.2]},
]


def seconds_to_start(shader_cache: str) -> float:
    with mock.patch.dict(os.environ, MESA_SHADER_CACHE_DIR=shader_cache):
        start = time.perf_counter()
        with serving():
            return time.perf_counter() - start


def report_start_up(plan: Plan) -> None:
    empty, warm = [], []
    for _ in range(plan.frames):
        with tempfile.TemporaryDirectory() as shader_cache:
            empty.append(seconds_to_start(shader_cache))
            warm.append(seconds_to_start(shader_cache))
    row("Start to listening, empty shader cache", milliseconds(empty))
    row("Start to listening, warm shader cache", milliseconds(warm))


def report_memory(plan: Plan, client: Client) -> None:
    glb = scenes.as_glb(scenes.tabletop())
    for frame in range(plan.quick_frames):
        client.post("/v1/render", glb, Shot().options(frame))
    row("Resident memory, tabletop at 640x480", f"{ServerUsage().resident_megabytes():.0f} MB")


def report_small_frame(plan: Plan, client: Client) -> None:
    scene, shot = json_upload({"objects": THREE_PRIMITIVES}), Shot((128, 128))
    replies = warm_replies(
        plan.quick_frames,
        lambda frame: client.post("/v1/render/color.png", scene, shot.options(frame)),
    )
    row("128x128 colour PNG of three primitives", milliseconds([r.seconds for r in replies]))
    row("The same, beyond its render", milliseconds([r.beyond("render") for r in replies]))


def run(plan: Plan) -> None:
    paragraph("## The server alone")
    table("Measure", "Overcast")
    report_start_up(plan)
    with serving() as url, Client(url) as client:
        report_memory(plan, client)
        report_small_frame(plan, client)
