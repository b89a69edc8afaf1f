"""What a command costs: --stats after it, and explain before."""

import json
import re
import unittest

from tool_case import ServerCase

STATS = r"sdbshard: (\d+) requests?, (\d+) rows? read, BoxUsage (\d\.\d{10})\n"


class Costs(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--domains", "3")
        rows = self.write("t.csv", "a\n" + "".join(f"{number}\n" for number in range(30)))
        self.ids = self.lines("import", "t", rows, "--print-ids")

    def logged(self, *args, **options):
        """The tool's stdout and stderr, and the requests that the mock got from it."""
        self.mock.control("DELETE", "log")
        out, err = self.run_tool("--no-hedging", *args, **options)
        return out, err, self.mock.control("GET", "log")["requests"]

    def test_stats_agree_with_the_servers_log(self):
        for args in (["select", "select * from t"], ["get", "t", self.ids[0]], ["tables"],
                     ["insert", "t", "a=y"], ["status", "t"], ["backup", "t"]):
            with self.subTest(args[0]):
                _, err, log = self.logged(*args, "--stats")
                requests, rows, usage = re.search(STATS, err).groups()
                self.assertEqual(int(requests), len(log))
                self.assertEqual(int(rows), sum(request["item_count"] for request in log if
                                                request["action"] in ("Select", "GetAttributes")))
                self.assertGreater(float(usage), 0)

    def test_stats_leave_stdout_alone_and_follow_a_failure(self):
        self.assertEqual(self.tool("export", "t", "--stats"), self.tool("export", "t"))
        self.mock.control("POST", "script", {"kind": "503", "domain": "t_A"})
        err = self.fails(["get", "t", "999A", "--stats"], "1 repeated another and 1 got a throttle",
                         "the catalog's share")
        self.assertRegex(err, STATS)
        self.assertIn("0 requests, 0 rows", self.run_tool("decode", "6D", "--stats")[1])

    def test_single_valued_saves_requests(self):
        query = ("select", "select a from t where a > '' order by a", "--page-size", "5")
        cursor = self.run_tool(*query)[1].split()[-1]
        usual, _, usual_log = self.logged(*query, "--cursor", cursor)
        quick, _, quick_log = self.logged(*query, "--cursor", cursor, "--single-valued")
        self.assertEqual(quick, usual)
        self.assertLess(len(quick_log), len(usual_log))

    def test_explain_names_the_requests_that_a_select_sends(self):
        query = ("select a from t where a = ? limit 5", "it's")
        out, _, log = self.logged("explain", *query)
        self.assertEqual({request["domain"] for request in log}, {"sdbshard"})
        plan = json.loads(out)
        self.assertEqual((plan["access"], plan["asked_count"], plan["order"]), ("all", 3, "id"))
        self.assertCountEqual([select["expression"] for select in plan["selects"]],
                              [request["expression"] for request in self.logged("select", *query)[2]
                               if request["domain"] != "sdbshard"])

    def test_explain_as_text(self):
        text = self.tool("explain", "select * from t where itemName() = ?", "2C", "--text")
        self.assertIn("Asks: 1 of 3 domains, chosen by the IDs", text)
        self.assertRegex(text, r"\nt_C +select \* from `t_C`")
        marks = ", ".join("?" * 45)
        self.assertIn("Parts: 3", self.tool("explain", f"select * from t where a in ({marks})",
                                            *map(str, range(45)), "--text"))
        self.fails(["explain", "select * frm t"], "at character 10")


if __name__ == "__main__":
    unittest.main()
