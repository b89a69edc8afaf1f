"""The old release's tests of the tool pass with today's tool and mock."""

import unittest

from old_release import skip_without_history
from old_suite import OldSuite


class Cli(OldSuite):
    def test_every_case_but_the_exceptions_passes(self):
        self.assert_passes("cli")


if __name__ == "__main__":
    skip_without_history()
    unittest.main()
