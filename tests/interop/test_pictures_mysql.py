"""examples/pictures_mysql.c on a real MariaDB, whose three addresses stand for three servers."""

import hashlib
import os
import subprocess
import sys
import unittest
from pathlib import Path

from mariadb_process import MariaDbProcess, server_executable

EXAMPLE = Path(os.environ["SDBS_BIN_DIR"]) / "pictures_mysql"
SCHEMA = Path(__file__).parents[2] / "examples" / "pictures_mysql.sql"
ADDRESSES = {"1": "127.0.0.1", "00": "127.0.0.2", "10": "127.0.0.3"}
USER_IN = {"1": "1", "00": "2", "10": "42"}


def leaf_of(user):
    bits = format(int(hashlib.md5(user.encode()).hexdigest(), 16), "0128b")
    return next(leaf for leaf in ADDRESSES if bits.endswith(leaf))


def run_example(port, *args, **variables):
    passwords = {f"PICTURES_PASSWORD_{leaf}": f"secret{leaf}" for leaf in ADDRESSES}
    return subprocess.run([EXAMPLE, *args], capture_output=True, encoding="utf-8", timeout=60,
                          env={**os.environ, **passwords, "PICTURES_PORT": str(port), **variables})


def create_shards(server):
    for leaf in ADDRESSES:
        server.query(f"""
            CREATE OR REPLACE DATABASE pictures_{leaf};
            USE pictures_{leaf};
            {SCHEMA.read_text()}
            CREATE OR REPLACE USER service_{leaf}@'127.%' IDENTIFIED BY 'secret{leaf}';
            GRANT SELECT, INSERT ON pictures_{leaf}.pictures TO service_{leaf}@'127.%';""")


class Pictures(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = MariaDbProcess(list(ADDRESSES.values())).__enter__()
        cls.addClassCleanup(cls.server.__exit__)

    def setUp(self):
        create_shards(self.server)

    def rows(self, *args):
        done = run_example(self.server.port, *args)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return [line.split("\t") for line in done.stdout.splitlines()]

    def add(self, user, title="t", date="2009-02-13"):
        return self.rows("add", user, title, "f.jpg", "4", date)[0][0]

    def assert_fails(self, phrase, *args, **variables):
        done = run_example(self.server.port, *args, **variables)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn(phrase, done.stderr)

    def counter(self, name):
        return int(self.server.query(f"SHOW GLOBAL STATUS LIKE '{name}'")[0][1])

    def test_rows_land_where_hashlib_says_and_the_id_alone_finds_them(self):
        users = [*map(str, range(1, 43)), "María", "é中😀", "ana@example.org", "1", "2", "42"]
        ids = [self.add(user, f"title {n}") for n, user in enumerate(users)]
        self.assertEqual(len(set(ids)), len(users))
        for leaf in ADDRESSES:
            expected = [id.split("@", 1) for id, user in zip(ids, users)
                        if leaf_of(user) == leaf]
            self.assertTrue(expected)
            self.assertEqual(self.server.query(
                f"SELECT number, user_id FROM pictures_{leaf}.pictures ORDER BY number"), expected)
        for n, (id, user) in enumerate(zip(ids, users)):
            self.assertEqual(self.rows("get", id),
                             [[id, user, f"title {n}", "f.jpg", "4", "2009-02-13 00:00:00"]])

    def test_a_list_is_one_authors_pictures_newest_first(self):
        for date in ("2010-05-01", "2021-01-01 08:00:00", "1999-12-31", "2021-01-01 09:00:00"):
            self.add("ana", date, date)
        for lookalike in ("Ana", "ANA", "aNa", "anA", "ana ", "ana  ", "aná"):
            self.add(lookalike)
        self.assertEqual([row[2] for row in self.rows("list", "ana")],
                         ["2021-01-01 09:00:00", "2021-01-01 08:00:00", "2010-05-01", "1999-12-31"])
        self.assertEqual(self.rows("list", "nobody"), [])

    def test_each_database_user_reaches_only_its_own_database(self):
        for leaf in ADDRESSES:
            for other in ADDRESSES:
                done = self.server.query_as(f"service_{leaf}", f"secret{leaf}",
                                            f"SELECT * FROM pictures_{other}.pictures")
                self.assertEqual(done.returncode == 0, leaf == other, done.stderr)
                self.assertEqual("denied" in done.stderr, leaf != other)

    def test_only_the_shard_asked_for_is_connected_to(self):
        for leaf, user in USER_IN.items():
            for command in (["add", user, "t", "f", "1", "2020-01-01"], ["list", user],
                            ["get", f"1@{user}"]):
                before = self.counter("Connections")
                self.rows(*command)
                self.assertEqual(self.counter("Connections") - before, 2)  # one is the counter's

    def test_a_shard_that_refuses_is_named_and_stops_no_other(self):
        for leaf, user in USER_IN.items():
            wrong = {f"PICTURES_PASSWORD_{leaf}": "wrong"}
            self.assert_fails(f"pictures_{leaf} on {ADDRESSES[leaf]}", "list", user, **wrong)
            for other in set(USER_IN.values()) - {user}:
                done = run_example(self.server.port, "list", other, **wrong)
                self.assertEqual(done.returncode, 0, done.stderr)

    def test_quotes_stay_text(self):
        user, title = "x' OR '1'='1", "'); DROP TABLE pictures; -- \\' \" ? %s 😀"
        for other in USER_IN.values():
            self.add(other)
        before = self.counter("Com_stmt_execute")
        id = self.add(user, title)
        self.assertEqual([row[:3] for row in self.rows("list", user)], [[id, user, title]])
        self.assertEqual(self.rows("get", id)[0][2], title)
        self.assertEqual(self.counter("Com_stmt_execute") - before, 3)

    def test_the_widest_title_comes_back(self):
        self.assertEqual(self.rows("get", self.add("1", "😀" * 255))[0][2], "😀" * 255)

    def test_bad_input_is_refused(self):
        self.assertEqual(self.add("1"), "1@1")
        self.assertEqual(leaf_of("3"), leaf_of("1"))
        for absent in ("2@1", "1@3", "99999999999999999999@1"):
            self.assert_fails("no picture", "get", absent)
        for malformed in ("1", "@1", "01@1", "1x@1", "1" * 30 + "@1"):
            self.assert_fails("not an ID", "get", malformed)
        self.assert_fails("rating", "add", "1", "t", "f", "6", "2020-01-01")
        self.assert_fails("2020-02-30", "add", "1", "t", "f", "1", "2020-02-30")
        self.assert_fails("title", "add", "1", "t" * 256, "f", "1", "2020-01-01")
        self.assert_fails("user_id", "add", "", "t", "f", "1", "2020-01-01")
        self.assertEqual(run_example(self.server.port, "add", "1").returncode, 2)
        self.assertEqual(len(self.rows("list", "1")), 1)


if __name__ == "__main__":
    if not EXAMPLE.exists() or not server_executable():
        print("skipped: it needs libmariadb-dev and mariadb-server-core")
        sys.exit(77)
    unittest.main()
