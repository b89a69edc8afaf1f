"""An import says what it did to repeated IDs, bad rows, headless CSV and export's own CSV."""

import json
import unittest

from tool_case import ServerCase

ITEMS = {"=1": {"id": ["mine"], "id_": ["also"], "@a": ["=1+1"], "list": ['["x","y"]']},
         "2": {"list": ["x" * 1000, "y" * 1000], "empty": [""], "quote": ["'tis"], "n": ["-1.5"]}}


class ImportChecks(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--hash")

    def load(self, content, *flags, code=0, table="t"):
        return self.run_tool("import", table, "-", *flags, stdin=content.encode(), code=code)[1]

    def exported(self, items, *flags):
        self.create("source", "--hash")
        self.load("".join(json.dumps({"id": name, "attributes": pairs}) + "\n"
                          for name, pairs in items.items()), table="source")
        return self.tool("export", "source", "--format", "csv", *flags)

    def test_repeated_ids_are_counted(self):
        self.assertRegex(self.load("k,v\n1,a\n2,b\n2,c\n1,d\n", "--id-column", "k"),
                         "warning: 2 rows repeat the ID .* line 4 ")
        self.assertEqual(self.get("t", "2", "v"), {"v": ["c"]})
        self.create("own", "--own-ids")
        self.assertIn("1 row repeats", self.load("k\n7\n07\n", "--id-column", "k", table="own"))

    def test_repeats_are_found_beyond_what_memory_holds(self):
        rows = "".join(f"{n % 66_000}\n" for n in range(66_003))
        self.assertRegex(self.load("k\n" + rows, "--id-column", "k"),
                         "warning: 3 rows repeat the ID .* line 66002 ")

    def test_our_csv_comes_back_as_the_same_items(self):
        text = self.exported(ITEMS)
        self.assertIn("read as export's CSV", self.load(text))
        self.assertEqual(self.items("t"), ITEMS)
        self.create("again", "--hash")
        self.tool("import", "again", self.write("in.csv", text), "--id-column", "id")
        self.assertEqual(self.items("again"), ITEMS)
        self.create("tagged")
        self.assertIn("new IDs", self.run_tool("import", "tagged", "in.csv")[1])
        self.assertCountEqual(self.items("tagged").values(), ITEMS.values())

    def test_a_guess_never_loses_another_programs_ids(self):
        self.create("tagged")
        for cell, values in (('[""b"",""a"",""b""]', ['["b","a","b"]']),
                             ('[""a"",""b""]', ["a", "b"])):
            self.assertEqual(self.imported("tagged", "in.csv", f'"id","tags"\n"c-9","{cell}"\n'),
                             [{"id": ["c-9"], "tags": values}])

    def test_a_pipe_that_looks_like_an_export_still_streams(self):
        self.create("tagged")
        process = self.start("import", "tagged", "-", "--print-ids")
        process.stdin.write(b'"id","a"\n"1","x"\n')
        process.stdin.flush()
        self.assertEqual(process.stdout.readline(), b"1A\n")
        self.assertIn(b"--exported", process.communicate()[1])

    def test_a_guard_does_not_count_towards_a_names_limit(self):
        items = {"1": {"=" * 1024: ["x"]}}
        self.load(self.exported(items))
        self.assertEqual(self.items("t"), items)

    def test_it_may_have_more_columns_than_an_item_has_names(self):
        items = {str(n): {f"{n}.{m}": ["x"] for m in range(256)} for n in range(2)}
        self.load(self.exported(items))
        self.assertEqual(self.items("t"), items)

    def test_a_file_in_doubt_is_plain_with_a_warning(self):
        self.create("tagged")
        for text, plain, exported in (
                ('"id","a","b"\n"1","x",\n', {"id": ["1"], "a": ["x"], "b": [""]}, {"a": ["x"]}),
                ("id,a\n1,'=x\n", {"id": ["1"], "a": ["'=x"]}, {"a": ["=x"]})):
            self.assertIn("--exported", self.load(text, table="tagged"))
            self.assertEqual(self.load(text, "--literal", table="tagged"),
                             "sdbshard: imported 1 row\n")
            self.assertEqual(self.imported("tagged", "in.csv", text), [plain])
            self.assertEqual(self.imported("tagged", "in.csv", text, "--exported"), [exported])

    def test_csv_without_the_guard(self):
        self.assertEqual(self.exported({"=1": {"@a": ["=1+1"]}}, "--no-formula-guard"),
                         '"id","@a"\n"=1","=1+1"\n')

    def test_columns(self):
        self.load('a;"1,5";skipped;\n', "--columns", 'itemName(),"kg, net",')
        self.assertEqual(self.items("t"), {"a": {"kg, net": ["1,5"]}})
        for text, phrase in (("k,v\n1,2\n", "is a header"), ("1,2,3\n", "--columns has 2"),
                             ('{"k":1}', "is for CSV")):
            self.assertIn(phrase, self.load(text, "--columns", "k,v", "--id-column", "k", code=1))

    def test_bad_rows_are_set_aside(self):
        bad = ["short\n", 'stray,5" disk\n', f'long,"{"x" * 1025}\nmore"\n', ",no ID\n"]
        text = "k,v\n" + "".join(f"{row}{n},ok\n" for n, row in enumerate(bad))
        out, err = self.run_tool("import", "t", self.write("in.csv", text), "--id-column", "k",
                                 "--keep-going", "--print-ids", code=1)
        self.assertEqual(out, "\n0\n\n1\n\n2\n\n3\n")
        self.assertIn("imported 4 rows, and set 4 bad rows aside", err)
        self.assertEqual(set(self.items("t")), set("0123"))
        self.assertEqual((self.folder / "t.rest-1.csv").read_text(), "k,v\n" + "".join(bad))

    def test_it_stops_where_the_next_row_cannot_be_found(self):
        err = self.load('k,v\n1,ok\n2" x,"a\n3,b\nc"\n', "--id-column", "k", "--keep-going", code=1)
        self.assertIn("not stored: any row after line 2", err)
        self.assertEqual(set(self.items("t")), {"1"})

    def test_no_row_is_lost_among_bad_rows_and_faults(self):
        self.mock.control("POST", "settings", {"fault": "503=0.2"})
        self.load("".join('{"k":%d}\n' % n if n % 7 else "{oops\n" for n in range(1, 700)),
                  "--id-column", "k", "--keep-going", code=1)
        self.assertEqual(set(self.items("t")), {str(n) for n in range(1, 700) if n % 7})
        self.assertEqual((self.folder / "t.rest-1.jsonl").read_text(), "{oops\n" * 99)


if __name__ == "__main__":
    unittest.main()
