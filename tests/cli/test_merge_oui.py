"""maintain --merge on a real file that is mostly deleted: oui.csv from Debian's ieee-data."""

import sys
import unittest

from test_import_oui import OUI, SKIPPED
from tool_case import ServerCase

BATCH = 25


class MergeOui(ServerCase):
    domain_bytes = 150_000

    def delete(self, ids):
        """Straight from the domains, since one run of the tool for each would take minutes."""
        sdb = self.mock.boto3_client()
        by_tag = {}
        for item_id in ids:
            by_tag.setdefault(item_id.lstrip("0123456789"), []).append({"Name": item_id})
        for tag, items in by_tag.items():
            for at in range(0, len(items), BATCH):
                sdb.batch_delete_attributes(DomainName=f"oui_{tag}", Items=items[at:at + BATCH])

    def test_a_third_of_the_domains_hold_all_that_is_left(self):
        self.create("oui", "--capacity", str(self.domain_bytes))
        ids = self.lines("import", "oui", str(OUI), "--print-ids")
        items = self.items("oui")
        kept = {item_id: items[item_id] for item_id in ids[::10]}
        self.delete(item_id for item_id in ids if item_id not in kept)

        before = len(self.status("oui")["domains"])
        self.assertGreater(before, 15)
        self.tool("maintain", "oui", "--merge")
        after = len(self.status("oui")["domains"])
        print(f"{len(kept)} of {len(ids)} items; {before} domains, and then {after}")
        self.assertLessEqual(3 * after, before)
        self.assertEqual(len(self.mock.domains()), after + 2)  # the catalog, and the next tag's

        self.assertEqual(self.items("oui"), kept)
        for item_id, attributes in kept.items():
            self.assertEqual(self.get("oui", item_id), attributes)
        self.assertEqual(self.tool("verify", "oui"), "")
        self.assertEqual(self.tool("maintain", "oui", "--merge"), "")

    def test_status_abbreviates_a_long_list_of_leaves(self):
        self.create("t")
        for tag in "ABCDEFGHIJKL":
            self.tool("rotate", "t", tag)
        self.tool("maintain", "t", "--merge")
        status = self.status("t")
        self.assertEqual((status["format"], [domain["leaves"] for domain in status["domains"]]),
                         (2, ["A+B+C+D+E+F+G+H+I+J+K+L", "M"]))
        self.assertRegex(self.tool("status", "t", "--text"),
                         r"DOMAIN +LEAVES +STATE.*\nt_A\S+ +A\+B\+C\+D\+E and 7 more +retired")


if __name__ == "__main__":
    if not OUI.exists():
        print(f"skipped: {OUI} is absent; install ieee-data")
        sys.exit(SKIPPED)
    unittest.main()
