"""export, as JSON Lines and as CSV."""

import csv
import io
import unittest

from tool_case import ServerCase


class Export(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t")

    def csv_rows(self):
        text = self.tool("export", "t", "--format", "csv")
        header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
        return [header, *sorted(rows)]

    def test_empty_table(self):
        self.assertEqual(self.tool("export", "t"), "")
        self.assertEqual(self.csv_rows(), [["id"]])

    def test_nul_survives(self):
        self.mock.boto3_client().put_attributes(
            DomainName="t_A", ItemName="1A",
            Attributes=[{"Name": "a\0b", "Value": "c\0d"}, {"Name": "a\0c", "Value": "\0"}])
        attributes = {"a\0b": ["c\0d"], "a\0c": ["\0"]}
        self.assertEqual(self.items("t"), {"1A": attributes})
        self.assertEqual(self.get("t", "1A"), attributes)
        self.assertEqual(self.tool("export", "t", "--format", "csv"),
                         '"id","a\0b","a\0c"\n"1A","c\0d","\0"\n')

    def test_csv_tells_absent_from_empty_across_differing_items(self):
        self.insert("t", "b=")
        self.insert("t", 'a=say "hi",\r\nbye')
        self.assertIn(self.tool("export", "t", "--format", "csv"), (  # a scan promises no order
            '"id","b","a"\n"1A","",\n"2A",,"say ""hi"",\r\nbye"\n',
            '"id","a","b"\n"2A","say ""hi"",\r\nbye",\n"1A",,""\n'))

    def test_csv_tells_several_values_from_one_that_looks_like_a_list(self):
        self.insert("t", "a=y", "a=x")
        self.insert("t", 'a=["x","y"]')
        self.assertEqual(self.csv_rows()[1:], [["1A", '["x","y"]'], ["2A", '\'["x","y"]']])

    def test_csv_keeps_an_attribute_named_id(self):
        self.insert("t", "id=mine", "id_=also mine")
        self.assertEqual(self.csv_rows(), [["id", "id__", "id_"], ["1A", "mine", "also mine"]])
        self.assertIn("is in column id__", self.run_tool("export", "t", "--format", "csv")[1])

    def test_csv_cells_never_run_as_formulas(self):
        guarded = ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t=1", "\r=1", " =1", "'quoted"]
        plain = ["-12.5", "-", "a=b", " "]
        self.insert("t", *(f"{n:02}={text}" for n, text in enumerate(guarded + plain)), "@name=x")
        header, row = self.csv_rows()
        self.assertEqual(header[-1], "'@name")
        self.assertEqual(row[1:-1], ["'" + text for text in guarded] + plain)

    def test_control_characters_do_not_hide_a_formula(self):
        self.tool("import", "t", "-", stdin=b'{"a":"\\u0000=1+1","b":"\\f@x"}')
        self.assertEqual(self.tool("export", "t", "--format", "csv"),
                         '"id","a","b"\n"1A","\'\0=1+1","\'\f@x"\n')

    def test_csv_waits_in_tmpdir_and_leaves_nothing_there(self):
        self.env["TMPDIR"] = str(self.folder / "spool")
        self.fails(["export", "t", "--format", "csv"], "cannot use a temporary file", "TMPDIR")
        (self.folder / "spool").mkdir()
        self.tool("export", "t", "--format", "csv")
        self.assertEqual(list((self.folder / "spool").iterdir()), [])

    def test_a_full_disk_is_a_failure(self):
        self.tool("import", "t", "-", stdin=b"a\n" + (b"x" * 1000 + b"\n") * 50)
        for file_format in ("jsonl", "csv"):
            with self.subTest(file_format), open("/dev/full", "wb") as full:
                self.fails(["export", "t", "--format", file_format], "No space", "incomplete",
                           stdout=full)

    def test_a_lost_domain_is_a_failure(self):
        self.mock.boto3_client().delete_domain(DomainName="t_A")
        self.fails(["export", "t"], "t_A", "incomplete")


if __name__ == "__main__":
    unittest.main()
