"""The simulator's cases meet their targets too where the service has a grace of 15 minutes."""

import unittest

import trouble


class TroubleWithGraceTest(unittest.TestCase):
    def test_each_scenario_meets_its_targets(self):
        for case in trouble.CASES:
            if case.command[0] == trouble.SIMULATOR:
                with self.subTest(case.command[1]):
                    command = [*case.command, "--grace-ms=900000"]
                    outcome = trouble.run(case._replace(command=command))
                    self.assertTrue(outcome.passed, outcome.output)


if __name__ == "__main__":
    unittest.main()
