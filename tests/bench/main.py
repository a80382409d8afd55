"""Times Overcast beside its peers, and prints Markdown tables."""

import argparse
import importlib
import json
import multiprocessing
import os
import platform
import re
import sys
from pathlib import Path

from lean_client import Client
from running import serving
from timing import Plan

SUITES = ("vtk", "drake", "product", "rays", "server")


def describe_machine() -> str:
    with serving() as url, Client(url) as client:
        info = json.loads(client.get("/v1/info").body)
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    device = info["device"]
    return (
        f"Overcast {info['version']} on {len(os.sched_getaffinity(0))} cores of "
        f"{cpu[1] if cpu else platform.machine()}.\n"
        f"Device: {device['name']}, OpenGL {device['gl_version']}, {device['kernels']} kernels."
    )


def run_suite(name: str, plan: Plan) -> None:
    importlib.import_module(f"suite_{name}").run(plan)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--frames", type=int, default=5, help="timed frames in a slow row")
    parser.add_argument("--pictures", type=Path, help="a folder for both sides' pictures")
    args = parser.parse_args()
    if unknown := set(args.suites) - set(SUITES):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    if args.frames < 1:
        parser.error("--frames must be at least 1")

    print(describe_machine())
    print("Times are in ms, as median (worst). Ratios are of medians.", flush=True)
    failed = []
    for name in args.suites or SUITES:
        # Drake carries a VTK of its own, which must not meet the wheel's.
        process = multiprocessing.get_context("spawn").Process(
            target=run_suite, args=(name, Plan(args.frames, args.pictures))
        )
        process.start()
        process.join()
        if process.exitcode:
            print(f"The {name} suite failed.", file=sys.stderr)
            failed.append(name)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
