"""HTTP over connections that stay open, with retries."""

import contextlib
import os
import random
import secrets
import ssl
import time
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from http.client import HTTPConnection, HTTPMessage, HTTPResponse, HTTPSConnection, IncompleteRead
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from .errors import read_error

LONGEST_WAIT_SECONDS = 30
CONNECTION_LOST = (ConnectionError, ssl.SSLEOFError)


class Body(NamedTuple):
    """In pieces, so that large files are sent without being joined first."""

    content_type: str
    pieces: Sequence[bytes]


def multipart(parts: Iterable[tuple[str, str, bytes]]) -> Body:
    """A form of each part's name, file name and content."""
    boundary, pieces = secrets.token_hex(16), []
    for name, filename, content in parts:
        disposition = f'form-data; name="{_escape(name)}"; filename="{_escape(filename)}"'
        head = f"\r\n--{boundary}\r\nContent-Disposition: {disposition}\r\n\r\n"
        pieces += [head.encode(), content]
    pieces.append(f"\r\n--{boundary}--\r\n".encode())
    return Body(f"multipart/form-data; boundary={boundary}", pieces)


def _escape(name: str) -> str:
    """As browsers do, for what would end the header early."""
    return name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")


class Reply(NamedTuple):
    status: int
    headers: HTTPMessage
    body: memoryview


class Transport:
    """Each request borrows a connection, so threads can share one transport."""

    def __init__(self, url: str, timeout: float, retries: int, headers: Mapping[str, str]) -> None:
        self._url = urlsplit(url)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"expected a URL such as http://127.0.0.1:8000, not {url!r}")
        self._timeout = timeout
        self._retries = retries
        self._headers = {**headers, "Accept": "application/x-tar, application/json;q=0.5"}
        # By process, because a forked child must not talk over its parent's sockets.
        self._idle: dict[int, list[HTTPConnection]] = {}

    def request(self, method: str, target: str, body: Body | None = None) -> Reply:
        reply = self._send(method, target, body)
        for _ in range(self._retries):
            if reply.status != HTTPStatus.SERVICE_UNAVAILABLE:
                break
            time.sleep(_seconds_to_wait(reply.headers))
            reply = self._send(method, target, body)
        if reply.status != HTTPStatus.OK:
            raise read_error(reply.status, bytes(reply.body))
        return reply

    def close(self) -> None:
        for connection in self._idle.pop(os.getpid(), []):
            connection.close()

    def _send(self, method: str, target: str, body: Body | None) -> Reply:
        # The server may have closed an idle connection. Every route is safe to repeat.
        if connection := self._borrow():
            with contextlib.suppress(*CONNECTION_LOST):
                return self._exchange(connection, method, target, body)
        # http.client sets TCP_NODELAY when it connects.
        kind = HTTPSConnection if self._url.scheme == "https" else HTTPConnection
        return self._exchange(kind(self._url.netloc, timeout=self._timeout), method, target, body)

    def _borrow(self) -> HTTPConnection | None:
        try:
            return self._idle[os.getpid()].pop()
        except LookupError:
            return None

    def _exchange(
        self, connection: HTTPConnection, method: str, target: str, body: Body | None
    ) -> Reply:
        headers = dict(self._headers)
        if body:
            headers["Content-Type"] = body.content_type
            headers["Content-Length"] = str(sum(map(len, body.pieces)))
        target = self._url.path.rstrip("/") + target
        try:
            if connection.sock is None:
                connection.connect()
            # A server that refuses an upload hangs up on it, and its reply says why.
            with contextlib.suppress(*CONNECTION_LOST):
                connection.request(method, target, body.pieces if body else None, headers)
            with connection.getresponse() as response:
                reply = Reply(response.status, response.headers, _read_body(response))
        except BaseException:
            connection.close()
            raise
        self._idle.setdefault(os.getpid(), []).append(connection)
        return reply


def _read_body(response: HTTPResponse) -> memoryview:
    """Reads straight into the memory that the caller's arrays will use."""
    if response.length is None:
        try:
            return memoryview(bytearray(response.read()))
        except IncompleteRead as error:
            raise ConnectionError("the connection closed in the middle of a reply") from error
    body = np.empty(response.length, np.uint8).data
    if response.readinto(body) < len(body):
        raise ConnectionError("the connection closed in the middle of a reply")
    return body


def _seconds_to_wait(headers: HTTPMessage) -> float:
    asked = headers.get("Retry-After", "")
    seconds = int(asked) if asked.isdecimal() else 1
    # Clients that were refused together should not return together. The system's generator
    # leaves a simulation's seeded one alone.
    return min(seconds * random.SystemRandom().uniform(1, 1.25), LONGEST_WAIT_SECONDS)
