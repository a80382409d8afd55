"""Which rows a run measures, for how long, and where they go."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from report import progress_line
from results import Case, Results, Row
from running import Server, started
from timing import Side, take_turns

# Sets a side up, which happens only if one of its rows is wanted.
Entrant = Callable[[], AbstractContextManager[Side]]
# Gives the figures of a row that are not times.
Judge = Callable[[Case], dict[str, float]]


def plain(text: str) -> str:
    """Lets `no-ao` stand for "no AO", and `5000` for "5,000"."""
    return re.sub(r"[^a-z0-9.]+", "-", text.lower().replace(",", ""))


@dataclass
class Plan:
    words: Sequence[str]
    # Seconds for each side of a row.
    budget: float
    quick: bool
    only_lists: bool
    only_ours: bool
    url: str | None
    models: Sequence[Path]
    pictures: Path | None
    results: Results | None
    matches: set[Case] = field(default_factory=set)
    rows: list[Row] = field(default_factory=list)

    def wants(self, case: Case) -> bool:
        if not all(plain(word) in plain(str(case)) for word in self.words):
            return False
        if self.only_lists and case not in self.matches:
            print(case)
        self.matches.add(case)
        return not self.only_lists

    def wants_figures(self, case: Case) -> bool:
        return not self.only_ours and self.wants(case)

    @contextmanager
    def server(self) -> Iterator[Server]:
        """A new one for each row, so that the peak of its memory is that row's."""
        if self.url:
            yield Server(self.url, pid=0)
        else:
            with started(quiet=True) as server:
                yield server

    def race(
        self,
        table: str,
        ours: Mapping[Case, Entrant],
        peers: Mapping[str, Entrant],
        judge: Judge | None = None,
    ) -> None:
        """Measures the rows of ours that are wanted, all in turn with the same peers."""
        cases = [case for case in ours if self.wants(case)]
        if not cases:
            return
        if self.only_ours:
            peers, judge = {}, None
        with ExitStack() as stack:
            # Peers first: some take long to start, and a server closes idle connections.
            entrants = [*peers.values(), *(ours[case] for case in cases)]
            sides = [stack.enter_context(entrant()) for entrant in entrants]
            timings = take_turns(self.budget, sides)
            names = [*(f"{cases[0]} by {peer}" for peer in peers), *map(str, cases)]
            for name, side in zip(names, sides, strict=True):
                self.keep_pictures(name, side)
        theirs = dict(zip(peers, timings, strict=False))
        for case, timing in zip(cases, timings[len(peers) :], strict=True):
            self.record(Row(table, case, timing, theirs, judge(case) if judge else {}))

    def record(self, row: Row) -> None:
        print(progress_line(row), flush=True)
        self.rows.append(row)
        if self.results:
            self.results.add(row)

    def keep_pictures(self, name: str, side: Side) -> None:
        if self.pictures:
            self.pictures.mkdir(parents=True, exist_ok=True)
            for part, png in side.pictures().items():
                (self.pictures / f"{plain(f'{name} {part}')}.png").write_bytes(png)
