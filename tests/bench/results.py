"""The measured rows, kept in a JSON file so that partial runs add up."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class Case(NamedTuple):
    """What names a row."""

    scene: str
    size: str
    work: str
    interface: str
    clients: int = 1

    def __str__(self) -> str:
        crowd = f"{self.clients} clients" if self.clients > 1 else ""
        return ", ".join(filter(None, (*self[:4], crowd)))


@dataclass(frozen=True)
class Timing:
    median_ms: float
    p99_ms: float
    frames: int
    frames_a_second: float
    peak_megabytes: float | None
    # The medians of Server-Timing, and of "beyond render": the whole frame less that stage.
    stages_ms: dict[str, float]


@dataclass(frozen=True)
class Row:
    table: str
    case: Case
    ours: Timing | None = None
    peers: dict[str, Timing] = field(default_factory=dict)
    # Whatever is not a time, by the heading of its column.
    figures: dict[str, float] = field(default_factory=dict)

    def ratio(self, peer: str) -> float:
        """How many times faster we are: by the median frame or, with many clients, by rate."""
        assert self.ours
        if self.case.clients > 1:
            return self.ours.frames_a_second / self.peers[peer].frames_a_second
        return self.peers[peer].median_ms / self.ours.median_ms

    @property
    def fastest_peer(self) -> str:
        return min(self.peers, key=self.ratio)


def row_from(saved: dict[str, Any]) -> Row:
    ours = Timing(**saved["ours"]) if saved["ours"] else None
    peers = {name: Timing(**timing) for name, timing in saved["peers"].items()}
    return Row(saved["table"], Case(*saved["case"]), ours, peers, saved["figures"])


class Results:
    """A new row takes the place of an earlier one of its name."""

    def __init__(self, file: Path) -> None:
        saved = json.loads(file.read_text() if file.exists() else "{}")
        self.file = file
        # The hardware and the versions, as a sentence.
        self.setting: str = saved.get("setting", "")
        self.program: str = saved.get("program", "")  # Its hash.
        self.rows = {(row.table, row.case): row for row in map(row_from, saved.get("rows", []))}

    def add(self, row: Row) -> None:
        self.rows[row.table, row.case] = row
        rows = [asdict(row) for row in self.rows.values()]
        saved = {"setting": self.setting, "program": self.program, "rows": rows}
        self.file.write_text(json.dumps(saved, indent=1))
