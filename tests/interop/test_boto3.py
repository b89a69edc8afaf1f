"""What the library writes, boto3 reads, and the other way round. The tool drives the library."""

import base64
import contextlib
import json
import os
import subprocess
import unittest
from pathlib import Path

from mock_process import MockProcess

TOOL = Path(os.environ["SDBS_BIN_DIR"]) / "sdbshard"
PRINTABLE = "".join(map(chr, range(0x20, 0x7F)))
SAMPLES = [
    {"name": ["María"], "привет": ["é中😀"]},
    {"ascii": [PRINTABLE], PRINTABLE.replace("=", ""): ["a name of the same"]},
    {'<&>"': ['<&>"', "&amp;", "]]>", "%41+"]},
    {"empty": [""], "blank": [" ", " a\tb\n"]},
    {"several": ["", "1", "01", "a", "A"]},
    {"longest": ["é" * 512]},
    {"most": [str(n) for n in range(256)]},
]


def pairs_of(attributes):
    return sorted((name, value) for name, values in attributes.items() for value in values)


def from_boto3(attributes):
    return sorted((pair["Name"], pair["Value"]) for pair in attributes)


def to_boto3(attributes, **flags):
    return [{"Name": name, "Value": value, **flags} for name, value in pairs_of(attributes)]


def place(item_id):
    """All that another client needs to know to find an item."""
    return {"DomainName": "users_" + item_id.lstrip("0123456789"), "ItemName": item_id}


