"""Starts the server for tests and benchmarks, and finds the files that they use."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OVERCAST_PROGRAM", ROOT / "build/overcast"))
# Other people's models, which a clone does not have.
CORPUS = ROOT.parent / "shared/data/corpus"


@contextlib.contextmanager
def serving(*flags: str) -> Iterator[str]:
    """Yields the URL of a server that ends with the block."""
    command = [str(PROGRAM), "serve", "--listen", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            line = process.stdout.readline()
            if not line.startswith("listening on "):
                raise RuntimeError(f"{PROGRAM} did not start")
            yield line.split()[-1]
        finally:
            process.terminate()
