"""Reading CSV as people and spreadsheets save it."""

import contextlib
import gzip
import unittest

from tool_case import ServerCase

CLEAN = "name,city\nAda,London\nMaría,Cádiz\n"
PEOPLE = [{"name": ["Ada"], "city": ["London"]}, {"name": ["María"], "city": ["Cádiz"]}]

SAME_AS_CLEAN = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "mark before a quote": '\ufeff"name"' + CLEAN[4:],
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN[:-1],
    "quote ends the file": CLEAN.replace("Cádiz\n", '"Cádiz"'),
    "blank rows": "\n,\n" + CLEAN.replace("\n", "\n\n \n,\r\n"),
    "a delimiter ends each line": CLEAN.replace("\n", ",\n"),
    "unused columns": "".join(f",{line.replace(',', ',,')},, \n" for line in CLEAN.splitlines()),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "Excel's delimiter line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
}

# The file, the flag that its message names, and the rows that the flag gives.
SETTLED = [
    ("People\r\n\r\n" + CLEAN, "--skip-lines 2", PEOPLE),
    ("People,\n" + CLEAN, "--skip-lines 1", PEOPLE),
    ("People, 2024\n" + CLEAN.replace(",", ";"), "--skip-lines 1", PEOPLE),
    ("a,b\n1\n2,3,,4\n", "--ragged", [{"a": ["1"]}, {"a": ["2"], "b": ["3"], "column_4": ["4"]}]),
    ("a,a,a_2\n1,2,3\n", "--number-columns", [{"a": ["1"], "a_2_": ["2"], "a_2": ["3"]}]),
    (",a\n0,x\n", "--number-columns", [{"column_1": ["0"], "a": ["x"]}]),
    ('a\tb\n5" disk\t"x\n', "--no-quotes", [{"a": ['5" disk'], "b": ['"x']}]),
    ("año\n5 €".encode("cp1252"), "--encoding WINDOWS-1252", [{"año": ["5 €"]}]),
    (CLEAN.encode("utf-16"), "--encoding UTF-16", PEOPLE),
]

WIDE = ",".join(f"c{n}" for n in range(257))

# What is wrong, the file, and the line, cause and way out that the message must give.
REFUSED = [
    ("short row", "a,b\r\n\r\n1\r\n", 3, "1 cell, but the header on line 1 has 2", "add the"),
    ("long row", "a,b\n1,2,3\n", 2, "has 3 cells", "quote any cell"),
    ("title", "People\n" + CLEAN, 2, "header on line 1 is one cell", "title"),
    ("title, semicolons", "People\na;b\n1;2\n", 2, 'the row has ";"', "title"),
    ("title, tabs", "People\na\tb\n1\t2\n", 2, r'the row has "\t"', "--delimiter"),
    ("comments", "# Made: today\n# By: me\n" + CLEAN, 1, "a comment", "--skip-lines"),
    ("padded title", "People,\n" + CLEAN, 1, "column 2 of the header has no name", "title"),
    ("title and subtitle", "People,\n2024,\n" + CLEAN, 1, "has no name", "title"),
    ("unnamed index", ",a,b\n0,x,y\n", 2, 'column 1 holds "0", but has no name', "name or remove"),
    ("two header rows", "Who,,Where\na,b,c\n1,2,3\n", 2, 'column 2 holds "b"', "title"),
    ("two delimiters", "a;b,c\n1;2,3\n", 1, 'both ";" and ","', "--delimiter"),
    ("repeated name", "a,b,a\n1,2,3\n", 1, 'columns 1 and 3 are both named "a"', "rename"),
    ("too many columns", f"{WIDE}\n{WIDE}\n", 1, "256", "leave some out"),
    ("Latin-1", "a\nCádiz\n".encode("latin-1"), 2, "not UTF-8", "--encoding"),
    ("Latin-1 header", "año\n1\n".encode("latin-1"), 1, "not UTF-8", "--encoding"),
    ("gzip", gzip.compress(CLEAN.encode()), 1, "not UTF-8", "unpack"),
    ("UTF-16", CLEAN.encode("utf-16"), 1, "UTF-16", "--encoding"),
    ("UTF-16 without a mark", CLEAN.encode("utf-16-be"), 1, "UTF-16", "--encoding"),
    ("unclosed quote", 'a,b\n1,"2\n3,4\n', 2, "quote in column 2 is never closed", "close it"),
    ("unclosed, long file", 'a,b\n1,"2\n' + "3,4\n" * 999, 2, "1024 bytes", "never closed"),
    ("stray quote", 'a,b\n5" disk,2\n', 2, "column 1 has a stray", "double each quote"),
    ("1025 bytes", "a,b\n1," + "x" * 1025 + "\n", 2, "column 2 is over", "shorten"),
    ("1025 bytes at the end", "a,b\n1," + "x" * 1025, 2, "column 2 is over", "shorten"),
    ("1026 bytes, quoted", 'a,b\n"' + "é" * 513 + '",1\n', 2, "column 1 is over", "shorten"),
]


