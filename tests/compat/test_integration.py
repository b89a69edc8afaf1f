"""The old release's integration tests, built with its headers, pass with today's libraries."""

import unittest

from old_release import skip_without_history
from old_suite import OldSuite


class Integration(OldSuite):
    def test_every_case_but_the_exceptions_passes(self):
        self.assert_passes("integration")


if __name__ == "__main__":
    skip_without_history()
    unittest.main()
