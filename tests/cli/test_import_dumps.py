"""Importing what other tools have dumped, and exporting for DynamoDB."""

import base64
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from boto3.dynamodb.types import TypeDeserializer

from tool_case import ServerCase

CASES = Path(os.environ.get("SDBS_CASES_DIR", "/nonexistent")) / "dumps"
ITEMS = {"a&b": {"tag": ["x", "y > z"], "city": ["Cádiz"]}, "2": {"note": [" padded "]}}


def as_s3(items):
    return json.dumps([{"itemName": name,
                        "attributes": [{"name": key, "values": v} for key, v in pairs.items()]}
                       for name, pairs in items.items()])


def as_aws_cli(items, indent=4, **more):
    return json.dumps({"Items": [
        {"Name": name, "Attributes": [{"Name": key, "Value": value}
                                      for key in pairs for value in pairs[key]]}
        for name, pairs in items.items()], **more}, indent=indent)


def as_sdbadmin(items):
    return "".join(json.dumps({"name": name, "attributes": pairs}) + "\n"
                   for name, pairs in items.items())


def as_navigator(items):
    return json.dumps([{"itemName()": name, **pairs} for name, pairs in items.items()])


def as_xml(items):
    text = '<?xml version="1.0" encoding="UTF-8"?>\n<Domain id="d">\n'
    for name, pairs in items.items():
        text += f'\t<Item id="{name.replace("&", "&amp;")}">\n'
        for key, values in pairs.items():
            text += f'\t\t<attribute id="{key}">\n'
            text += "".join(f"\t\t\t<value><![CDATA[ {value}]]></value>\n" for value in values)
            text += "\t\t</attribute>\n"
        text += "\t</Item>\n"
    return text + "</Domain>\n"


WRITERS = (as_s3, as_aws_cli, as_sdbadmin, as_navigator, as_xml)