class ImportCsv(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--domains", "3")

    def rows(self, content, *flags):
        return self.imported("t", "in.csv", content, *flags)

    def test_ways_to_save_the_same_rows(self):
        for name, content in SAME_AS_CLEAN.items():
            with self.subTest(name):
                self.assertEqual(self.rows(content), PEOPLE)

    def test_cells_stay_byte_for_byte(self):
        cells = [" 007 ", "\t1.10\t", "", "a\0b", "x" * 1024, "a;b"]
        quoted = ['say "hi", go', "a\r\nb\rc\n\n,\nd", " ", '"' * 1024, "é" * 512]
        written = cells + ['"' + cell.replace('"', '""') + '"' for cell in quoted]
        self.assertEqual(self.rows("a,b\n" + "".join(f"{cell},.\n" for cell in written)),
                         [{"a": [cell], "b": ["."]} for cell in cells + quoted])

    def test_spaces_around_a_name_are_kept_with_a_warning(self):
        _, err = self.run_tool("import", "t", "-", stdin=b"a, b\n1, 2\n")
        self.assertIn('warning: column 2 is named " b"', err)
        self.assertEqual(list(self.items("t").values()), [{"a": ["1"], " b": [" 2"]}])

    def test_one_column(self):
        self.assertEqual(self.rows('a\n1\n\n \n""\n"x;y"\n'),
                         [{"a": [cell]} for cell in ("1", " ", "", "x;y")])

    def test_the_header_decides_the_delimiter(self):
        self.assertEqual(self.rows('"a,b";c\n1,5;2\n'), [{"a,b": ["1,5"], "c": ["2"]}])

    def test_a_line_break_in_the_first_name(self):
        for delimiter in ",;\t":
            with self.subTest(delimiter):
                self.assertEqual(self.rows(f'"net\r\nkg, dry"{delimiter}b\r\n1{delimiter}2\r\n'),
                                 [{"net\r\nkg, dry": ["1"], "b": ["2"]}])

    def test_delimiter_flag(self):
        self.assertEqual(self.rows("a\tb,c\n1\t2,3\n", "--delimiter", "tab"),
                         [{"a": ["1"], "b,c": ["2,3"]}])
        self.assertEqual(self.rows("a\n1;2\n", "--delimiter", ","), [{"a": ["1;2"]}])

    def test_the_flag_that_a_message_names_settles_it(self):
        for content, flag, rows in SETTLED:
            with self.subTest(flag):
                self.fails(["import", "t", self.write("in.csv", content)], flag)
                self.assertEqual(self.rows(content, *flag.split()), rows)

    def test_tsv_takes_tabs_whatever_else_the_header_has(self):
        content, rows = "kg, net\tb\n1,5\t2\n", [{"kg, net": ["1,5"], "b": ["2"]}]
        self.assertEqual(self.imported("t", "in.tsv", content), rows)
        self.assertEqual(self.rows(content, "--format", "tsv"), rows)

    def test_tsv_is_not_split_on_another_delimiter_unasked(self):
        content = "Last, First\nDoe, Jane\n"
        self.fails(["import", "t", self.write("in.tsv", content)], "no tab", "--delimiter")
        self.assertEqual(self.rows(content, "--format", "tsv", "--delimiter", "\t"),
                         [{"Last, First": ["Doe, Jane"]}])

    def test_characters_that_straddle_two_reads(self):
        cell = "😀" * 250
        content = ("ab\n" + f"{cell}\n" * 200).encode("utf-16")
        self.assertEqual(self.rows(content, "--encoding", "UTF-16"), [{"ab": [cell]}] * 200)

    def test_encoding_faults(self):
        self.write("in.csv", b"a\n\x81\n")
        self.fails(["import", "t", "in.csv", "--encoding", "klingon"], "iconv -l")
        self.fails(["import", "t", "in.csv", "--encoding", "cp1252"], "line 2: this is not cp1252")
        self.write("in.csv", "a\n1".encode("utf-16")[:-1])
        self.fails(["import", "t", "in.csv", "--encoding", "UTF-16"], "line 2: this is not UTF-16")

    def test_a_mark_of_utf8_contradicts_another_encoding(self):
        self.write("in.csv", "\ufeff" + CLEAN)
        self.fails(["import", "t", "in.csv", "--encoding", "cp1252"],
                   "marked as UTF-8", "leave out")
        self.assertEqual(self.rows("\ufeff" + CLEAN, "--encoding", "UTF-8"), PEOPLE)

    def test_files_without_rows(self):
        for content in (b"", b"\n", b"\xef\xbb\xbf", b"a,b\n"):
            with self.subTest(content):
                self.assertEqual(self.run_tool("import", "t", "-", stdin=content),
                                 ("", "sdbshard: imported 0 rows\n"))

    def test_faults_are_named_and_store_nothing(self):
        for name, content, line, cause, way_out in REFUSED:
            with self.subTest(name):
                self.fails(["import", "t", self.write("in.csv", content)],
                           f"in.csv, line {line}: ", cause, way_out, "nothing was stored")
        self.assertEqual(self.items("t"), {})

    def test_an_endless_line_or_cell_is_not_read_to_its_end(self):
        for start, more in ((b"a\n", b"x"), (b'a\n"', b"\n"), (b'a,b\n"', b'\n","'),
                            (b'{"a":"', b"x"), (b"", b" ")):
            with self.subTest(start + more):
                process = self.start("import", "t", "-")
                with self.assertRaises(BrokenPipeError):
                    process.stdin.write(start + more * 8_000_000)
                with contextlib.suppress(BrokenPipeError):
                    process.stdin.close()
                self.assertEqual(process.wait(), 1)
                self.assertIn(b"standard input, line ", process.stderr.read())

    def test_id_column(self):
        self.create("own", "--own-ids", "--domains", "3")
        self.tool("import", "own", self.write("in.csv", "n,a\n7,x\n003,y\n"), "--id-column", "n")
        self.assertEqual(self.items("own"),
                         {"7B": {"n": ["7"], "a": ["x"]}, "3A": {"n": ["003"], "a": ["y"]}})

    def test_id_column_faults(self):
        self.create("own", "--own-ids")
        self.write("in.csv", "n\n1.0\n")
        self.fails(["import", "own", "in.csv"], "line 2", "--id-column")
        self.fails(["import", "own", "in.csv", "--id-column", "m"], '0 values named "m"')
        self.fails(["import", "own", "in.csv", "--id-column", "n"], '"n" is "1.0"')
        self.fails(["import", "t", "in.csv", "--id-column", "n"], "leave out --id-column")


if __name__ == "__main__":
    unittest.main()
