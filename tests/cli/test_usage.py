"""The command line, help and decode, all without a server."""

import json
import re
import shlex
import unittest

from tool_case import SECRET, ToolCase

COMMANDS = ("create insert get put delete increment decode locate select explain index import "
            "export backup restore status tables grow rotate split reshard merge move maintain "
            "verify check set adopt recover drop domain").split()

MISTAKES = {
    "": "no command is given",
    "frob": 'unknown command "frob"',
    "check --locations ,": "--locations names no location",
    "tables --frob": "unknown flag --frob",
    f"tables --secret={SECRET}": "unknown flag --secret",
    "drop t --ye": "unknown flag --ye",
    "decode -6D": "unknown flag -6D; if it is an argument, put -- before it",
    "get t 1A --domains 3": "--domains does not apply to get",
    "import t f --id 3": "--id does not apply to import",
    "--domains 3 create t": "--domains must come after its command",
    "create t --domains": "--domains needs a value",
    "tables --catalog=": "--catalog needs a value",
    "tables --json=yes": "--json takes no value",
    "create t --domains 3x": '--domains must be a whole number from 1 to 10000, not "3x"',
    "create t --domains 0": 'not "0"',
    "create t --domains -1": 'not "-1"',
    "create t --domains ' 1'": 'not " 1"',
    "create t --lease-ms 1999": "--lease-ms must be a whole number from 2000",
    "tables --timeout-ms 4294967296": "--timeout-ms must be a whole number from 1 to 4294967295",
    "insert t a=1 --id 18446744073709551616": "--id must be a whole number",
    "grow t two": "the count of domains must be a whole number",
    "create t --domains 2 --requests-per-hour 9": "give --domains or --requests-per-hour, not",
    "create t --writes-per-second 9": "has no effect without --requests-per-hour",
    "put t 1A a=1 --if a=1 --if-absent b": "give --if or --if-absent, not both",
    "put t 1A a=1 --if a=1 --if b=2": "--if is given twice",
    "put t 1A a=1 --if a": '"a" is not NAME=VALUE',
    "delete t 1A --if-absent a=1": '--if-absent takes a name alone, not "a=1"',
    "put t 1A": "too few arguments: put takes TABLE ID NAME=VALUE...",
    "put t 1A a=1 --if-exists --if a=1": "give --if-exists or --if, not both",
    "put t --where a --yes": "too few arguments: put takes TABLE --where CONDITION",
    "put t --where a --yes 1A a=1": '"1A" is not NAME=VALUE',
    "put t --where a --yes a=1 --if a=2": "give --where or --if, not both",
    "put t 1A a=1 --dry-run": "--dry-run goes with --where",
    "delete t 1A --dry-run": "--dry-run goes with --where",
    "delete t --yes": "--yes goes with --where",
    "delete t 1A --arg x": "--arg goes with --where",
    "delete t --where a --yes name": 'unexpected argument "name"',
    "delete t --where '' --yes": "--where needs a value",
    "delete t --where a --where b --yes": "--where is given twice",
    "increment t 1A n 1.5": 'BY must be a whole number that fits 64 bits, not "1.5"',
    "increment t 1A n 9223372036854775808": "BY must be",
    "increment t 1A n -9223372036854775809": "BY must be",
    "index t a --drop --domains 2": "give --domains or --drop, not both",
    "insert t name": '"name" is not NAME=VALUE',
    "insert t =1": '"=1" has no attribute name',
    "delete t 1A ''": '"" has no attribute name',
    "status t u": 'unexpected argument "u"',
    "adopt t --hash": "give --hash and --from together",
    "adopt t --from d": "give --hash and --from together",
    "adopt t --hash --from d --active A": "not both",
    "adopt t --active A --own-ids --dry-run": "--dry-run needs --hash",
    "drop t --keep-domains": "forgets table t",
    "drop t": "add --yes to confirm",
    "domain": "too few arguments: domain takes list|create|",
    "domain frob": 'domain has no action "frob"',
    "domain list --yes": "--yes does not apply to domain list",
    "domain delete d": "add --yes to confirm",
    "domain delete d e --yes": 'unexpected argument "e"',
    "get t 1A --codec n=number": "--codec takes NAME=int",
    "get t 1A --codec n=int --codec n=time": '"n" is given two codecs',
    "export t --no-formula-guard": "goes with --format csv",
    "export t --id-column k": "goes with --format dynamodb",
    "export t --format xml": '--format must be csv or jsonl, not "xml"',
    "export t --format csv --json": "give --json or --format csv, not both",
    "export t --format tsv": '--format must be csv or jsonl, not "tsv"',
    "import t f --format xml": '--format must be csv, tsv or jsonl, not "xml"',
    "import t f --delimiter ab": "--delimiter must be",
    "import t f --delimiter '\"'": "--delimiter must be",
    "import t f --delimiter , --format jsonl": "give --delimiter or --format jsonl, not both",
}


class Usage(ToolCase):
    def test_each_mistake_is_named(self):
        for line, cause in MISTAKES.items():
            with self.subTest(line):
                self.fails(shlex.split(line), cause, "--help", code=2)

    def test_version(self):
        self.assertRegex(self.tool("--version"), r"\Asdbshard \d+\.\d+\.\d+\n\Z")

    def test_help_lists_every_command(self):
        self.assertEqual(re.findall(r"^  ([a-z]+) ", self.tool("--help"), re.M), COMMANDS)

    def test_each_command_has_an_example_that_parses(self):
        self.write("users.csv", "name\nAda\n")
        self.write("users.backup", "")
        for command in COMMANDS:
            with self.subTest(command):
                text = self.tool(command, "--help")
                self.assertEqual(text, self.tool("help", command))
                self.assertEqual(text, self.tool(command, "-h"))
                example = shlex.split(text.split("Example:")[1].split(">")[0])
                self.assertEqual(example[:2], ["sdbshard", command])
                if command == "decode":
                    self.tool(*example[1:])
                else:
                    self.fails(example[1:], "endpoint")

    def test_global_flags_go_anywhere(self):
        for line in ("--json decode 6D", "decode --json 6D", "decode 6D --json", "-- decode 6D"):
            with self.subTest(line):
                self.assertEqual(self.tool(*line.split()), '{"number":6,"tag":"D"}\n')

    def test_control_characters_in_a_message_are_escaped(self):
        self.fails(["\x1b[2J\n"], r'unknown command "\u001B[2J\n"', code=2)


class Decode(ToolCase):
    def test_every_64_bit_number_is_exact(self):
        for number in (0, 2**53 + 1, 2**63, 2**64 - 1):
            with self.subTest(number):
                self.assertEqual(json.loads(self.tool("decode", f"{number}ab")),
                                 {"number": number, "tag": "AB"})

    def test_malformed_ids_are_refused_by_name(self):
        for text in ("D", "6", "06D", "-6D", "6 D", f"{2**64}D"):
            with self.subTest(text):
                self.fails(["decode", "--", text], text)

    def test_a_full_disk_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            self.fails(["decode", "6D"], "cannot write to standard output: No space", stdout=full)


if __name__ == "__main__":
    unittest.main()
