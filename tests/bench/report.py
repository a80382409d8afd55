"""Turns rows into Markdown."""

from collections import defaultdict
from collections.abc import Sequence

from results import Row, Timing
from tables import number, table
from targets import judged

# Beside a peer whose figures stand in the row above.
DITTO = "″"


def times(timing: Timing) -> str:
    return f"{number(timing.median_ms)} ({number(timing.p99_ms)}; {timing.frames})"


def megabytes(timing: Timing) -> str:
    return f"{timing.peak_megabytes:,.0f}" if timing.peak_megabytes else ""


def progress_line(row: Row) -> str:
    pieces = [f"{name} {number(value)}" for name, value in row.figures.items()]
    if ours := row.ours:
        stages = ", ".join(f"{name} {number(value)}" for name, value in ours.stages_ms.items())
        rate = f", {number(ours.frames_a_second)} a second" if row.case.clients > 1 else ""
        ratios = [f"{row.ratio(peer):.2f}x {peer}" for peer in row.peers]
        pieces = [f"{times(ours)} ms{rate}", *ratios, *pieces, stages and f"[{stages}]"]
    return f"{row.case}: {'  '.join(pieces)}"


def targets_table(rows: Sequence[Row]) -> str:
    lines = []
    for target, covered in judged(rows):
        bound = f"{'at most ' if target.is_ceiling else ''}{target.bound:g}{target.unit}"
        cells = {"Measure": target.name, "Target": bound, "Worst": "", "Met": "not measured"}
        if covered:
            worst, met = target.worst(covered), sum(map(target.is_met, covered))
            share = f", in {met} of {len(covered)} rows" if met else ""
            cells["Worst"] = f"{number(target.measure(worst))}{target.unit}"
            cells["Met"] = "yes" if met == len(covered) else f"partly{share}" if met else "no"
            cells["Worst row"] = str(worst.case)
        lines.append(cells)
    return table(lines)


def cells_of(row: Row, above: Row | None) -> dict[str, str]:
    case, is_crowd = row.case, row.case.clients > 1
    cells = {"Scene": case.scene, "Size": case.size, "Work": case.work, "Sent as": case.interface}
    if is_crowd:
        cells["Clients"] = str(case.clients)
    if row.ours:
        cells |= {"Overcast, ms": times(row.ours), "MB": megabytes(row.ours)}
        cells["Frames a second"] = number(row.ours.frames_a_second) if is_crowd else ""
    if row.peers:
        name = row.fastest_peer
        theirs, is_repeat = row.peers[name], above is not None and above.peers == row.peers
        speed = {"Its rate": number(theirs.frames_a_second)}
        if not is_crowd:
            speed = {"Its ms": times(theirs), "Its MB": megabytes(theirs)}
        cells["Fastest peer"] = name
        cells |= {key: DITTO if is_repeat and text else text for key, text in speed.items()}
        cells["Ratio"] = f"{number(row.ratio(name))}x"
        others = (f"{number(row.ratio(peer))}x {peer}" for peer in row.peers if peer != name)
        cells["Other peer"] = ", ".join(others)
    return cells | {name: number(value) for name, value in row.figures.items()}


def report(rows: Sequence[Row]) -> str:
    sections: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        sections["Many clients" if row.case.clients > 1 else row.table].append(row)
    pieces = ["### Targets", targets_table(rows)]
    for title, members in sections.items():
        pairs = zip(members, [None, *members], strict=False)
        pieces += [f"### {title}", table([cells_of(row, above) for row, above in pairs])]
    return "\n\n".join(pieces)
