"""What a client sees of the changes to a table that wait out its lease."""

import unittest

from wire_case import QUICK, WireCase, every_action


class Leases(WireCase):
    def test_a_new_domain_is_a_table_until_it_is_deleted(self):
        self.serve_table()
        self.ok(self.call("CreateDomain"))
        self.assertEqual(len(self.mock.domains()), 4 + 1)
        self.ok(self.put("i", ("a", "1")))
        self.ok(self.call("DeleteDomain"))
        self.assertEqual(self.mock.domains(), ["sdbshard"])
        self.refused(self.put("i", ("a", "1")), 400, "NoSuchDomain")
        self.ok(self.call("CreateDomain"))
        self.assertEqual(self.get("i"), [])

    def test_a_table_that_passed_the_quota_can_be_deleted(self):
        self.set("max-domains", 3)
        self.serve("--create-tables", "4", *QUICK)
        self.refused(self.call("CreateDomain"), 409, "NumberDomainsExceeded")
        self.ok(self.call("DeleteDomain"))
        self.assertEqual(self.mock.domains(), ["sdbshard"])

    def test_a_tagged_table_that_is_dropped_stops_judging_names(self):
        self.serve()
        self.tool("create", "abc", *QUICK)
        self.refused(self.put("word", ("a", "1")), 400, "InvalidParameterValue")
        self.tool("drop", "abc", "--yes")
        self.ok(self.call("CreateDomain"))
        self.ok(self.put("word", ("a", "1")))

    def test_a_full_tagged_domain_is_retired(self):
        self.serve()
        self.tool("create", "abc", *QUICK)
        first = self.next_id()
        self.mock.control("POST", "fill", {"domain": "abc_A"})
        self.refused(self.put(first, ("a", "1")), 409, "NumberDomainBytesExceeded")
        second = self.next_id()
        self.assertEqual((first[-1], second[-1]), ("A", "B"))
        self.ok(self.put(second, ("a", "1")))

    def test_a_reshard_outdates_only_a_crowded_token(self):
        self.serve_table()
        self.fill(25, lambda n: [("a", f"{n:02}")])
        by_name, by_a = "select a from abc", "select a from abc where a > '' order by a"
        crowded = "select a from abc where " + " and ".join(["a > ''"] * 18) + " order by a"
        tokens = [self.select(f"{query} limit 5").text("NextToken")
                  for query in (by_name, by_a, crowded)]
        self.tool("reshard", "abc", "--domains", "2")
        self.assertEqual(len(self.ok(self.select(by_name, tokens[0])).item_names()), 20)
        self.assertEqual(len(self.ok(self.select(by_a, tokens[1])).item_names()), 20)
        self.refused(self.select(crowded, tokens[2]), 400, "UnsupportedNextToken")

    def test_a_plain_domain_is_deleted_with_the_table_that_hid_it(self):
        for action, params in every_action("abc")[:3]:
            self.ok(self.direct.call(action, params))
        self.tool("create", "abc", "--hash", *QUICK)
        self.serve()
        self.ok(self.call("DeleteDomain"))
        self.assertEqual(self.mock.domains(), ["sdbshard"])


if __name__ == "__main__":
    unittest.main()
