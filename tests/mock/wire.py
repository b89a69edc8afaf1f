"""Hand-made SimpleDB requests, for saying things that no SDK will."""

import base64
import hmac
import http.client
import socket
import time
import unittest
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any, Callable, Dict, List, Mapping, Optional, Tuple, Union
from urllib.parse import quote, urlencode, urlsplit
from xml.etree import ElementTree

from mock_process import PATIENCE_S, MockProcess

FORM = "application/x-www-form-urlencoded; charset=utf-8"

Params = Mapping[str, Union[str, bytes, None]]
Pair = Tuple[str, str]


def utc(offset_s: float = 0) -> str:
    """The time `offset_s` from now, with milliseconds and no zone."""
    moment = datetime.fromtimestamp(time.time() + offset_s, timezone.utc)
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds")


def attributes(*pairs: Tuple[Optional[str], ...], prefix: str = "") -> Params:
    """Parameters for (name[, value[, replace]]) tuples."""
    return {f"{prefix}Attribute.{number}.{field}": text
            for number, pair in enumerate(pairs, 1)
            for field, text in zip(("Name", "Value", "Replace"), pair)}


def batch(*items: Tuple[str, List[Tuple[str, ...]]]) -> Params:
    """Parameters for (item name, pairs) tuples."""
    params: Dict[str, Union[str, bytes, None]] = {}
    for number, (name, pairs) in enumerate(items, 1):
        params[f"Item.{number}.ItemName"] = name
        params.update(attributes(*pairs, prefix=f"Item.{number}."))
    return params


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def all(self, tag: str) -> List[ElementTree.Element]:
        return ElementTree.fromstring(self.body).findall(f".//{{*}}{tag}")

    def text(self, tag: str) -> Optional[str]:
        found = self.all(tag)
        return found[0].text if found else None

    def pairs(self) -> List[Pair]:
        return [(name.text or "", value.text or "") for name, value in self.all("Attribute")]

    def item_names(self) -> List[str]:
        return [item[0].text or "" for item in self.all("Item")]


def read_reply(line: socket.socket) -> Reply:
    with http.client.HTTPResponse(line) as response:
        response.begin()
        return Reply(response.status, response.headers, response.read())


class Client:
    """One connection. A parameter whose value is None is left out."""

    def __init__(self, url: str) -> None:
        self.host = urlsplit(url).netloc
        self.port = int(self.host.rsplit(":", 1)[1])
        self.connection = http.client.HTTPConnection(self.host, timeout=PATIENCE_S)

    def sign(self, action: Optional[str], params: Params, method: str = "POST",
             host: Optional[str] = None, secret: str = "test", algorithm: str = "sha256") -> str:
        """The signed form: unsorted, and with spaces as "+", unlike the text that is signed."""
        given: Params = {
            "Version": "2009-04-15", "Action": action, "AWSAccessKeyId": "test",
            "SignatureVersion": "2", "SignatureMethod": "HmacSHA256", "Timestamp": utc() + "Z",
            **params}
        sent = {name: value for name, value in given.items() if value is not None}
        canonical = "&".join(f"{quote(name, safe='')}={quote(sent[name], safe='')}"
                             for name in sorted(sent))
        text = f"{method}\n{host or self.host}\n/\n{canonical}"
        digest = hmac.digest(secret.encode(), text.encode(), algorithm)
        return urlencode({"Signature": base64.b64encode(digest), **sent})

    def send(self, body: Optional[str], method: str = "POST", path: str = "/",
             headers: Optional[Mapping[str, str]] = None) -> Reply:
        try:
            self.connection.request(method, path, body, {"Content-Type": FORM, **(headers or {})})
            response = self.connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        except (OSError, http.client.HTTPException):
            self.connection.close()
            raise

    def call(self, action: Optional[str], params: Optional[Params] = None) -> Reply:
        return self.send(self.sign(action, params or {}))

    def request_bytes(self, action: str, params: Optional[Params] = None) -> bytes:
        """A whole signed request, for a raw socket."""
        form = self.sign(action, params or {})
        return (f"POST / HTTP/1.1\r\nHost: {self.host}\r\nContent-Type: {FORM}\r\n"
                f"Content-Length: {len(form)}\r\n\r\n{form}").encode()

    def raw_socket(self) -> socket.socket:
        return socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE_S)


class MockTest(unittest.TestCase):
    """Gives each test a server of its own, with an empty domain "abc"."""

    def setUp(self) -> None:
        self.start()

    def connect(self, *flags: str) -> None:
        self.mock = MockProcess(*flags).__enter__()
        self.addCleanup(self.mock.__exit__)
        self.client = Client(self.mock.url)
        self.addCleanup(self.client.connection.close)

    def start(self, *flags: str) -> None:
        self.connect(*flags)
        self.ok(self.call("CreateDomain"))

    def call(self, action: str, params: Optional[Params] = None) -> Reply:
        return self.client.call(action, {"DomainName": "abc", **(params or {})})

    def put(self, item: str, *pairs: Tuple[Optional[str], ...]) -> Reply:
        return self.call("PutAttributes", {"ItemName": item, **attributes(*pairs)})

    def delete(self, item: str, *pairs: Tuple[Optional[str], ...]) -> Reply:
        return self.call("DeleteAttributes", {"ItemName": item, **attributes(*pairs)})

    def get(self, item: str) -> List[Pair]:
        return self.ok(self.call("GetAttributes", {"ItemName": item})).pairs()

    def select(self, expression: str, token: Optional[str] = None) -> Reply:
        return self.client.call("Select", {"SelectExpression": expression, "NextToken": token})

    def totals(self) -> List[int]:
        """The count and bytes of items, of distinct names and of values."""
        result = self.ok(self.call("DomainMetadata")).all("DomainMetadataResult")[0]
        return [int(field.text or "") for field in result][:6]

    def set(self, name: str, value: object) -> None:
        self.mock.control("POST", "settings", {name: value})

    def log(self) -> List[Dict[str, Any]]:
        return list(self.mock.control("GET", "log")["requests"])

    def wait_until(self, has_happened: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not has_happened():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def ok(self, reply: Reply) -> Reply:
        self.assertEqual(reply.status, 200, reply.body)
        return reply

    def refused(self, reply: Reply, status: int, code: str) -> Reply:
        self.assertEqual((reply.status, reply.text("Code")), (status, code), reply.body[:500])
        return reply
