"""Runs many trials at once. A trial is the life of one table."""

import json
import multiprocessing
import random
import re
import shutil
import signal
import tempfile
import threading
import traceback
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, NamedTuple, Optional, Sequence

from audit import Audit
from director import Director
from lateness import ITEM_WRITES, MILLISECOND, Lateness, lost_attempts
from release import CURRENT, Release
from stage import FAR, LEASE_MS, MARGIN_MS, Stage
from verdict import Evidence, Verdict, judge
from weather import LATE_MS

Plot = Callable[[Director, Stage, random.Random], None]


class Trial(NamedTuple):
    seed: str
    kind: str
    plot: Plot
    pace_ms: int
    releases: Sequence[Release] = (CURRENT,)


def run_campaign(trials: Iterable[Trial], width: int) -> Verdict:
    """Takes each trial when there is room for it."""
    lock, cancelled, waiting = threading.Lock(), threading.Event(), iter(trials)
    verdicts: list["Future[Verdict]"] = []
    # In a shell's background job SIGINT is ignored, and the tool would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def run_one_after_another() -> None:
        while not cancelled.is_set():
            with lock:
                trial = next(waiting, None)
            if trial is None:
                return
            folder = Path(tempfile.mkdtemp(prefix="sdbshard-trial-"))
            outcome = _run_trial(trial, folder, cancelled)
            if cancelled.is_set():
                shutil.rmtree(folder)
            else:
                verdicts.append(court.submit(judge, f"{trial.seed} ({trial.kind})", folder,
                                             *outcome))

    # In this process the checker would hold the interpreter, and directors would miss their phases.
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as court:
        with ThreadPoolExecutor(width) as pool:
            try:
                for thread in [pool.submit(run_one_after_another) for _ in range(width)]:
                    thread.result()
            finally:
                cancelled.set()
    total = Verdict()
    for verdict in verdicts:
        total.tally += verdict.result().tally
        total.violations += verdict.result().violations
    return total


def _run_trial(trial: Trial, folder: Path,
               cancelled: threading.Event) -> tuple[Verdict, Optional[Evidence]]:
    chance, verdict, evidence = random.Random(trial.seed), Verdict(), None
    try:
        with Stage(folder, chance, trial.pace_ms, trial.releases) as stage:
            stage.create_table(trial.kind)
            for mock in stage.mocks.values():
                mock.turn_foul()
            director = Director(stage, chance, cancelled)
            trial.plot(director, stage, chance)
            _wind_down(director, stage)
            evidence = _inspect(verdict, director, stage)
    except Exception:
        verdict.violations.append(f"broken trial: {traceback.format_exc()}")
    return verdict, evidence


def _wind_down(director: Director, stage: Stage) -> None:
    """The workers go on reading while the last late requests land."""
    for mock in stage.mocks.values():
        mock.stop_faults()
    director.rest(LATE_MS / 1000)
    stage.dismiss_workers()


def _inspect(verdict: Verdict, director: Director, stage: Stage) -> Evidence:
    logs = {location: mock.whole_log() for location, mock in stage.mocks.items()}
    try:
        stage.run_tool("maintain")
        for release in stage.releases:
            stage.run_tool("verify", release=release)
    except AssertionError as failure:
        verdict.violations.append(f"unhealthy table: {failure}")
    status = stage.status()
    for mock in stage.mocks.values():
        mock.turn_fair()
    audit = Audit(stage.mocks, status)

    verdict.violations += audit.violations()
    verdict.violations += (f"crash: {crash}" for crash in stage.crashed_tools())
    verdict.tally += director.tally
    verdict.tally.update(f"{command} run by {release.name}"
                         for command, release in stage.successful_commands())
    verdict.tally.update(_feats_of_table(status, logs[""] + logs[FAR]))
    (stage.folder / "requests.json").write_text(json.dumps(
        {location: {"started": mock.started, "requests": logs[location]}
         for location, mock in stage.mocks.items()}))

    lateness = Lateness((LEASE_MS + MARGIN_MS) * MILLISECOND,
                        [attempt for location, mock in stage.mocks.items()
                         for attempt in lost_attempts(logs[location], mock.started)])
    return Evidence(stage.first_items, stage.killed_at, stage.release_of, lateness,
                    director.full_periods, audit.contents)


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
