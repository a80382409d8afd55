"""What a process uses, according to /proc."""

import re
from pathlib import Path


def megabytes(pid: int, field: str) -> float:
    (kibibytes,) = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def resident_megabytes(pid: int) -> float:
    return megabytes(pid, "VmRSS")


def peak_megabytes(pid: int) -> float:
    return megabytes(pid, "VmHWM")
