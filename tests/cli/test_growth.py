"""set --auto-grow, maintain --watch, and what status shows of them and of adopted domains."""

import json
import signal
import time
import unittest

from tool_case import ServerCase, side_by_side

load_tests = side_by_side


class Growth(ServerCase):
    def report(self, table, cause, value):
        sdb = self.mock.boto3_client()
        (version,) = sdb.get_attributes(DomainName="sdbshard", ItemName=f"table:{table}",
                                        AttributeNames=["version"])["Attributes"]
        sdb.put_attributes(DomainName="sdbshard", ItemName="throttling:" + version["Value"][:32],
                           Attributes=[{"Name": cause, "Value": value, "Replace": True}])

    def test_status_shows_the_setting_and_the_latest_report(self):
        self.create("t", "--hash")
        self.assertIn("maintain t --watch", self.run_tool("set", "t", "--auto-grow", "8")[1])
        self.assertEqual([self.status("t")[key] for key in ("auto_grow", "throttling")], [8, None])
        self.assertIn("Throttled: not in the last hour", self.tool("status", "t", "--text"))

        now = int(time.time())
        self.report("t", "load", f"{now - 900}:1:90")
        self.report("t", "hot-items", f"{now - 300}:1:80")
        for damaged in "soon", f"{now + 9000}:1:80", f"{now}:1", f"{now}:1:101":
            self.report("t", "noise", damaged)
            report = self.status("t")["throttling"]
            self.assertIn(report.pop("seconds_ago"), range(298, 900))
            self.assertEqual(report, {"cause": "hot-items", "percent": 80, "domain_count": 1})
        self.assertIn("Throttled: 80% of a writer's writes", self.tool("status", "t", "--text"))

        self.tool("set", "t", "--auto-grow", "0")
        self.assertNotIn("auto_grow", self.status("t"))

    def test_status_marks_an_adopted_domain(self):
        self.mock.boto3_client().create_domain(DomainName="people")
        self.tool("adopt", "t", "--hash", "--from", "people")
        self.assertIn("\npeople (adopted)  ", self.tool("status", "t", "--text"))
        self.assertTrue(self.status("t")["domains"][0]["adopted"])

    def test_a_signal_ends_a_watch_cleanly(self):
        for table, number in ("i", signal.SIGINT), ("t", signal.SIGTERM):
            self.create(table)
            watch = self.start("maintain", table, "--watch")
            self.assertEqual(json.loads(watch.stdout.readline())["kind"], "create")
            self.assertIsNone(watch.poll())
            watch.send_signal(number)
            self.assertEqual((watch.wait(), watch.stderr.read()), (0, b""))


if __name__ == "__main__":
    unittest.main()
