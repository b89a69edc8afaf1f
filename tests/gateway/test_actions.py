"""The ten actions through a gateway, on plain domains and on the tables that it makes."""

import unittest
from concurrent.futures import ThreadPoolExecutor

from wire_case import QUICK, WireCase, every_action
from wire import attributes, batch


class PlainDomains(WireCase):
    flags = ()

    def setUp(self):
        super().setUp()
        self.serve(*self.flags)
        self.ok(self.call("CreateDomain"))

    def test_every_action_works_by_get_and_by_post(self):
        actions = [("ListDomains", {}), *every_action("abc")[:-1]]
        for action, params in actions:
            with self.subTest(action):
                posted = self.ok(self.client.call(action, params))
                query = self.client.sign(action, params, "GET")
                got = self.ok(self.client.send(None, "GET", "/?" + query))
                self.assertEqual(posted.pairs(), got.pairs())
                self.assertIn(f"<{action}Response ".encode(), got.body)
                self.assertGreater(float(got.text("BoxUsage")), 0)

    def test_a_get_request_may_fill_the_longest_uri(self):
        pairs = [(f"n{number}", "v") for number in range(256)]
        params = {"DomainName": "abc", "ItemName": "i" * 1000, **attributes(*pairs)}
        query = self.client.sign("PutAttributes", params, "GET")
        self.ok(self.client.send(None, "GET", f"/?{query}".ljust(16384, "&")))
        self.assertCountEqual(self.get("i" * 1000), pairs)

    def test_puts_add_unless_they_replace(self):
        self.ok(self.put("i", ("a", "1"), ("b", "")))
        self.ok(self.put("i", ("a", "<2>")))
        self.assertCountEqual(self.get("i"), [("a", "1"), ("a", "<2>"), ("b", "")])
        self.ok(self.put("i", ("a", "3", "true")))
        self.ok(self.delete("i", ("b", "")))
        self.assertEqual(self.get("i"), [("a", "3")])
        self.ok(self.delete("i"))
        self.assertEqual(self.get("i"), [])

    def test_a_get_may_ask_for_a_name_with_nul(self):
        self.ok(self.put("i", ("a", "1"), ("a\0b", "2")))
        reply = self.ok(self.call("GetAttributes", {"ItemName": "i", "AttributeName.1": "a\0b"}))
        self.assertEqual(reply.pairs(), [("YQBi", "2")])

    def test_reads_are_eventual_unless_asked(self):
        self.get("i")
        self.ok(self.call("GetAttributes", {"ItemName": "i", "ConsistentRead": "true"}))
        self.assertEqual([entry["consistent"] for entry in self.log() if entry["item"] == "i"],
                         [False, True])

    def test_conditions_fail_with_the_service_s_codes(self):
        put = {"ItemName": "i", **attributes(("a", "1")), "Expected.Name": "a"}
        self.refused(self.call("PutAttributes", {**put, "Expected.Value": "1"}),
                     404, "AttributeDoesNotExist")
        self.ok(self.call("PutAttributes", {**put, "Expected.Exists": "false"}))
        self.refused(self.call("PutAttributes", {**put, "Expected.Value": "2"}),
                     409, "ConditionalCheckFailed")

    def test_batches_pages_and_metadata(self):
        names = [f"i{number:02}" for number in range(25)]
        self.ok(self.call("BatchPutAttributes", batch(*((name, [("a", "1")]) for name in names))))
        self.ok(self.call("BatchDeleteAttributes", batch(("i00", []), ("i01", [("a",)]))))
        seen, token = [], None
        for _ in range(3):
            page = self.ok(self.select("select * from abc limit 10", token))
            seen, token = seen + page.item_names(), page.text("NextToken")
        self.assertEqual((sorted(seen), token), (names[2:], None))
        totals = self.totals()
        self.assertEqual(totals[:2] + totals[4:], [23, 69, 23, 23])

    def test_a_write_whose_reply_was_lost_is_a_500(self):
        self.script("drop-reply", action="PutAttributes")
        self.refused(self.put("i", ("a", "1")), 500, "InternalError")
        self.ok(self.put("i", ("a", "1")))

    def test_a_lost_reply_is_never_reported_as_a_conflict(self):
        self.script("drop-reply", action="PutAttributes")
        put = {"ItemName": "i", **attributes(("a", "1")),
               "Expected.Name": "a", "Expected.Exists": "false"}
        self.refused(self.call("PutAttributes", put), 500, "InternalError")
        self.assertEqual(self.get("i"), [("a", "1")])


class CreatedTables(PlainDomains):
    flags = ("--create-tables", "4", *QUICK)

    def test_a_literal_may_hold_nul(self):
        self.ok(self.put("i", ("a", "1\0")))
        self.serve()
        self.assertEqual(self.ok(self.select("select * from abc where a = '1\0'")).item_names(),
                         ["i"])

    def test_a_plain_domain_stays_plain(self):
        self.ok(self.direct.call("CreateDomain", {"DomainName": "old"}))
        before = self.mock.domains()
        self.ok(self.call("CreateDomain", {"DomainName": "old"}))
        self.assertEqual(self.mock.domains(), before)

    def test_first_requests_that_come_together_all_succeed(self):
        def put(number):
            params = {"DomainName": "abc", "ItemName": str(number), **attributes(("a", "1"))}
            return self.client_of(self.gateway.url).call("PutAttributes", params).status

        with ThreadPoolExecutor(20) as pool:
            self.assertEqual(list(pool.map(put, range(20))), [200] * 20)
        self.assertEqual(self.totals()[0], 20)

    def test_a_batch_that_is_partly_applied_is_a_500(self):
        self.mock.control("POST", "fill", {"domain": self.mock.domains()[0]})
        items = batch(*((f"i{number}", [("a", "1")]) for number in range(25)))
        self.refused(self.call("BatchPutAttributes", items), 500, "InternalError")


if __name__ == "__main__":
    unittest.main()
