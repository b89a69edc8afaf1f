"""Today's shared libraries only add to the old release's."""

import unittest

from abi import breaking_changes
from old_release import OLD, skip_without_history
from release import CURRENT


class Abi(unittest.TestCase):
    def assert_only_additions(self, name):
        report = breaking_changes(OLD.libraries / name, CURRENT.libraries / name)
        if report:
            self.fail(f"{name} breaks programs that were built for the old release:\n{report}")

    def test_the_library(self):
        self.assert_only_additions("libsdbshard.so")

    def test_the_mock(self):
        self.assert_only_additions("libsdbshard-mock.so")


if __name__ == "__main__":
    skip_without_history()
    unittest.main()
