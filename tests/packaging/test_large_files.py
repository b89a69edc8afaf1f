"""With the build's flags, a 32-bit system has 64-bit file offsets."""

import json
import platform
import shlex
import sys
import tempfile
import unittest
from pathlib import Path

from project import BUILD, CC, SOURCE, run

INSTALLED = {SOURCE / name for name in ("src", "server", "gateway", "mock-server")}
PROBE = """#include <sys/types.h>
_Static_assert(sizeof(long) == 4, "this is a 32-bit build");
_Static_assert(sizeof(off_t) == 8, "a file may be over 2 GB");
"""


class LargeFiles(unittest.TestCase):
    def test_every_installed_source(self):
        definitions = {
            tuple(word for word in shlex.split(entry["command"]) if word.startswith("-D_"))
            for entry in json.loads((BUILD / "compile_commands.json").read_text())
            if INSTALLED & set(Path(entry["file"]).parents)}
        self.assertTrue(definitions)
        with tempfile.TemporaryDirectory() as folder:
            # The 64-bit headers serve both sizes, and lack only this list.
            Path(folder, "gnu").mkdir()
            Path(folder, "gnu/stubs-32.h").touch()
            Path(folder, "probe.c").write_text(PROBE)
            for flags in definitions:
                run(CC, "-m32", "-fsyntax-only", *flags, "-idirafter", folder,
                    "-idirafter", "/usr/include/x86_64-linux-gnu", Path(folder, "probe.c"))


if __name__ == "__main__":
    if platform.machine() != "x86_64" or platform.libc_ver()[0] != "glibc":
        print("skipped: this needs glibc on x86-64")
        sys.exit(77)
    unittest.main()
