"""Times sides in turn, so that the machine's noise falls on all alike."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from results import Timing

WARM_UP_FRAMES = 4
LEAST_FRAMES = 3
# A side stops short of LEAST_FRAMES once it has spent this many budgets.
MOST_BUDGETS = 5


@dataclass(frozen=True)
class Frame:
    seconds: float
    stages_ms: Mapping[str, float] = field(default_factory=dict)
    # Its part of the clock's time, if other frames ran meanwhile.
    share_seconds: float | None = None


@dataclass(frozen=True)
class Side:
    """Overcast or a peer, ready to draw."""

    # Draws the frame of that number or, with many clients, a burst of frames.
    turn: Callable[[int], Sequence[Frame]]
    peak_megabytes: Callable[[], float | None] = lambda: None
    # Frame 0 as PNGs, by name.
    pictures: Callable[[], Mapping[str, bytes]] = dict


class Tally:
    def __init__(self, side: Side, budget: float) -> None:
        self.side, self.budget = side, budget
        self.frames: list[Frame] = []
        self.turns, self.spent = 0, 0.0

    def take_turn(self) -> None:
        start = time.perf_counter()
        self.frames += self.side.turn(self.turns)
        self.spent += time.perf_counter() - start
        self.turns += 1

    def progress(self) -> float:
        budgets = self.spent / self.budget
        return max(min(budgets, self.turns / LEAST_FRAMES), budgets / MOST_BUDGETS)

    def timing(self) -> Timing:
        frames = self.frames
        times = sorted(1e3 * frame.seconds for frame in frames)
        stages = {name: median(f.stages_ms[name] for f in frames) for name in frames[0].stages_ms}
        if "render" in stages:
            stages["beyond render"] = median(
                1e3 * f.seconds - f.stages_ms["render"] for f in frames
            )
        p99 = times[math.ceil(0.99 * len(times)) - 1]
        rate = len(frames) / sum(frame.share_seconds or frame.seconds for frame in frames)
        return Timing(median(times), p99, len(times), rate, self.side.peak_megabytes(), stages)


def warm_up(side: Side, budget: float) -> None:
    """Draws frames with negative numbers, so that no timed frame repeats one."""
    end = math.inf
    for frame in range(-WARM_UP_FRAMES, 0):
        side.turn(frame)
        if time.perf_counter() > end:
            break
        # From after the first, which loads the scene.
        end = min(end, time.perf_counter() + budget / 4)


def take_turns(budget: float, sides: Sequence[Side]) -> list[Timing]:
    """Gives each side `budget` seconds. The side that is furthest behind draws next."""
    for side in sides:
        warm_up(side, budget)
    tallies = [Tally(side, budget) for side in sides]
    while (behind := min(tallies, key=Tally.progress)).progress() < 1:
        behind.take_turn()
    return [tally.timing() for tally in tallies]
