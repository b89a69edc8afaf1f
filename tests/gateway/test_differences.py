"""Where a table cannot be just like a domain, it does what docs/gateway.md says."""

import unittest

from wire_case import QUICK, WireCase, every_action
from wire import batch


class Differences(WireCase):
    def test_a_client_may_sign_with_sha1(self):
        self.serve()

        def attempt(key="test", secret="test", version="2"):
            params = {"AWSAccessKeyId": key, "SignatureVersion": version,
                      "SignatureMethod": "HmacSHA1"}
            return self.client.send(
                self.client.sign("ListDomains", params, secret=secret, algorithm="sha1"))

        self.refused(attempt(secret="wrong"), 403, "SignatureDoesNotMatch")
        self.refused(attempt(key="stranger"), 403, "InvalidClientTokenId")
        self.refused(attempt(version="1"), 400, "IncompleteSignature")
        self.ok(attempt())
        self.ok(self.client.call("ListDomains"))

    def test_a_large_table_counts_the_names_of_the_domain_with_most(self):
        self.serve_table()
        self.fill(2500, lambda n: [("all", "1"), *[(f"own{n}", "1")] * (n < 40)])
        totals = self.totals()
        self.assertEqual((totals[0], totals[4]), (2500, 2540))
        self.assertIn(totals[2], range(11, 41))

    def test_a_table_that_passes_the_quota_is_finished_later(self):
        self.set("max-domains", 3)
        self.serve("--create-tables", "4", *QUICK)
        for _ in range(2):
            self.refused(self.call("CreateDomain"), 409, "NumberDomainsExceeded")
        self.assertEqual(self.listed(self.client.call("ListDomains")), ["abc"])
        self.refused(self.put("i", ("a", "1")), 400, "NoSuchDomain")
        self.set("max-domains", 5)
        self.ok(self.call("CreateDomain"))
        self.ok(self.put("i", ("a", "1")))

    def test_an_item_whose_name_has_nul_cannot_be_made(self):
        self.serve_table()
        self.ok(self.put("i", ("a", "1")))
        self.refused(self.put("i\0", ("a", "2")), 400, "InvalidParameterValue")
        self.assertEqual(self.get("i\0"), [])
        self.ok(self.delete("i\0"))
        self.assertEqual(self.get("i"), [("a", "1")])

    def test_a_batch_is_refused_only_by_the_domain_of_its_bad_item(self):
        self.serve_table()
        self.ok(self.put("0", *((f"n{n}", "1") for n in range(256))))
        items = batch(*((str(n), [("a", "1")]) for n in range(25)))
        self.refused(self.call("BatchPutAttributes", items), 500, "InternalError")
        self.assertEqual(len(self.get("0")), 256)
        self.assertGreater(self.totals()[0], 1)

    def test_an_unsorted_select_of_under_20_comparisons_is_in_name_order(self):
        self.serve_table()
        self.fill(25, lambda n: [("a", "0")])
        names = [f"{n:04}" for n in range(25)]

        def found(comparisons):
            values = ", ".join(f"'{n}'" for n in range(comparisons))
            return self.ok(self.select(f"select a from abc where a in ({values})")).item_names()

        self.assertEqual(found(19), names)
        self.assertCountEqual(found(20), names)

    def test_a_page_that_cannot_be_filled_in_time_is_a_503(self):
        self.serve_table()
        self.fill(25, lambda n: [("a", "1")])
        self.set("page-items", 1)
        self.script("delay", action="Select", domain="abc_A", skip=1, delay_ms=60000, times=100)
        self.serve("--timeout-ms", "300")
        self.refused(self.select("select * from abc"), 503, "ServiceUnavailable")

    def test_box_usage_is_the_sum_over_the_domains(self):
        self.serve_table()
        one = self.direct.call("Select", {"SelectExpression": "select * from abc_A"})
        self.assertAlmostEqual(float(self.ok(self.select("select * from abc")).text("BoxUsage")),
                               4 * float(one.text("BoxUsage")), places=10)

    def test_a_table_needs_the_names_of_its_domains(self):
        self.serve_table()
        for name in "abc_A", "abc_Z.1":
            self.refused(self.call("CreateDomain", {"DomainName": name}),
                         403, "AuthorizationFailure")
        for name in "abc_1", "abc_E", "abc_test":
            self.ok(self.call("CreateDomain", {"DomainName": name}))
        for action, params in every_action("old_A")[:3]:
            self.ok(self.direct.call(action, params))
        self.refused(self.call("CreateDomain", {"DomainName": "old"}), 400, "InvalidParameterValue")
        self.assertEqual(self.ok(self.client.call(*every_action("old_A")[4])).pairs(), [("a", "1")])

    def test_a_table_with_a_short_name_is_not_served(self):
        self.tool("create", "ab", "--hash")
        self.serve()
        self.assertEqual(self.listed(self.client.call("ListDomains")), [])
        for action, params in every_action("ab"):
            self.refused(self.client.call(action, params), 400, "InvalidParameterValue")

    def test_the_select_of_a_plain_domain_may_not_hold_nul(self):
        self.serve()
        self.ok(self.call("CreateDomain"))
        self.refused(self.select("select * from abc where a = '\0'"), 400, "InvalidQueryExpression")


if __name__ == "__main__":
    unittest.main()