class Dumps(ServerCase):
    tables = 0

    def load(self, content, *flags, code=0):
        """Imports into a new hashed table, and returns its items and the messages."""
        self.tables += 1
        self.table = f"t{self.tables}"
        self.create(self.table, "--hash")
        err = self.run_tool("import", self.table, self.write("dump", content), *flags, code=code)[1]
        return self.items(self.table), err

    def rest(self, err):
        return re.search(r"to go on, import (\S+) with the same flags", err)[1]

    def test_each_shape_keeps_its_names(self):
        for content in (*(write(ITEMS) for write in WRITERS), as_aws_cli(ITEMS, None),
                        as_xml(ITEMS).replace("\n", "").replace("\t", "")):
            with self.subTest(content[:30]):
                self.assertEqual(self.load(content), (ITEMS, "sdbshard: imported 2 rows\n"))

    @unittest.skipUnless(CASES.is_dir(), "SDBS_CASES_DIR has no dumps")
    def test_the_outside_samples(self):
        one = {"order-17": {"size": ["M"]}}
        two = {"order-17": {"colour": ["blue", "red"], "size": ["M"]}, "order-18": {"size": ["L"]}}
        three = {f"order-{n}": {"colour": [colour], "size": [size]}
                 for n, colour, size in ((17, "red", "M"), (18, "blue", "L"), (19, "green", "S"))}
        for name, items, *flags in (
                ("s3-export.json", one), ("sdbadmin.xml", one), ("aws-cli-select.json", two),
                ("sdbadmin.jsonl", two), ("sdbnavigator.json", two),
                ("no-header.csv", three, "--columns", "itemName(),colour,size"),
                ("dynamodb.jsonl", {"u1": {"pk": ["u1"], "n": ["3"]}}, "--id-column", "pk")):
            with self.subTest(name):
                self.assertEqual(self.load((CASES / name).read_bytes(), *flags)[0], items)

    def test_a_dump_may_be_larger_than_any_row(self):
        items = {str(n): {"a": ["é" * 9]} for n in range(500)}
        for write in (as_s3, as_xml):
            with self.subTest(write.__name__):
                content = re.sub(r'(\{"itemName"|<Item )', " " * 9001 + r"\1", write(items))
                self.assertEqual(self.load(content)[0], items)

    def test_a_table_that_cannot_keep_names_is_refused_with_advice_that_works(self):
        self.create("tagged")
        for write in WRITERS:
            self.fails(["import", "tagged", self.write("dump", write(ITEMS)), "--keep-going"],
                       "create TABLE --hash", "--name-as NAME", "--keep-ids", "nothing was stored")
        self.assertEqual(self.imported("tagged", "dump", as_navigator(ITEMS), "--name-as", "was"),
                         [{**pairs, "was": [name]} for name, pairs in ITEMS.items()])
        self.tool("import", "tagged", self.write("dump", as_s3({"1A": {"a": ["1"]}})), "--keep-ids")
        self.assertEqual(self.get("tagged", "1A", "a"), {"a": ["1"]})

    def test_bad_items_are_left_in_the_dumps_own_form(self):
        items = {str(n): {"a": ["x" * (2000 if n % 2 else 1)]} for n in range(5)}
        for write in WRITERS:
            for flags in ((), ("--keep-going",)):
                with self.subTest((write.__name__, flags)):
                    stored, err = self.load(write(items), *flags, code=1)
                    self.assertEqual(set(stored), {"0", "2", "4"} if flags else {"0"})
                    rest = self.folder / self.rest(err)
                    if rest.suffix == ".json":
                        json.loads(rest.read_text())
                    rest.write_text(rest.read_text().replace("x" * 2000, "x"))
                    self.assertEqual(self.run_tool("import", self.table, rest)[1],
                                     f"sdbshard: imported {5 - len(stored)} rows\n")

    def test_a_dump_that_is_cut_short_fails(self):
        for write, end in ((as_s3, -1), (as_s3, -9), (as_aws_cli, -1), (as_xml, -10)):
            self.assertIn("cut short", self.load(write(ITEMS)[:end], code=1)[1])

    def test_only_a_last_page_with_a_token_is_a_warning(self):
        first, last = as_aws_cli(ITEMS, NextToken="abc"), as_aws_cli({"3": {"a": ["1"]}})
        self.assertIn("only a part", self.load(first)[1])
        self.assertEqual(self.load(first + last)[1], "sdbshard: imported 3 rows\n")

    def test_other_members_of_an_item_are_a_warning(self):
        items, err = self.load(as_s3(ITEMS).replace('{"itemName"', '{"size": 1, "itemName"'))
        self.assertEqual(items, ITEMS)
        self.assertIn("left out", err)

    def test_several_files(self):
        self.create("t", "--hash")
        files = [self.write(f"data{n}.json", as_s3({name: {"n": [str(n)]}}))
                 for n, name in enumerate("aba")]
        self.assertRegex(self.run_tool("import", "t", *files)[1], "1 row repeats .* data2.json")
        self.assertEqual(self.items("t"), {"a": {"n": ["2"]}, "b": {"n": ["1"]}})
        self.fails(["import", "t", "absent", files[0]], "not read: data0.json")

    def test_base64_markers(self):
        def dump(value):
            return json.dumps([{"Name": "aWQ=", "AlternateNameEncoding": "base64", "Attributes": [
                {"Name": "a", "Value": value, "AlternateValueEncoding": "base64"}]}])

        text = "\0é" * 40
        self.assertEqual(self.load(dump(base64.encodebytes(text.encode()).decode()))[0],
                         {"id": {"a": [text]}})
        self.assertIn("base64", self.load(dump("no!"), code=1)[1])

    @unittest.skipUnless(shutil.which("jq"), "jq is not installed")
    def test_the_advice_for_unknown_json_works(self):
        self.create("t")
        for content, program in (('{\n "rows": [{"a": 1}]\n}', ".NAME[]"), ('[{"a": 1}]', ".[]"),
                                 ('{"rows": [{"a": 1}]}', '.["rows"][]'),
                                 ('{"Items": [{"a": 1}]}', ".Items[]")):
            self.fails(["import", "t", self.write("a.json", content)], f"jq -c '{program}'")
            lines = subprocess.check_output(["jq", "-c", program.replace("NAME", "rows")],
                                            input=content.encode())
            self.assertEqual(self.imported("t", "a.json", lines), [{"a": ["1"]}])

    def test_items_of_failed_writes_are_kept(self):
        self.create("t", "--hash", "--domains", "2")
        items = {str(n): {"a": ["x"]} for n in range(60)}
        with self.fault("reply", "t_B", http_status=400, body="no"):
            err = self.fails(["import", "t", self.write("dump", as_aws_cli(items))], "not stored")
        self.tool("import", "t", self.rest(err))
        self.assertEqual(self.items("t"), items)

    def test_other_xml(self):
        self.create("t", "--hash")
        for name, content, advice in (
                ("a.csv", '<?xml version="1.0"?>\n<rows/>', "convert it"),
                ("a.txt", "<!-- rows -->\n<rows/>", "convert it"),
                ("a.xml", '<!DOCTYPE Domain [<!ENTITY e "x">]><Domain/>', "DTD")):
            self.fails(["import", "t", self.write(name, content)], advice, "nothing was stored")

    def test_dynamodbs_types(self):
        item = {"k": {"S": "1"}, "n": {"N": "1.10"}, "b": {"B": "AA=="}, "yes": {"BOOL": True},
                "none": {"NULL": True}, "set": {"NS": ["1", "2"]},
                "doc": {"M": {"S": {"L": [{"N": "9" * 38}, {"S": 'a"'}, {"NULL": True}]}}}}
        plain = {"k": ["1"], "n": ["1.10"], "b": ["AA=="], "yes": ["true"], "set": ["1", "2"],
                 "doc": ['{"S":[' + "9" * 38 + ',"a\\"",null]}']}
        for dump in (item, {"Item": item}, {"Items": [item], "Count": 1}):
            self.assertEqual(self.load(json.dumps(dump), "--id-column", "k")[0], {"1": plain})
        counted = json.dumps({"Count": 1, "Items": [item]}, indent=2)
        self.assertEqual(self.load(counted, "--id-column", "k")[0], {"1": plain})
        self.assertIn("--id-column", self.load(json.dumps(item), code=1)[1])

    def test_export_for_dynamodb(self):
        self.create("t", "--hash")
        self.tool("put", "t", "k", "id=mine", "a=1", "a=2", "n=-5", "--codec", "n=int")
        export = ["export", "t", "--format", "dynamodb", "--codec", "n=int"]
        self.fails(export, "--id-column", "incomplete")
        item = json.loads(self.tool(*export, "--id-column", "pk"))["Item"]
        self.assertEqual(TypeDeserializer().deserialize({"M": item}),
                         {"pk": "k", "id": "mine", "a": {"1", "2"}, "n": -5})


if __name__ == "__main__":
    unittest.main()
