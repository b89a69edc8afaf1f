"""A mock that misbehaves in every way that a table must survive, by amounts drawn from a seed."""

import base64
import contextlib
import hmac
import http.client
import random
import re
import time
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from processes import PATIENCE_S, Server

LATE_MS = 4000  # well past lease and margin, so that only Expires can stop such a write
FAULTS = {"500": 0.01, "503": 0.02, "drop-request": 0.01,
          "drop-reply": 0.015, "truncate": 0.01, "late": 0.03}
FIRST_REQUEST = "first"


class Weather(Server):
    started: tuple[int, int]  # the log's clock began between these two times

    def __init__(self, chance: random.Random) -> None:
        self._skew_ms = chance.randint(-3_600_000, 3_600_000)
        self._settings = {"stale-ms": 3000, "page-items": chance.choice([10, 25, 60]),
                          "latency-ms": chance.choice([0, 5, 20]), "create-ms": 200,
                          "write-rate": chance.choice([0, 0, 60])}
        super().__init__(f"--seed={chance.getrandbits(32)}", f"--clock-skew-ms={self._skew_ms}",
                         f"--late-ms={LATE_MS}", "--expires-tolerance-ms=50")

    def __enter__(self) -> "Weather":
        before = time.monotonic_ns()
        super().__enter__()
        self.started = (before, time.monotonic_ns())
        self._get(FIRST_REQUEST, "split")
        return self

    def turn_foul(self) -> None:
        self.control("POST", "settings", self._settings)
        self.set_faults(FAULTS)

    def stop_faults(self) -> None:
        self.set_faults(dict.fromkeys(FAULTS, 0))

    def turn_fair(self) -> None:
        """For boto3, which does not correct its clock. No write may be under way."""
        self.control("POST", "settings", dict.fromkeys([*self._settings, "clock-skew-ms"], 0))

    def whole_log(self) -> list[Any]:
        """Waits for the last late request."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            requests: list[Any] = self.control("GET", "log")["requests"]
            assert requests[0]["item"] == FIRST_REQUEST, "the mock's log has overflowed"
            if all(request["late_status"] for request in requests if request["fault"] == "late"):
                return requests
            assert time.monotonic() < deadline, "a late request never ran"
            time.sleep(0.5)

    def phase(self, table: str) -> str:
        """Of the table's split, or "". Polling with the tool or boto3 would cost far more."""
        for _ in range(100):
            with contextlib.suppress(ConnectionError, http.client.HTTPException):
                reply = self._get(f"table:{table}", "split")
                if "</GetAttributesResponse>" in reply:
                    found = re.search(r"<Value>(\w+):", reply)
                    return found[1] if found else ""
        raise AssertionError(f"cannot read the layout of {table}")

    def _get(self, item: str, name: str) -> str:
        host = urlsplit(self.url).netloc
        now = time.gmtime(time.time() + self._skew_ms / 1000)
        query = urlencode(sorted({
            "Action": "GetAttributes", "DomainName": "sdbshard", "ItemName": item,
            "AttributeName.1": name, "ConsistentRead": "true", "Version": "2009-04-15",
            "AWSAccessKeyId": "test", "SignatureVersion": "2", "SignatureMethod": "HmacSHA256",
            "Timestamp": time.strftime("%Y-%m-%dT%H:%M:%SZ", now)}.items()), quote_via=quote)
        digest = hmac.digest(b"test", f"GET\n{host}\n/\n{query}".encode(), "sha256")
        with contextlib.closing(http.client.HTTPConnection(host, timeout=PATIENCE_S)) as connection:
            connection.request("GET", f"/?{query}&Signature={quote(base64.b64encode(digest), '')}")
            return connection.getresponse().read().decode()
