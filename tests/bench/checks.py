"""What the stress checks share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from running import Server, started

ADDRESS_SPACE_GIB = 16
CPU_SECONDS = 3600
ROUTE = "/v1/render/color.png"


class Finding(NamedTuple):
    outcome: str
    peak_megabytes: float
    has_passed: bool


@contextmanager
def capped_server(*flags: str) -> Iterator[Server]:
    caps = ["prlimit", f"--as={ADDRESS_SPACE_GIB << 30}", f"--cpu={CPU_SECONDS}"]
    with started(*flags, quiet=True, launcher=caps) as server:
        yield server
