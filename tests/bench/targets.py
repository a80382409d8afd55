"""The project's targets for speed, each judged by its worst row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from parts import DENSE, MANY, PRIMITIVES, TABLETOP
from results import Case, Row

SIZES = ("640x480", "1920x1080")


@dataclass(frozen=True)
class Target:
    name: str
    covers: Callable[[Case], bool]
    measure: Callable[[Row], float]
    bound: float
    unit: str = "x"
    is_ceiling: bool = False

    def is_met(self, row: Row) -> bool:
        return (
            self.measure(row) <= self.bound if self.is_ceiling else self.measure(row) >= self.bound
        )

    def worst(self, rows: Sequence[Row]) -> Row:
        return (max if self.is_ceiling else min)(rows, key=self.measure)


def beside(peer: str) -> Callable[[Row], float]:
    return lambda row: row.ratio(peer)


def beside_fastest(row: Row) -> float:
    return row.ratio(row.fastest_peer)


def beyond_render(row: Row) -> float:
    assert row.ours
    return row.ours.stages_ms["beyond render"]


def any_model(work: str) -> Callable[[Case], bool]:
    return lambda case: (
        (case.work, case.interface) == (work, "GLB") and case.size in SIZES and case.scene != MANY
    )


def having(**wanted: str | int) -> Callable[[Case], bool]:
    return lambda case: wanted.items() <= case._asdict().items()


def is_many_objects(case: Case) -> bool:
    return case.scene == MANY and case.work != "first upload"


TARGETS = (
    Target("SSAO, any model, beside VTK", any_model("SSAO"), beside("VTK"), 10),
    Target(
        "Its noise over VTK's",
        having(work="SSAO noise"),
        lambda row: row.figures["Ours / VTK's"],
        0.6,
        unit="",
        is_ceiling=True,
    ),
    Target("SSAO without blur, beside VTK", any_model("SSAO, no blur"), beside("VTK"), 4),
    Target("The default look, beside VTK", any_model("default look"), beside("VTK"), 7),
    Target("No AO, beside VTK", any_model("no AO"), beside("VTK"), 2.5),
    Target(
        "Frames a second on the tabletop, beside MuJoCo",
        having(scene=TABLETOP, clients=2),
        beside("MuJoCo"),
        1.5,
    ),
    Target(
        "Frames a second on 2M triangles, beside MuJoCo",
        having(scene=DENSE, clients=2),
        beside("MuJoCo"),
        3,
    ),
    Target(
        "Drake's route with SSAO, beside RenderEngineVtk",
        having(work="SSAO", interface="Drake's route", clients=1),
        beside("RenderEngineVtk"),
        8,
    ),
    Target("5,000 objects, beside VTK", is_many_objects, beside("VTK"), 5),
    Target(
        "A small frame, beyond its render",
        having(scene=PRIMITIVES, size="128x128", clients=1),
        beyond_render,
        1,
        unit=" ms",
        is_ceiling=True,
    ),
    Target("A cold process, beside a VTK script", having(work="cold process"), beside("VTK"), 4),
)
EVERY_ROW = Target("Every row, beside its fastest peer", lambda _: True, beside_fastest, 1)


def judged(rows: Sequence[Row]) -> list[tuple[Target, list[Row]]]:
    """Each target with the rows that it covers."""
    covered = [(target, [row for row in rows if target.covers(row.case)]) for target in TARGETS]
    return [*covered, (EVERY_ROW, [row for row in rows if row.peers])]
