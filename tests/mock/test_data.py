"""--data: what outlives the server, and which files it refuses."""

import http.client
import itertools
import sqlite3
import subprocess
import tempfile
import threading
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from mock_process import PATIENCE_S, MockProcess, mock_executable
from wire import Client, MockTest, batch

FORMAT_1 = (Path(__file__).parent / "data_format_1.sql").read_text()


class DataTest(MockTest):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "mock.db"
        self.flags = "--data", str(self.file)

    def run_sql(self, script):
        with closing(sqlite3.connect(self.file)) as db:
            db.executescript(script)

    def start_victim(self):
        """A server that is not expected to exit cleanly."""
        self.mock = MockProcess(*self.flags).__enter__()
        self.addCleanup(self.kill, self.mock.process)
        self.client = Client(self.mock.url)
        self.addCleanup(self.client.connection.close)
        self.ok(self.call("CreateDomain"))

    def kill(self, process):
        process.kill()
        process.wait()
        process.stdout.close()


class Persistence(DataTest):
    def test_a_restart_keeps_items_totals_and_tokens(self):
        self.start(*self.flags)
        self.ok(self.put("i", ("k", "1"), ("k", "")))
        self.ok(self.put("j", ("k", "2")))
        query = "select * from abc where k > '0' order by k limit 1"
        token, totals = self.select(query).text("NextToken"), self.totals()
        self.mock.__exit__()
        self.assertEqual(list(self.folder.iterdir()), [self.file])

        self.connect(*self.flags)
        self.assertEqual((self.get("i"), self.totals()), ([("k", ""), ("k", "1")], totals))
        self.assertEqual(self.select(query, token).item_names(), ["j"])

    def test_format_1_opens(self):
        self.run_sql(FORMAT_1)
        self.connect(*self.flags)
        self.assertEqual(self.get("j"), [("e", ""), ("k", "2")])
        self.assertEqual(self.totals(), [2, 2, 2, 2, 4, 3])
        reply = self.select("select * from abc where k > '1' order by k")
        self.assertEqual(reply.item_names(), ["i", "j"])
        self.ok(self.delete("i"))
        self.ok(self.delete("j"))
        self.assertEqual(self.totals(), [0] * 6)

    def test_stale_reads_start_from_the_file(self):
        self.run_sql(FORMAT_1)
        self.connect(*self.flags, "--stale-ms", "3600000")
        self.ok(self.delete("j"))
        self.assertEqual(self.select("select * from abc where e = ''").item_names(), ["j"])

    def test_an_empty_file_will_do(self):
        self.file.touch()
        self.start(*self.flags)

    def write_until_cut(self, writer, acknowledged, enough, goal):
        client = Client(self.mock.url)
        for number in itertools.count():
            label = f"{writer}-{number}"
            items = [(f"{label}/{n}", [("batch", label), ("pad", "x" * 300)]) for n in range(25)]
            try:
                self.ok(client.call("BatchPutAttributes", {"DomainName": "abc", **batch(*items)}))
            except (OSError, http.client.HTTPException):
                return
            acknowledged.append(label)
            if len(acknowledged) >= goal:
                enough.set()

    def batch_sizes(self, query):
        sizes, token = Counter(), None
        while True:
            reply = self.ok(self.select(f"select batch from abc {query} limit 2500", token))
            sizes.update(value for _, value in reply.pairs())
            token = reply.text("NextToken")
            if not token:
                return sizes

    def test_kills_under_load_lose_nothing_and_split_no_batch(self):
        acknowledged = []
        self.start_victim()
        for life in range(8):
            enough, goal = threading.Event(), len(acknowledged) + 10 + 15 * life
            with ThreadPoolExecutor() as pool:
                writers = [pool.submit(self.write_until_cut, f"{life}-{n}", acknowledged, enough,
                                       goal) for n in range(4)]
                reached = enough.wait(PATIENCE_S)
                self.kill(self.mock.process)
            for writer in writers:
                writer.result()
            self.assertTrue(reached)

            self.start_victim()
            sizes = self.batch_sizes("")
            self.assertLessEqual(set(acknowledged), set(sizes))
            self.assertEqual(set(sizes.values()), {25})
            self.assertEqual(self.batch_sizes("where batch > '' order by batch"), sizes)
            self.assertEqual(self.totals()[0], 25 * len(sizes))


class Refusals(DataTest):
    def contents(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def check_refused(self, words, path=None):
        before = self.contents()
        result = subprocess.run([mock_executable(), "--data", path or self.file], text=True,
                                capture_output=True, timeout=PATIENCE_S, check=False)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertIn(words, result.stderr)
        self.assertIn(str(path or self.file), result.stderr)
        self.assertTrue(self.contents() == before, "the files changed")

    def test_a_newer_format(self):
        self.run_sql(FORMAT_1 + "PRAGMA user_version = 2; PRAGMA journal_mode = WAL")
        self.check_refused("has format 2 and needs a newer sdbshard-mock")

    def test_a_newer_format_that_is_only_in_the_log(self):
        self.run_sql(FORMAT_1)
        with closing(sqlite3.connect(self.file)) as db:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                             "PRAGMA user_version = 2")
            as_if_crashed = self.contents()
        for name, content in as_if_crashed.items():
            (self.folder / name).write_bytes(content)
        self.check_refused("has format 2")

    def test_foreign_files(self):
        self.run_sql("CREATE TABLE notes (text)")
        self.check_refused("was not written by sdbshard-mock")
        for content in b"\n", b"some notes\n" * 1000:
            self.file.write_bytes(content)
            self.check_refused("was not written by sdbshard-mock")

    def test_damaged_files(self):
        self.start(*self.flags)
        self.mock.__exit__()
        sound = self.file.read_bytes()
        for content in sound[:100], sound[:-5000], sound[:8192] + b"\xff" * (len(sound) - 8192):
            self.file.write_bytes(content)
            self.check_refused("is damaged")
        self.file.write_bytes(sound)
        self.run_sql("DROP TABLE names")
        self.check_refused("is damaged")

    def test_a_damaged_item_fails_only_its_own_requests(self):
        self.run_sql(FORMAT_1 + "UPDATE items SET pairs = x'ff016b' WHERE id = 1")
        self.connect(*self.flags)
        self.refused(self.call("GetAttributes", {"ItemName": "i"}), 500, "InternalError")
        self.refused(self.put("i", ("k", "1")), 500, "InternalError")
        self.assertEqual(len(self.get("j")), 2)

    def test_a_file_in_use(self):
        for _ in "new", "reopened":
            self.connect(*self.flags)
            self.check_refused("is in use")
            self.ok(self.call("CreateDomain"))
            self.mock.__exit__()

    def test_paths_that_cannot_be_files(self):
        self.check_refused("is not a regular file", self.folder)
        self.check_refused("No such file or directory", self.folder / "absent" / "mock.db")


if __name__ == "__main__":
    unittest.main()