class Boto3(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.mock = stack.enter_context(MockProcess())
        self.sdb = stack.enter_context(contextlib.closing(self.mock.boto3_client()))
        self.tool("create", "users", "--domains", "3")

    def tool(self, *args, stdin="", complaint=None):
        """Returns the lines of stdout. The tool must fail if, and only if, it should complain."""
        done = subprocess.run(
            [TOOL, "--endpoint", self.mock.url, *args], input=stdin, capture_output=True,
            encoding="utf-8", timeout=120,
            env={"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
                 "AWS_EC2_METADATA_DISABLED": "true"})
        self.assertEqual(done.returncode, 1 if complaint else 0, done.stderr)
        self.assertIn(complaint or "", done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)
        return done.stdout.split("\n")[:-1]

    def insert(self, attributes):
        arguments = [f"{name}={value}" for name, value in pairs_of(attributes)]
        return self.tool("insert", "users", "--", *arguments)[0]

    def import_rows(self, rows):
        return self.tool("import", "users", "-", "--print-ids",
                         stdin="".join(json.dumps(row) + "\n" for row in rows))

    def library_get(self, item_id):
        return pairs_of(json.loads(self.tool("get", "users", item_id)[0])["attributes"])

    def boto3_get(self, item_id):
        reply = self.sdb.get_attributes(**place(item_id), ConsistentRead=True)
        return from_boto3(reply.get("Attributes", []))

    def test_boto3_reads_exactly_what_was_inserted(self):
        for sample in SAMPLES:
            with self.subTest(sample=list(sample)):
                self.assertEqual(self.boto3_get(self.insert(sample)), pairs_of(sample))

    def test_the_domains_hold_what_was_written_in_batches_and_nothing_else(self):
        rows = SAMPLES * 5
        expected = {(place(item_id)["DomainName"], item_id): pairs_of(row)
                    for item_id, row in zip(self.import_rows(rows), rows)}
        domains = ["users_A", "users_B", "users_C"]
        found = {(domain, item["Name"]): from_boto3(item["Attributes"]) for domain in domains
                 for item in self.sdb.select(SelectExpression=f"select * from {domain}")["Items"]}
        self.assertEqual(len(found), len(rows))
        self.assertEqual(found, expected)
        self.assertCountEqual(self.sdb.list_domains()["DomainNames"], ["sdbshard", *domains])

    def test_the_library_gets_and_scans_exactly_what_boto3_wrote(self):
        written = {f"{100 + n}{'ABC'[n % 3]}": sample for n, sample in enumerate(SAMPLES)}
        for item_id, sample in written.items():
            self.sdb.put_attributes(**place(item_id), Attributes=to_boto3(sample))
            self.assertEqual(self.library_get(item_id), pairs_of(sample))
        exported = map(json.loads, self.tool("export", "users"))
        self.assertCountEqual([(item["id"], pairs_of(item["attributes"])) for item in exported],
                              [(item_id, pairs_of(row)) for item_id, row in written.items()])

    def test_the_library_reads_control_characters_that_boto3_wrote(self):
        sample = {"a": ["x\x01y", "a\x00b", "a\r\nb\r"]}
        self.sdb.put_attributes(**place("1B"), Attributes=to_boto3(sample))
        self.assertEqual(self.library_get("1B"), pairs_of(sample))

    def test_boto3_gets_control_characters_as_base64_which_it_leaves_encoded(self):
        (item_id,) = self.import_rows([{"a": "a\x00b\x01"}])
        ((_, value),) = self.boto3_get(item_id)
        self.assertEqual(base64.b64decode(value), b"a\x00b\x01")

    def test_the_tag_finds_an_item_before_and_after_a_rotation(self):
        self.assertEqual(self.insert({"n": ["1"]}), "1B")
        self.tool("rotate", "users", "B")
        self.assertEqual(self.insert({"n": ["2"]}), "2D")
        self.assertEqual(self.boto3_get("2D"), [("n", "2")])
        self.sdb.put_attributes(**place("1B"), Attributes=to_boto3({"by": ["boto3"]}))
        self.assertEqual(self.library_get("1B"), [("by", "boto3"), ("n", "1")])

    def test_each_sees_the_others_updates_and_deletes(self):
        item_id = self.insert({"a": ["1", "2"], "b": ["1"], "c": ["1", "2"]})
        self.tool("put", "users", item_id, "a=3")
        self.tool("put", "users", item_id, "b=2", "--add")
        self.tool("delete", "users", item_id, "c=1")
        self.assertEqual(self.boto3_get(item_id), [("a", "3"), ("b", "1"), ("b", "2"), ("c", "2")])
        self.sdb.delete_attributes(**place(item_id))
        self.tool("get", "users", item_id, complaint=item_id)

    def test_the_librarys_conditions_test_what_boto3_wrote(self):
        item_id = self.insert({"a": ["1"]})
        self.sdb.put_attributes(**place(item_id), Attributes=to_boto3({"v": ["é <&>"]}))
        self.tool("put", "users", item_id, "a=2", "--if", "v=e", complaint="condition")
        self.tool("put", "users", item_id, "a=2", "--if-absent", "v", complaint="condition")
        self.tool("delete", "users", item_id, "--if", "w=1", complaint="condition")
        self.assertEqual(self.boto3_get(item_id), [("a", "1"), ("v", "é <&>")])
        self.tool("put", "users", item_id, "a=2", "--if", "v=é <&>")
        self.assertEqual(self.boto3_get(item_id), [("a", "2"), ("v", "é <&>")])
        self.tool("delete", "users", item_id, "--if-absent", "w")
        self.assertEqual(self.boto3_get(item_id), [])

    def test_boto3s_conditions_test_what_the_library_wrote(self):
        item_id = self.insert({"v": ["é <&>"]})
        update = {**place(item_id), "Attributes": to_boto3({"v": ["2"]}, Replace=True),
                  "Expected": {"Name": "v", "Value": "é <&>"}}
        self.sdb.put_attributes(**update)
        self.assertEqual(self.library_get(item_id), [("v", "2")])
        with self.assertRaisesRegex(self.sdb.exceptions.ClientError, "ConditionalCheckFailed"):
            self.sdb.put_attributes(**update)


if __name__ == "__main__":
    unittest.main()
