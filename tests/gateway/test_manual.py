"""The man page and the systemd unit keep up with --help."""

import re
import subprocess
import unittest
from pathlib import Path

from gateway_process import gateway_executable

ROOT = Path(__file__).resolve().parents[2]


class Manual(unittest.TestCase):
    def setUp(self):
        help_text = subprocess.check_output([gateway_executable(), "--help"], text=True)
        self.flags = dict(re.findall(r"^  (--[a-z-]+).*\n {4,}(.*)", help_text, re.M))

    def test_the_page_has_each_flag_with_its_default(self):
        page = (ROOT / "docs/sdbshard-gateway.1").read_text().replace("\\-", "-")
        documented = dict(re.findall(r"^\.TP\n\.BI? (--[a-z-]+).*\n((?:[^.].*\n)+)", page, re.M))
        self.assertEqual(set(documented), set(self.flags) | {"--help", "--version"})
        for flag, text in self.flags.items():
            self.assertEqual(re.findall(r"\(default (.*)\)", documented[flag]),
                             re.findall(r"\(default: (.*)\)", text), flag)

    def test_the_unit_gives_the_flags_that_are_needed(self):
        unit = (ROOT / "scripts/sdbshard-gateway.service").read_text()
        given = set(re.findall(r"--[a-z-]+", unit))
        self.assertLessEqual({"--port", "--credentials-file"}, given)
        self.assertLessEqual(given, set(self.flags))


if __name__ == "__main__":
    unittest.main()
