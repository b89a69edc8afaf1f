"""Runs many trials at once. A trial is the life of one table, and the verdict on its history."""

import collections
import json
import random
import re
import shutil
import signal
import tempfile
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, NamedTuple

from audit import Audit
from checker import Checker
from director import Director
from history import History
from lateness import ITEM_WRITES, MILLISECOND, Lateness, lost_attempts
from stage import FAR, LEASE_MS, MARGIN_MS, Stage
from weather import LATE_MS

SHOWN_VIOLATIONS = 5  # of each trial

Plot = Callable[[Director, Stage, random.Random], None]


class Trial(NamedTuple):
    seed: str
    kind: str
    plot: Plot
    pace_ms: int


@dataclass
class Verdict:
    tally: "collections.Counter[str]" = field(default_factory=collections.Counter)
    violations: list[str] = field(default_factory=list)


def run_campaign(trials: Iterable[Trial], width: int) -> Verdict:
    """Takes each trial when there is room for it. A failed one keeps its folder, and names it."""
    total, lock, cancelled = Verdict(), threading.Lock(), threading.Event()
    waiting = iter(trials)
    # In a shell's background job SIGINT is ignored, and the tool would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def run_one_after_another() -> None:
        while not cancelled.is_set():
            with lock:
                trial = next(waiting, None)
            if trial is None:
                return
            verdict = _run_trial(trial, cancelled)
            with lock:
                total.tally += verdict.tally
                total.violations += verdict.violations

    with ThreadPoolExecutor(width) as pool:
        try:
            for thread in [pool.submit(run_one_after_another) for _ in range(width)]:
                thread.result()
        finally:
            cancelled.set()
    return total


def _run_trial(trial: Trial, cancelled: threading.Event) -> Verdict:
    folder = Path(tempfile.mkdtemp(prefix="sdbshard-trial-"))
    chance, verdict = random.Random(trial.seed), Verdict()
    try:
        with Stage(folder, chance, trial.pace_ms) as stage:
            stage.create_table(trial.kind)
            for mock in stage.mocks.values():
                mock.turn_foul()
            director = Director(stage, chance, cancelled)
            trial.plot(director, stage, chance)
            _wind_down(director, stage)
            _judge(verdict, director, stage)
    except Exception:
        verdict.violations.append(f"broken trial: {traceback.format_exc()}")

    if verdict.violations and not cancelled.is_set():
        print(f"Trial {trial.seed} ({trial.kind}) failed. Its records are in {folder}",
              *verdict.violations[:SHOWN_VIOLATIONS], sep="\n  ", flush=True)
        (folder / "violations").write_text("\n".join(verdict.violations) + "\n")
    else:
        shutil.rmtree(folder)
    return verdict


def _wind_down(director: Director, stage: Stage) -> None:
    """The workers go on reading while the last late requests land."""
    for mock in stage.mocks.values():
        mock.stop_faults()
    director.rest(LATE_MS / 1000)
    stage.dismiss_workers()


def _judge(verdict: Verdict, director: Director, stage: Stage) -> None:
    logs = {location: mock.whole_log() for location, mock in stage.mocks.items()}
    try:
        stage.run_tool("maintain")
        stage.run_tool("verify")
    except AssertionError as failure:
        verdict.violations.append(f"unhealthy table: {failure}")
    status = stage.status()
    for mock in stage.mocks.values():
        mock.turn_fair()
    audit = Audit(stage.mocks, status)

    history = stage.history()
    lateness = Lateness((LEASE_MS + MARGIN_MS) * MILLISECOND,
                        [attempt for location, mock in stage.mocks.items()
                         for attempt in lost_attempts(logs[location], mock.started)])
    verdict.tally = director.tally + history.operations()
    verdict.tally.update(_feats_of_workers(history, lateness))
    verdict.tally.update(_feats_of_table(status, logs[""] + logs[FAR]))

    history.walks["by boto3"] = audit.contents
    verdict.violations += Checker(history, lateness, director.full_periods).violations()
    verdict.violations += audit.violations()
    verdict.violations += (f"crash: {crash}" for crash in stage.crashed_tools())
    if verdict.violations:
        (stage.folder / "requests.json").write_text(json.dumps(
            {location: {"started": mock.started, "requests": logs[location]}
             for location, mock in stage.mocks.items()}))


def _feats_of_workers(history: History, lateness: Lateness) -> Iterator[str]:
    for write in history.writes.values():
        if write.way == "import":
            continue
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


def _feats_of_table(status: Any, requests: list[Any]) -> Iterator[str]:
    def is_branch(domain: str) -> bool:
        return bool(re.search(r"\.\d+$", domain))

    yield "tables"
    leaves = {leaf["name"]: leaf for leaf in status["domains"]}
    for name, leaf in leaves.items():
        if is_branch(name):
            yield from ("splits finished", f"splits finished, {status['kind']}")
            if leaf["location"] == FAR:
                yield "splits finished, far"
        elif leaf["state"] == "retired":
            yield "rotations"
    created = {request["domain"] for request in requests if request["action"] == "CreateDomain"}
    yield from ("splits aborted" for name in created if is_branch(name) and name not in leaves)

    for request in requests:
        yield "requests"
        if request["fault"]:
            yield f"fault {request['fault']}"
        if request["fault"] == "late" and request["action"] in ITEM_WRITES:
            if request["late_status"] == 200:
                yield "late writes applied"
            elif request["code"] == "RequestExpired":
                yield "late writes expired"
