"""Each failure exits with 1 and names its cause. ToolCase checks that no secret shows."""

import socket
import unittest

from tool_case import ServerCase


class Errors(ServerCase):
    domain_bytes = 5000
    max_domains = 3

    def setUp(self):
        super().setUp()
        self.create("t")
        self.item = self.insert("t", "a=1")

    def test_no_endpoint(self):
        del self.env["AWS_ENDPOINT_URL"]
        self.fails(["tables"], "endpoint", "region")

    def test_no_keys(self):
        del self.env["AWS_ACCESS_KEY_ID"], self.env["AWS_SECRET_ACCESS_KEY"]
        self.fails(["tables"], "AWS_ACCESS_KEY_ID")

    def test_wrong_secret(self):
        self.env["AWS_SECRET_ACCESS_KEY"] = "a-wrong-secret"
        self.fails(["get", "t", self.item], "SignatureDoesNotMatch")

    def test_wrong_key_and_token(self):
        self.env.update(AWS_ACCESS_KEY_ID="nobody", AWS_SESSION_TOKEN="a-session-token")
        self.fails(["get", "t", self.item], "InvalidClientTokenId")

    def test_unreachable_endpoint_given_by_flag(self):
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{deaf.getsockname()[1]}"
            self.fails(["--endpoint", f"http://{address}", "tables", "--timeout-ms=300"], address)

    def test_unknown_table(self):
        self.write("rows.csv", "a\n1\n")
        for line in ("insert nope a=1", "get nope 1A", "put nope 1A a=1", "delete nope 1A",
                     "locate nope 1A", "rotate nope A", "grow nope", "status nope", "export nope",
                     "import nope rows.csv", "drop nope --yes"):
            with self.subTest(line):
                self.assertIn("table", self.fails(line.split(), "nope").splitlines()[-1])

    def test_bad_table_name(self):
        self.fails(["create", "no spaces"], "no spaces")

    def test_unknown_tag(self):
        for line in ("get t 1Q", "put t 1Q a=1", "delete t 1Q", "locate t 1Q", "rotate t Q"):
            with self.subTest(line):
                self.fails(line.split(), "tag", "Q")

    def test_absent_item(self):
        self.fails(["get", "t", "77A"], "77A")

    def test_malformed_id(self):
        self.fails(["get", "t", "01A"], "01A", "zero")

    def test_put_ahead_of_the_counter(self):
        self.fails(["put", "t", "77A", "a=1"], "77")

    def test_refused_values_store_nothing(self):
        self.fails(["insert", "t", "a=" + "x" * 1025], "1025 bytes", "1024")
        self.fails(["insert", "t", b"a=\xe9"], "UTF-8")
        self.fails(["insert", "t", *(f"a={n}" for n in range(257))], "256")
        self.fails(["put", "t", self.item, *(f"b={n}" for n in range(256))], "256")
        self.assertEqual(self.items("t"), {self.item: {"a": ["1"]}})

    def test_domain_quota_during_a_rotation(self):
        self.tool("rotate", "t", "A")
        self.fill_domain("t_B")
        for line in ("insert t a=2", "grow t", "rotate t B"):
            with self.subTest(line):
                self.assertNotIn("may have", self.fails(line.split(), "NumberDomainsExceeded"))
        self.assertEqual(self.items("t"), {self.item: {"a": ["1"]}})

    def test_a_reply_that_is_not_xml(self):
        with self.fault("reply", "t_A", http_status=200, body="hello") as hurry:
            self.fails(["get", "t", self.item, *hurry], "XML")

    def test_a_truncated_reply(self):
        with self.fault("truncate", "t_A") as hurry:
            self.fails(["get", "t", self.item, *hurry], "reply")

    def test_a_file_that_cannot_be_read(self):
        self.fails(["import", "t", "absent.csv"], "cannot open absent.csv: No such file")
        self.fails(["import", "t", "."], "cannot read .: Is a directory", "nothing was stored")


if __name__ == "__main__":
    unittest.main()
