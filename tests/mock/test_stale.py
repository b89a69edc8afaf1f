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

    def catch_up(self):
        """Lets the writes so far through, by age rather than by turning the setting off."""
        self.set("stale-ms", 1)
        time.sleep(0.01)
        self.client.call("ListDomains")
        self.set("stale-ms", AN_HOUR_MS)

    def test_every_kind_of_write_lags(self):
        self.start()
        for item in "ijk":
            self.ok(self.put(item, ("a", item)))
        self.set("stale-ms", AN_HOUR_MS)
        for action, params in [
            ("PutAttributes", {"ItemName": "i", **attributes(("a", "new", "true")),
                               "Expected.Name": "a", "Expected.Value": "i"}),
            ("DeleteAttributes", {"ItemName": "j"}),
            ("BatchPutAttributes", batch(("k", [("b", "\0")]), ("l", [("a", "")]))),
            ("BatchDeleteAttributes", batch(("k", [("a",)]), ("l", []))),
        ]:
            before = self.contents(CONSISTENT)
            self.ok(self.call(action, params))
            self.assertEqual(self.contents(), before, action)
            self.catch_up()
            self.assertNotEqual(self.contents(), before, action)
            self.assertEqual(self.contents(), self.contents(CONSISTENT), action)

        self.ok(self.call("DeleteDomain"))
        self.assertEqual(self.get("i"), [("a", "new")])
        self.catch_up()
        self.refused(self.select("select * from abc"), 400, "NoSuchDomain")

    def test_only_accepted_writes_arrive_and_no_quota_stops_them(self):
        self.start()
        self.mock.control("POST", "fill", {"domain": "abc"})
        self.set("stale-ms", AN_HOUR_MS)
        self.refused(self.put("refused", ("a", "1")), 409, "NumberDomainBytesExceeded")
        self.mock.control("POST", "quota", {"domain": "abc", "bytes": 100})
        self.ok(self.put("i", ("a", "1")))
        self.catch_up()
        self.ok(self.put("j", ("a", "2")))
        self.assertEqual(self.contents(), (["i"], [("a", "1")]))

    def test_it_turns_off_and_on_again(self):
        self.start("--stale-ms", str(AN_HOUR_MS))
        self.ok(self.put("i", ("a", "1")))
        self.set("stale-ms", 0)
        self.ok(self.put("j", ("a", "2")))
        self.assertEqual(self.contents()[0], ["i", "j"])
        self.set("stale-ms", AN_HOUR_MS)
        self.ok(self.put("k", ("a", "3")))
        self.assertEqual(self.contents()[0], ["i", "j"])
        self.set("stale-ms", 0)
        self.set("stale-ms", AN_HOUR_MS)
        self.assertEqual(self.contents()[0], ["i", "j", "k"])


if __name__ == "__main__":
    unittest.main()
