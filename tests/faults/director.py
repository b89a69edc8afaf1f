"""Runs splits on a stage, and harms the splitter and the writers at chosen phases."""

import collections
import contextlib
import random
import sched
import signal
import threading
import time
from typing import Iterator, NamedTuple, Optional

from processes import PATIENCE_S
from release import Release
from stage import FAR, LEASE_MS, MARGIN_MS, TABLE, Process, Stage

PHASES = ("preparing", "copying", "frozen", "switched", "aborting")
WORKERS = 3
POLL_S = 0.2
DEAD_AFTER_S = 2 * (LEASE_MS + MARGIN_MS) / 1000
PAUSE_S = {"pause": (0.3, DEAD_AFTER_S), "stall": (DEAD_AFTER_S + 0.2, DEAD_AFTER_S + 3)}
RIVALS = ("maintain", "abort", "split")
HELD_REPLY = {"preparing": "CreateDomain", "aborting": "DeleteDomain"}  # else these are too brief
ROOMY = 10_000_000_000


class Episode(NamedTuple):
    """One split, and what befalls it.

    The harms are: "kill"; "pause"; "stall", a pause so long that the split counts as dead;
    "interrupt", by SIGINT; "starve", by a full destination or journal; "lag", a replayed delete
    that lands after its retry; and "none".
    """

    harm: str = "none"
    phase: str = "copying"
    rival: str = ""  # of RIVALS: starts at the same moment
    far: bool = False
    replay_ms: int = 10_000  # so long that even a slow machine freezes after two rounds


