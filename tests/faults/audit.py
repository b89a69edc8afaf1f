"""What a table holds in the end, read with boto3 so that the library is no witness for itself."""

import contextlib
import hashlib
import threading
import time
from typing import Any, Iterator, Mapping

from history import Page, Row, Walk, join_values
from mock_process import MockProcess
from snapshot import scan

_one_client_at_a_time = threading.Lock()  # boto3 cannot make two at once


class Audit:
    """`status` is the tool's, and says which domains should exist and what each should own."""

    def __init__(self, mocks: Mapping[str, MockProcess], status: Any) -> None:
        self._status = status
        self._rows: dict[tuple[str, str], list[Row]] = {}  # by location and domain
        start = time.monotonic_ns()
        for location, mock in mocks.items():
            with _one_client_at_a_time:
                sdb = mock.boto3_client()
            with contextlib.closing(sdb):
                self._read_location(sdb, location)
        rows = sorted((row for rows in self._rows.values() for row in rows), key=lambda r: r.id)
        self.contents = Walk("id", "all", [Page(start, time.monotonic_ns(), rows, "SDBS_DONE")])

    def _read_location(self, sdb: Any, location: str) -> None:
        for page in sdb.get_paginator("list_domains").paginate():
            for domain in page.get("DomainNames", []):
                if (location, domain) != ("", "sdbshard"):
                    self._rows[location, domain] = [
                        Row(item["Name"], join_values((pair["Name"], pair["Value"])
                                                      for pair in item["Attributes"]))
                        for item in scan(sdb, domain)]

    def violations(self) -> Iterator[str]:
        leaves = {(leaf["location"], leaf["name"]): leaf for leaf in self._status["domains"]}
        spare = ("", f"{self._status['name']}_{self._status['next_tag']}")
        if self._status["split"]:
            yield f"split left over: {self._status['split']}"
        yield from (f"missing domain: {place}" for place in leaves if place not in self._rows)
        for place, rows in self._rows.items():
            if place in leaves:
                yield from (f"misplaced item: {row.id} in {place}" for row in rows
                            if not self._owns(leaves[place], row.id))
            elif place != spare or rows:
                yield f"domain left over: {place}, with {len(rows)} items"

    def _owns(self, leaf: Any, item_id: str) -> bool:
        kind = self._status["kind"]
        if kind == "tagged" and item_id.lstrip("0123456789") != leaf["tag"]:
            return False
        key = item_id.partition("@")[2] if kind == "hashed-by" else item_id
        return f"{int(hashlib.md5(key.encode()).hexdigest(), 16):0128b}".endswith(leaf["bits"])
