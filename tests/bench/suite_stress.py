"""Checks that the server stays bounded. It prints a table, and fails if a check does."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import scenes
import stress_crowd
import stress_growth
import stress_limits
import stress_soak
import uploads
from checks import ADDRESS_SPACE_GIB, CPU_SECONDS, Finding
from lean_client import Refusal
from plan import Plan
from results import Case
from tables import heading, line, number


def checks(is_quick: bool) -> Iterator[tuple[str, Callable[[], Finding]]]:
    for name, load in stress_growth.LOADS.items():
        yield f"growth from {name} to ten times", partial(stress_growth.check, load, is_quick)
    yield "soak", partial(stress_soak.check, is_quick)
    scene = scenes.tabletop()
    crowd = partial(stress_crowd.check, uploads.as_glb(scene), is_quick)
    yield f"crowd of {stress_crowd.CLIENTS} clients", crowd
    yield "every limit has a trial", stress_limits.check_that_all_are_tried
    for limit, (_, multiples) in stress_limits.TRIALS.items():
        for multiple in multiples:
            name = f"limit {stress_limits.flag_of(limit)}, {'above' if multiple > 1 else 'below'}"
            yield name, partial(stress_limits.check, limit, multiple, is_quick)


def run(plan: Plan) -> None:
    wanted = {
        name: check for name, check in checks(plan.quick) if plan.wants(Case("", "", name, ""))
    }
    if not wanted:
        return
    print(f"Each server has {ADDRESS_SPACE_GIB} GiB of address space and {CPU_SECONDS} s of CPU.")
    if plan.quick:
        print("This is a quick run, with smaller loads and limits.")
    print(f"\n{heading('Check', 'Outcome', 'Seconds', 'Peak MB', 'Passed')}", flush=True)
    failures = 0
    for name, check in wanted.items():
        start = time.perf_counter()
        try:
            outcome, peak, has_passed = check()
        except (Refusal, OSError, EOFError) as error:
            outcome, peak, has_passed = repr(error), 0, False
        cells = number(time.perf_counter() - start), f"{peak:,.0f}" if peak else ""
        print(line(name, outcome, *cells, "yes" if has_passed else "NO"), flush=True)
        failures += not has_passed
    if failures:
        raise RuntimeError(f"{failures} of {len(wanted)} checks failed")
