"""The controls under /_mock/."""

import json
import time
import unittest

from wire import MockTest


class Routes(MockTest):
    def send(self, method, route, form=None, **headers):
        reply = self.client.send(form, method, f"/_mock/{route}", headers)
        self.assertEqual(reply.headers["Content-Type"], "application/json")
        return reply

    def test_settings_are_read_and_changed(self):
        before = self.mock.control("GET", "settings")
        self.assertEqual((before["max-domains"], before["seed"]), (250, "1"))
        self.assertNotIn("credentials", before)

        reply = self.ok(self.send("POST", "settings?max-domains=1",
                                  f"fault=500=0.0001&fault=late%3D0.0002&seed={2**64 - 1}"))
        after = {**before, "max-domains": 1, "seed": str(2**64 - 1),
                 "fault": {**before["fault"], "500": 0.0001, "late": 0.0002}}
        self.assertEqual(json.loads(reply.body), after)
        self.assertEqual(self.mock.control("GET", "settings"), after)
        self.refused(self.call("CreateDomain", {"DomainName": "two"}), 409, "NumberDomainsExceeded")

    def test_one_bad_setting_changes_none(self):
        before = self.mock.control("GET", "settings")
        reply = self.send("POST", "settings", "credentials=test:other&max-domains=1&stale-ms=x")
        self.assertEqual(reply.status, 400)
        self.assertEqual(self.mock.control("GET", "settings"), before)
        self.ok(self.call("DomainMetadata"))

    def test_quota_and_fill(self):
        self.assertEqual(self.mock.control("POST", "fill", {"domain": "abc"}), {})
        self.refused(self.put("i", ("a", "1")), 409, "NumberDomainBytesExceeded")
        self.mock.control("POST", "quota", {"domain": "abc", "bytes": 3})
        self.ok(self.put("i", ("a", "1")))
        self.refused(self.put("i", ("a", "2")), 409, "NumberDomainBytesExceeded")

    def test_a_script_is_queued_and_cleared(self):
        self.mock.control("POST", "script", {
            "kind": "reply", "http_status": 502, "body": "é&", "action": "PutAttributes",
            "domain": "abc", "skip": 1, "times": 2})
        self.ok(self.call("DomainMetadata"))
        replies = [self.put("i", ("a", "1")) for _ in range(4)]
        self.assertEqual([reply.status for reply in replies], [200, 502, 502, 200])
        self.assertEqual(replies[1].body.decode(), "é&")

        self.mock.control("POST", "script", {"kind": "500"})
        self.mock.control("DELETE", "script")
        self.ok(self.call("DomainMetadata"))

    def test_the_log_is_read_and_cleared(self):
        self.mock.control("DELETE", "log")
        self.assertEqual(self.log(), [])
        self.mock.control("POST", "script", {"kind": "503"})
        self.call("GetAttributes", {"ItemName": b'"\xc3\xa9\xff\n', "ConsistentRead": "true"})
        (request,) = self.log()
        for varying in "timestamp", "body_bytes", "connection":
            self.assertTrue(request.pop(varying))
        self.assertIsInstance(request.pop("time_ms"), int)
        self.assertEqual(request, {
            "action": "GetAttributes", "domain": "abc", "item": '"é\ufffd\n', "expression": "",
            "expires": "", "code": "ServiceUnavailable", "item_count": 0, "consistent": True,
            "expected_continue": False, "http_status": 503, "fault": "503", "late_status": 0})

    def test_reset_brings_back_the_start(self):
        self.start("--max-domains", "2", "--stale-ms", "3600000")
        first = self.mock.control("GET", "settings")
        self.ok(self.put("i", ("a", "1")))
        self.ok(self.call("CreateDomain", {"DomainName": "two"}))
        self.mock.control("POST", "settings", {"max-domains": 0, "credentials": "test:other"})
        self.mock.control("POST", "script", {"kind": "500"})

        self.mock.control("POST", "reset")
        self.assertEqual(self.mock.control("GET", "settings"), first)
        self.assertEqual(self.log(), [])
        self.assertEqual(self.ok(self.client.call("ListDomains")).all("DomainName"), [])
        self.ok(self.call("CreateDomain"))
        self.assertEqual(self.totals(), [0] * 6)

    def test_reset_cancels_a_late_request(self):
        self.mock.control("POST", "script", {"kind": "late", "delay_ms": 300})
        with self.assertRaises(ConnectionError):
            self.call("CreateDomain")
        self.mock.control("POST", "reset")
        time.sleep(0.4)
        self.refused(self.call("DomainMetadata"), 400, "NoSuchDomain")

    def test_they_meet_no_fault_or_delay_and_are_not_logged(self):
        self.connect("--fault", "drop-request=1", "--latency-ms", "3600000")
        self.mock.control("POST", "script", {"kind": "500"})
        self.assertEqual(self.log(), [])

    def test_mistakes_are_named(self):
        for request, status, complaint in [
            ("GET ", 404, "try settings"),
            ("GET logs", 404, "no route 'logs'"),
            ("GET reset", 405, "takes POST"),
            ("PUT log", 405, "takes GET, DELETE"),
            ("GET settings?seed=1", 400, "no parameter 'seed'"),
            ("GET log?" + "a" * 33000, 414, "URI"),
            ("POST reset?domain=abc", 400, "no parameter 'domain'"),
            ("POST settings?colour=%FF", 400, "no setting 'colour'"),
            ("POST settings?port=1", 400, "fixed"),
            ("POST settings?fault=delay=1", 400, "KIND is"),
            ("POST fill", 400, "'domain' is missing"),
            ("POST fill?domain=absent", 404, "no domain 'absent'"),
            ("POST fill?domain=abc&domain=abc", 400, "repeated"),
            ("POST fill?domain=abc%00", 400, "NUL"),
            ("POST quota?domain=abc", 400, "'bytes' is missing"),
            ("POST quota?domain=abc&bytes=-1", 400, "not '-1'"),
            ("POST script", 400, "'kind' is missing"),
            ("POST script?kind=404", 400, "drop-request"),
            ("POST script?kind=500&delay=1", 400, "delay_ms"),
            ("POST script?kind=500&body=a", 400, "kind=reply"),
            ("POST script?kind=500&times=0", 400, "at least 1"),
            ("POST script?kind=500&action=Put", 400, "no action 'Put'"),
            ("POST script?kind=reply", 400, "http_status"),
        ]:
            with self.subTest(request[:50]):
                reply = self.send(*request.split(" "))
                self.assertEqual(reply.status, status)
                self.assertIn(complaint, json.loads(reply.body)["error"])
        self.assertEqual(self.send("GET", "script").headers["Allow"], "POST, DELETE")
        self.assertEqual(self.send("POST", "reset", "{}", **{"Content-Type": "a/b"}).status, 415)
        self.assertEqual(self.send("POST", "reset", "a" * 2_000_001).status, 413)
        self.ok(self.put("i", ("a", "1")))


if __name__ == "__main__":
    unittest.main()
