"""Eight processes insert through rotations, faults and kills; then boto3 checks the result.

The run ends by count, not by the clock. SDBS_LONG=1 makes it longer, and SDBS_SEED=N changes the
faults and the victims, though the scheduler has its say too.
"""

import collections
import contextlib
import itertools
import os
import random
import string
import subprocess
import time
import unittest

from processes import Crew, Server
from release import CURRENT
from snapshot import Snapshot

SEED = int(os.environ.get("SDBS_SEED", "1"))
KILLS = 120 if os.environ.get("SDBS_LONG") == "1" else 15
INSERTS_PER_KILL = 300
KILLS_PER_BLACKOUT = 6
WORKERS = 8
WAYS = {"call", "rush", "loop", "bulk"}

TABLE = "events"
ACTIVE_DOMAINS = 3
DOMAIN_BYTES = 3500
LEASE_MS = 2000
LATE_MS = 3000  # longer than the lease, so that some late writes must be fenced off
FAULTS = {"500": 0.03, "503": 0.03, "drop-request": 0.03,
          "drop-reply": 0.08, "truncate": 0.04, "late": 0.08}


def create_table(release, url):
    subprocess.run(
        [release.tool, "--endpoint", url, "create", TABLE,
         "--domains", str(ACTIVE_DOMAINS), "--lease-ms", str(LEASE_MS), "--margin-ms", "100"],
        env={"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
             "AWS_EC2_METADATA_DISABLED": "true"}, check=True)


def black_out(server):
    """Loses every reply for a whole lease.

    The inserts under way are stored, but must be routed again, by a layout that has often changed.
    That is when one could be stored twice, and random faults alone hardly ever last so long.
    """
    server.set_faults({"drop-reply": 1})
    time.sleep(LEASE_MS / 1000)
    server.set_faults(FAULTS)


def insert_and_kill(crew, server, releases):
    """Replaces a worker after every so many inserts. Returns all outcomes, and the victims."""
    chance = random.Random(SEED)
    outcomes, victims, at_work = [], [], set()
    since_kill = 0
    for release in itertools.islice(itertools.cycle(releases), WORKERS):
        crew.start(release)
    for outcome in crew.outcomes():
        outcomes.append(outcome)
        assert outcome.acknowledged or outcome.way == "rush", outcome
        if not outcome.acknowledged or outcome.worker not in crew.workers or len(victims) == KILLS:
            continue
        at_work.add(outcome.worker)
        since_kill += 1
        if since_kill == INSERTS_PER_KILL:
            since_kill = 0
            if len(victims) % KILLS_PER_BLACKOUT == KILLS_PER_BLACKOUT // 2:
                black_out(server)
            victims.append(chance.choice(sorted(at_work)))
            at_work.remove(victims[-1])
            crew.kill(victims[-1])
            crew.start(crew.release_of[victims[-1]])
            if len(victims) == KILLS:
                crew.dismiss()
    return outcomes, victims


def tags_before(end):
    tags = ("".join(letters) for length in (1, 2, 3)
            for letters in itertools.product(string.ascii_uppercase, repeat=length))
    return set(itertools.takewhile(lambda tag: tag != end, tags))


def number_of(item_id):
    return int(item_id.rstrip(string.ascii_uppercase))


def clashes(pairs):
    """The keys that come with more than one value."""
    values = collections.defaultdict(list)
    for key, value in pairs:
        values[key].append(value)
    return {key: found for key, found in values.items() if len(found) > 1}


