"""Times Overcast beside its peers, and prints Markdown tables.

A word is a suite, or must be in a row's name: `frames tabletop 1080 no-ao`. Without suites, all
but `stress` run. Rows are merged into bench.json beside the program, and a run with no words
starts that file afresh. The word `report` prints it, and `publish` writes it into docs/.
"""

import argparse
import hashlib
import importlib
import signal
import sys
import time
import traceback
from pathlib import Path

from plan import Plan
from publish import describe_setting, publish
from report import report
from results import Results
from running import PROGRAM, ROOT

# Each has run(plan). The main one comes first.
SUITES = sorted(
    (file.stem.removeprefix("suite_") for file in Path(__file__).parent.glob("suite_*.py")),
    key=lambda name: (name != "frames", name),
)
MATRIX = [name for name in SUITES if name != "stress"]
BUDGET_SECONDS, QUICK_BUDGET_SECONDS = 2.0, 0.001


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"suites: {', '.join(SUITES)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD")
    add("--list", action="store_true", help="only name the rows")
    add("--quick", action="store_true", help="a frame or so a row, kept in bench-quick.json")
    add("--loop", type=float, metavar="SECONDS", help="the time for each side of a row (2)")
    add("--only-ours", action="store_true", help="for profiling: no peers, and nothing is kept")
    add("--url", help="with --only-ours, a server that is already running")
    add("--model", type=Path, action="append", default=[], help="a further model for the table")
    add("--seed", type=int, default=2, help="chooses two models of the corpus")
    add("--pictures", type=Path, metavar="FOLDER", help="keep each side's pictures")
    args = parser.parse_intermixed_args()
    if args.loop is not None and args.loop <= 0:
        parser.error("--loop must be above 0")
    if args.url and not args.only_ours:
        parser.error("--url needs --only-ours")
    if missing := [str(file) for file in args.model if not file.is_file()]:
        parser.error(f"no such model: {', '.join(missing)}")
    return args


def run_suites(plan: Plan, names: list[str]) -> list[str]:
    """The names of those that failed."""
    failed = []
    for name in names:
        start, count = time.perf_counter(), len(plan.rows)
        try:
            importlib.import_module(f"suite_{name}").run(plan)
        except Exception:
            traceback.print_exc()
            failed.append(name)
        if len(plan.rows) > count:
            print(f"The {name} suite took {time.perf_counter() - start:.0f} s.\n", flush=True)
    return failed


def measure(args: argparse.Namespace, results: Results) -> str | None:
    # Each peer's process imports this file, and must not carry a mesh library.
    from scenes import untuned_models

    suites = [word for word in args.words if word in SUITES]
    is_kept = not (args.only_ours or args.list or suites == ["stress"])
    if is_kept:
        setting = describe_setting()
        program = hashlib.sha256(PROGRAM.read_bytes()).hexdigest()
        if not args.words or (setting, program) != (results.setting, results.program):
            results.setting, results.program, results.rows = setting, program, {}
        print(f"{setting}\nTimes are: median (99th percentile; frames).\n", flush=True)
    plan = Plan(
        words=[word for word in args.words if word not in SUITES],
        budget=args.loop or (QUICK_BUDGET_SECONDS if args.quick else BUDGET_SECONDS),
        quick=args.quick,
        only_lists=args.list,
        only_ours=args.only_ours,
        url=args.url,
        models=[*untuned_models(args.seed), *args.model],
        pictures=args.pictures,
        results=results if is_kept else None,
    )
    failed = run_suites(plan, suites or MATRIX)
    if is_kept and plan.rows:
        print(report(plan.rows))
    if failed:
        return f"These suites failed: {', '.join(failed)}."
    return None if plan.matches else "No row has all those words; --list names the rows."


def main() -> str | None:
    """What went wrong, if anything."""
    args = read_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that our servers end with us.
    results = Results(PROGRAM.with_name("bench-quick.json" if args.quick else "bench.json"))
    if args.words not in (["report"], ["publish"]):
        return measure(args, results)
    if not any(row.peers for row in results.rows.values()):
        return f"{results.file} holds no row beside a peer: run the benchmark first."
    if args.words == ["report"]:
        print(f"{results.setting}\n\n{report(list(results.rows.values()))}")
    elif args.quick:
        return "A quick run is too rough to publish."
    else:
        publish(results, ROOT / "docs")
    return None


if __name__ == "__main__":
    sys.exit(main())
