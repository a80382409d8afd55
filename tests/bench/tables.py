"""Prints Markdown, a row as soon as it is measured."""

from collections.abc import Sequence
from statistics import median


def paragraph(text: str) -> None:
    print(f"\n{text}", flush=True)


def table(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|", flush=True)


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def milliseconds(seconds: Sequence[float]) -> str:
    digits = 2 if median(seconds) < 0.01 else 1 if median(seconds) < 0.1 else 0
    return f"{1e3 * median(seconds):.{digits}f} ({1e3 * max(seconds):.{digits}f})"


def versus(ours: Sequence[float], theirs: Sequence[float]) -> tuple[str, str, str]:
    """Three cells: our time, the peer's, and how many times faster we are."""
    return milliseconds(ours), milliseconds(theirs), f"{median(theirs) / median(ours):.1f}x"
