"""Random faults. What each kind does to the data is in test_script.c."""

import collections
import http.client
import time
import unittest

from wire import MockTest


class RandomFaults(MockTest):
    def setUp(self):
        pass

    def outcomes(self, count, *flags):
        self.connect(*flags)
        return [self.outcome() for _ in range(count)]

    def outcome(self):
        try:
            reply = self.client.call("ListDomains")
        except http.client.IncompleteRead:
            return "truncated"
        except ConnectionError:
            return "cut"
        return reply.text("Code") or "ok"

    def test_each_kind(self):
        for kind, outcome in [("500", "InternalError"), ("503", "ServiceUnavailable"),
                              ("drop-request", "cut"), ("drop-reply", "cut"),
                              ("truncate", "truncated"), ("late", "cut"),
                              ("throttling", "Throttling"), ("expired-token", "ExpiredToken")]:
            self.assertEqual(self.outcomes(2, "--fault", f"{kind}=1"), [outcome] * 2)

    def test_a_slow_reply_is_held_back(self):
        self.connect("--fault", "slow=1", "--slow-ms", "200")
        start = time.monotonic()
        self.assertEqual(self.outcome(), "ok")
        self.assertGreater(time.monotonic() - start, 0.19)

    def test_zero_turns_a_fault_off(self):
        self.assertEqual(self.outcomes(5, "--fault=500=1", "--fault=500=0"), ["ok"] * 5)

    def test_probabilities_add_up(self):
        seen = collections.Counter(self.outcomes(500, "--fault=500=0.1", "--fault=503=0.6"))
        for outcome, share in ("InternalError", 0.1), ("ServiceUnavailable", 0.6), ("ok", 0.3):
            self.assertAlmostEqual(seen[outcome] / 500, share, delta=0.05)

    def test_the_seed_decides(self):
        first, again, other = (self.outcomes(40, "--fault=503=0.5", "--seed", seed)
                               for seed in ("7", "7", "18446744073709551615"))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)


if __name__ == "__main__":
    unittest.main()
