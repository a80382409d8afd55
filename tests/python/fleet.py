"""Replicas behind a real HAProxy that runs the shipped config, all on loopback."""

import contextlib
import os
import socket
import socketserver
import struct
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from running import PROGRAM, ROOT

TOKEN = "only-for-these-tests"
HOSTS = ("127.0.0.2", "127.0.0.3")


class Replica(NamedTuple):
    address: str
    process: "subprocess.Popen[str]"
    log: Path


class Reply(NamedTuple):
    status: int
    body: bytes
    request_id: str | None


def wait_until(is_true: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not is_true():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def send(to: HTTPConnection | str, method: str, target: str, body: bytes | None = None) -> Reply:
    """Tries once, where the client would hide a lost request by sending it again."""
    if isinstance(to, str):
        with contextlib.closing(HTTPConnection(to, timeout=60)) as connection:
            return send(connection, method, target, body)
    to.request(method, target, body, {"Authorization": f"Bearer {TOKEN}"})
    response = to.getresponse()
    return Reply(response.status, response.read(), response.getheader("X-Request-Id"))


class NameServer(socketserver.BaseRequestHandler):
    """Gives every name both hosts, as Docker does for a service with two replicas."""

    def handle(self) -> None:
        query, channel = self.request
        question = query[12 : query.index(0, 12) + 5]
        hosts = HOSTS if question.endswith(b"\0\1\0\1") else ()
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(hosts), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, 1, 1, 600, 4)
        answers = b"".join(record + socket.inet_aton(host) for host in hosts)
        channel.sendto(header + question + answers, self.client_address)


class Fleet(contextlib.ExitStack):
    """Whatever it starts ends with it."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.assets = folder / "assets"
        self.proxy_log = folder / "haproxy.log"
        self.address = f"127.0.0.1:{free_port()}"
        self._port = free_port()

    def start_replica(self, index: int, *flags: str, wrapper: Sequence[str] = ()) -> Replica:
        address, log = f"{HOSTS[index]}:{self._port}", self.folder / f"replica-{index}.log"
        command = [*wrapper, str(PROGRAM), "serve", "--listen", address, "--workers", "1", *flags]
        variables = {"OVERCAST_TOKEN": TOKEN, "OVERCAST_ASSET_DIR": str(self.assets)}
        process = self._start(command, variables, log, stdout=subprocess.PIPE)
        if not process.stdout or not process.stdout.readline().startswith("listening on "):
            raise RuntimeError(log.read_text())
        return Replica(address, process, log)

    def start_proxy(self, **variables: str) -> None:
        variables |= {
            "PROXY_LISTEN": self.address,
            "PROXY_REPLICAS": f"overcast:{self._port}",
            "PROXY_DNS": f"127.0.0.1:{self.enter_context(_name_server())}",
        }
        command = ["haproxy", "-db", "-f", str(ROOT / "docker/haproxy.cfg")]
        process = self._start(command, variables, self.proxy_log)

        def has_found_both() -> bool:
            if process.poll() is not None:
                raise RuntimeError(self.proxy_log.read_text())
            return all(f"to {host} " in self.proxy_log.read_text() for host in HOSTS)

        wait_until(has_found_both)

    def _start(
        self, command: list[str], variables: dict[str, str], log: Path, stdout: int | None = None
    ) -> "subprocess.Popen[str]":
        with log.open("a") as file:
            process = subprocess.Popen(
                command, env=os.environ | variables, stdout=stdout or file, stderr=file, text=True
            )
        self.enter_context(process)
        self.callback(process.kill)
        return process


@contextlib.contextmanager
def _name_server() -> Iterator[int]:
    with socketserver.UDPServer(("127.0.0.1", 0), NameServer) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
