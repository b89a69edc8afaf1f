"""The long form of the split campaign: random episodes, until enough splits and operations.

SDBS_SEED=N changes the choices, though the scheduler has its say too.
"""

import itertools
import os
import random
import sys
import threading
import time
from typing import Iterator

from campaign import Trial, run_campaign
from director import PHASES, RIVALS, Director, Episode
from history import count_operations
from stage import KINDS, Stage
from verdict import Verdict

SEED = int(os.environ.get("SDBS_SEED", "1"))
SPLITS = 500
OPERATIONS = 1_000_000
TABLES_AT_ONCE = 48
EPISODES_PER_TABLE = (4, 9)
PACE_MS = 330
LONGEST_S = 3600
SIGNALS = ("kill", "pause", "stall")
HARM_PERCENTS = {"none": 40, "kill": 17, "pause": 15, "stall": 18, "interrupt": 3, "starve": 3,
                 "lag": 4}


def draw_episode(chance: random.Random) -> Episode:
    plain = Episode(far=chance.random() < 0.3, replay_ms=chance.choice([1500, 5000, 5000, 5000]))
    harm = chance.choices(list(HARM_PERCENTS), list(HARM_PERCENTS.values()))[0]
    if harm in ("starve", "lag"):
        return plain._replace(harm=harm)
    if harm in SIGNALS:
        return plain._replace(harm=harm, phase=chance.choice(PHASES),
                              rival=chance.choice(["", "split", *RIVALS]))
    return plain._replace(harm=harm, phase=chance.choice(PHASES[:-1]),
                          rival=chance.choice(["", "", "", *RIVALS]))


class Soak:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self._progress: dict[str, tuple[int, int]] = {}  # splits and operations, by table
        self._lock = threading.Lock()
        self._reported = self.started

    def trials(self) -> Iterator[Trial]:
        for number, kind in enumerate(itertools.cycle(KINDS)):
            # Broken trials make no progress, and must not go on for ever.
            if self._is_over() or number > SPLITS:
                return
            yield Trial(f"{SEED}.{number}", kind, self._plot, PACE_MS)

    def _plot(self, director: Director, stage: Stage, chance: random.Random) -> None:
        # Lives of different lengths keep the tables from all starting and ending together.
        for _ in range(chance.randint(*EPISODES_PER_TABLE)):
            director.play(draw_episode(chance))
            splits = sum("." in domain["name"] for domain in stage.status()["domains"])
            operations = count_operations(stage.folder)
            with self._lock:
                self._progress[stage.folder.name] = (splits, operations)
            if self._is_over():
                return

    def _is_over(self) -> bool:
        with self._lock:
            splits = sum(done[0] for done in self._progress.values())
            operations = sum(done[1] for done in self._progress.values())
            now = time.monotonic()
            if now > self._reported + 30:
                self._reported = now
                print(f"{now - self.started:.0f} s: {splits} splits, {operations:,} operations",
                      file=sys.stderr, flush=True)
        return (splits >= SPLITS and operations >= OPERATIONS) or now > self.started + LONGEST_S


def shortfalls(verdict: Verdict) -> list[str]:
    least = {"splits finished": SPLITS, "operations": OPERATIONS,
             **{f"{victim} {harm} in {phase}": 1 for victim in ("splitter", "writer")
                for harm in SIGNALS for phase in PHASES}}
    return [f"{feat}: {verdict.tally[feat]}, not {count}" for feat, count in least.items()
            if verdict.tally[feat] < count]


def main() -> int:
    soak = Soak()
    verdict = run_campaign(soak.trials(), TABLES_AT_ONCE)
    verdict.tally["operations"] = sum(verdict.tally[kind]
                                      for kind in ("writes", "gets", "counts", "pages"))
    for feat, count in sorted(verdict.tally.items()):
        print(f"{count:>11,}  {feat}")
    print(f"Seed {SEED}, {time.monotonic() - soak.started:.0f} s: "
          f"{len(verdict.violations)} violations")
    for shortfall in shortfalls(verdict):
        print(f"The run was too easy. {shortfall}")
    return 1 if verdict.violations or shortfalls(verdict) else 0


if __name__ == "__main__":
    sys.exit(main())
