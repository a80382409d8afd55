"""What the server that this process started uses, according to /proc."""

import contextlib
import os
import re
from pathlib import Path

from running import PROGRAM


def stat_fields(process: Path) -> list[str]:
    """The fields after the name, which may hold spaces."""
    return (process / "stat").read_text().rpartition(")")[2].split()


class ServerUsage:
    def __init__(self) -> None:
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):  # Other processes come and go.
                is_child = int(stat_fields(process)[1]) == os.getpid()
                if is_child and (process / "exe").samefile(PROGRAM):
                    self.process = process
                    return
        raise RuntimeError("this process runs no server")

    def cpu_seconds(self) -> float:
        user, system = stat_fields(self.process)[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def resident_megabytes(self) -> float:
        (kibibytes,) = re.findall(r"VmRSS:\s*(\d+)", (self.process / "status").read_text())
        return int(kibibytes) * 1024 / 1e6
