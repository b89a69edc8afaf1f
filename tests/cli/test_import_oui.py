"""A real file, through several rotations: oui.csv from Debian's ieee-data package."""

import csv
import sys
import unittest
from pathlib import Path

from tool_case import ServerCase

OUI = Path("/usr/share/ieee-data/oui.csv")
SKIPPED = 77


class ImportOui(ServerCase):
    domain_bytes = 500_000

    def test_every_row_reads_back_by_its_printed_id(self):
        with OUI.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertGreater(len(rows), 30_000)

        self.create("oui", "--domains", "3")
        ids = self.lines("import", "oui", str(OUI), "--print-ids")
        items = self.items("oui")
        self.assertEqual(len(ids), len(rows))
        self.assertEqual(sorted(ids), sorted(items))
        for item_id, row in zip(ids, rows):
            self.assertEqual(items[item_id], {name: [cell] for name, cell in row.items()}, item_id)

        status = self.status("oui")
        retired = [domain for domain in status["domains"] if domain["state"] == "retired"]
        self.assertEqual(len(status["active"]), 3)
        self.assertGreaterEqual(len(retired), 3)
        for item_id in ids[::1000]:
            self.assertEqual(self.get("oui", item_id), items[item_id])


if __name__ == "__main__":
    if not OUI.exists():
        print(f"skipped: {OUI} is absent; install ieee-data")
        sys.exit(SKIPPED)
    unittest.main()
