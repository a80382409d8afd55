"""A mock proxy, for the tests of the Python client, `overcast check` and the playground."""

import contextlib
import http.client
import http.server
import socket
import threading
from email.message import Message
from typing import Any


class Balancer(http.server.ThreadingHTTPServer):
    """Passes requests to its replicas in turn, after first giving out its `canned` replies.

    It serves them under `prefix`, which `url` includes, and nothing elsewhere.
    """

    def __init__(self, *replicas: str, prefix: str = "") -> None:
        super().__init__(("127.0.0.1", 0), Forwarder)
        self.url = f"http://127.0.0.1:{self.server_port}{prefix}"
        self.prefix = prefix
        self.replicas = list(replicas)
        self.canned: list[bytes] = []
        self.sends_chunks = False
        self.requests: list[tuple[str, Message]] = []
        self.connections: list[socket.socket] = []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def routes(self) -> list[str]:
        return [target.partition("?")[0] for target, _ in self.requests]

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()


class Forwarder(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Balancer

    def setup(self) -> None:
        super().setup()
        self.server.connections.append(self.connection)

    def handle(self) -> None:
        # Some tests cut the connection under it.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        balancer = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        balancer.requests.append((self.path, self.headers))
        if balancer.canned:
            self.wfile.write(balancer.canned.pop(0))
            self.close_connection = True
            return
        if not self.path.startswith(balancer.prefix):
            return self.send_error(404)
        path = self.path.removeprefix(balancer.prefix) or "/"
        replica = balancer.replicas[len(balancer.requests) % len(balancer.replicas)]
        address = replica.removeprefix("http://")
        with contextlib.closing(http.client.HTTPConnection(address)) as connection:
            try:
                connection.request(self.command, path, body, dict(self.headers))
            except ConnectionRefusedError:
                return self.send_error(502)
            reply = connection.getresponse()
            content = reply.read()
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name not in ("Connection", "Content-Length"):
                self.send_header(name, value)
        if balancer.sends_chunks:
            self.send_header("Transfer-Encoding", "chunked")
            content = b"%x\r\n%b\r\n0\r\n\r\n" % (len(content), content)
        else:
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass


def canned(status: int, headers: str = "", body: str = "") -> bytes:
    return f"HTTP/1.1 {status} X\r\n{headers}Content-Length: {len(body)}\r\n\r\n{body}".encode()
