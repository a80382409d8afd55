"""The server's start, which has no peer."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from plan import Entrant, Plan
from results import Case
from running import started
from timing import Frame, Side


@contextmanager
def starts(is_warm: bool) -> Iterator[Side]:
    def turn(frame: int) -> list[Frame]:
        cache = f"MESA_SHADER_CACHE_DIR={folder}/{'warm' if is_warm else frame}"
        start = time.perf_counter()
        with started(quiet=True, launcher=["env", cache]):
            return [Frame(time.perf_counter() - start)]

    with tempfile.TemporaryDirectory() as folder:
        yield Side(turn)


def run(plan: Plan) -> None:
    ours: dict[Case, Entrant] = {
        Case("", "", f"start to listening, {state} shader cache", ""): partial(starts, is_warm)
        for state, is_warm in (("empty", False), ("warm", True))
    }
    plan.race("The server alone", ours, {})
