"""An HTTP client on a bare socket, since its own time counts against the server."""

import contextlib
import json
import re
import socket
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode, urlsplit

TIMEOUT_SECONDS = 150
BOUNDARY = "overcast-benchmark-5c1f0e7d9b3a4862"

Options = dict[str, Any]
# Content-Type and body.
Upload = tuple[str, bytes]


def glb_upload(glb: bytes) -> Upload:
    return "model/gltf-binary", glb


def json_upload(document: Mapping[str, Any]) -> Upload:
    return "application/json", json.dumps(document).encode()


def multipart_upload(scene: bytes, side_files: Mapping[str, bytes]) -> Upload:
    parts = [(f'name="{name}"; filename="{name}"', data) for name, data in side_files.items()]
    return form_upload([('name="scene"', scene), *parts])


def form_upload(parts: Sequence[tuple[str, bytes]]) -> Upload:
    """Each part is the parameters of its Content-Disposition, and its content."""
    pieces = []
    for names, data in parts:
        head = f"--{BOUNDARY}\r\nContent-Disposition: form-data; {names}\r\n\r\n"
        pieces += [head.encode(), data, b"\r\n"]
    pieces.append(f"--{BOUNDARY}--\r\n".encode())
    return f"multipart/form-data; boundary={BOUNDARY}", b"".join(pieces)


def as_words(options: Options) -> dict[str, str]:
    """Options as a query or a command line spells them."""

    def word(value: Any) -> str:
        if isinstance(value, tuple):
            return ",".join(map(str, value))
        return value if isinstance(value, str) else json.dumps(value)

    return {key: word(value) for key, value in options.items()}


@dataclass(frozen=True)
class Reply:
    body: bytes
    seconds: float
    # Milliseconds, from the Server-Timing header.
    stages: Mapping[str, float]


class Refusal(Exception):
    def __init__(self, status: int, body: bytes) -> None:
        self.status, self.text = status, body[:500].decode(errors="replace")
        super().__init__(f"{status}: {self.text}")


class Client:
    """One connection, kept alive. Any status but 200 raises a Refusal."""

    def __init__(self, url: str) -> None:
        self.address = urlsplit(url)
        self.socket: socket.socket | None = None
        self.asked_at = 0.0

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        if self.socket:
            self.socket.close()

    def get(self, route: str) -> Reply:
        self._send_head(f"GET {route} HTTP/1.1\r\n", 0)
        return self.receive()

    def post(self, route: str, upload: Upload, options: Options | None = None) -> Reply:
        self.begin_post(route, upload, options)
        self.send(upload[1])
        return self.receive()

    def add_asset(self, upload: Upload) -> str:
        return json.loads(self.post("/v1/assets", upload).body)["id"]

    def begin_post(self, route: str, upload: Upload, options: Options | None = None) -> None:
        """Leaves the body to `send`."""
        content_type, body = upload
        query = f"?{urlencode(as_words(options))}" if options else ""
        self._send_head(
            f"POST {route}{query} HTTP/1.1\r\n"
            f"Content-Type: {content_type}\r\nContent-Length: {len(body)}\r\n",
            socket.MSG_MORE,
        )

    def _send_head(self, head: str, flags: int) -> None:
        self.asked_at = time.perf_counter()
        if not self.socket:  # Connecting is part of the first reply's time.
            place = (self.address.hostname, self.address.port or 80)
            self.socket = socket.create_connection(place, TIMEOUT_SECONDS)
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send(f"{head}Host: {self.address.netloc}\r\n\r\n".encode(), flags)

    def send(self, data: bytes | memoryview, flags: int = 0) -> None:
        assert self.socket
        with contextlib.suppress(ConnectionError):  # A refusal need not wait for the body.
            self.socket.sendall(data, flags)

    def receive(self) -> Reply:
        assert self.socket
        with self.socket.makefile("rb") as stream:
            status = stream.readline().decode().strip()
            headers = {}
            while line := stream.readline().decode().strip():
                name, _, value = line.partition(":")
                headers[name.lower()] = value.strip()
            size = int(headers.get("content-length", 0))
            content = stream.read(size)
        seconds = time.perf_counter() - self.asked_at
        if not status or len(content) != size:
            raise ConnectionError("the reply was cut short")
        if (code := int(status.split()[1])) != 200:
            raise Refusal(code, content)
        stages = re.findall(r"(\w+);dur=([\d.]+)", headers.get("server-timing", ""))
        return Reply(content, seconds, {name: float(value) for name, value in stages})


def post_once(url: str, route: str, upload: Upload, options: Options | None = None) -> Reply:
    """On a new connection, as Drake does."""
    with Client(url) as client:
        return client.post(route, upload, options)
