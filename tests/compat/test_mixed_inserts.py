"""The insert campaign, with old and current workers on one table that the old tool made."""

import collections
import unittest

import test_inserts
from old_release import OLD, skip_without_history
from release import CURRENT


class MixedInserts(test_inserts.Inserts):
    releases = [OLD, CURRENT]

    def acknowledged_of(self, release):
        return [o for o in self.acknowledged if self.release_of[o.worker] == release]

    def test_each_release_did_a_fair_part_of_the_work_in_every_way(self):
        for release in self.releases:
            with self.subTest(release.name):
                own = self.acknowledged_of(release)
                print(f"{release.name}: {len(own)} inserts acknowledged", flush=True)
                self.assertGreater(len(own), len(self.acknowledged) / 5)
                self.assertEqual({outcome.way for outcome in own}, test_inserts.WAYS)

    def test_each_release_had_a_worker_killed(self):
        self.assertEqual({self.release_of[name] for name in self.victims}, set(self.releases))

    def test_most_retired_domains_were_filled_by_both(self):
        writers = collections.defaultdict(set)
        for item in self.table.items:
            writers[item.tag].add(self.release_of[item.payload.split(".")[0]])
        shared = [tag for tag in self.retired if writers[tag] == set(self.releases)]
        print(f"{len(shared)} of {len(self.retired)} retired domains are shared", flush=True)
        self.assertGreater(len(shared), len(self.retired) / 2)


if __name__ == "__main__":
    skip_without_history()
    unittest.main()
