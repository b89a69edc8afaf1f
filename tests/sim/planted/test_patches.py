"""Each planted fault still fits the source, so that a change to src/ learns of it at once."""

import unittest

import plant
from faults import FAULTS, Fault


class PatchesTest(unittest.TestCase):
    def test_each_changes_its_file(self):
        for fault in FAULTS:
            with self.subTest(fault.name):
                self.assertNotEqual(plant.patch(fault), (plant.SOURCE / fault.path).read_text())

    def test_text_that_is_absent_or_repeated_is_refused(self):
        for old in ("no such text", "#include"):
            with self.subTest(old), self.assertRaisesRegex(ValueError, "update the planted fault"):
                plant.patch(Fault("stale", "table/write.c", old, ""))


if __name__ == "__main__":
    unittest.main()
