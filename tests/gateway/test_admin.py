"""The admin port: /healthz, /metrics and the page."""

import html
import signal
import unittest
from concurrent.futures import ThreadPoolExecutor

from botocore.exceptions import ClientError

from admin_case import AdminCase, rows_of

NAME = [{"Name": "name", "Value": "a hushed value"}]


def of(table, action, more=""):
    return f'{{table="{table}",action="{action}"{more}}}'


class Port(AdminCase):
    def requests_to_simpledb(self):
        return self.mock.control("GET", "log")["requests"]

    def test_healthz_asks_nothing_of_simpledb(self):
        reply = self.fetch("/healthz")
        self.assertEqual((reply.status, reply.text), (200, "ok\n"))
        self.assertEqual(self.requests_to_simpledb(), [])

    def test_healthz_fails_while_it_drains(self):
        sdb = self.connect()
        sdb.create_domain(DomainName="plain")
        self.mock.control("POST", "script", {"kind": "delay", "domain": "plain", "delay_ms": 20000,
                                             "times": 10})
        with ThreadPoolExecutor() as pool:
            pool.submit(sdb.get_attributes, DomainName="plain", ItemName="x")
            self.wait_for("/metrics", lambda text: "requests_in_flight 1\n" in text and any(
                request["item"] == "x" for request in self.requests_to_simpledb()))
            self.gateway.process.send_signal(signal.SIGTERM)
            self.wait_for("/metrics", lambda text: "draining 1\n" in text)
            self.assertEqual(self.fetch("/healthz").status, 503)
            self.assertIn(">draining<", self.fetch("/").text)
            self.gateway.kill()

    def test_only_its_own_routes_methods_and_hosts(self):
        self.assertEqual(self.fetch("/_mock/log").status, 404)
        for method in "POST", "PUT", "DELETE":
            reply = self.fetch("/", method)
            self.assertEqual((reply.status, reply.headers["Allow"]), (405, "GET, HEAD"))
        self.assertEqual(self.fetch("/metrics", "HEAD")[::2], (200, ""))
        for host in "localhost:1", "LOCALHOST", "127.0.0.1", "[::1]:80":
            self.assertEqual(self.fetch("/", Host=host).status, 200, host)
        for host in "example.test", "localhost.example.test", "127.0.0.1.example.test":
            self.assertEqual(self.fetch("/", Host=host).status, 403, host)
            self.assertEqual(self.fetch("/healthz", Host=host).status, 200, host)

    def test_metrics_match_known_traffic(self):
        self.tool("create", "people", "--hash", "--domains", "2", "--capacity", "5000")
        sdb = self.connect()
        sdb.create_domain(DomainName="plain")
        self.mock.control("POST", "script", {"kind": "503", "action": "PutAttributes"})
        for number in range(7):
            sdb.put_attributes(DomainName="people", ItemName=f"hush{number}", Attributes=NAME)
        sdb.get_attributes(DomainName="people", ItemName="absent")
        sdb.select(SelectExpression="select * from plain where name = 'hush'")
        with self.assertRaises(ClientError):
            sdb.put_attributes(DomainName="people", ItemName="hush0", Attributes=NAME,
                               Expected={"Name": "name", "Exists": False})
        with self.assertRaises(ClientError):
            sdb.get_attributes(DomainName="sdbshard", ItemName="people")
        with self.assertRaises(ClientError):
            self.connect("wrong").list_domains()

        samples = self.metrics()
        puts = of("people", "PutAttributes")
        wanted = {
            f"operations_total{puts}": 8,
            f"operation_duration_seconds_count{puts}": 8,
            f"requests_total{puts}": 9,
            f"throttles_total{puts}": 1,
            "errors_total" + of("people", "PutAttributes", ',status="SDBS_ERR_CONDITION"'): 1,
            "operations_total" + of("people", "GetAttributes"): 1,
            "operations_total" + of("plain", "Select"): 1,
            'gateway_refusals_total{reason="unsigned"}': 1,
            'gateway_refusals_total{reason="out_of_reach"}': 1,
            'gateway_refusals_total{reason="overload"}': 0,
            "gateway_requests_in_flight": 0}
        self.assertEqual({name: samples.get(name) for name in wanted}, wanted)
        self.assertGreater(samples[f"box_usage_seconds_total{puts}"], 0)
        self.assertEqual(sum(name.startswith('errors_total{table="people"') for name in samples), 1)
        items = [value for name, value in samples.items() if name.startswith("domain_items{")]
        self.assertEqual((len(items), sum(items)), (2, 7))

        total = rows_of(self.fetch("/").text)["Total"]
        size = sum(value for name, value in samples.items() if name.startswith("domain_bytes{"))
        self.assertEqual(total[1:3], [f"{size:.0f} B", "7"])

    def test_a_survey_only_reads_and_serves_many_looks(self):
        self.tool("create", "people", "--domains", "3")
        self.mock.control("DELETE", "log")
        self.metrics()
        for _ in range(30):
            reply = self.fetch("/")
        actions = [request["action"] for request in self.requests_to_simpledb()]
        self.assertLessEqual(set(actions), {"Select", "GetAttributes", "DomainMetadata"})
        self.assertLess(actions.count("DomainMetadata"), 30)
        self.assertIn("default-src 'none'", reply.headers["Content-Security-Policy"])
        self.assertNotRegex(reply.text, r"<script|<link|<img|src=|url\(|//")

    def test_odd_text_stays_text(self):
        odd = '"}<script>&'
        self.tool("create", "a-b", "--domains", "2")
        sdb = self.connect()
        with self.assertRaises(ClientError):
            sdb.domain_metadata(DomainName=odd + "\n")
        with self.assertRaises(ClientError):
            sdb.select(SelectExpression=f"select * from `{odd}`")
        self.mock.control("POST", "script", {
            "kind": "reply", "domain": "a-b_A", "http_status": 403, "times": 1000,
            "body": "<Response><Errors><Error><Code>AuthorizationFailure</Code>"
                    f"<Message>{html.escape(odd)}</Message></Error></Errors></Response>"})

        page = self.wait_for("/", lambda text: "Not measured" in text)
        self.assertNotIn("<script", page)
        self.assertIn(odd, html.unescape(rows_of(page)["a-b_A"][0]))
        self.assertEqual(rows_of(page)["a-b_B"][2], "0")
        text = self.fetch("/metrics").text
        self.assertNotIn("script", text)
        self.assertIn("survey_complete 0\n", text)

    def test_it_answers_and_stops_while_simpledb_is_silent(self):
        self.mock.control("POST", "script", {"kind": "delay", "delay_ms": 600000, "times": 1000})
        self.assertRegex(self.fetch("/").text, "Still measuring|Cannot read the catalog")
        self.assertIn("survey_complete 0\n", self.fetch("/metrics").text)
        self.assertEqual(self.fetch("/healthz").status, 200)


if __name__ == "__main__":
    unittest.main()
