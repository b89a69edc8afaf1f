"""The actions on domains, their totals and their quotas."""

import random
import time
import unittest

from wire import MockTest, batch


class Domains(MockTest):
    def create(self, name):
        return self.call("CreateDomain", {"DomainName": name})

    def test_names(self):
        for name in "a-.", "A_9" * 85:
            self.ok(self.create(name))
        for name in "", "ab", "a" * 256, "a b", "abc\0", "abé", "abc';--":
            self.refused(self.create(name), 400, "InvalidParameterValue")
        self.refused(self.create(None), 400, "MissingParameter")
        self.refused(self.call("DomainMetadata", {"DomainName": "ABC"}), 400, "NoSuchDomain")

    def test_create_keeps_contents_and_delete_removes_them(self):
        self.ok(self.put("i", ("a", "1")))
        self.assertEqual(self.ok(self.create("abc")).text("BoxUsage"), "0.0055590278")
        self.assertEqual(self.get("i"), [("a", "1")])
        self.ok(self.call("DeleteDomain"))
        self.ok(self.call("DeleteDomain"))
        self.refused(self.put("i", ("a", "1")), 400, "NoSuchDomain")
        self.ok(self.create("abc"))
        self.assertEqual((self.get("i"), self.totals()), ([], [0] * 6))
        self.ok(self.put("i", ("a", "2")))
        self.assertEqual((self.get("i"), self.totals()), ([("a", "2")], [1] * 6))

    def test_domains_share_nothing(self):
        self.ok(self.create("other"))
        self.ok(self.call("BatchPutAttributes",
                          {"DomainName": "other", **batch(("i", [("a", "other")]))}))
        self.ok(self.put("i", ("a", "1")))
        self.assertEqual(self.select("select * from abc").pairs(), [("a", "1")])
        self.ok(self.call("DeleteDomain", {"DomainName": "other"}))
        self.assertEqual((self.get("i"), self.totals()), ([("a", "1")], [1] * 6))

    def test_default_limit_and_paging(self):
        names = ["abc"] + [f"d{n:03}" for n in range(249)]
        for name in names[1:]:
            self.ok(self.create(name))
        self.refused(self.create("more"), 409, "NumberDomainsExceeded")

        pages, token = [], None
        for _ in range(3):
            reply = self.ok(self.client.call("ListDomains", {"NextToken": token}))
            pages.append([element.text for element in reply.all("DomainName")])
            token = reply.text("NextToken")
        self.assertIsNone(token)
        self.assertEqual([len(page) for page in pages], [100, 100, 50])
        self.assertEqual(sum(pages, []), names[::-1])

    def test_max_domains(self):
        self.start("--max-domains", "1")
        self.refused(self.create("abc"), 409, "NumberDomainsExceeded")
        self.ok(self.call("DeleteDomain"))
        self.ok(self.create("other"))

    def test_a_new_domain_can_be_reported_missing(self):
        self.mock.control("POST", "settings",
                          {"appear-ms": 3_600_000, "stale-ms": 3_600_000, "max-domains": 3})
        for name in "abc", "new":
            self.ok(self.create(name))
        self.ok(self.put("i", ("a", "1")))
        for action, params in (("DomainMetadata", {}), ("GetAttributes", {"ItemName": "i"}),
                               ("BatchPutAttributes", batch(("i", [("a", "1")])))):
            self.refused(self.call(action, {"DomainName": "new", **params}), 400, "NoSuchDomain")
        self.refused(self.select("select * from new"), 400, "NoSuchDomain")
        listed = self.client.call("ListDomains", {"MaxNumberOfDomains": "1"}).all("DomainName")
        self.assertEqual([element.text for element in listed], ["abc"])

        self.ok(self.create("third"))
        self.refused(self.create("more"), 409, "NumberDomainsExceeded")
        self.ok(self.call("DeleteDomain", {"DomainName": "new"}))
        self.ok(self.create("more"))

    def test_an_export_blocks_only_the_deletion_of_its_domain(self):
        self.ok(self.create("other"))
        self.mock.control("POST", "export", {"domain": "abc", "ms": 3_600_000})
        self.ok(self.put("i", ("a", "1")))
        self.refused(self.call("DeleteDomain"), 409, "ConflictException")
        self.assertEqual(self.get("i"), [("a", "1")])
        self.ok(self.call("DeleteDomain", {"DomainName": "other"}))

        self.mock.control("POST", "export", {"domain": "abc", "ms": 0})
        self.ok(self.call("DeleteDomain"))
        with self.assertRaisesRegex(RuntimeError, "404 there is no domain"):
            self.mock.control("POST", "export", {"domain": "abc", "ms": 1})

    def test_page_size(self):
        self.ok(self.create("other"))
        reply = self.client.call("ListDomains", {"MaxNumberOfDomains": "1"})
        self.assertEqual(len(reply.all("DomainName")), 1)
        for size in "0", "101", "-1", "", "1.0":
            self.refused(self.client.call("ListDomains", {"MaxNumberOfDomains": size}),
                         400, "InvalidParameterValue")
        self.refused(self.client.call("ListDomains", {"NextToken": "x"}), 400, "InvalidNextToken")


