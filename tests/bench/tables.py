"""Writes Markdown tables."""

import re
from collections.abc import Mapping, Sequence


def number(value: float) -> str:
    """Three significant digits, or a whole number."""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def line(*cells: str) -> str:
    """A cell may hold a file's name, which stays text."""
    return "| " + " | ".join(re.sub(r"([|<*\[\\`])", r"\\\1", cell) for cell in cells) + " |"


def heading(*columns: str) -> str:
    return f"{line(*columns)}\n{'|---' * len(columns)}|"


def table(rows: Sequence[Mapping[str, str]]) -> str:
    """Each row maps headings to cells. A column that would be empty is left out."""
    columns = [
        name for name in {k: 0 for row in rows for k in row} if any(r.get(name) for r in rows)
    ]
    lines = [line(*(row.get(name, "") for name in columns)) for row in rows]
    return "\n".join([heading(*columns), *lines])
