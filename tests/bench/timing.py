"""Times sides in turn, so that the machine's noise falls on all alike."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

WARM_UP_FRAMES = 4
WARM_UP_SECONDS = 1.0

# Draws the frame of that number.
Side = Callable[[int], object]


@dataclass(frozen=True)
class Plan:
    frames: int
    pictures: Path | None

    @property
    def quick_frames(self) -> int:
        """For rows whose frames take a few milliseconds."""
        return 10 * self.frames

    def keep_picture(self, name: str, png: bytes) -> None:
        if self.pictures:
            self.pictures.mkdir(parents=True, exist_ok=True)
            (self.pictures / f"{name}.png").write_bytes(png)


def seconds_for(side: Side, frame: int) -> float:
    start = time.perf_counter()
    side(frame)
    return time.perf_counter() - start


def warm_up(side: Side) -> None:
    """Draws frames with negative numbers, so that no timed frame repeats one."""
    spent = 0.0
    for frame in range(-WARM_UP_FRAMES, 0):
        spent += seconds_for(side, frame)
        if spent > WARM_UP_SECONDS:
            break


def take_turns(frames: int, *sides: Side) -> list[list[float]]:
    """Each side's seconds for each frame."""
    for side in sides:
        warm_up(side)
    rounds = [[seconds_for(side, frame) for side in sides] for frame in range(frames)]
    return [list(seconds) for seconds in zip(*rounds, strict=True)]
