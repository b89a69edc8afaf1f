"""The Developer Guide's sample selects, which are no part of the project: see SDBS_CASES_DIR."""

import json
import os
import sys
import unittest
from pathlib import Path

from wire import MockTest, attributes

CASES = Path(os.environ.get("SDBS_CASES_DIR", "$SDBS_CASES_DIR")) / "select-cases.json"
SKIPPED = 77


class GuideSamples(MockTest):
    def check(self, case):
        reply = self.select(case.get("corrected_select", case["select"]))
        expect = case["expect"]
        if "error" in expect:
            self.refused(reply, 400, expect["error"])
            return
        self.ok(reply)
        if isinstance(expect, list):
            arrange = list if case["ordered"] else sorted
            self.assertEqual(arrange(reply.item_names()), arrange(expect))
        elif "count" in expect:
            self.assertEqual(reply.pairs(), [("Count", str(expect["count"]))])
        else:
            self.assertEqual(expect, {"ok": True})

    def test_every_case(self):
        guide = json.loads(CASES.read_text(encoding="utf-8"))
        domain = {"DomainName": guide["domain"]}
        self.ok(self.call("CreateDomain", domain))
        for name, item in guide["items"].items():
            pairs = [(key, value) for key, values in item.items() for value in values]
            self.ok(self.call("PutAttributes", {**domain, "ItemName": name, **attributes(*pairs)}))
        self.assertTrue(guide["cases"])
        for case in guide["cases"]:
            with self.subTest(case["select"]):
                self.check(case)


if __name__ == "__main__":
    if not CASES.exists():
        print(f"skipped: {CASES} is absent")
        sys.exit(SKIPPED)
    unittest.main()
