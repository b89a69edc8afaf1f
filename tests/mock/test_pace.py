"""write-rate, latency-ms and create-ms. No test needs the machine to be quick."""

import resource
import select
import time
import unittest

from wire import MockTest, batch, read_reply

AN_HOUR_MS = "3600000"


class PaceTest(MockTest):
    def setUp(self):
        pass

    def send_only(self, action, params=None):
        """Sends a request on a new connection, and leaves the reply unread."""
        line = self.client.raw_socket()
        self.addCleanup(line.close)
        line.sendall(self.client.request_bytes(action, params))
        return line

    def assert_unanswered(self, *lines):
        poll = select.poll()
        for line in lines:
            poll.register(line, select.POLLIN)
        self.assertEqual(poll.poll(0), [])

    def allow_many_connections(self):
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if most < 2000:
            self.skipTest("too few file descriptors")
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


class WriteRate(PaceTest):
    def test_a_burst_passes_and_then_only_the_rate(self):
        self.start("--write-rate", "10")
        began = time.monotonic()
        replies = [self.put(str(n), ("a", "1")) for n in range(300)]
        elapsed_s = time.monotonic() - began

        for reply in replies[:10]:
            self.ok(reply)
        refusals = [reply for reply in replies if reply.status != 200]
        for reply in refusals:
            self.refused(reply, 503, "ServiceUnavailable")
        self.assertLessEqual(300 - len(refusals), 10 + 10 * elapsed_s + 1)
        self.assertEqual(self.totals()[0], 300 - len(refusals))

        time.sleep(0.11)
        self.ok(self.put("later", ("a", "1")))

    def test_each_kind_of_write_is_limited(self):
        self.start("--write-rate", "1")
        pair = ("a", "1")
        for write in (lambda: self.put("i", pair), lambda: self.delete("i"),
                      lambda: self.call("BatchPutAttributes", batch(("i", [pair]))),
                      lambda: self.call("BatchDeleteAttributes", batch(("i", [])))):
            self.assertTrue(any(write().status == 503 for _ in range(50)))

    def test_the_rate_changes_while_it_runs(self):
        self.start()
        self.set("write-rate", 1)
        self.assertTrue(any(self.delete("i").status == 503 for _ in range(50)))
        self.set("write-rate", 0)
        for _ in range(50):
            self.ok(self.delete("i"))

    def test_reads_and_other_domains_are_not(self):
        self.start("--write-rate", "1")
        self.ok(self.put("i", ("a", "1")))
        for number in range(10):
            other = {"DomainName": f"other{number}"}
            items = batch(*[(str(n), [("a", "1")]) for n in range(25)])
            self.refused(self.call("BatchPutAttributes", {**other, **items}), 400, "NoSuchDomain")
            self.ok(self.call("CreateDomain", other))
            self.ok(self.call("BatchPutAttributes", {**other, **items}))
            self.assertEqual(self.get("i"), [("a", "1")])


class Delays(PaceTest):
    def test_every_reply_waits(self):
        self.start("--latency-ms", "100")
        for action, status in ("ListDomains", 200), ("Nonsense", 400):
            began = time.monotonic()
            self.assertEqual(self.client.call(action).status, status)
            self.assertGreaterEqual(time.monotonic() - began, 0.1)

    def test_a_delay_is_not_idleness(self):
        self.connect("--latency-ms", "2200")
        self.set("idle-timeout-s", 1)
        self.ok(read_reply(self.send_only("ListDomains")))

    def test_a_slow_creation_holds_up_nobody(self):
        self.connect("--create-ms", AN_HOUR_MS)
        creating = self.send_only("CreateDomain", {"DomainName": "abc"})
        self.wait_until(lambda: self.call("DomainMetadata").status == 200)
        self.ok(self.put("i", ("a", "1")))
        self.assert_unanswered(creating)

    def test_many_delayed_replies_all_arrive(self):
        self.allow_many_connections()
        self.connect("--latency-ms", "500")
        for line in [self.send_only("ListDomains") for _ in range(1500)]:
            self.ok(read_reply(line))

    def test_many_held_replies_hold_up_nobody(self):
        self.allow_many_connections()
        self.connect("--latency-ms", AN_HOUR_MS)
        held = [self.send_only("ListDomains") for _ in range(1500)]
        self.wait_until(lambda: len(self.log()) == len(held))
        self.set("latency-ms", 0)
        self.ok(self.client.call("ListDomains"))
        self.assert_unanswered(*held)

    def test_a_scripted_delay_is_for_one_request(self):
        self.start()
        self.mock.control("POST", "script", {"kind": "delay", "delay_ms": AN_HOUR_MS})
        held = self.send_only("DeleteDomain", {"DomainName": "abc"})
        self.wait_until(lambda: self.log()[-1]["fault"] == "delay")
        self.refused(self.call("DomainMetadata"), 400, "NoSuchDomain")
        self.assert_unanswered(held)

    def test_a_scripted_delay_ends_in_the_reply_or_the_fault(self):
        self.connect()
        for kind, status in ("delay", 200), ("503", 503):
            self.mock.control("POST", "script", {"kind": kind, "delay_ms": 100})
            began = time.monotonic()
            self.assertEqual(self.client.call("ListDomains").status, status)
            self.assertGreaterEqual(time.monotonic() - began, 0.1)

    def test_a_client_may_leave_before_its_reply(self):
        self.connect("--latency-ms", "50")
        self.send_only("ListDomains").close()
        self.wait_until(self.log)
        self.ok(self.client.call("ListDomains"))


if __name__ == "__main__":
    unittest.main()
