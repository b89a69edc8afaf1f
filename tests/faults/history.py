"""What the workers of one table recorded (split_worker/history.c).

Times are nanoseconds on the monotonic clock. A ROW is ID:NAME=VALUE,NAME=VALUE,... and has no pairs
if the item is absent. The lines are:

    begin TOKEN START PATIENCE EXPECTED ROW    a write; an insert's ID is "-"
    end TOKEN END ID STATUS MAY_HAVE_APPLIED MESSAGE
    get START END ROW...
    count START END SCOPE COUNT
    page WALK ORDER SCOPE START ROW... END STATUS
    failure TIME STATUS MESSAGE                of a read

A write with no pairs deletes the item, and one with an empty value deletes that name. EXPECTED is
the condition on the name "a": a value, "-" for absent, or "*" for none.
"""

import collections
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterable, NamedTuple, Optional

SECOND = 1_000_000_000
KILLED = "killed"  # the status of a write whose worker never heard the outcome

Pairs = dict[str, str]  # several values of a name are sorted, and joined by "|"


class Row(NamedTuple):
    id: str
    pairs: Pairs


@dataclass
class Write:
    token: str  # WORKER.WAY.SERIAL
    start: int
    patience: str  # "plain", "settle", or "hasty" for a deadline that it may well miss
    expected: str
    id: Optional[str]
    pairs: Pairs
    end: int = 0
    status: str = KILLED
    may_have_applied: bool = True
    message: str = ""

    @property
    def worker(self) -> str:
        return self.token.split(".")[0]

    @property
    def way(self) -> str:
        return self.token.split(".")[1]

    @property
    def acknowledged(self) -> bool:
        return self.status == "SDBS_OK"


class Get(NamedTuple):
    start: int
    end: int
    rows: list[Row]


class Count(NamedTuple):
    start: int
    end: int
    scope: str  # "all", "still" for the ranks that end in "s", or an owner
    total: int


class Page(NamedTuple):
    start: int
    end: int
    rows: list[Row]
    status: str  # SDBS_DONE on the last


class Walk(NamedTuple):
    """One select, from its first page for as far as it got."""

    order: str  # "id", or by rank "asc" or "desc"
    scope: str
    pages: list[Page]


@dataclass
class History:
    writes: dict[str, Write] = field(default_factory=dict)
    gets: list[Get] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    walks: dict[str, Walk] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    _rows: dict[str, Row] = field(default_factory=dict)  # most are seen many times

    def add_folder(self, folder: Path) -> None:
        for path in sorted(folder.glob("*.history")):
            *lines, _cut_short_by_a_kill = path.read_text().split("\n")
            self.add_lines(lines)

    def add_lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            kind, *words = line.split()
            getattr(self, f"_add_{kind}")(*words)

    def operations(self) -> "collections.Counter[str]":
        """The calls that returned, by kind."""
        return collections.Counter(
            writes=sum(write.status != KILLED for write in self.writes.values()),
            gets=len(self.gets), counts=len(self.counts),
            pages=sum(len(walk.pages) for walk in self.walks.values()))

    def _row(self, text: str) -> Row:
        if text not in self._rows:
            item_id, _, pairs = text.partition(":")
            self._rows[text] = Row(
                item_id, join_values(pair.split("=") for pair in pairs.split(",") if pair))
        return self._rows[text]

    def _add_begin(self, token: str, start: str, patience: str, expected: str, text: str) -> None:
        row = self._row(text)
        self.writes[token] = Write(token, int(start), patience, expected,
                                   None if row.id == "-" else row.id, row.pairs)

    def _add_end(self, token: str, end: str, item_id: str, status: str, may_have_applied: str,
                 *message: str) -> None:
        write = self.writes[token]
        write.end, write.status, write.message = int(end), status, " ".join(message)
        write.id = None if item_id == "-" else item_id
        write.may_have_applied = write.acknowledged or may_have_applied == "1"

    def _add_get(self, start: str, end: str, *rows: str) -> None:
        self.gets.append(Get(int(start), int(end), [self._row(row) for row in rows]))

    def _add_count(self, start: str, end: str, scope: str, total: str) -> None:
        self.counts.append(Count(int(start), int(end), scope, int(total)))

    def _add_page(self, token: str, order: str, scope: str, start: str, *rest: str) -> None:
        *rows, end, status = rest
        page = Page(int(start), int(end), [self._row(row) for row in rows], status)
        self.walks.setdefault(token, Walk(order, scope, [])).pages.append(page)

    def _add_failure(self, *words: str) -> None:
        self.failures.append(" ".join(words))


def join_values(pairs: Iterable[Iterable[str]]) -> Pairs:
    values = collections.defaultdict(list)
    for name, value in pairs:
        values[name].append(value)
    return {name: "|".join(sorted(found)) for name, found in values.items()}


def count_operations(folder: Path) -> int:
    """What History.operations() would total so far, without the cost of parsing."""
    texts = (path.read_bytes() for path in folder.glob("*.history"))
    return sum(text.count(b"\n") - text.count(b"begin ") for text in texts)


def when(time: float) -> str:
    return f"{time / SECOND:.4f}"
