"""A loopback proxy that makes the mock misbehave, in a way that a test gives as a function."""

import base64
import hmac
import socket
import socketserver
import threading
from dataclasses import dataclass
from typing import Callable, Dict, Optional, Protocol, Tuple
from urllib.parse import parse_qsl, quote, urlsplit

Request = Dict[str, str]  # its parameters


@dataclass
class Reply:
    status: int
    body: bytes
    date: Optional[str] = None


# Sends a request to the mock, signed anew if it is not the one that came.
Forward = Callable[[Request], Reply]
Distortion = Callable[[Request, Forward], Reply]


class Stream(Protocol):
    def readline(self) -> bytes: ...
    def read(self, size: int, /) -> bytes: ...


def refusal(status: int, code: str) -> Reply:
    return Reply(status, f"<Response><Errors><Error><Code>{code}</Code><Message>by the proxy"
                         "</Message></Error></Errors><RequestID>1</RequestID></Response>".encode())


def read_message(stream: Stream) -> Tuple[str, Dict[str, str], bytes]:
    """The first line, which is empty at the end, the headers and the body. http.server would take
    most of a test's time over this."""
    first = stream.readline().decode()
    headers = {}
    while line := stream.readline().decode().strip():
        name, value = line.split(":", 1)
        headers[name.lower()] = value.strip()
    body = stream.read(int(headers.get("content-length", 0)))
    while "transfer-encoding" in headers:
        size = int(stream.readline(), 16)
        body += stream.read(size + 2)[:size]
        if size == 0:
            break
    return first, headers, body


def sign(request: Request, host: str, secret: str) -> bytes:
    form = "&".join(f"{quote(name, safe='')}={quote(request[name], safe='')}"
                    for name in sorted(request) if name != "Signature")
    digest = hmac.digest(secret.encode(), f"POST\n{host}\n/\n{form}".encode(), "sha256")
    return f"{form}&Signature={quote(base64.b64encode(digest), safe='')}".encode()


class Connection(socketserver.StreamRequestHandler):
    server: "DistortingProxy"

    def handle(self) -> None:
        with socket.create_connection(self.server.upstream) as self.line, \
                self.line.makefile("rb") as self.replies:
            while self.serve_request():
                pass

    def serve_request(self) -> bool:
        first, self.headers, self.body = read_message(self.rfile)
        if not first:
            return False
        self.came = dict(parse_qsl(self.body.decode(), keep_blank_values=True))
        reply = self.server.distort(dict(self.came), self.forward)
        date = f"Date: {reply.date}\r\n" if reply.date else ""
        self.wfile.write(f"HTTP/1.1 {reply.status} -\r\n{date}Content-Length: {len(reply.body)}"
                         "\r\n\r\n".encode() + reply.body)
        return True

    def forward(self, request: Request) -> Reply:
        host = self.headers["host"]
        body = self.body if request == self.came else sign(request, host, self.server.secret)
        self.line.sendall(f"POST / HTTP/1.1\r\nHost: {host}\r\nContent-Length: {len(body)}\r\n"
                          f"Content-Type: {self.headers['content-type']}\r\n\r\n".encode() + body)
        first, headers, answer = read_message(self.replies)
        return Reply(int(first.split()[1]), answer, headers["date"])


class DistortingProxy(socketserver.ThreadingTCPServer):
    """Serves at `url` for the length of a `with` block. `secret` is that of the client's key."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, mock_url: str, secret: str, distort: Distortion) -> None:
        super().__init__(("127.0.0.1", 0), Connection)
        self.upstream = ("127.0.0.1", urlsplit(mock_url).port or 0)
        self.secret = secret
        self.distort = distort
        self.url = f"http://127.0.0.1:{self.server_address[1]}"

    def __enter__(self) -> "DistortingProxy":
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.shutdown()
        self.server_close()
