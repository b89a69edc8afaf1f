"""Creating, reshaping, inspecting and dropping tables."""

import unittest

from tool_case import ServerCase


class Tables(ServerCase):
    domain_bytes = 1000

    def active(self, table):
        return self.status(table)["active"]

    def test_worked_example(self):
        self.create("usuarios", "--domains", "3")
        ids = [self.insert("usuarios", f"name=user {n}") for n in range(1, 5)]
        self.assertEqual(ids, ["1B", "2C", "3A", "4B"])

        self.fill_domain("usuarios_B")
        self.fails(["put", "usuarios", "4B", "city=Cádiz"], "usuarios_B", "full")
        self.assertEqual(self.active("usuarios"), ["A", "C", "D"])
        self.assertEqual(self.insert("usuarios", "name=user 5"), "5D")

        self.tool("grow", "usuarios")
        self.assertEqual(self.active("usuarios"), ["A", "C", "D", "E"])
        self.assertEqual(self.insert("usuarios", "name=María"), "6D")
        self.assertEqual(self.insert("usuarios", "name=user 7"), "7E")

        self.assertEqual(self.tool("get", "usuarios", "6d"),
                         '{"id":"6D","attributes":{"name":["María"]}}\n')
        self.assertEqual(self.tool("locate", "usuarios", "4B"), "usuarios_B\n")
        self.assertEqual(self.get("usuarios", "4B"), {"name": ["user 4"]})
        stored = self.mock.boto3_client().get_attributes(
            DomainName="usuarios_B", ItemName="4B", ConsistentRead=True)
        self.assertEqual(stored["Attributes"], [{"Name": "name", "Value": "user 4"}])

    def test_status(self):
        self.create("t", "--domains", "2", "--capacity", "5000")
        self.insert("t", "name=Ada")
        self.tool("rotate", "t", "B")
        status = self.status("t")
        self.assertIsInstance(status.pop("version"), int)
        empty = {"bits": "", "items": 0, "bytes": 0, "state": "active", "location": ""}
        self.assertEqual(status, {
            "active": ["A", "C"],
            "domains": [
                {"name": "t_A", "tag": "A", **empty},
                {"name": "t_B", "tag": "B", **empty, "items": 1, "bytes": 9, "state": "retired"},
                {"name": "t_C", "tag": "C", **empty}],
            "split": None, "name": "t", "kind": "tagged", "state": "stable", "items": 1,
            "bytes": 9, "own_ids": False, "next_number": 2, "next_tag": "D", "capacity": 5000,
            "lease_ms": 2000, "margin_ms": 100, "key": None})

    def test_status_shows_a_domain_that_someone_deleted(self):
        self.create("t", "--domains", "2")
        self.mock.boto3_client().delete_domain(DomainName="t_B")
        states = [domain["state"] for domain in self.status("t")["domains"]]
        self.assertEqual(states, ["active", "missing"])

    def test_planner(self):
        self.create("usual", "--requests-per-hour", "270000")
        self.create("slow", "--requests-per-hour", "270000", "--writes-per-second", "15")
        self.assertEqual(self.active("usual"), list("ABC"))
        self.assertEqual(self.active("slow"), list("ABCDE"))

    def test_tags_go_past_z(self):
        self.create("t")
        self.tool("grow", "t", "27")
        self.assertEqual(self.active("t")[-3:], ["Z", "AA", "AB"])

    def test_create_leaves_an_existing_table_alone(self):
        self.create("t", "--if-absent")
        self.fails(["create", "t"], "exists")
        self.create("t", "--if-absent", "--domains", "4")
        self.assertEqual(self.active("t"), ["A"])

    def test_each_catalog_lists_its_own_tables(self):
        self.assertEqual(self.lines("tables"), [])
        self.create("b")
        self.create("a")
        self.create("c", "--catalog", "other")
        self.assertEqual(self.lines("tables"), ['{"name":"a"}', '{"name":"b"}'])
        self.assertEqual(self.lines("--catalog", "other", "tables"), ['{"name":"c"}'])

    def test_drop(self):
        self.create("t", "--domains", "2")
        self.insert("t", "a=1")
        out, err = self.run_tool("drop", "t", "--yes")
        self.assertEqual(out, "")
        self.assertIn("waits for other clients' leases", err)
        self.assertEqual(self.lines("tables"), [])
        self.assertEqual(self.mock.boto3_client().list_domains()["DomainNames"], ["sdbshard"])


if __name__ == "__main__":
    unittest.main()
