"""Finds what a table's history shows that one plain, consistent domain could not have done."""

import collections
import math
from typing import Collection, Iterator, Sequence

from history import KILLED, Count, History, Row, Walk, Write, when
from lateness import Lateness
from register import Effect, Register, Sighting, Value

NAMES = ("a", "b", "rank")  # every put sets the rank, so it shows whether the item exists


def _changes(write: Write) -> dict[str, Value]:
    if not write.pairs:
        return dict.fromkeys(NAMES)
    return {name: value or None for name, value in write.pairs.items() if name in NAMES}


def _expected(write: Write) -> Value:
    return None if write.expected == "-" else write.expected


def _owner(item_id: str) -> str:
    return item_id.partition("@")[2]


def _span(start: float, end: float) -> str:
    return f"[{when(start)}, {when(end)}]"


class Checker:
    """The history must end with a select of everything, made after the last write has settled.

    `full_periods` are the intervals in which one of the table's domains was made full.
    `old_workers` are those of release 0.1, whose sorted cursors may go stale at a split.
    """

    def __init__(self, history: History, lateness: Lateness,
                 full_periods: Sequence[tuple[int, int]] = (),
                 old_workers: Collection[str] = ()) -> None:
        self._history = history
        self._lateness = lateness
        self._full_periods = full_periods
        self._old_workers = old_workers
        self._registers: dict[tuple[str, str], Register] = collections.defaultdict(Register)
        self._ranks: dict[str, str] = {}
        self._strange_rows: set[str] = set()

        self._name_unanswered_inserts()
        self._add_writes()
        for start, end, row in self._rows_read():
            self._add_row(start, end, row)
        for register in self._registers.values():
            register.seal()

    def violations(self) -> Iterator[str]:
        """Each starts with its kind and a colon."""
        yield from (f"failed read: {failure}" for failure in self._history.failures)
        yield from (f"strange row: {row}" for row in sorted(self._strange_rows))
        yield from self._check_values()
        yield from self._check_conditions()
        for write in self._history.writes.values():
            if not self._is_fair_outcome(write):
                yield f"failed write: {write}"
        for token, walk in self._history.walks.items():
            yield from self._check_walk(token, walk)
        for count in self._history.counts:
            yield from self._check_count(count)

    def _rows_read(self) -> Iterator[tuple[int, int, Row]]:
        pages = [page for walk in self._history.walks.values() for page in walk.pages]
        yield from ((get.start, get.end, row) for get in self._history.gets for row in get.rows)
        yield from ((page.start, page.end, row) for page in pages for row in page.rows)

    def _name_unanswered_inserts(self) -> None:
        """A killed worker never learned the ID. If a token shows under two, the second fails."""
        nameless = {write.token: write for write in self._history.writes.values()
                    if write.id is None and write.status == KILLED}
        for _, _, row in self._rows_read():
            if row.pairs.get("a") in nameless:
                nameless.pop(row.pairs["a"]).id = row.id

    def _add_writes(self) -> None:
        replaced_by: dict[tuple[str, str, str], float] = {}  # a bulk writer keeps an item's order
        for write in sorted(self._history.writes.values(), key=lambda write: -write.start):
            if write.id is None or not write.may_have_applied:
                continue
            until = self._lateness.until(write)
            if "rank" in write.pairs:
                self._ranks[write.id] = write.pairs["rank"]
            for name, value in _changes(write).items():
                register, queue = self._registers[write.id, name], (write.worker, write.id, name)
                limit = replaced_by.get(queue, math.inf) if write.way == "bulk" else math.inf
                register.effects.append(Effect(write.start, until, value, limit))
                if write.acknowledged:
                    register.sightings.append(Sighting(write.end, write.start, value))
                    if write.way == "bulk":
                        replaced_by[queue] = write.end
            if write.acknowledged and write.expected != "*":
                self._registers[write.id, "a"].sightings.append(
                    Sighting(write.end, write.start, _expected(write)))

    def _add_row(self, start: int, end: int, row: Row) -> None:
        for name in NAMES:
            self._registers[row.id, name].sightings.append(
                Sighting(end, start, row.pairs.get(name)))
        others = {name: value for name, value in row.pairs.items() if name not in NAMES}
        wanted = {"owner": _owner(row.id)} if row.pairs and _owner(row.id) else {}
        if others != wanted or (row.pairs and "rank" not in row.pairs):
            self._strange_rows.add(str(row))

    def _check_values(self) -> Iterator[str]:
        for (item_id, name), register in self._registers.items():
            for end, start, value in register.sightings:
                if register.can_be(value, start, end):
                    continue
                found = f"{item_id} had {name}={value} in {_span(start, end)}"
                rival = register.rival(value, start)
                if any(e.value == value and e.start <= end for e in register.effects):
                    yield (f"old value: {found}, after {name}={rival.value} in "
                           f"{_span(rival.start, rival.end)}")
                else:
                    yield f"unwritten value: {found}"
                break  # what follows is mostly the same fault again

    def _check_conditions(self) -> Iterator[str]:
        winners: dict[str, Write] = {}
        for write in self._history.writes.values():
            if write.status == "SDBS_ERR_CONDITION":
                register = self._registers.get((write.id or "", "a"))
                if register and not register.can_differ_from(_expected(write), write.start,
                                                             write.end):
                    yield f"false conflict: {write}"
            cause = self._history.writes.get(write.expected)
            if write.acknowledged and cause and self._lateness.applied_once(cause):
                if winners.setdefault(write.expected, write) is not write:
                    yield f"two winners: {winners[write.expected]} and {write}"

    def _is_fair_outcome(self, write: Write) -> bool:
        if write.status in ("SDBS_ERR_CONDITION", "SDBS_ERR_UNCERTAIN"):
            return write.expected != "*"
        if write.status == "SDBS_ERR_TIMEOUT":
            return write.patience == "hasty"
        if write.status == "SDBS_ERR_DOMAIN_FULL":
            return any(start <= write.end and write.start <= end
                       for start, end in self._full_periods)
        return write.acknowledged or write.status == KILLED

    def _in_scope(self, scope: str) -> list[str]:
        return [item_id for item_id, rank in self._ranks.items()
                if scope in ("all", _owner(item_id)) or (scope == "still" and rank.endswith("s"))]

    def _can_be_absent(self, item_id: str, start: int, end: int) -> bool:
        return self._registers[item_id, "rank"].can_be(None, start, end)

    def _most_rows(self, item_id: str, start: int, end: int) -> int:
        """In a plain domain too, an item that is deleted and put again may be on a later page."""
        register, rank = self._registers[item_id, "rank"], self._ranks[item_id]
        return register.can_be(rank, start, end) + register.comebacks(rank, start, end)

    def _check_walk(self, token: str, walk: Walk) -> Iterator[str]:
        """A select is no snapshot, so an item that is absent at any time of it may be missed."""
        name, start = f"select {token} by {walk.order}", walk.pages[0].start
        sign = -1 if walk.order == "desc" else 1
        keys = {item_id: item_id if walk.order == "id" else self._ranks[item_id]
                for item_id in self._in_scope(walk.scope)}
        places = {key: sign * place for place, key in enumerate(sorted(set(keys.values())))}
        ahead = sorted(keys, key=lambda item_id: -places[keys[item_id]])
        seen: "collections.Counter[str]" = collections.Counter()
        reached = -math.inf
        endings = ["SDBS_OK", "SDBS_DONE"]
        if walk.order != "id" and token.partition(".")[0] in self._old_workers:
            endings.append("SDBS_ERR_STALE_CURSOR")

        for page in walk.pages:
            span = _span(start, page.end)
            for row in page.rows:
                if row.id not in keys:
                    yield f"unasked row: {name} gave {row.id} in {span}"
                    continue
                seen[row.id] += 1
                if seen[row.id] > 1 and (walk.order == "id" or
                                         seen[row.id] > self._most_rows(row.id, start, page.end)):
                    yield f"repeated row: {name} gave {row.id} again in {span}"
                elif places[keys[row.id]] < reached:
                    yield f"row out of order: {name} gave {row.id} in {span}"
                reached = max(reached, places[keys[row.id]])
            while ahead and (page.status == "SDBS_DONE" or places[keys[ahead[-1]]] < reached):
                passed = ahead.pop()
                if passed not in seen and not self._can_be_absent(passed, start, page.end):
                    yield f"skipped row: {name} left out {passed} in {span}"
            if page.status not in endings:
                yield f"failed read: {name} ended with {page.status} in {span}"

    def _check_count(self, count: Count) -> Iterator[str]:
        items = self._in_scope(count.scope)
        least = sum(not self._can_be_absent(item_id, count.start, count.end) for item_id in items)
        most = sum(self._most_rows(item_id, count.start, count.end) for item_id in items)
        if not least <= count.total <= most:
            yield (f"wrong count: {count.total} of {count.scope} in "
                   f"{_span(count.start, count.end)}, not {least} to {most}")
