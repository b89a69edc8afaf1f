"""examples/pictures.c, with two mock servers as its two locations."""

import contextlib
import hashlib
import os
import subprocess
import unittest
from pathlib import Path

from mock_process import MockProcess

USERS = ["1", "2", "42", "o'hara"]


class Pictures(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.first = stack.enter_context(MockProcess())
        self.second = stack.enter_context(MockProcess("--credentials", "two:other"))

    def pictures(self, *args):
        env = dict(os.environ, AWS_ENDPOINT_URL_SIMPLEDB=self.first.url, PICTURES_KEY_2="two",
                   PICTURES_SECRET_2="other", PICTURES_ENDPOINT_2=self.second.url)
        program = Path(os.environ["SDBS_BIN_DIR"]) / "pictures"
        return subprocess.run([program, *args], env=env, text=True, check=True, timeout=120,
                              stdout=subprocess.PIPE).stdout.splitlines()

    def test_each_picture_is_where_md5_puts_it_and_its_id_finds_it(self):
        clients = [self.first.boto3_client(), self.second.boto3_client("two", "other")]
        used = set()
        for user in USERS:
            (picture,) = self.pictures("add", user, "Cádiz", "c.jpg", "-3", "2024-05-17")
            leaf = hashlib.md5(user.encode()).digest()[-1] % 4
            stored = clients[leaf % 2].get_attributes(DomainName=f"pictures_{'ABCD'[leaf]}",
                                                      ItemName=picture)
            self.assertIn({"Name": "user_id", "Value": user}, stored["Attributes"])
            self.assertEqual(self.pictures("get", picture),
                             [f"{picture}\t{user}\tCádiz\tc.jpg\t-3\t2024-05-17"])
            used.add(leaf % 2)
        self.assertEqual(used, {0, 1})

    def test_an_authors_pictures_come_newest_first_from_one_select_a_page(self):
        dates = [f"2024-05-{day * 7 % 13 + 1:02}" for day in range(13)]
        for date in dates:
            self.pictures("add", "1", "t", "f", "5", date)
        self.pictures("add", "2", "t", "f", "5", "2025-01-01")
        for mock in self.first, self.second:
            mock.control("DELETE", "log")

        *page, more = self.pictures("list", "1")
        page += self.pictures("list", "1", more.removeprefix("more: "))
        self.assertEqual([row.split("\t")[-1] for row in page], sorted(dates, reverse=True))
        selects = [[request["action"] for request in mock.control("GET", "log")["requests"]]
                   .count("Select") for mock in (self.first, self.second)]
        self.assertEqual(selects, [0, 2])


if __name__ == "__main__":
    unittest.main()