class Inserts(unittest.TestCase):
    releases = [CURRENT]  # they share the workers evenly, and the first creates the table

    @classmethod
    def setUpClass(cls):
        with Server(f"--domain-bytes={DOMAIN_BYTES}", "--max-domains=10000", f"--late-ms={LATE_MS}",
                    f"--seed={SEED}") as server:
            create_table(cls.releases[0], server.url)
            server.set_faults(FAULTS)
            with Crew(server.url, TABLE) as crew:
                cls.outcomes, cls.victims = insert_and_kill(crew, server, cls.releases)
                cls.release_of = crew.release_of
                cls.exit_statuses = crew.exit_statuses()
            server.set_faults(dict.fromkeys(FAULTS, 0))
            cls.faults = server.settle()
            with contextlib.closing(server.boto3_client()) as sdb:
                cls.table = Snapshot(sdb, TABLE)

        cls.acknowledged = [outcome for outcome in cls.outcomes if outcome.acknowledged]
        cls.failed = [outcome for outcome in cls.outcomes if not outcome.acknowledged]
        cls.retired = tags_before(cls.table.next_tag) - set(cls.table.active)
        cls.unreported = ({item.payload for item in cls.table.items}
                          - {outcome.payload for outcome in cls.outcomes})
        print(f"seed {SEED}: {len(cls.acknowledged)} inserts acknowledged, "
              f"{len(cls.failed)} given up, {len(cls.table.items)} stored "
              f"({len(cls.unreported)} by workers killed before they heard), "
              f"{len(cls.retired)} rotations, {len(cls.victims)} kills, {cls.faults}", flush=True)

    def test_every_acknowledged_id_is_stored_with_its_payload(self):
        stored = {(item.id, item.payload) for item in self.table.items}
        self.assertEqual([o for o in self.acknowledged if (o.id, o.payload) not in stored], [])

    def test_every_item_is_in_the_domain_of_its_tag(self):
        self.assertEqual(
            [item for item in self.table.items if item.id.lstrip(string.digits) != item.tag], [])

    def test_no_payload_is_stored_twice(self):
        self.assertEqual(clashes((item.payload, item.id) for item in self.table.items), {})

    def test_no_insert_is_reported_twice(self):
        self.assertEqual(clashes((o.payload, o.id) for o in self.outcomes), {})

    def test_no_number_is_stored_twice(self):
        self.assertEqual(clashes((number_of(item.id), item) for item in self.table.items), {})

    def test_no_number_is_handed_to_two_inserts(self):
        uses = {(number_of(use.id), use.payload)
                for use in self.outcomes + self.table.items if use.id}
        self.assertEqual(clashes(uses), {})

    def test_a_failed_insert_is_stored_under_the_id_that_it_reported_or_not_at_all(self):
        reported = {outcome.payload: outcome.id for outcome in self.failed}
        self.assertEqual(
            [item for item in self.table.items if reported.get(item.payload, item.id) != item.id],
            [])

    def test_inserts_fail_only_by_their_deadline(self):
        self.assertEqual({outcome.status for outcome in self.failed}, {"SDBS_ERR_TIMEOUT"})

    def test_the_active_count_is_unchanged(self):
        self.assertEqual(len(self.table.active), ACTIVE_DOMAINS)
        self.assertEqual(len(set(self.table.active)), ACTIVE_DOMAINS)

    def test_every_retired_domain_is_too_full_for_an_item(self):
        # The refused item may never have been stored, so allow its number one more digit.
        largest = 1 + max(len(item.id) + len(item.payload) for item in self.table.items)
        room = {tag: DOMAIN_BYTES - self.table.bytes_by_tag[tag] for tag in self.retired}
        self.assertEqual({tag: left for tag, left in room.items() if left >= largest}, {})

    def test_each_retired_domain_cost_one_new_one(self):
        sizes = dict(self.table.bytes_by_tag)
        self.assertEqual(sizes.pop(self.table.next_tag, 0), 0)
        self.assertEqual(set(sizes), self.retired | set(self.table.active))
        self.assertEqual(len(sizes), ACTIVE_DOMAINS + len(self.retired))

    def test_the_surviving_workers_exit_cleanly(self):
        self.assertEqual(self.exit_statuses, [0] * WORKERS)

    def test_the_run_was_hard_enough_to_prove_something(self):
        self.assertGreater(len(self.retired), 26, "rotations, past tag Z")
        self.assertEqual({outcome.way for outcome in self.acknowledged}, WAYS)
        self.assertTrue(any(outcome.id for outcome in self.failed), "no insert ended uncertain")
        self.assertTrue(any(payload.split(".")[0] in self.victims for payload in self.unreported),
                        "no kill came between a write and its acknowledgement")
        for kind in [*FAULTS, "late-applied", "late-expired"]:
            self.assertGreater(self.faults[kind], 0, kind)


if __name__ == "__main__":
    unittest.main()
