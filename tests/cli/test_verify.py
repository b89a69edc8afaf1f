"""The commands that look at domains which others have written: verify and adopt. Also set."""

import json
import unittest

from tool_case import SHORT_LEASE, ServerCase, side_by_side

load_tests = side_by_side


class Foreign(ServerCase):
    def store(self, **domains):
        sdb = self.mock.boto3_client()
        for domain, names in domains.items():
            sdb.create_domain(DomainName=domain)
            for name in names:
                sdb.put_attributes(DomainName=domain, ItemName=name,
                                   Attributes=[{"Name": "a", "Value": name}])

    def faults(self, table):
        found = [json.loads(line) for line in self.lines("verify", table, code=1)]
        return [(fault["kind"], fault["message"]) for fault in found]

    def test_verify_names_each_fault(self):
        self.create("t", "--domains", "3")
        self.insert("t", "a=1")
        self.store(t_D=[])
        self.assertEqual(self.tool("verify", "t"), "")

        self.store(t_A=["1B", "1a", "9A", "\x1b"], t_D=["x"], t_F=[], **{"t_B.2.log": []})
        self.mock.boto3_client().delete_domain(DomainName="t_C")
        self.mock.control("POST", "settings", {"expires-tolerance-ms": 10**9})
        expected = [("misplaced", '"\\x1B", which is no ID'),
                    ("misplaced", '"1B", which belongs in t_B'),
                    ("misplaced", '"1a", which is no ID'),
                    ("margin", "no margin can"),
                    ("missing", "t_C is missing"),
                    ("counter", '"9A" exists, but the counter is only at 2'),
                    ("left-over", "t_B.2.log is left over"),
                    ("left-over", "t_D is named like"),
                    ("left-over", "t_F is named like")]
        faults = self.faults("t")
        self.assertEqual(len(faults), len(expected), faults)
        for (kind, message), (wanted_kind, phrase) in zip(faults, expected):
            self.assertEqual(kind, wanted_kind)
            self.assertIn(phrase, message)

    def test_a_hashed_table_is_not_told_to_rotate_or_grow(self):
        self.create("t", "--hash")
        self.store(t_B=["x"], t_C=[])
        faults = self.faults("t")
        self.assertEqual([kind for kind, _ in faults], ["left-over", "left-over"])
        for _, message in faults:
            self.assertIn("unless it is another table's", message)

    def test_repair_moves_items_home(self):
        self.create("t", "--domains", "2", "--own-ids")
        self.store(t_A=["1B"])
        self.fails(["verify", "t", "--dry-run"], "--repair", code=2)
        self.assertEqual(self.lines("verify", "t", "--repair", "--dry-run", "--text", code=1),
                         ['would move "1B" from t_A to t_B'])
        out, err = self.run_tool("verify", "t", "--repair")
        self.assertEqual(json.loads(out), {"kind": "repair", "domain": "t_A",
                                           "message": 'moved "1B" from t_A to t_B'})
        self.assertIn("left 0 faults", err)
        self.assertEqual(self.get("t", "1B"), {"a": ["1B"]})

    def test_a_stored_name_cannot_reorder_a_finding(self):
        self.create("t")
        self.store(t_A=["a\u202eb"])
        self.assertIn('"a\\u202Eb", which is no ID', self.tool("verify", "t", "--text", code=1))

    def test_set_widens_the_margin(self):
        self.create("t")
        self.mock.control("POST", "settings", {"expires-tolerance-ms": 400})
        self.assertEqual([kind for kind, _ in self.faults("t")], ["margin"])
        self.tool("set", "t", "--margin-ms", "600", "--capacity", "77")
        self.assertEqual([self.status("t")[key] for key in ("margin_ms", "capacity")], [600, 77])
        self.tool("verify", "t")
        self.fails(["set", "t"], "--margin-ms", code=2)

    def test_set_keeps_what_is_left_out_and_its_help_says_so(self):
        self.create("t", "--capacity", "77")
        self.tool("set", "t", "--margin-ms", "600")
        self.assertEqual([self.status("t")[key] for key in ("margin_ms", "capacity")], [600, 77])
        self.assertIn("leave out keeps its value", self.tool("set", "--help"))

    def test_adopt_writes_no_item(self):
        self.store(usuarios_A=["3A"], usuarios_B=["1B", "4B"], usuarios_C=["2C"], usuarios_D=[],
                   usuarios_BAK=["99A"])
        self.fails(["create", "usuarios"], "sdbshard adopt")
        adopt = ["adopt", "usuarios", *SHORT_LEASE, "--active"]
        self.fails([*adopt, "A,C,D", "--next-number", "4"], "4B exists", "above 4")
        self.fails([*adopt, "A,C,E", "--next-number", "5"], "no domain usuarios_E")
        self.fails([*adopt, "A,A", "--next-number", "5"], "not an active list")
        self.fails([*adopt, "A,C,D"], "--next-number", code=2)

        self.mock.control("DELETE", "log")
        self.mock.control("POST", "script", {"kind": "drop-reply", "action": "PutAttributes",
                                             "skip": 1, "times": 2})
        self.tool(*adopt, "A,C,D", "--next-number", "5")
        log = self.mock.control("GET", "log")["requests"]
        self.assertEqual({request["domain"] for request in log
                          if "Put" in request["action"] or "Delete" in request["action"]},
                         {"sdbshard"})
        self.assertEqual(self.insert("usuarios", "a=new"), "5D")
        self.assertEqual(self.get("usuarios", "4B"), {"a": ["4B"]})
        self.assertEqual(self.status("usuarios")["next_tag"], "E")
        self.tool("verify", "usuarios")
        self.fails([*adopt, "A", "--own-ids"], "already exists")


if __name__ == "__main__":
    unittest.main()
