"""The domain command."""

import json
import re
import shlex
import unittest

from tool_case import ServerCase


class Domains(ServerCase):
    def setUp(self):
        super().setUp()
        self.tool("domain", "create", "my-orders")

    def records(self, *args):
        return [json.loads(line) for line in self.lines("domain", *args)]

    def test_the_list_has_every_page_and_the_count(self):
        self.create("t")
        sdb = self.mock.boto3_client()
        for number in range(100):
            sdb.create_domain(DomainName=f"old{number}")
        out, err = self.run_tool("domain", "list")
        uses = {row["name"]: row["use"] for row in map(json.loads, out.splitlines())}
        self.assertEqual(uses, {"my-orders": "plain", "sdbshard": "catalog", "t_A": "table",
                                **{f"old{number}": "plain" for number in range(100)}})
        self.assertIn("holds 103 domains", err)

    def test_items(self):
        self.tool("domain", "put", "my-orders", "a", "n=1", "m=1")
        self.tool("domain", "put", "my-orders", "a", "n=2")
        self.tool("domain", "put", "my-orders", "a", "m=2", "--add")
        item = {"id": "a", "attributes": {"m": ["1", "2"], "n": ["2"]}}
        self.assertEqual(self.records("get", "my-orders", "a"), [item])
        self.assertEqual(self.records("export", "my-orders"), [item])
        self.assertEqual(self.records("metadata", "my-orders")[0]["values"], 3)
        self.tool("domain", "delete", "my-orders", "--item", "a", "m", "--yes")
        self.assertEqual(self.records("get", "my-orders", "a")[0]["attributes"], {"n": ["2"]})
        self.tool("domain", "delete", "my-orders", "--item", "a", "--yes")
        self.fails(["domain", "get", "my-orders", "a"], "a")

    def test_arguments_stay_text_and_a_limit_is_a_total(self):
        hostile = "x' or n like '%"
        for name, value in (("a", "?"), ("b", hostile), ("c", "?")):
            self.tool("domain", "put", "my-orders", name, f"n={value}")

        def ids(condition, *args):
            return [item["id"] for item in
                    self.records("select", f"select * from `my-orders` {condition}", *args)]

        self.assertEqual(ids("where n = ?", hostile), ["b"])
        self.assertEqual(sorted(ids("where n = '?'")), ["a", "c"])
        self.assertEqual(len(ids("limit 2")), 2)
        self.assertEqual(self.records("select", "select count(*) from `my-orders`"), [3])
        self.fails(["domain", "select", "select * from d where n = ?"], "1 placeholder but 0")

    def test_an_error_names_the_domain_and_the_endpoint(self):
        for args in (("select", "select * from `no-such`"), ("export", "no-such"),
                     ("select", "select count(*) from `no-such`"), ("get", "no-such", "a")):
            self.fails(["domain", *args], "domain no-such", self.mock.url)

    def test_delete(self):
        self.tool("domain", "put", "my-orders", "a", "n=1")
        self.fails(["domain", "delete", "my-orders", "--dry-run"], "would", "1 item", code=0)
        self.assertEqual(self.mock.domains(), ["my-orders"])
        self.tool("domain", "delete", "my-orders", "--yes")
        self.assertEqual(self.mock.domains(), [])
        self.fails(["domain", "delete", "my-orders", "--yes"], "NoSuchDomain")

    def test_tables_and_the_catalog_are_guarded(self):
        self.create("t")
        self.tool("adopt", "orders", "--hash", "--from", "my-orders")
        before = self.mock.domains()
        for domain in ("t_A", "sdbshard", "my-orders"):
            for action, *rest in (("delete", "--yes"), ("put", "1A", "a=1"),
                                  ("delete", "--item", "1A", "--yes")):
                self.fails(["domain", action, domain, *rest], "out of reach", "--force")
        self.fails(["domain", "create", "t_B"], "--force")
        self.assertEqual(self.mock.domains(), before)

    def test_the_advice_of_verify_can_be_followed(self):
        self.create("t")
        self.tool("domain", "create", "t_C", "--force")
        out = self.tool("verify", "t", "--text", code=1)
        self.tool(*shlex.split(re.search(r'"sdbshard (domain delete .*?)"', out)[1]))
        self.tool("verify", "t")

    def test_the_advice_for_a_lost_domain_can_be_followed(self):
        self.create("t")
        self.tool("domain", "delete", "t_A", "--yes", "--force")
        self.fails(["get", "t", "1A"], "sdbshard domain create DOMAIN --force")
        self.tool("domain", "create", "t_A", "--force")
        self.insert("t", "a=1")


if __name__ == "__main__":
    unittest.main()
