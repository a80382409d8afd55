"""Makes sides of our server, of commands, and of peers in processes of their own."""

import base64
import importlib
import itertools
import json
import multiprocessing
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from lean_client import Client, Reply
from plan import Plan
from timing import Frame, Side
from usage import peak_megabytes

BURSTS = 3

# Asks for the frame of that number on a connection.
Ask = Callable[[Client, int], Reply]
# Uploads what a row needs beforehand.
Prepare = Callable[[Client], Ask]


def pictures_in(body: bytes) -> dict[str, bytes]:
    if body.startswith(b"\x89PNG"):
        return {"image": body}
    reply = json.loads(body) if body.startswith(b"{") else {}
    return {
        f"{camera} {buffer}": base64.b64decode(image)
        for camera, view in reply.get("cameras", {"": reply}).items()
        for buffer, image in view.get("images", {}).items()
    }


@contextmanager
def served(plan: Plan, prepare: Prepare, clients: int = 1) -> Iterator[Side]:
    """Our server. Many clients are threads, which spend nearly all their time waiting."""
    with plan.server() as server, ExitStack() as stack:
        connections = [stack.enter_context(Client(server.url)) for _ in range(clients)]
        threads = stack.enter_context(ThreadPoolExecutor(clients))
        ask = prepare(connections[0])
        numbers = itertools.count()
        if plan.only_ours and server.pid:
            print(f"The server is process {server.pid}.", flush=True)

        def one_frame(frame: int) -> list[Frame]:
            reply = ask(connections[0], frame)
            return [Frame(reply.seconds, reply.stages)]

        def burst(_: int) -> list[Frame]:
            def keep_asking(client: Client) -> list[Reply]:
                replies = [ask(client, next(numbers))]
                while time.perf_counter() < start + plan.budget / BURSTS:
                    replies.append(ask(client, next(numbers)))
                return replies

            start = time.perf_counter()
            replies = list(itertools.chain(*threads.map(keep_asking, connections)))
            share = (time.perf_counter() - start) / len(replies)
            return [Frame(reply.seconds, reply.stages, share) for reply in replies]

        yield Side(
            burst if clients > 1 else one_frame,
            lambda: peak_megabytes(server.pid) if server.pid else None,
            lambda: pictures_in(ask(connections[0], 0).body),
        )


@contextmanager
def command(words: Sequence[str | Path], picture: Path | None = None) -> Iterator[Side]:
    """A new process for each frame."""

    def turn(_: int) -> list[Frame]:
        start = time.perf_counter()
        result = subprocess.run(words, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(f"{words[0]} failed: {result.stderr}")
        return [Frame(time.perf_counter() - start)]

    yield Side(turn, pictures=lambda: {"image": picture.read_bytes()} if picture else {})


def serve_peer(name: str, arguments: Sequence[Any], pipe: Connection) -> None:
    module, _, maker = name.partition(".")
    renderer = getattr(importlib.import_module(module), maker)(*arguments)
    pipe.send("ready")
    while True:
        method, frame = pipe.recv()
        if hasattr(renderer, "unload"):
            renderer.unload()
        start = time.perf_counter()
        result = getattr(renderer, method)(frame)
        pipe.send(time.perf_counter() - start if method == "draw" else result)


@contextmanager
def peer(name: str, *arguments: Any) -> Iterator[Side]:
    """Runs MODULE.CLASS(*arguments), which has draw(frame) and png(frame), and times itself.

    Its unload(), if it has one, runs untimed before each frame.
    In its own process its memory can be read, and Drake's VTK never meets the wheel's.
    """
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    process = context.Process(target=serve_peer, args=(name, arguments, far_end), daemon=True)
    process.start()
    far_end.close()  # So that the peer's failure ends our wait.

    def call(method: str, frame: int) -> Any:
        pipe.send((method, frame))
        return pipe.recv()

    try:
        pipe.recv()
        yield Side(
            lambda frame: [Frame(call("draw", frame))],
            lambda: peak_megabytes(process.pid or 0),
            lambda: {"image": call("png", 0)},
        )
    finally:
        process.kill()
        process.join()
