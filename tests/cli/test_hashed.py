"""Hashed tables through the tool."""

import hashlib
import unittest

from tool_case import ServerCase

PHOTOS = "user,title\n42,Sea\nmaría,Hill\n42,Sky\n"


def domain_of(table, key):
    return f"{table}_{'ABCD'[hashlib.md5(key.encode()).digest()[-1] % 4]}\n"


class Hashed(ServerCase):
    def test_by_name(self):
        self.create("t", "--hash", "--domains", "4")
        self.tool("import", "t", self.write("a.csv", PHOTOS), "--id-column", "title")
        self.tool("put", "t", "a b", "user=1")
        self.assertEqual(sorted(self.items("t")), ["Hill", "Sea", "Sky", "a b"])
        for name in self.items("t"):
            self.assertEqual(self.tool("locate", "t", name), domain_of("t", name))
        self.fails(["insert", "t", "a=1"], "use a put")
        self.fails(["import", "t", "a.csv"], "--id-column")

        self.create("copy", "--hash")
        self.tool("import", "copy", "-", stdin=self.tool("export", "t").encode())
        self.assertEqual(self.items("copy"), self.items("t"))

    def test_the_id_of_an_exported_line(self):
        self.create("t", "--hash")
        line = b'{"id":"1B","attributes":{"id":["sku"]}}'
        self.assertEqual(self.tool("import", "t", "-", "--print-ids", stdin=line), "1B\n")
        self.assertEqual(
            self.tool("import", "t", "-", "--print-ids", "--id-column", "id", stdin=line), "sku\n")
        cut = self.write("a.jsonl", '{"id":"1B\\u0000x","attributes":{"id":["other"]}}')
        self.fails(["import", "t", cut], "line 1", "NUL")
        self.assertEqual(self.get("t", "1B"), {"id": ["sku"]})

    def test_by_attribute(self):
        self.create("t", "--hash-by", "user", "--domains", "4")
        ids = self.lines("import", "t", self.write("a.csv", PHOTOS), "--print-ids")
        self.assertEqual(ids, ["1@42", "2@maría", "3@42"])
        self.assertEqual(self.get("t", "3@42"), {"title": ["Sky"], "user": ["42"]})
        self.assertEqual(self.tool("locate", "t", "2@maría"), domain_of("t", "maría"))
        self.assertEqual(self.tool("decode", "3@42"), '{"number":3,"key":"42"}\n')
        self.fails(["import", "t", self.write("b.csv", "title\nx\n")], "line 2", '"user"')

        status = self.status("t")
        self.assertEqual((status["kind"], status["key"]), ("hashed-by", "user"))
        self.assertEqual([domain["bits"] for domain in status["domains"]], ["00", "01", "10", "11"])
        self.assertIn("Key: user", self.on_terminal("status", "t"))

    def test_an_id_never_reaches_a_terminal_raw(self):
        self.create("t", "--hash-by", "user")
        self.assertEqual(self.on_terminal("insert", "t", "user=\x1b[2J"), "1@\\u001B[2J\n")
        ids = self.lines("import", "t", self.write("a.csv", 'user\n"a\nb"\n'), "--print-ids")
        self.assertEqual(ids, ["2@a\\nb"])

    def test_the_count_of_domains_is_a_power_of_two(self):
        self.fails(["create", "t", "--hash", "--domains", "6"], "use 4 or 8")


if __name__ == "__main__":
    unittest.main()
