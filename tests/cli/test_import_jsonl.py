"""Reading JSON Lines, and choosing between the formats."""

import json
import unittest

from tool_case import ServerCase

# What is wrong, the file, and the line, cause and way out that the message must give.
REFUSED = [
    ("array file", '[\n{"a":"1"}\n]\n', 1, "JSON array", "jq -c '.[]'"),
    ("huge array file", "[" + '{"a":"1"},' * 500_000, 1, "JSON array", "jq -c '.[]'"),
    ("indented", '{\n  "a": "1"\n}\n', 1, "expected", "jq -c ."),
    ("comment", '// today\n{"a":"1"}\n', 1, "not a JSON object", "--skip-lines 1"),
    ("two on a line", '{"a":"1"}{"a":"2"}\n', 1, "end of file expected", "one whole JSON object"),
    ("nested object", '\n{"a":{"b":"1"}}\n', 2, '"a" holds nested JSON', "flatten"),
    ("nested array", '{"a":[["1"]]}\n', 1, '"a" holds nested JSON', "flatten"),
    ("not quite exported", '{"attributes":{"a":["1"]},"b":"2"}\n', 1, "nested JSON", "flatten"),
    ("repeated key", '{"a":"1","a":"2"}\n', 1, "duplicate object key", "array"),
    ("NUL in a name", '{"a\\u0000b":"1"}\n', 1, "NUL byte", "rename"),
    ("no values", '{"a":null}\n', 1, "nothing to store", "at least one"),
    ("1025 bytes", json.dumps({"a": "x" * 1025}), 1, '"a" is 1025 bytes', "shorten"),
    ("257 values", json.dumps({"a": list(range(257))}), 1, "256", "several lines"),
    ("Latin-1", '{"a":"é"}'.encode("latin-1"), 1, "not UTF-8", "--encoding"),
]


class ImportJsonLines(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--domains", "3")

    def rows(self, content):
        return self.imported("t", "in.jsonl", content)

    def test_flat_objects(self):
        self.assertEqual(
            self.rows('\ufeff{"id":"x","a":["2","1"],"b":""}\r\n \r\n'
                      '{"a":"\\u0000\\n\\ud83d\\ude00","b":true,"c":null,"d":[],"e":false}'),
            [{"id": ["x"], "a": ["1", "2"], "b": [""]},
             {"a": ["\0\n😀"], "b": ["true"], "e": ["false"]}])

    def test_joined_files_each_with_a_mark(self):
        self.assertEqual(self.rows('\ufeff{"a":1}\r\n\ufeff{"a":2}\r\n'),
                         [{"a": ["1"]}, {"a": ["2"]}])

    def test_numbers_keep_their_digits(self):
        line = r'{"z1":1.10,"s":"2 \"3\" \\","y":[-0, "4", 1E+2],"x":123456789012345678901234567}'
        self.assertEqual(self.rows(line), [{
            "z1": ["1.10"], "s": ['2 "3" \\'], "y": ["-0", "1E+2", "4"],
            "x": ["123456789012345678901234567"]}])

    def test_the_largest_item(self):
        item = {f"{n:03}" + "\x01" * 1021: ["\x02" * 1024] for n in range(100)}
        item.update({str(n): ["é" * 512] for n in range(156)})
        self.assertEqual(self.rows(json.dumps(item)), [item])

    def test_an_export_comes_back_under_new_ids(self):
        self.create("source")
        self.insert("source", "id=mine", "attributes=x", "a=1", "a=2")
        self.assertEqual(self.rows(self.tool("export", "source")),
                         [{"id": ["mine"], "attributes": ["x"], "a": ["1", "2"]}])

    def test_an_export_keeps_its_numbers_in_a_table_with_own_ids(self):
        self.create("own", "--own-ids", "--domains", "3")
        line = b'{"id":"7Q","attributes":{"n":["5"]}}\n'
        for flags, item_id in (((), "7B"), (("--id-column", "id"), "7B"),
                               (("--id-column", "n"), "5C")):
            self.assertEqual(self.lines("import", "own", "-", "--print-ids", *flags, stdin=line),
                             [item_id])
        self.fails(["import", "own", "-"], "line 1", "07Q", stdin=line.replace(b"7Q", b"07Q"))

    def test_format_comes_from_the_flag_then_the_extension_then_the_text(self):
        braces = "{a}\n{b}\n"
        as_csv = [{"{a}": ["{b}"]}]
        self.assertEqual(self.imported("t", "x.jsonl", braces, "--format", "csv"), as_csv)
        self.assertEqual(self.imported("t", "x.CSV", braces), as_csv)
        self.assertEqual(self.imported("t", "x.txt", '\n {"a":"1"}\n'), [{"a": ["1"]}])
        self.assertEqual(self.imported("t", "x.txt", "a\n1\n"), [{"a": ["1"]}])
        self.fails(["import", "t", "-"], "JSON array", stdin=b'[{"a":"1"}]')

    def test_faults_are_named_and_store_nothing(self):
        for name, content, line, cause, way_out in REFUSED:
            with self.subTest(name):
                self.fails(["import", "t", self.write("in.jsonl", content)],
                           f"in.jsonl, line {line}: ", cause, way_out, "nothing was stored")
        self.assertEqual(self.items("t"), {})


if __name__ == "__main__":
    unittest.main()
