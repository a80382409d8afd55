"""The exception for a request that the server refused."""

import json
from collections.abc import Sequence


class OvercastError(Exception):
    """`path` is the key at fault, and `ids` are the assets that an `unknown_asset` lacks."""

    def __init__(
        self, status: int, code: str, message: str, path: str | None = None, ids: Sequence[str] = ()
    ) -> None:
        # With every argument here, it can be pickled out of a worker process.
        super().__init__(status, code, message, path, ids)
        self.status = status
        self.code = code
        self.message = message
        self.path = path
        self.ids = tuple(ids)

    def __str__(self) -> str:
        return f"{self.message} ({self.status} {self.code})"


def read_error(status: int, body: bytes) -> OvercastError:
    try:
        error = json.loads(body)["error"]
        return OvercastError(
            status, error["code"], error["message"], error.get("path"), error.get("ids", ())
        )
    except (ValueError, LookupError, TypeError):
        # A proxy wrote this reply.
        return OvercastError(status, "http_error", body[:500].decode(errors="replace"))
