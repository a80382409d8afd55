"""Frames of each scene, size, kind of work and interface, beside VTK and MuJoCo."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import works as w
from parts import Job
from plan import Entrant, Plan
from results import Case
from scenes import DENSE, HEAP, MANY, PRIMITIVES, TABLETOP, name_of
from shot import HD, SMALL, UHD, VGA, Shot
from sides import served

# A scene, a shot, the kinds of work, an interface, and how many clients ask at once.
Line = tuple[str | Path, Shot, Sequence[w.Work], str, int]


def matrix(models: Sequence[Path]) -> Iterator[Line]:
    """A part of the cross product, since the whole would take hours."""
    yield PRIMITIVES, SMALL, (w.DEFAULT_PNG, w.BARE_COLOUR), w.SHAPES, 1
    yield PRIMITIVES, VGA, (w.BARE_COLOUR,), w.SHAPES, 1
    yield TABLETOP, SMALL, (w.BARE_COLOUR,), w.ASSETS, 1
    every_model: list[str | Path] = [TABLETOP, DENSE, *models]
    for scene in every_model:
        for shot in VGA, HD:
            yield scene, shot, (w.SSAO, w.DEFAULT_LOOK, w.NO_BLUR, w.NO_AO), w.GLB, 1
    yield TABLETOP, VGA, (w.SSAO, w.ENVIRONMENT, w.ALL_BUFFERS), w.ASSETS, 1
    yield TABLETOP, VGA, (w.DEPTH, w.LABEL, w.FOUR_CAMERAS, w.MOVING), w.ASSETS, 1
    yield TABLETOP, VGA, (w.SSAO, w.NO_AO), w.PYTHON, 1
    yield TABLETOP, HD, (w.ENVIRONMENT, w.ALL_BUFFERS, w.DEPTH), w.ASSETS, 1
    yield TABLETOP, UHD, (w.SSAO, w.NO_AO), w.GLB, 1
    yield DENSE, VGA, (w.SSAO, w.NO_AO), w.ASSETS, 1
    yield HEAP, VGA, (w.SSAO, w.NO_AO), w.GLB, 1
    for interface in w.GLB, w.ASSETS, w.SHAPES:
        yield MANY, VGA, (w.SSAO, w.NO_AO), interface, 1
    yield MANY, VGA, (w.DEFAULT_LOOK,), w.GLB, 1
    yield MANY, HD, (w.SSAO,), w.GLB, 1
    for clients in 2, 16:
        yield PRIMITIVES, SMALL, (w.BARE_COLOUR,), w.SHAPES, clients
        yield TABLETOP, VGA, (w.BARE_COLOUR,), w.ASSETS, clients
    yield DENSE, VGA, (w.BARE_COLOUR,), w.ASSETS, 2


def run(plan: Plan) -> None:
    races: dict[tuple[str | Path, Shot, Job], dict[Case, Entrant]] = defaultdict(dict)
    for scene, shot, kinds, interface, clients in matrix(plan.models):
        for work in kinds:
            case = Case(name_of(scene), shot.name, work.name, interface, clients)
            prepare = partial(w.prepare, scene, shot, work, interface)
            races[scene, shot, work.job][case] = partial(served, plan, prepare, clients)
    for (scene, shot, job), ours in races.items():
        plan.race("Frames", ours, w.peers_for(scene, shot, job))
