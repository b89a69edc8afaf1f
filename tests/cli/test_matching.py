"""delete --where and put --where."""

import json
import signal
import unittest

from tool_case import ServerCase

EXPIRED = ("--where", "expires < ?", "--arg", "5")


def totals(counted, written, spared=0, refused=0):
    return {"counted": counted, "written": written, "spared": spared, "refused": refused}


class Matching(ServerCase):
    def sessions(self, count):
        """The even ones have expired."""
        self.create("t", "--hash", "--domains", "2")
        rows = "".join(f"s{i:03},{9 if i % 2 else 1}\n" for i in range(count))
        self.tool("import", "t", self.write("t.csv", "id,expires\n" + rows), "--id-column", "id")

    def test_a_delete_counts_first(self):
        self.sessions(60)
        out, err = self.run_tool("delete", "t", *EXPIRED, "--yes")
        self.assertEqual(json.loads(out), totals(30, 30))
        self.assertEqual(err, "sdbshard: 30 items match\n")
        self.assertEqual([item["expires"] for item in self.items("t").values()], [["9"]] * 30)
        self.assertEqual(self.tool("delete", "t", *EXPIRED, "--yes", "--text"), "deleted 0 items\n")

    def test_a_put_replaces_or_adds(self):
        self.sessions(2)
        self.assertEqual(self.tool("put", "t", *EXPIRED, "--yes", "a=1", "b=x=y", "--text"),
                         "changed 1 item\n")
        self.tool("put", "t", *EXPIRED, "--yes", "--add", "--recheck", "a=2")
        self.assertEqual(self.get("t", "s000", "a", "b"), {"a": ["1", "2"], "b": ["x=y"]})
        self.assertNotIn("a", self.get("t", "s001"))

    def test_nothing_changes_without_yes_or_in_a_dry_run(self):
        self.sessions(4)
        before = self.items("t")
        self.fails(["delete", "t", *EXPIRED], "would delete 2 items of table t; add --yes", code=2)
        self.fails(["put", "t", *EXPIRED, "a=1"], "would change 2 items", code=2)
        out, err = self.run_tool("delete", "t", *EXPIRED, "--dry-run", "--yes", "--print-ids")
        self.assertEqual(out, "s000\ns002\n")
        self.assertIn("would delete 2 items", err)
        self.assertEqual(json.loads(self.tool("put", "t", *EXPIRED, "--dry-run", "a=1")),
                         totals(2, 2))
        self.assertEqual(self.items("t"), before)

    def test_arguments_are_text_and_a_condition_is_no_more(self):
        self.sessions(2)
        values = ["x' or expires != '", "", "--yes"]
        for number, value in enumerate(values):
            self.tool("put", "t", f"odd{number}", f"expires={value}")
        self.fails(["delete", "t", "--where", "expires = '1' limit 1", "--yes"],
                   "the condition is not valid at character 15")
        self.fails(["delete", "t", "--where", "expires = ?", "--yes"], "no argument is left")
        self.tool("delete", "t", "--where", "expires in (?, ?, ?)", "--yes",
                  *(word for value in values for word in ("--arg", value)))
        self.assertEqual(set(self.items("t")), {"s000", "s001"})

    def test_a_recheck_refuses_what_it_cannot_guard(self):
        self.sessions(4)
        both = ("delete", "t", "--where", "expires < '5' and id like 's%'", "--yes")
        self.fails([*both, "--recheck"], '"expires" and "id"', "guard")
        self.fails(["put", "t", "--where", "a is null", "--recheck", "--yes", "a=1"], "reviving")
        self.tool("put", "t", "s002", "--add", "expires=2")
        out, err = self.run_tool(*both, "--guard", "expires", code=1)
        self.assertEqual(json.loads(out), totals(2, 1, refused=1))
        self.assertIn('"s002", as its guard has several values', err)

    def test_a_failed_write_gives_the_totals_so_far(self):
        self.sessions(20)
        with self.fault("500", "t_B", action="BatchDeleteAttributes") as flags:
            out, err = self.run_tool("delete", "t", *EXPIRED, "--yes", *flags, code=1)
        self.assertEqual(len(self.items("t")), 20 - json.loads(out)["written"])
        self.assertIn("run the command again", err)

    def test_ctrl_c_leaves_exact_totals(self):
        self.sessions(800)
        self.mock.control("POST", "script", {"kind": "delay", "action": "DeleteAttributes",
                                             "delay_ms": 2000, "skip": 50})
        process = self.start("delete", "t", *EXPIRED, "--recheck", "--yes")
        self.assertEqual(process.stderr.readline(), b"sdbshard: 400 items match\n")
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
        self.assertEqual(process.returncode, 1)
        self.assertIn(b"run it again", err)
        self.assertEqual(len(self.items("t")), 800 - json.loads(out)["written"])

    def test_a_terminal_gets_a_bar(self):
        self.sessions(4)
        shown = self.on_terminal("delete", "t", *EXPIRED, "--yes", stream="stderr")
        self.assertIn("░   0%  0 items", shown)
        self.assertTrue(shown.endswith("\r\x1b[K"))


if __name__ == "__main__":
    unittest.main()