class Director:
    def __init__(self, stage: Stage, chance: random.Random, cancelled: threading.Event) -> None:
        self.tally: "collections.Counter[str]" = collections.Counter()
        self.full_periods: list[tuple[int, int]] = []
        self._stage = stage
        self._chance = chance
        self._cancelled = cancelled
        self._agenda = sched.scheduler()
        self._paused: set[Process] = set()
        self._tools: list[Process] = []
        self._rival_release = stage.releases[0]  # runs every command but the episode's split
        stage.start_workers(WORKERS)

    def play(self, episode: Episode, turn: int = 0) -> bool:
        """True if the harm surely came in its phase or, with no harm, if the split finished.

        `turn` picks the release that splits. The next one is its rival, and clears up after it.
        """
        releases = self._stage.releases
        lead, self._rival_release = releases[turn], releases[(turn + 1) % len(releases)]
        self._stage.note(str(episode))
        status = self._stage.status()
        if status["kind"] == "tagged":
            self._plan_rotations(status["active"])
        if episode.harm != "none" and episode.phase in HELD_REPLY:
            for mock in self._stage.mocks.values():
                mock.control("POST", "script", {"kind": "delay", "delay_ms": 1500,
                                                "action": HELD_REPLY[episode.phase]})
        sizes = [1 + domain["items"] ** 2 for domain in status["domains"]]
        source = self._chance.choices(status["domains"], sizes)[0]["name"]
        split = ("split", source, "--replay-ms", str(episode.replay_ms),
                 *(("--to", FAR) if episode.far else ()))
        splitter = self._start(*split, release=lead)
        abort_in = self._chance.choice(["copying", "frozen"]) if episode.phase == "aborting" else ""

        landed = False
        for phase in self._new_phases():
            if phase == abort_in:
                splitter.send_signal(signal.SIGINT)
            elif phase == episode.phase and splitter.poll() is None:
                landed = self._strike(episode, splitter, split)
            else:
                self._confirm(phase, self._harass_workers())
        self._clear_the_way()
        if splitter.returncode == 0:
            self.tally[f"splits finished by {lead.name}"] += 1
        if episode.harm == "kill" and landed:
            self.tally[f"{episode.phase} splits cleared by {self._rival_release.name}"] += 1
        return splitter.returncode == 0 if episode.harm == "none" else landed

    def rest(self, seconds: float) -> None:
        """Lets the workers run on, at least until none is paused and every rotation is over."""
        until = time.monotonic() + seconds
        while time.monotonic() < until or not self._agenda.empty():
            self._tick()
        for tool in self._tools:
            tool.wait(PATIENCE_S)

    def _tick(self) -> None:
        assert not self._cancelled.wait(POLL_S), "the campaign was cancelled"
        self._agenda.run(blocking=False)

    def _phase(self) -> str:
        return self._stage.mocks[""].phase(TABLE)

    def _start(self, *arguments: str, release: Optional[Release] = None) -> Process:
        release = release or self._rival_release
        self._tools.append(self._stage.start_tool(*arguments, release=release))
        return self._tools[-1]

    def _new_phases(self) -> Iterator[str]:
        """Each phase when it is first seen, until every run of the tool has ended."""
        deadline = time.monotonic() + 3 * PATIENCE_S  # a split may need 20 rounds
        seen, last = {""}, ""
        while any(tool.poll() is None for tool in self._tools):
            assert time.monotonic() < deadline, f"the tool hangs, in phase '{last}'"
            phase = self._phase()
            if phase != last:
                self._stage.note(f"phase '{phase}'")
            last = phase
            if phase not in seen:
                seen.add(phase)
                yield phase
            self._tick()

    def _clear_the_way(self) -> None:
        for _ in range(5):
            if not self._phase():
                break
            self._start("maintain")
            for phase in self._new_phases():
                self._confirm(phase, self._harass_workers())
        assert not self._phase(), "maintain does not clear a dead split"
        for mock in self._stage.mocks.values():
            mock.control("DELETE", "script")

    def _confirm(self, phase: str, blows: list[str]) -> bool:
        """Counts blows as dealt in a phase only if it still holds after them."""
        if not blows or self._phase() != phase:
            return False
        self._stage.note(f"{', '.join(blows)} in {phase}")
        self.tally.update(f"{blow} in {phase}" for blow in blows)
        return True

    def _strike(self, episode: Episode, splitter: Process, split: tuple[str, ...]) -> bool:
        if episode.harm == "kill":
            splitter.kill()
        elif episode.harm in PAUSE_S:
            # A splitter may also wake in the midst of its successor's split.
            longer = episode.harm == "stall" and episode.rival == "split"
            self._pause(splitter, episode.harm, self._chance.uniform(0, 10) if longer else 0)
        elif episode.harm == "interrupt":
            splitter.send_signal(signal.SIGINT)
        elif episode.harm == "starve":
            self._starve()
        elif episode.harm == "lag":
            self._lag()

        if episode.harm == "none":
            landed = self._confirm(episode.phase, self._harass_workers())
        else:
            landed = self._confirm(episode.phase, [f"splitter {episode.harm}", self._kill_worker(),
                                                   self._pause_worker("stall")])
        if episode.rival:
            self._start(*{"maintain": ("maintain",), "abort": ("split", "--abort"),
                          "split": split}[episode.rival])
        return landed

    def _harass_workers(self) -> list[str]:
        blows = [self._kill_worker()] if self._chance.random() < 0.25 else []
        if self._paused.isdisjoint(self._stage.workers.values()) and self._chance.random() < 0.6:
            blows.append(self._pause_worker(self._chance.choice(["pause", "pause", "stall"])))
        return blows

    def _kill_worker(self) -> str:
        """The oldest is spared, so that some cursors and leases live through many splits."""
        self._stage.replace_worker(list(self._stage.workers)[1])
        return "writer kill"

    def _pause_worker(self, harm: str) -> str:
        *at_work, newest = (worker for worker in self._stage.workers.values()
                            if worker not in self._paused)
        self._pause(self._chance.choice(at_work or [newest]), harm)
        return f"writer {harm}"

    def _pause(self, process: Process, harm: str, extra_s: float = 0) -> None:
        def resume() -> None:
            process.send_signal(signal.SIGCONT)
            self._paused.remove(process)
            self._stage.note(f"process {process.pid} goes on")

        process.send_signal(signal.SIGSTOP)
        self._paused.add(process)
        self._stage.note(f"process {process.pid} is stopped")
        self._agenda.enter(self._chance.uniform(*PAUSE_S[harm]) + extra_s, 0, resume)

    def _plan_rotations(self, active: list[str]) -> None:
        """One by command, and one by a full domain, both in the course of the split."""
        self._agenda.enter(self._chance.uniform(0, 6), 0, self._start,
                           ("rotate", self._chance.choice(active)))
        self._agenda.enter(self._chance.uniform(0, 6), 0, self._fill,
                           (f"{TABLE}_{self._chance.choice(active)}", 1.5))

    def _starve(self) -> None:
        split = self._stage.status()["split"]
        if split:
            self._fill(split["destination"] + self._chance.choice(["", ".log"]), 6)

    def _lag(self) -> None:
        split = self._stage.status()["split"]
        if split:
            self._stage.mocks[split["location"]].control(
                "POST", "script", {"kind": "late", "delay_ms": 400, "domain": split["destination"],
                                   "action": "BatchDeleteAttributes"})

    def _fill(self, domain: str, seconds: float) -> None:
        def set_quota(size: int) -> None:
            for mock in self._stage.mocks.values():
                with contextlib.suppress(RuntimeError):  # it is at the other mock, or gone
                    mock.control("POST", "quota", {"domain": domain, "bytes": size})

        def make_room() -> None:
            set_quota(ROOMY)
            self.full_periods.append((start, time.monotonic_ns()))

        start = time.monotonic_ns()
        self._stage.note(f"{domain} is full for {seconds} s")
        set_quota(1)
        self._agenda.enter(seconds, 0, make_room)
