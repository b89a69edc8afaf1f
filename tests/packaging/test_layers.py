"""The layer check accepts the source, and refuses each kind of trespass."""
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def check(root):
    return subprocess.run([sys.executable, ROOT / "scripts/check_layers.py", root],
                          capture_output=True, text=True)


class Layers(unittest.TestCase):
    def test_the_source_keeps_to_its_layers(self):
        result = check(ROOT)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_trespass_is_named(self):
        for file, line, complaint in [
            ("table/x.c", '#include "select/stream.h"', "table/ may not use select/"),
            ("bulk/x.c", '#include "select/stream.h"', "bulk/ may not use select/"),
            ("cli/x.c", '#include "base/text.h"', "cli/ may not use base/"),
            ("cli/output/x.c", '#include "import/input.h"', "cli/output/ may not use import/"),
            ("backup/x.c", '#include "table/table.h"', "backup/ may not use table/"),
            ("client/x.c", "#include <curl/curl.h>", "use http/http.h"),
            ("table/x.c", "clock_gettime(CLOCK_MONOTONIC, &now);", "use os/os.h"),
            ("admin/x.c", "sdbs__request_send(task, &request, next);", "use domain/actions.h"),
            ("bulk/x.c", "phase == SDBS_SPLIT_FROZEN", "ask route/migration_rules.h"),
            ("../server/x.c", '#include "wire/sign.h"', "server/ may not use wire/sign.h"),
            ("../mock-server/x.c", '#include "gateway/relay.h"', "may not use gateway/relay.h"),
            ("../gateway/x.c", '#include "table/table.h"', "gateway/ may not use table/table.h"),
            ("new/x.c", "", "not in the table of layers"),
        ]:
            with self.subTest(file=file, line=line), tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "src", file).resolve()
                path.parent.mkdir(parents=True)
                path.write_text(line)
                Path(folder, "docs").mkdir()
                shutil.copy(ROOT / "docs/architecture.md", Path(folder, "docs"))
                result = check(folder)
                self.assertEqual(result.returncode, 1)
                self.assertIn(complaint, result.stderr)


if __name__ == "__main__":
    unittest.main()
