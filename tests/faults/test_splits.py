"""The short form of the split campaign: a table for each harm in each phase, all at once.

A table repeats its episode until the harm has surely come in its phase, so a slow machine makes the
run longer but no easier. SDBS_SEED=N changes the choices, though the scheduler has its say too.
"""

import itertools
import os
import unittest

from campaign import Trial, run_campaign
from director import PHASES, Episode
from release import CURRENT
from stage import KINDS
from weather import FAULTS

SEED = int(os.environ.get("SDBS_SEED", "1"))
PACE_MS = 400
TRIES = 8

EPISODES = [
    Episode(far=True), Episode(rival="maintain"), Episode(),
    Episode("kill", "preparing", "split"),
    Episode("kill", "copying", "abort", far=True),
    Episode("kill", "frozen"),
    Episode("kill", "switched", "maintain", far=True),
    Episode("kill", "aborting", "maintain"),
    *(Episode("stall", phase, "maintain", far=phase == "frozen") for phase in PHASES),
    Episode("starve"), Episode("lag"),
]


def insist_on(episode):
    def plot(director, stage, chance):
        for turn in range(len(stage.releases)):
            assert any(director.play(episode, turn) for _ in range(TRIES)), (
                f"{episode} never came about")
    return plot


class Splits(unittest.TestCase):
    releases = [CURRENT]  # on each table, each of them has a turn as the splitter

    @classmethod
    def setUpClass(cls):
        kinds = itertools.islice(itertools.cycle(KINDS), SEED % len(KINDS), None)
        orders = itertools.cycle(itertools.permutations(cls.releases))
        trials = [Trial(f"{SEED}.{number}", kind, insist_on(episode), PACE_MS, order)
                  for number, (episode, kind, order) in enumerate(zip(EPISODES, kinds, orders))]
        cls.verdict = run_campaign(trials, len(trials))
        print(f"seed {SEED}: {dict(sorted(cls.verdict.tally.items()))}", flush=True)

    def test_no_history_breaks_a_promise(self):
        self.assertEqual(len(self.verdict.violations), 0, "they are listed above")

    def test_the_run_was_hard_enough_to_prove_something(self):
        wanted = [
            *(f"{victim} {harm} in {phase}" for victim in ("splitter", "writer")
              for harm in ("kill", "stall") for phase in PHASES),
            *(f"splits finished, {sort}" for sort in [*KINDS, "far"]),
            *(f"acknowledged by {way}" for way in ("call", "loop", "bulk")),
            *(f"fault {kind}" for kind in FAULTS),
            "splits aborted", "rotations", "gets", "counts", "pages"]
        self.assertEqual([feat for feat in wanted if not self.verdict.tally[feat]], [])


if __name__ == "__main__":
    unittest.main()
