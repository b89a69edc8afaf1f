"""The ten actions through a gateway, on plain domains and on tables of each kind."""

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

    def test_a_new_domain_is_a_table_until_it_is_deleted(self):
        self.ok(self.call("CreateDomain"))
        self.assertEqual(len(self.mock.domains()), 4 + 1)
        self.ok(self.put("i", ("a", "1")))
        self.ok(self.call("DeleteDomain"))
        self.assertEqual(self.mock.domains(), ["sdbshard"])
        self.refused(self.put("i", ("a", "1")), 400, "NoSuchDomain")
        self.ok(self.call("CreateDomain"))
        self.assertEqual(self.get("i"), [])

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


class OtherTables(WireCase):
    def setUp(self):
        super().setUp()
        self.serve()

    def next_id(self):
        (name, value), = self.get("sdbshard:next-id")
        self.assertEqual(name, "id")
        return value

    def test_an_absent_domain_has_the_service_s_words(self):
        for client in self.client, self.direct:
            for action, params in every_action("absent")[1:-1]:
                reply = self.refused(client.call(action, params), 400, "NoSuchDomain")
                self.assertEqual(reply.text("Message"), "The specified domain does not exist.")
            for action, params in every_action("a b"):
                reply = self.refused(client.call(action, params), 400, "InvalidParameterValue")
                self.assertEqual(reply.text("Message"),
                                 "Value (a b) for parameter DomainName is invalid. ")

    def test_parameters_are_checked_before_the_domain_exists(self):
        for client in self.client, self.direct:
            for action, params in every_action("absent"):
                self.refused(client.call(action, {**params, "Stray": "1"}),
                             400, "InvalidParameterValue")
            empty = {"DomainName": "absent", **batch(("i", []))}
            self.refused(client.call("BatchPutAttributes", empty), 400, "MissingParameter")

    def test_a_table_hides_a_plain_domain(self):
        self.ok(self.direct.call(*every_action("abc")[0]))
        self.ok(self.direct.call(*every_action("abc")[2]))
        self.tool("create", "abc", "--hash")
        self.assertEqual(self.get("i"), [])
        self.assertEqual(self.listed(self.client.call("ListDomains")), ["abc"])

    def test_a_tagged_table_gives_ids_to_put_to(self):
        self.tool("create", "abc", "--domains", "2")
        ids = [self.next_id() for _ in range(4)]
        for item in ids:
            self.ok(self.put(item, ("a", item)))
        self.assertEqual([self.get(item) for item in ids], [[("a", item)] for item in ids])
        self.assertEqual(self.ok(self.select("select * from abc")).item_names(), sorted(set(ids)))

    def test_a_name_that_is_no_id_is_absent_and_cannot_be_put(self):
        self.tool("create", "abc")
        item = self.next_id()
        self.ok(self.put(item, ("a", "1")))
        strangers = ["word", item.lower(), item + "\0", "1Z", "1@key"]
        for name in strangers:
            with self.subTest(name):
                self.assertEqual(self.get(name), [])
                self.ok(self.delete(name))
                expected = {"ItemName": name, "Expected.Name": "a", "Expected.Value": "1"}
                self.refused(self.call("DeleteAttributes", expected), 404, "AttributeDoesNotExist")
                reply = self.refused(self.put(name, ("a", "2")), 400, "InvalidParameterValue")
                self.assertIn("sdbshard:next-id", reply.text("Message"))
                items = batch((item, [("a", "2")]), (name, [("a", "2")]))
                self.refused(self.call("BatchPutAttributes", items), 400, "InvalidParameterValue")
        self.assertEqual(self.get(item), [("a", "1")])
        self.ok(self.call("BatchDeleteAttributes", batch(*((n, []) for n in [*strangers, item]))))
        self.assertEqual(self.get(item), [])

    def test_a_tagged_table_that_is_dropped_stops_judging_names(self):
        self.tool("create", "abc", *QUICK)
        self.refused(self.put("word", ("a", "1")), 400, "InvalidParameterValue")
        self.tool("drop", "abc", "--yes")
        self.ok(self.call("CreateDomain"))
        self.ok(self.put("word", ("a", "1")))

    def test_a_full_tagged_domain_is_retired(self):
        self.tool("create", "abc", *QUICK)
        first = self.next_id()
        self.mock.control("POST", "fill", {"domain": "abc_A"})
        self.refused(self.put(first, ("a", "1")), 409, "NumberDomainBytesExceeded")
        second = self.next_id()
        self.assertEqual((first[-1], second[-1]), ("A", "B"))
        self.ok(self.put(second, ("a", "1")))

    def test_a_table_that_is_hashed_by_a_key(self):
        self.tool("create", "abc", "--hash-by", "user", "--domains", "2")
        item = self.tool("insert", "abc", "user=42").strip()
        self.ok(self.put(item, ("a", "1")))
        self.assertCountEqual(self.get(item), [("user", "42"), ("a", "1")])
        self.assertEqual(self.get("word"), [])
        self.refused(self.put("word", ("a", "1")), 400, "InvalidParameterValue")

    def test_tables_and_plain_domains_are_listed_in_pages(self):
        plain = [f"d{number:03}" for number in range(105)]
        for name in reversed(plain):
            self.ok(self.direct.call("CreateDomain", {"DomainName": name}))
        self.tool("create", "d050x", "--domains", "2")
        for size in 100, 53, 7:
            seen, token = [], None
            while token or not seen:
                page = self.client.call("ListDomains",
                                        {"MaxNumberOfDomains": str(size), "NextToken": token})
                self.assertEqual(len(self.listed(page)), min(size, 106 - len(seen)))
                seen, token = seen + self.listed(page), page.text("NextToken")
            self.assertEqual(seen, sorted([*plain, "d050x"]))


if __name__ == "__main__":
    unittest.main()