class Totals(MockTest):
    def test_bytes_and_distinct_names(self):
        before = int(time.time())
        self.ok(self.put("é", ("name", "1"), ("name", "22")))
        self.ok(self.put("two", ("name", "中"), ("x", "")))
        self.assertEqual(self.totals(), [2, 5, 2, 5, 4, 6])
        self.assertTrue(before <= int(self.call("DomainMetadata").text("Timestamp")) <= time.time())

    def test_random_writes_agree_with_a_model(self):
        chance = random.Random(1)
        stored = set()
        for _ in range(600):
            item, name = chance.choice(["i", "jj", "kkk"]), chance.choice(["a", "bb", "ccc"])
            value = "v" * chance.randrange(4)
            triple = item, name, value
            verb = chance.choice(["add"] * 4 + ["replace", "pair", "name", "item"])
            matching = {"add": 3, "replace": 2, "pair": 3, "name": 2, "item": 1}[verb]
            stored = {old for old in stored if old[:matching] != triple[:matching]}
            if verb in ("add", "replace"):
                stored.add(triple)
                self.ok(self.put(item, (name, value, str(verb == "replace").lower())))
            else:
                self.ok(self.delete(item, triple[1:matching]))

            columns = {t[0] for t in stored}, {t[1] for t in stored}, [t[2] for t in stored]
            self.assertEqual(self.totals(),
                             [n for texts in columns for n in (len(texts), len("".join(texts)))])
            self.assertEqual(self.get(item), sorted(t[1:] for t in stored if t[0] == item))


class Quotas(MockTest):
    def test_a_domain_fills_to_the_byte(self):
        self.start("--domain-bytes", "10")
        self.refused(self.put("i", ("a", "123456789")), 409, "NumberDomainBytesExceeded")
        self.assertEqual(self.totals(), [0] * 6)
        self.ok(self.put("i", ("a", "12345678")))
        self.refused(self.put("i", ("a", "x")), 409, "NumberDomainBytesExceeded")
        self.ok(self.put("i", ("a", "87654321", "true")))
        self.ok(self.delete("i"))
        self.ok(self.put("j", ("b", "12345678")))

    def test_a_batch_is_judged_whole(self):
        self.start("--domain-bytes", "10")
        self.ok(self.put("i", ("a", "12345678")))
        grow, shrink = ("j", [("a", "1")]), ("i", [("a", "1", "true")])
        self.refused(self.call("BatchPutAttributes", batch(grow)), 409, "NumberDomainBytesExceeded")
        self.ok(self.call("BatchPutAttributes", batch(grow, shrink)))

    def test_attribute_quota(self):
        self.start("--domain-attributes", "2")
        self.ok(self.put("i", ("a", "1"), ("a", "2")))
        self.refused(self.put("j", ("a", "1")), 409, "NumberDomainAttributesExceeded")
        self.ok(self.put("i", ("a", "3", "true"), ("b", "4")))


if __name__ == "__main__":
    unittest.main()
