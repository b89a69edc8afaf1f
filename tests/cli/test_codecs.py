"""--codec in each command."""

import json
import unittest

from tool_case import ServerCase

CODECS = ("--codec=n=int", "--codec=x=double", "--codec=at=time", "--codec=body=text")
BODY = "é\n" * 2000
ROWS = f'k,n,x,at,body\na,9,0.1,2027-01-31 09:30+01:00,"{BODY}"\nb, 10.0,-1e3,2027/02/01,hello\n' \
       "c,-42,,,\n"


class Codecs(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--hash", "--domains", "2")
        self.tool("import", "t", self.write("in.csv", ROWS), "--id-column", "k", *CODECS)

    def ids(self, condition, *args):
        return [json.loads(line)["id"]
                for line in self.lines("select", f"select * from t where {condition}", *args,
                                       *CODECS)]

    def test_values_are_stored_in_the_librarys_forms_and_read_back(self):
        self.assertEqual(self.get("t", "b"), {
            "k": ["b"], "n": ["00000000000000000010"], "x": ["3f70bfffffffffff"],
            "at": ["2027-02-01T00:00:00.000000Z"], "body": ["001/001:2cf24dba5fb0a30e:hello"]})
        self.assertEqual(self.get("t", "a", *CODECS), {
            "k": ["a"], "n": ["9"], "x": ["0.1"], "at": ["2027-01-31T08:30:00.000000Z"],
            "body": [BODY]})
        self.assertEqual(self.get("t", "c", *CODECS), {"k": ["c"], "n": ["-42"], "body": [""]})

    def test_arguments_and_literals_are_encoded(self):
        self.assertEqual(self.ids("n > ? order by n desc", "-50"), ["b", "a", "c"])
        self.assertEqual(self.ids("`n` between '2' and ? and k in (?, '9')", "10", "a"), ["a"])
        self.assertEqual(self.ids("every(x) < ? or itemName() = ?", "0", "c"), ["b", "c"])
        self.assertEqual(self.ids("at like '2027-01%' and at >= ?", "2027-01-31"), ["a"])
        for condition in ("body = 'x'", "n like '1%'", "n = 'ten'"):
            self.fails(["select", f"select * from t where {condition}", *CODECS], condition[:1])

    def test_writes(self):
        self.tool("put", "t", "a", f"n={2**64 - 1}", "body=short", "--if", "n=9", *CODECS)
        self.tool("delete", "t", "--where", "n < ?", "--arg", "11", "--yes", *CODECS)
        self.assertEqual(list(self.items("t")), ["a"])
        self.assertEqual(self.get("t", "a", "n", "body", *CODECS),
                         {"n": [str(2**64 - 1)], "body": ["short"]})

    def test_a_misspelt_codec_deletes_nothing(self):
        self.fails(["delete", "t", "--where", "n < ?", "--arg", "5", "--yes", "--codec", "N=int"],
                   '"N"', "nothing was changed", code=2)
        self.assertEqual(len(self.items("t")), 3)

    def test_long_text_may_follow_plain_values_but_not_be_added_to(self):
        self.tool("put", "t", "d", "body=1/2: plain", "body=too")
        self.assertEqual(self.get("t", "d", *CODECS), {"body": ["1/2: plain", "too"]})
        self.tool("put", "t", "d", "body=001/002:2cf24dba5fb0a30e:hel")
        self.fails(["get", "t", "d", *CODECS], "piece")
        self.fails(["put", "t", "b", "body=more", "--add", *CODECS], "leave out --add")
        self.assertEqual(self.get("t", "b", "body", *CODECS), {"body": ["hello"]})

    def test_an_export_comes_back_the_same(self):
        for name in ("csv", "jsonl"):
            self.create(name, "--hash")
            text = self.tool("export", "t", "--format", name, *CODECS)
            self.tool("import", name, "-", *CODECS, stdin=text.encode())
            self.assertEqual(self.items(name), self.items("t"))

    def test_what_a_codec_cannot_take_is_named(self):
        for pair in ("n=1.05", "n=1,000", f"n={2**64}", "x=1,5", "x=nan", "x=1e999",
                     "at=01/02/2027", "at=2027-02-30", "at=2027-01-31T09:30+25:00",
                     "at=2027-01-31T09:30:00.1234567"):
            self.fails(["put", "t", "a", pair, *CODECS], f'"{pair.split("=")[1]}"', "such as")
        self.fails(["put", "t", "a", "body=1", "body=2", *CODECS], "several values")
        self.fails(["get", "t", "a", "--codec", "k=int"], "item a", "leave out --codec")
        self.fails(["import", "t", "in.csv", "--id-column", "k"], "--codec body=text")
        self.fails(["import", "t", "in.csv", "--id-column", "k", "--codec", "N=int", *CODECS],
                   'no row has "N"', code=0)


if __name__ == "__main__":
    unittest.main()
