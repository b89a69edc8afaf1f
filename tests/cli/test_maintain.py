"""The maintain command."""

import json
import unittest

from tool_case import ServerCase, side_by_side

load_tests = side_by_side


class Maintain(ServerCase):
    domain_bytes = 4000

    def create(self, table, *flags):
        super().create(table, "--capacity", str(self.domain_bytes), *flags)

    def maintain(self, *args):
        self.findings = [json.loads(line) for line in self.lines("maintain", *args)]
        return [(finding["kind"], finding["domain"]) for finding in self.findings]

    def test_a_full_tag_is_split_and_its_ids_stay(self):
        self.create("usuarios", "--domains", "3", "--own-ids")
        numbers = [3 * n + 1 for n in range(38)]
        rows = "n,name\n" + "".join(f"{n},{'x' * 98}\n" for n in numbers)
        self.tool("import", "usuarios", self.write("a.csv", rows), "--id-column", "n")
        put = ["put", "usuarios", "4B", "bio=" + "y" * 500]
        self.fails(put, "usuarios_B is full", "sdbshard maintain usuarios --split-tags")

        self.assertEqual(self.maintain("usuarios"),
                         [("decline", "usuarios_B"), ("create", "usuarios_E")])
        self.assertEqual(self.maintain("usuarios", "--split-tags"), [("split", "usuarios_B")])
        self.tool(*put)
        self.assertEqual(self.get("usuarios", "4B", "bio"), {"bio": ["y" * 500]})
        self.assertCountEqual(self.items("usuarios"), [f"{n}B" for n in numbers])
        self.assertEqual(self.maintain("usuarios", "--split-tags"), [])
        self.assertEqual(self.tool("verify", "usuarios"), "")

        self.tool("drop", "usuarios", "--yes")
        self.assertEqual(self.mock.domains(), ["sdbshard"])
        self.assertNotIn("Items", self.mock.boto3_client().select(
            SelectExpression="select * from sdbshard"))

    def test_a_nearly_full_tag_is_retired_once_by_many_hosts(self):
        self.create("t", "--domains", "2")
        self.insert("t", *(f"{n}={'x' * 920}" for n in range(4)))
        self.assertEqual(self.maintain("t", "--dry-run"), [("retire", "t_B"), ("create", "t_C")])
        self.assertEqual(self.mock.domains(), ["sdbshard", "t_A", "t_B"])

        hosts = [self.start("maintain", "t") for _ in range(4)]
        self.assertEqual([host.wait() for host in hosts], [0] * 4)
        self.assertEqual(self.status("t")["active"], ["A", "C"])
        self.assertEqual(self.mock.domains(), ["sdbshard", "t_A", "t_B", "t_C", "t_D"])

    def test_one_heavy_key_is_not_split(self):
        self.create("t", "--hash-by", "user")
        rows = "user,text\n" + f"whale,{'x' * 900}\n" * 4 + "1,a\n2,b\n"
        self.tool("import", "t", self.write("a.csv", rows))
        self.assertEqual(self.maintain("t"), [("decline", "t_A")])
        self.assertIn('key "whale" has 100%', self.findings[0]["message"])

    def test_a_live_split_is_left_alone_and_a_dead_one_finished(self):
        self.create("t", "--hash")
        rows = "id,text\n" + "".join(f"{n},{'x' * 90}\n" for n in range(40))
        self.tool("import", "t", self.write("a.csv", rows), "--id-column", "id")
        before = self.items("t")
        splitter = self.start("maintain", "t")
        self.assertTrue(any(b"round 1" in line for line in splitter.stderr))
        self.assertEqual(self.maintain("t"), [("busy", "t_A")])
        self.assertTrue(any(b"switched" in line for line in splitter.stderr))
        splitter.kill()

        self.assertEqual(self.maintain("t"), [("clear", "t_A")])
        self.assertEqual(sum(domain["items"] for domain in self.status("t")["domains"]), 40)
        self.assertEqual(self.items("t"), before)
        self.assertEqual(self.mock.domains(), ["sdbshard", "t_A", "t_A.3"])

    def test_a_split_to_an_unknown_location_holds_up_nothing(self):
        self.create("t")
        self.insert("t", *(f"{n}={'x' * 920}" for n in range(4)))
        self.mock.boto3_client().put_attributes(
            DomainName="sdbshard", ItemName="table:t",
            Attributes=[{"Name": "split", "Value": "aborting:1:7:A.2=1@lost"}])
        self.assertIn("location lost", self.run_tool("maintain", "t", code=1)[1])
        self.assertEqual(self.status("t")["active"], ["B"])
        self.assertIn("delete its domains t_A.2 and t_A.2.log yourself",
                      self.run_tool("split", "t", "--abort", code=1)[1])
        self.assertEqual(self.maintain("t"), [])

    def test_what_cannot_be_reached_is_named_and_the_rest_reported(self):
        self.create("t", "--domains", "2")
        for _ in range(2):
            self.insert("t", "a=1")
        refusal = "<Response><Errors><Error><Code>Down</Code></Error></Errors></Response>"
        with self.fault("reply", "t_B", http_status=400, body=refusal):
            out, err = self.run_tool("status", "t", code=1)
            near, far = json.loads(out)["domains"]
            self.assertEqual((near["state"], near["items"], "error" in near), ("active", 1, False))
            self.assertEqual((far["state"], far["items"]), ("unreachable", None))
            self.assertIn("Down", far["error"])
            self.assertIn("could not reach t_B: DomainMetadata", err)

            for command, more in ("verify", []), ("maintain", [("create", "t_C")]):
                found = map(json.loads, self.lines(command, "t", code=1))
                self.assertEqual([(line["kind"], line["domain"]) for line in found],
                                 [("unreachable", "t_B"), *more])

    def test_only_this_tables_leftovers_are_deleted(self):
        self.create("t", "--hash")
        for name in "t_A.2", "t_A.2.log", "t_A.3", "t_A.old", "tt_A.2":
            self.mock.boto3_client().create_domain(DomainName=name)
        self.assertCountEqual(self.maintain("t"), [("drop", "t_A.2"), ("drop", "t_A.2.log")])
        self.assertEqual(self.mock.domains(), ["sdbshard", "t_A", "t_A.3", "t_A.old", "tt_A.2"])


if __name__ == "__main__":
    unittest.main()
