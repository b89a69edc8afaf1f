"""The simulator's cases of `./run bench trouble` meet their targets, whatever the machine."""

import unittest

import trouble


class TroubleTest(unittest.TestCase):
    def test_each_scenario_meets_its_targets(self):
        for case in trouble.CASES:
            if case.command[0] == trouble.SIMULATOR:
                with self.subTest(case.command[1]):
                    outcome = trouble.run(case)
                    self.assertTrue(outcome.passed, outcome.output)


if __name__ == "__main__":
    unittest.main()
