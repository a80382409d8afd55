"""Replays the uploads of Drake's client, beside RenderEngineVtk."""

import io
import logging
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

from drake_capture import POSE_COUNT, as_poses, capture, move
from drake_world import World, primitives, robot_cell
from lean_client import Client, Options, Reply, Upload, post_once, warm_replies
from PIL import Image
from pydrake.geometry import SsaoParameter
from running import CORPUS, serving
from tables import milliseconds, paragraph, row, table, versus
from throughput import Request, measure_throughput
from timing import Plan, take_turns

POSE_ROUTE = "/v1/render/color.png"
LOAD_SECONDS_PER_FRAME = 0.6


def replay(url: str, uploads: Sequence[Upload], options: Options, frame: int) -> Reply:
    return post_once(url, "/render", uploads[frame % POSE_COUNT], options)


def draw(world: World, image_type: str, frame: int) -> Any:
    move(world, frame)
    return world.render("vtk", image_type)


def compare_images(
    plan: Plan, url: str, uploads: dict[str, list[Upload]], plain: World, with_ssao: World
) -> None:
    rows: list[tuple[str, str, World, Options]] = [
        ("colour with SSAO", "color", with_ssao, {}),
        ("colour", "color", plain, {"ao": "off"}),
        ("depth", "depth", plain, {}),
        ("label", "label", plain, {}),
    ]
    table("Image", "Overcast", "RenderEngineVtk", "Ratio")
    for name, image_type, world, options in rows:
        ours = partial(replay, url, uploads[image_type], options)
        theirs = partial(draw, world, image_type)
        row(name, *versus(*take_turns(plan.frames, ours, theirs)))
        if plan.pictures and image_type == "color":
            png = io.BytesIO()
            Image.fromarray(theirs(1)).save(png, "PNG")
            plan.keep_picture(f"Drake {name} VTK", png.getvalue())
            plan.keep_picture(f"Drake {name} Overcast", ours(1).body)


def report_overheads(
    plan: Plan, url: str, uploads: Sequence[Upload], poses: Sequence[Upload], look: Options
) -> None:
    repeats = warm_replies(plan.quick_frames, partial(replay, url, uploads, {}))
    with Client(url) as client:
        pose_frames = warm_replies(
            plan.quick_frames,
            lambda frame: client.post(POSE_ROUTE, poses[frame % POSE_COUNT], look),
        )
    plan.keep_picture("Drake poses Overcast", pose_frames[1].body)
    megabytes = len(uploads[0][1]) / 1e6
    per_upload = [reply.beyond("render", "encode") for reply in repeats]
    per_pose = [reply.beyond("render", "encode") for reply in pose_frames]
    table("Colour with SSAO", "Whole frame", "Beyond render and encode", "The same, a MB")
    row(
        f"repeated upload of {megabytes:.1f} MB",
        milliseconds([reply.seconds for reply in repeats]),
        milliseconds(per_upload),
        milliseconds([seconds / megabytes for seconds in per_upload]),
    )
    whole = milliseconds([reply.seconds for reply in pose_frames])
    row("poses only, kept alive", whole, milliseconds(per_pose), "")


def report_throughput(plan: Plan, url: str, loads: dict[str, list[Request]]) -> None:
    table("Colour with SSAO", "Clients", "Frames a second", "Over one client", "Server's cores")
    seconds = LOAD_SECONDS_PER_FRAME * plan.frames
    for name, requests in loads.items():
        results = {count: measure_throughput(url, requests, count, seconds) for count in (1, 2)}
        for count, (rate, cores) in results.items():
            row(name, str(count), f"{rate:.1f}", f"{rate / results[1][0]:.2f}x", f"{cores:.2f}")


def run(plan: Plan) -> None:
    logging.getLogger("drake").setLevel(logging.ERROR)  # It warns of extensions in each mesh.
    paragraph(f"## Beside RenderEngineVtk of Drake {version('drake')}")
    has_robots = CORPUS.is_dir()
    populate = robot_cell if has_robots else primitives
    scene = "Two moving robots" if has_robots else "Primitives (the robots need the corpus)"
    paragraph(f"{scene} at 640x480. Overcast pays for the upload, HTTP and encoding.")
    with serving() as url:
        uploads = capture(url, populate, ("color", "depth", "label"))
        worlds = World(url, populate), World(url, populate, ssao=SsaoParameter())
        compare_images(plan, url, uploads, *worlds)
        with Client(url) as client:
            poses = as_poses(client, uploads["color"])
        # What /render would choose, so that both routes draw the same picture.
        look = {"shading": "drake", "force_to_pbr": has_robots, "ssao.radius": 0.25}
        report_overheads(plan, url, uploads["color"], poses, look)
        loads: dict[str, list[Request]] = {
            "uploads": [("/render", upload, {}) for upload in uploads["color"]],
            "poses only": [(POSE_ROUTE, upload, look) for upload in poses],
        }
        report_throughput(plan, url, loads)
