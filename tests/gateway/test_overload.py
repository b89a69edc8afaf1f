"""A gateway in front of a SimpleDB that is slow."""

import resource
import select
import unittest
from concurrent.futures import ThreadPoolExecutor

from wire_case import WireCase
from wire import read_reply


class Overload(WireCase):
    def test_a_slow_service_gives_503_and_few_requests_wait_for_it(self):
        self.serve("--max-requests", "4", "--timeout-ms", "2000", "--no-hedging")
        self.ok(self.call("CreateDomain"))
        self.script("delay", action="GetAttributes", domain="abc", delay_ms=60000, times=100)
        lines = [self.connection() for _ in range(20)]
        request = self.client.request_bytes("GetAttributes", {"DomainName": "abc", "ItemName": "i"})
        for line in lines:
            line.sendall(request)
        for line in lines:
            self.refused(read_reply(line), 503, "ServiceUnavailable")
        self.assertEqual(sum(entry["item"] == "i" for entry in self.log()), 4)
        self.ok(self.put("i", ("a", "1")))

    def test_more_requests_than_run_at_once_are_all_answered(self):
        most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        if most_files < 4096:
            self.skipTest("too few descriptors")
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        self.serve()
        self.ok(self.call("CreateDomain"))
        request = self.client.request_bytes("GetAttributes", {"DomainName": "abc", "ItemName": "i"})
        lines = [self.connection() for _ in range(2500)]
        self.script("delay", action="GetAttributes", domain="abc", delay_ms=1000, times=512)
        for line in lines:
            line.sendall(request)
        for line in lines:
            self.ok(read_reply(line))

    def test_few_selects_run_at_once_and_a_slow_domain_leaves_room_for_others(self):
        self.serve("--timeout-ms", "600000", "--no-hedging")
        self.addCleanup(self.gateway.kill)
        for domain in "abc", "other":
            self.ok(self.client.call("CreateDomain", {"DomainName": domain}))
        self.script("delay", action="Select", domain="abc", delay_ms=60000, times=100)
        request = self.client.request_bytes("Select", {"SelectExpression": "select * from abc"})
        lines = [self.connection() for _ in range(100)]
        for line in lines:
            line.sendall(request)

        def running():
            return sum((entry["action"], entry["domain"]) == ("Select", "abc")
                       for entry in self.log())

        self.wait_until(lambda: running() >= 36)
        self.ok(self.select("select * from other"))
        self.ok(self.put("i", ("a", "1")))
        self.assertEqual(running(), 36)
        self.assertEqual(select.select(lines, [], [], 0)[0], [])

    def test_slow_actions_on_whole_domains_give_503_too(self):
        self.serve("--timeout-ms", "300")
        self.set("latency-ms", 60000)
        with ThreadPoolExecutor(40) as pool:
            for reply in pool.map(lambda _: self.client_of(self.gateway.url).call("ListDomains"),
                                  range(40)):
                self.refused(reply, 503, "ServiceUnavailable")


if __name__ == "__main__":
    unittest.main()
