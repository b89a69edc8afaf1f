"""The admin port, as Prometheus's promtool and a browser see it, and over several surveys.

With $SDBS_SCREENSHOT, a picture of the page is left in that PNG file.
"""

import json
import os
import shutil
import subprocess
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from botocore.exceptions import ClientError

from admin_case import AdminCase, rows_of
from mock_process import PATIENCE_S

SHORT_LEASE = ("--lease-ms", "2000", "--margin-ms", "500")


def fill(sdb, domain, count):
    for first in range(0, count, 25):
        sdb.batch_put_attributes(DomainName=domain, Items=[
            {"Name": f"item{number}", "Attributes": [{"Name": "text", "Value": "x" * 200}]}
            for number in range(first, first + 25)])


class Tools(AdminCase):
    def find(self, program):
        return shutil.which(program) or self.skipTest(f"{program} is not on the PATH")

    def keep_writing(self, sdb, domain, writers):
        done = threading.Event()

        def write(writer):
            for number in range(100000):
                if done.is_set():
                    return
                sdb.put_attributes(DomainName=domain, ItemName=f"{writer}-{number}",
                                   Attributes=[{"Name": "at", "Value": "now"}])

        pool = self.stack.enter_context(ThreadPoolExecutor(writers))
        self.stack.callback(done.set)
        for writer in range(writers):
            pool.submit(write, writer)

    def browse(self, chromium, *flags):
        """What Chromium prints, and the URLs that it asked for on the page's behalf."""
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "net.json")
            done = subprocess.run(
                [chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                 "--disable-background-networking", "--disable-component-update", "--disable-sync",
                 "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                 *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={folder}",
                 "--enable-logging=stderr", f"--log-net-log={log}", *flags, self.gateway.admin_url],
                capture_output=True, text=True, timeout=3 * PATIENCE_S, check=True)
            requests = [event.get("params", {}) for event in json.loads(log.read_text())["events"]]
        # The browser tells its console of all that the page's policy has blocked.
        self.assertNotIn("CONSOLE", done.stderr)
        return done.stdout, {request["url"].rstrip("/") for request in requests
                             if "127.0.0.1" in request.get("network_isolation_key", "")
                             and "url" in request}

    def test_promtool_accepts_the_metrics(self):
        promtool = self.find("promtool")
        self.tool("create", "people", "--hash", "--domains", "2")
        sdb = self.connect()
        fill(sdb, "people", 50)
        sdb.list_domains()
        with self.assertRaises(ClientError):
            sdb.domain_metadata(DomainName="absent")
        self.metrics()

        text = self.fetch("/metrics").text
        for family in "errors_total{", "domain_bytes{", "duration_seconds_bucket{":
            self.assertIn(family, text)
        done = subprocess.run([promtool, "check", "metrics"], input=text, text=True,
                              capture_output=True, timeout=PATIENCE_S)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def test_chromium_shows_the_page_and_loads_nothing_else(self):
        chromium = self.find("chromium")
        self.tool("create", "events", "--hash", "--domains", "2", "--capacity", "2000000")
        self.tool("create", "orders", "--hash", "--domains", "4", "--capacity", "100000")
        self.tool("create", "people", "--hash", "--capacity", "400000", "--lease-ms", "2000",
                  "--margin-ms", "60000")
        self.tool("create", "photos", "--domains", "2")
        self.tool("rotate", "photos", "A")
        sdb = self.connect()
        fill(sdb, "orders", 1000)
        fill(sdb, "people", 1400)
        self.mock.control("POST", "settings", {"write-rate": 10})
        self.keep_writing(sdb, "events", 8)
        self.start_tool("reshard", "people", "--domains", "4")
        self.wait_for("/", lambda text: "Migration" in text and "paced at" in text)

        dom, urls = self.browse(chromium, "--dump-dom")
        self.assertEqual(urls, {self.gateway.admin_url.rstrip("/")})
        for table in "events", "orders", "people", "photos":
            self.assertIn(f"<h2>{table}</h2>", dom)
        self.assertRegex(dom, r"Migration.*people_\S+.* and 3 more")
        rows = rows_of(dom)
        self.assertIn("photos_A retired", rows)
        self.assertIn("1,400", [row[2] for name, row in rows.items() if name.startswith("people")])
        busy = [row for name, row in rows.items() if name.startswith("events")]
        self.assertTrue(all(float(row[3]) > 0 for row in busy), busy)
        self.assertTrue(any("%" in row[4] for row in busy), busy)
        if "SDBS_SCREENSHOT" in os.environ:
            self.browse(chromium, "--window-size=1100,1050",
                        f"--screenshot={os.environ['SDBS_SCREENSHOT']}")

    def test_the_page_follows_an_outage_and_a_drop(self):
        self.tool("create", "people", *SHORT_LEASE)
        self.metrics()

        self.mock.control("POST", "script", {"kind": "503", "times": 100000})
        page = self.wait_for("/", lambda text: "Cannot read the catalog" in text)
        self.assertIn(">stale<", page)
        self.assertIn("people_A", rows_of(page))
        self.assertIn('domain_bytes{table="people"', self.fetch("/metrics").text)

        self.mock.control("DELETE", "script")
        self.tool("drop", "people", "--yes")
        self.wait_for("/", lambda text: "No tables yet" in text)
        self.assertEqual([name for name in self.metrics() if name.startswith("domain_")], [])


if __name__ == "__main__":
    unittest.main()
