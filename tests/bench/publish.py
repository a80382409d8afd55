"""Rewrites the generated part of docs/performance.md, and its chart."""

import json
import os
import platform
import re
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

from chart import chart
from lean_client import Client
from report import report
from results import Results
from running import started

START, END = "<!-- `make bench FLAGS=publish` writes from here -->", "<!-- to here. -->"
PICTURE = "![Overcast's speed over the fastest peer's, for each kind of work](pictures/speed.svg)"


def describe_setting() -> str:
    with started(quiet=True) as server, Client(server.url) as client:
        info = json.loads(client.get("/v1/info").body)
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    device = info["device"]
    peers = [f"{name} {version(name.lower())}" for name in ("VTK", "Drake", "MuJoCo")]
    if shutil.which("blender"):
        peers += subprocess.check_output(["blender", "--version"], text=True).splitlines()[:1]
    return (
        f"Overcast {info['version']} on {len(os.sched_getaffinity(0))} cores of "
        f"{cpu[1] if cpu else platform.machine()}, with {device['kernels']} kernels.\n"
        f"Device: {device['name']}, OpenGL {device['gl_version']}.\nPeers: {', '.join(peers)}."
    )


def publish(results: Results, docs: Path) -> None:
    rows, page = list(results.rows.values()), docs / "performance.md"
    before, _ = page.read_text().split(START)
    _, after = page.read_text().split(END)
    (docs / "pictures/speed.svg").write_text(chart(rows))
    page.write_text(
        before + "\n\n".join([START, results.setting, PICTURE, report(rows), END]) + after
    )
