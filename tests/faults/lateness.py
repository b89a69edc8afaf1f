"""How long after its call a write may still apply. This is all that the checker forgives.

A lost attempt may apply until its lease and the margin have run out. The mock's request log shows
which calls had one, so the others get no allowance at all.
"""

import collections
from typing import Any, Iterable, NamedTuple, Optional

from history import KILLED, Write

MILLISECOND = 1_000_000
SINGLE_WRITES = ("PutAttributes", "DeleteAttributes")
ITEM_WRITES = (*SINGLE_WRITES, "BatchPutAttributes", "BatchDeleteAttributes")


class LostAttempt(NamedTuple):
    """A write request that was applied, though its sender was not told so."""

    earliest: int  # its arrival is known to lie between these two
    latest: int
    item: Optional[str]  # None for a batch, whose items the log does not list
    late: bool
    deletes: bool = False


def lost_attempts(requests: Iterable[Any], started: tuple[int, int]) -> list[LostAttempt]:
    """From the log of a mock that started between those two times."""
    return [
        LostAttempt(started[0] + (request["time_ms"] - 1) * MILLISECOND,
                    started[1] + (request["time_ms"] + 1) * MILLISECOND,
                    request["item"] if request["action"] in SINGLE_WRITES else None,
                    request["fault"] == "late", "Delete" in request["action"])
        for request in requests
        if request["fault"] and 200 in (request["http_status"], request["late_status"])
        and request["action"] in ITEM_WRITES
        and not request["domain"].endswith(".log")]


class Lateness:
    def __init__(self, lease_and_margin: int, attempts: Iterable[LostAttempt]) -> None:
        self._window = lease_and_margin
        self._attempts = collections.defaultdict(list)
        for attempt in attempts:
            self._attempts[attempt.item].append(attempt)

    def until(self, write: Write) -> int:
        if write.status in (KILLED, "SDBS_ERR_TIMEOUT"):
            return write.end + self._window
        if write.patience == "settle":
            return write.end
        return max([write.end] + [min(attempt.latest, write.end) + self._window
                                  for attempt in self._during(write) if attempt.late])

    def applied_once(self, write: Write) -> bool:
        return write.acknowledged and not self._during(write)

    def _during(self, write: Write) -> list[LostAttempt]:
        suspects = self._attempts[write.id] + (self._attempts[None] if write.way == "bulk" else [])
        deletes = not any(write.pairs.values())
        return [attempt for attempt in suspects if attempt.deletes == deletes
                and attempt.latest >= write.start and attempt.earliest <= write.end]
