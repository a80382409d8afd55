"""Comparing beside flip-evaluator, and a whole check beside VTK.

Both sides start from PNG files. With identical images, the peer only decodes them.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import regression_suite
import scenes
from lean_client import Client, form_upload
from parts import Job
from PIL import Image
from plan import Entrant, Plan
from results import Case
from running import PROGRAM
from shot import VGA
from sides import Ask, command, peer, served
from timing import Frame, Side

TABLE = "Comparing"
SIZES = ((320, 240), (640, 480), (1920, 1080))
PEER_COMMAND = "import sys, flip_evaluator; flip_evaluator.evaluate(*sys.argv[1:], 'LDR')"
# So that the command exits with 0. Every measure is still taken.
ANY_DIFFERENCE = "max_flip_mean=1"
VTK_FRAMES = 10


def write_pair(folder: Path, size: tuple[int, int]) -> list[Path]:
    """They differ all over, so that no tile is skipped."""
    looks = {"a": ["background=d0d8e0"], "b": ["background=c8d0e0", "exposure=0.9"]}
    for name, look in looks.items():
        words = [f"width={size[0]}", f"height={size[1]}", "outputs=color", *look]
        render = [str(PROGRAM), "render", str(folder / "metal.json"), "-o", str(folder / name)]
        subprocess.run([*render, *words], check=True, capture_output=True)
    return [folder / name / "color.png" for name in looks]


def posting(files: list[Path], _: Client) -> Ask:
    expected, actual = (file.read_bytes() for file in files)
    upload = form_upload([('name="expected"', expected), ('name="actual"', actual)])
    return lambda client, _: client.post("/v1/compare", upload)


@contextmanager
def calling(function: Callable[[], object]) -> Iterator[Side]:
    def turn(_: int) -> list[Frame]:
        start = time.perf_counter()
        function()
        return [Frame(time.perf_counter() - start)]

    yield Side(turn)


def their_flip(files: list[Path]) -> float:
    import flip_evaluator

    return float(flip_evaluator.evaluate(*map(str, files), "LDR")[1])


def flip_gap(files: list[Path], _: Case) -> dict[str, float]:
    reply = subprocess.run([PROGRAM, "compare", *files], capture_output=True).stdout
    return {"Gap in mean FLIP": abs(json.loads(reply)["flip_mean"] - their_flip(files))}


def race_pair(plan: Plan, folder: Path, size: tuple[int, int], work: str) -> None:
    http, by_command = (
        Case("", f"{size[0]}x{size[1]}", work, interface) for interface in ("HTTP", "command line")
    )
    if not any([plan.wants(http), plan.wants(by_command)]):
        return
    files = write_pair(folder, size)
    words: list[str | Path] = [PROGRAM, "compare", *files, ANY_DIFFERENCE]
    peers: dict[str, Entrant]
    if work == "FLIP":
        words += ["-o", folder / "heatmap.png"]
        peers = {
            "flip-evaluator": partial(calling, partial(their_flip, files)),
            "flip-evaluator in a new process": partial(
                command, [sys.executable, "-c", PEER_COMMAND, *files]
            ),
        }
    else:
        files[1].write_bytes(files[0].read_bytes())
        if work == "same pixels":
            Image.open(files[0]).save(files[1])
        peers = {"Pillow": partial(calling, lambda: [Image.open(file).load() for file in files])}
    ours: dict[Case, Entrant] = {
        http: partial(served, plan, partial(posting, files)),
        by_command: partial(command, words),
    }
    plan.race(TABLE, ours, peers, partial(flip_gap, files) if work == "FLIP" else None)


@contextmanager
def ten_vtk_frames() -> Iterator[Side]:
    job = Job(ssao_samples=128, fxaa=True)
    with peer("peer_vtk.Parts", scenes.build(scenes.TABLETOP), VGA, job) as vtk:

        def turn(number: int) -> list[Frame]:
            frames = range(VTK_FRAMES * number, VTK_FRAMES * (number + 1))
            return [Frame(sum(vtk.turn(frame)[0].seconds for frame in frames))]

        yield Side(turn)


def race_check(plan: Plan, folder: Path) -> None:
    case = Case("20 scenes", VGA.name, "check", "command line")
    if plan.wants(case):
        check: list[str | Path] = [PROGRAM, "check", folder, "-o", folder / "out"]
        subprocess.run([*check, "--update"], check=True, capture_output=True)
        plan.race(TABLE, {case: partial(command, check)}, {"VTK, ten SSAO frames": ten_vtk_frames})


def run(plan: Plan) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        regression_suite.write(folder, regression_suite.scenes())
        for size in SIZES:
            race_pair(plan, folder, size, "FLIP")
        for work in "same pixels", "same bytes":
            race_pair(plan, folder, SIZES[-1], work)
        race_check(plan, folder)
