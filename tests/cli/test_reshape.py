"""What reshard, merge and move print before they change anything."""

import json
import unittest

from tool_case import ServerCase, side_by_side

load_tests = side_by_side


class Reshape(ServerCase):
    def test_a_dry_run_gives_the_layout_the_domains_and_the_time(self):
        self.create("t", "--hash")
        self.tool("import", "t", self.write("in.csv", "id,a\n" + "".join(
            f"k{n},1\n" for n in range(90))), "--id-column", "id")
        plan = json.loads(self.tool("reshard", "t", "--domains", "2", "--dry-run"))
        self.assertEqual([(d["name"], d["fate"], d["leaves"], d["items"]) for d in plan["domains"]],
                         [("t_A", "deleted", "/", 90), ("t_A.3-1", "new", "/0", 45),
                          ("t_A.3-2", "new", "/1", 45)])
        self.assertEqual((plan["domains_needed"], plan["items_to_copy"], plan["changes_format"]),
                         (3, 90, True))
        self.assertIn("Time: about 0:11",
                      self.tool("reshard", "t", "--domains", "2", "--dry-run", "--text"))
        self.assertEqual(sorted(self.mock.domains()), ["sdbshard", "t_A"])

    def test_a_tagged_table_only_changes_its_active_list(self):
        self.create("t", "--domains", "3")
        plan = json.loads(self.tool("reshard", "t", "--domains", "2", "--dry-run"))
        self.assertEqual([d["fate"] for d in plan["domains"]], ["kept", "kept", "retired"])
        self.tool("reshard", "t", "--domains", "2")
        self.assertEqual(self.status("t")["active"], ["A", "B"])

    def test_mistakes_are_named(self):
        self.create("t", "--domains", "2")
        self.fails(["reshard", "t"], "--domains", code=2)
        self.fails(["move", "t"], "--to", code=2)
        self.fails(["merge", "t", "A"], "merge", code=2)
        self.fails(["merge", "t", "A", "Q"], 'no domain "Q"', "such as t_A")
        self.fails(["merge", "t", "A", "B"], "tag A is active")
        self.fails(["move", "t", "--to", "nowhere", "--dry-run"], "nowhere")
        self.assertEqual(self.status("t")["version"], 2)


if __name__ == "__main__":
    unittest.main()
