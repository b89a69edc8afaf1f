"""The verdict on a trial, from the evidence that it left. It needs no server."""

import collections
import gc
import pickle
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

from checker import Checker
from history import History, Walk, Write
from lateness import Lateness
from release import CURRENT, Release

SHOWN_VIOLATIONS = 5  # of each trial


@dataclass
class Verdict:
    tally: "collections.Counter[str]" = field(default_factory=collections.Counter)
    violations: list[str] = field(default_factory=list)


class Evidence(NamedTuple):
    """What the checker needs beside the workers' histories."""

    first_items: list[Write]
    killed_at: dict[str, int]  # by worker
    release_of: dict[str, Release]
    lateness: Lateness
    full_periods: list[tuple[int, int]]
    last_contents: Walk


def judge(title: str, folder: Path, verdict: Verdict, evidence: Optional[Evidence]) -> Verdict:
    """Completes the verdict. A trial that failed keeps its folder, and names it."""
    if evidence:
        gc.disable()  # it would spend long on a history, which holds no cycle
        _check_history(verdict, folder, evidence)
        gc.enable()
    if verdict.violations:
        print(f"Trial {title} failed. Its records are in {folder}",
              *verdict.violations[:SHOWN_VIOLATIONS], sep="\n  ", flush=True)
        (folder / "violations").write_text("\n".join(verdict.violations) + "\n")
        (folder / "evidence.pickle").write_bytes(pickle.dumps(evidence))
    else:
        shutil.rmtree(folder)
    return verdict


def _check_history(verdict: Verdict, folder: Path, evidence: Evidence) -> None:
    history = History()
    history.add_folder(folder)
    for write in history.writes.values():
        write.end = write.end or evidence.killed_at[write.worker]
    verdict.tally += history.operations()
    verdict.tally.update(_feats_of_workers(history, evidence.lateness))
    verdict.tally.update(_feats_of_releases(history, evidence.release_of))

    history.writes.update((write.token, write) for write in evidence.first_items)
    history.walks["by boto3"] = evidence.last_contents
    old_workers = [name for name, release in evidence.release_of.items() if release != CURRENT]
    verdict.violations += Checker(history, evidence.lateness, evidence.full_periods,
                                  old_workers).violations()


def _feats_of_workers(history: History, lateness: Lateness) -> Iterator[str]:
    for write in history.writes.values():
        if not write.acknowledged:
            yield f"writes {write.status}"
            continue
        yield from ("acknowledged", f"acknowledged by {write.way}")
        if write.expected != "*":
            yield "acknowledged on a condition"
        if lateness.until(write) > write.end:
            yield "acknowledged but allowed to be late"
    for walk in history.walks.values():
        yield f"selects by {walk.order} {walk.pages[-1].status}"


def _feats_of_releases(history: History, release_of: dict[str, Release]) -> Iterator[str]:
    writes = [(write.way, release_of[write.worker].name)
              for write in history.writes.values() if write.acknowledged]
    yield from (f"acknowledged by {way} of {release}" for way, release in writes)
    yield from {f"tables written by {release}" for _, release in writes}
    for token in history.walks:
        yield f"selects by {release_of[token.split('.')[0]].name}"
