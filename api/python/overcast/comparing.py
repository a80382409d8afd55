"""The request and the reply of a comparison."""

import base64
import json
import os
from dataclasses import dataclass, field, fields
from pathlib import Path
from urllib.parse import quote

from .transport import Body, Reply, multipart
from .uploads import Source


@dataclass(frozen=True)
class Comparison:
    """The measures are None when the images differ in size or kind."""

    match: bool
    reason: str | None
    kind: str
    differing_pixels: int | None
    outliers: int | None
    largest_spot: int | None
    max_error: int | None
    rmse: float | None
    flip_mean: float | None
    heatmap: bytes | None = field(repr=False)
    """A PNG file."""

    def __bool__(self) -> bool:
        """So that `assert client.compare(...)` can fail."""
        return self.match


def comparison_body(expected: Source, actual: Source) -> Body:
    return multipart([_part("expected", expected), _part("actual", actual)])


def _part(name: str, file: Source) -> tuple[str, str, bytes]:
    if isinstance(file, bytes):
        return name, "", file
    return name, quote(os.fsencode(Path(file).name), " "), Path(file).read_bytes()


def read_comparison(reply: Reply) -> Comparison:
    found = json.loads(bytes(reply.body))
    found["heatmap"] = found["heatmap"] and base64.b64decode(found["heatmap"])
    return Comparison(**{each.name: found.get(each.name) for each in fields(Comparison)})
