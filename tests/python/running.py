"""Starts the server for tests and benchmarks, and finds the files that they use."""

import contextlib
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OVERCAST_PROGRAM", ROOT / "build/overcast"))
# Other people's models, which a clone does not have.
CORPUS = ROOT.parent / "shared/data/corpus"


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


@contextlib.contextmanager
def started(*flags: str, quiet: bool = False, launcher: Sequence[str] = ()) -> Iterator[Server]:
    """A server that ends with the block. A launcher, such as prlimit, must exec the program."""
    command = [*launcher, str(PROGRAM), "serve", "--listen", "127.0.0.1:0", *flags]
    log = subprocess.DEVNULL if quiet else None
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process:
        try:
            assert process.stdout
            line = process.stdout.readline()
            if not line.startswith("listening on "):
                raise RuntimeError(f"{' '.join(command)} did not start")
            yield Server(line.split()[-1], process.pid)
        finally:
            process.terminate()


@contextlib.contextmanager
def serving(*flags: str) -> Iterator[str]:
    """Yields the URL of a server that ends with the block."""
    with started(*flags) as server:
        yield server.url
