"""stale-ms: what a read sees without ConsistentRead."""

import time
import unittest

from wire import MockTest, attributes, batch

AN_HOUR_MS = 3_600_000
CONSISTENT = {"ConsistentRead": "true"}


class Stale(MockTest):
    def setUp(self):
        pass

    def contents(self, params=None):
        reply = self.ok(self.client.call(
            "Select", {"SelectExpression": "select * from abc", **(params or {})}))
        return sorted(reply.item_names()), sorted(reply.pairs())

    def test_a_new_domain_reads_as_empty(self):
        self.start("--stale-ms", str(AN_HOUR_MS))
        self.ok(self.put("i", ("a", "1")))
        self.assertEqual(self.get("i"), [])
        self.assertEqual(self.contents(), ([], []))
        self.assertEqual(self.contents({"ConsistentRead": "false"}), ([], []))
        self.refused(self.select("select * from absent"), 400, "NoSuchDomain")

    def test_all_else_is_current(self):
        self.start("--stale-ms", str(AN_HOUR_MS))
        self.ok(self.put("i", ("a", "1")))
        self.ok(self.call("PutAttributes", {"ItemName": "i", **attributes(("a", "2", "true")),
                                            "Expected.Name": "a", "Expected.Value": "1"}))
        got = self.ok(self.call("GetAttributes", {"ItemName": "i", **CONSISTENT}))
        self.assertEqual(got.pairs(), [("a", "2")])
        self.assertEqual(self.contents(CONSISTENT), (["i"], [("a", "2")]))
        self.assertEqual(self.totals()[0], 1)
        self.assertEqual(self.client.call("ListDomains").text("DomainName"), "abc")

    def test_a_write_shows_once_it_is_old_enough(self):
        self.start("--stale-ms", "200")
        began = time.monotonic()
        self.ok(self.call("BatchPutAttributes", batch(("i", [("a", "1")]))))
        self.wait_until(lambda: self.get("i") == [("a", "1")])
        self.assertGreaterEqual(time.monotonic() - began, 0.2)


if __name__ == "__main__":
    unittest.main()
