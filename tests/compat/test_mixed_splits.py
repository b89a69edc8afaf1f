"""The split campaign, with old and current processes on each table.

Each release splits each table in turn, while the other is its rival and clears up after it. The old
one refuses any layout but format 1, so its last `verify` shows that the table has kept that format.
"""

import unittest

import test_splits
from director import PHASES
from old_release import OLD, skip_without_history
from release import CURRENT


class MixedSplits(test_splits.Splits):
    releases = [OLD, CURRENT]

    def test_each_release_wrote_to_and_verified_every_table(self):
        for release in self.releases:
            for feat in "tables written", "verify run":
                self.assertEqual(self.verdict.tally[f"{feat} by {release.name}"],
                                 len(test_splits.EPISODES), f"{feat} by {release.name}")

    def test_each_release_played_every_part(self):
        parts = ["splits finished by", "selects by",
                 *(f"{phase} splits cleared by" for phase in PHASES),
                 *(f"{command} run by" for command in ("create", "maintain", "rotate")),
                 *(f"acknowledged by {way} of" for way in ("call", "loop", "bulk"))]
        wanted = [f"{part} {release.name}" for part in parts for release in self.releases]
        self.assertEqual([feat for feat in wanted if not self.verdict.tally[feat]], [])


if __name__ == "__main__":
    skip_without_history()
    unittest.main()
