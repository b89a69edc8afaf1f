"""Adopting domains that boto3 filled, forgetting a table, and recovering one."""

import hashlib
import json
import unittest

from tool_case import SHORT_LEASE, ServerCase, side_by_side

load_tests = side_by_side

NAMES = [f"user{number}@example.com" for number in range(100)]
ITEMS = {name: {"a": [name]} for name in NAMES}


def low_bits(name, count):
    return int(hashlib.md5(name.encode()).hexdigest(), 16) % count


class Adoption(ServerCase):
    def fill(self, *domains):
        """Shares the names out by their MD5's low bits."""
        sdb = self.mock.boto3_client()
        for index, domain in enumerate(domains):
            sdb.create_domain(DomainName=domain)
            items = [{"Name": name, "Attributes": [{"Name": "a", "Value": name}]}
                     for name in NAMES if low_bits(name, len(domains)) == index]
            for at in range(0, len(items), 25):
                sdb.batch_put_attributes(DomainName=domain, Items=items[at:at + 25])
        return sdb

    def test_a_table_may_take_the_name_of_the_domain_that_it_adopts(self):
        self.fill("people")
        self.tool("adopt", "people", "--hash", "--from", "people")
        self.assertEqual(self.items("people"), ITEMS)

    def test_partitioned_domains_are_adopted_in_their_order(self):
        sdb = self.fill("part0", "part1", "part2", "part3")
        adopt = ["adopt", "users", "--hash", "--from"]
        self.fails([*adopt, "part0,part2,part1,part3"], "40 of 100 items", " belongs in part")
        self.fails([*adopt, "part0,part1,part2"], "power of two")
        self.fails([*adopt, "part0", "--locations", "nowhere"], "nowhere")
        self.tool(*adopt, "part0,part1,part2,part3", "--dry-run")
        self.assertNotIn("sdbshard", sdb.list_domains()["DomainNames"])

        self.assertIn("format 2", self.run_tool(*adopt, "part0,part1,part2,part3")[1])
        self.assertEqual(self.items("users"), ITEMS)
        self.tool("put", "users", "new", "a=1")
        self.assertIn("Attributes", sdb.get_attributes(DomainName=f"part{low_bits('new', 4)}",
                                                       ItemName="new", ConsistentRead=True))
        self.tool("verify", "users")

    def test_a_name_that_is_no_id_is_refused(self):
        self.fill("customers").put_attributes(DomainName="customers", ItemName="a\0b",
                                              Attributes=[{"Name": "a", "Value": "1"}])
        self.fails(["adopt", "users", "--hash", "--from", "customers"],
                   "1 of 101 items", r'"a\x00b" in customers is no ID')

    def test_a_forgotten_hashed_table_is_not_taken_for_a_tagged_one(self):
        self.create("t", "--hash", "--domains", "2")
        self.fill("t_A", "t_B")
        self.tool("drop", "t", "--yes", "--keep-domains")
        self.assertEqual(self.lines("tables"), [])
        self.fails(["adopt", "t", "--active", "A,B", "--own-ids"], "100 of 100", "--hash --from")
        self.fails(["recover", "t", "--dry-run"], "--hash or --hash-by")
        self.tool("adopt", "t", "--hash", "--from", "t_A,t_B")
        self.assertEqual(self.items("t"), ITEMS)

    def test_a_damaged_layout_is_recovered(self):
        sdb = self.fill("part0", "part1")
        self.create("t", "--domains", "2")
        ids = [self.insert("t", "a=1") for _ in range(3)]
        self.fails(["recover", "t"], "sound and matches")
        sdb.put_attributes(DomainName="sdbshard", ItemName="table:t",
                           Attributes=[{"Name": "state", "Value": "?", "Replace": True}])
        self.fails(["status", "t"], "sdbshard recover")

        self.assertRegex(self.tool("recover", "t", "--dry-run", "--text"), r"t_B +kept +\. +2 ")
        plan = json.loads(self.tool("recover", "t", *SHORT_LEASE))
        self.assertEqual((plan["active"], plan["next_number"]), ("A,B", 4))
        self.assertEqual(set(self.items("t")), set(ids))
        self.assertEqual(self.insert("t", "a=2"), "4A")

        plan = json.loads(self.tool("recover", "u", "--hash", "--from", "part0,part1", "--dry-run"))
        self.assertEqual([domain["leaves"] for domain in plan["domains"]], ["/0", "/1"])


if __name__ == "__main__":
    unittest.main()
