"""Tables that the tool made, beside plain domains and absent ones, through a gateway."""

import unittest

from wire_case import WireCase, every_action
from wire import batch


class Tables(WireCase):
    def setUp(self):
        super().setUp()
        self.serve()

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
