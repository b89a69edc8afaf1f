"""index, and what an index means for the other commands."""

import json
import signal
import unittest

from tool_case import ServerCase, side_by_side

load_tests = side_by_side
BY_EMAIL = "select * from t where email = ?"


class Indexes(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--domains", "3")
        self.ada = self.insert("t", "email=ada@x")
        self.eva = self.insert("t", "email=eva@x")

    def states(self, table="t"):
        return {index["attribute"]: index["state"]
                for index in self.status(table).get("indexes", [])}

    def test_an_index_serves_selects_and_shows_in_status(self):
        err = self.run_tool("index", "t", "email", "--domains", "2")[1]
        self.assertIn('the index on "email" is ready', err)
        self.assertIn("now format 2", err)
        (index,) = self.status("t")["indexes"]
        self.assertEqual((index["state"], index["claims"], len(index["domains"])), ("ready", 2, 2))
        self.assertRegex(self.tool("status", "t", "--text"),
                         r"\nINDEX .*\nemail +ready +\S+ +2 +2 ")
        self.assertEqual(json.loads(self.tool("explain", BY_EMAIL, "eva@x"))["index"], "email")
        self.assertIn('the index on "email" for 1 value',
                      self.tool("explain", BY_EMAIL, "eva@x", "--text"))
        self.assertEqual(json.loads(self.tool("select", BY_EMAIL, "eva@x"))["id"], self.eva)
        self.assertEqual(self.tool("verify", "t"), "")
        self.tool("maintain", "t")

    def test_a_duplicate_names_its_holder(self):
        self.tool("index", "t", "email")
        self.fails(["insert", "t", "email=ada@x"], "ada@x", self.ada)
        self.fails(["put", "t", self.eva, "email=ada@x"], "ada@x", self.ada)
        err = self.run_tool("put", "t", "--where", "email = 'eva@x'", "--yes", "email=ada@x",
                            code=1)[1]
        self.assertIn(self.ada, err)
        self.assertEqual(self.items("t"), {self.ada: {"email": ["ada@x"]},
                                           self.eva: {"email": ["eva@x"]}})

    def test_an_import_goes_on_past_duplicates(self):
        self.tool("index", "t", "email")
        rows = self.write("rows.csv", "email\na@x\neva@x\nada@x\nb@x\n")
        out, err = self.run_tool("import", "t", rows, "--print-ids", code=1)
        self.assertRegex(err, rf"not stored: row 2 \(line 3\): .*\b{self.eva}\b")
        self.assertRegex(err, rf"not stored: row 3 \(line 4\): .*\b{self.ada}\b")
        self.assertIn("imported 2 rows, and refused 2 duplicates", err)
        self.assertEqual([bool(line) for line in out.splitlines()], [True, False, False, True])
        self.assertEqual((self.folder / "t.rest-1.csv").read_text(), "email\neva@x\nada@x\n")
        self.assertEqual(len(self.items("t")), 4)

    def test_building_on_duplicates_lists_them(self):
        twin = self.insert("t", "email=ada@x")
        before = self.items("t")
        pair = json.loads(self.tool("index", "t", "email", code=1))
        self.assertEqual((pair["value"], {pair["id"], pair["holder"]}), ("ada@x", {self.ada, twin}))
        self.assertEqual((self.items("t"), self.states()), (before, {"email": "building"}))
        self.assertIn("building", [json.loads(line)["kind"]
                                   for line in self.lines("verify", "t", code=1)])
        backup = self.write("t.backup", self.tool("backup", "t"))
        self.assertEqual(json.loads(self.tool("restore", "copy", backup, code=1))["value"], "ada@x")
        self.tool("delete", "t", pair["id"])
        self.tool("index", "t", "email")
        self.assertEqual(self.states(), {"email": "ready"})

    def test_dry_runs_and_dropping(self):
        before = self.mock.domains(), self.status("t")
        self.assertIn('would make an index on "email" in 1 domain, and read about 2 items',
                      self.run_tool("index", "t", "email", "--dry-run")[1])
        self.assertEqual((self.mock.domains(), self.status("t")), before)
        self.fails(["index", "t", "email", "--drop"], "email")
        self.tool("index", "t", "email")
        self.assertIn("would delete",
                      self.run_tool("index", "t", "email", "--drop", "--dry-run")[1])
        self.assertEqual(self.states(), {"email": "ready"})
        self.tool("index", "t", "email", "--drop")
        self.assertEqual((self.mock.domains(), self.states()), (before[0], {}))
        self.insert("t", "email=ada@x")

    def test_ctrl_c_leaves_it_to_a_second_run(self):
        process = self.start("index", "t", "email")
        self.assertIn(b"will make an index", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(), 1)
        self.tool("index", "t", "email")
        self.assertEqual(self.states(), {"email": "ready"})

    def test_a_restore_builds_it_and_a_drop_deletes_it(self):
        self.tool("index", "t", "email")
        before = self.mock.domains()
        self.tool("restore", "copy", self.write("t.backup", self.tool("backup", "t")))
        self.assertEqual(self.states("copy"), {"email": "ready"})
        self.fails(["insert", "copy", "email=ada@x"], self.ada)
        self.tool("drop", "copy", "--yes")
        self.assertEqual(self.mock.domains(), before)


if __name__ == "__main__":
    unittest.main()
