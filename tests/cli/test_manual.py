"""The man pages and the completion script keep up with --help."""

import re
import subprocess
import unittest
from pathlib import Path

from mock_process import mock_executable
from tool_case import ToolCase

ROOT = Path(__file__).resolve().parents[2]
COMPLETE = """
source "$1"; shift
COMP_WORDS=(sdbshard "$@"); COMP_CWORD=$#
_sdbshard; printf '%s\\n' "${COMPREPLY[@]}"
"""


def flags_in(help_text):
    return set(re.findall(r"^  (--[a-z-]+)", help_text, re.M))


def read_page(name):
    return (ROOT / "docs" / name).read_text().replace("\\-", "-")


def documented_flags(page_text):
    return set(re.findall(r"^\.TP\n\.B[IR]? (--[a-z-]+)", page_text, re.M))


class Manual(ToolCase):
    def setUp(self):
        super().setUp()
        overview = self.tool("--help")
        self.global_flags = flags_in(overview)
        self.flags = {command: flags_in(self.tool(command, "--help"))
                      for command in re.findall(r"^  ([a-z]+) ", overview, re.M)}

    def offered(self, *words):
        done = subprocess.run(["bash", "-c", COMPLETE, "bash", ROOT / "scripts/sdbshard.bash",
                               *words], capture_output=True, text=True, cwd=self.folder, check=True)
        return set(done.stdout.split())

    def test_the_page_has_each_command_with_its_flags(self):
        page = read_page("sdbshard.1")
        sections = re.findall(r'^\.SS "?(\w+)(.*?)(?=^\.S[SH])', page, re.M | re.S)
        self.assertEqual({command: documented_flags(text) for command, text in sections},
                         {command: flags - self.global_flags
                          for command, flags in self.flags.items()})
        self.assertEqual(documented_flags(page.split(".SH OPTIONS")[1]), self.global_flags)

    def test_the_mocks_page_has_each_flag(self):
        help_text = subprocess.check_output([mock_executable(), "--help"], text=True)
        self.assertEqual(documented_flags(read_page("sdbshard-mock.1")),
                         flags_in(help_text) | {"--version"})

    def test_completion_offers_each_command_and_flag(self):
        self.assertEqual(self.offered(""), set(self.flags))
        self.assertEqual(self.offered("--"), self.global_flags)
        for command, flags in self.flags.items():
            with self.subTest(command):
                self.assertEqual(self.offered("--profile", "drop", command, "t", "--"), flags)

    def test_completion_of_values_and_files(self):
        self.write("rows.csv", "")
        self.assertEqual(self.offered("import", "t", "--format", ""), {"csv", "tsv", "jsonl"})
        self.assertEqual(self.offered("export", "t", "--format", "=", "c"), {"csv"})
        self.assertEqual(self.offered("import", "--ragged", "t", "r"), {"rows.csv"})
        self.assertEqual(self.offered("import", "--skip-lines", "1", ""), set())


if __name__ == "__main__":
    unittest.main()
