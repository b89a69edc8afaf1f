"""The simulator's command line, and that a seed decides everything."""

import os
import subprocess
import unittest

PROGRAM = os.path.join(os.environ["SDBS_BIN_DIR"], "sdbshard-sim")
SEED = "2"


def simulate(*arguments, **variables):
    return subprocess.run([PROGRAM, *arguments], env={**os.environ, **variables}, text=True,
                          capture_output=True)


def digest_of(*arguments, **variables):
    return simulate(*arguments, **variables).stdout.split()[-1]


class ProgramTest(unittest.TestCase):
    def test_a_seed_gives_the_same_trace_in_any_environment(self):
        first = simulate(SEED, "1", "--trace")
        second = simulate(SEED, "1", "--trace", AWS_MAX_ATTEMPTS="1", AWS_PROFILE="absent",
                          AWS_SESSION_TOKEN="wrong", TZ="Asia/Tokyo", LC_ALL="C.UTF-8",
                          MALLOC_PERTURB_="165")
        self.assertEqual(first.stderr, "")
        self.assertIn("split=switched", first.stdout)
        self.assertRegex(first.stdout, r"\nseed 2: no violation; digest [0-9a-f]{16}\n$")
        self.assertTrue(first.stdout == second.stdout)

    def test_the_digest_depends_on_the_seed_and_not_on_what_is_printed(self):
        digest = digest_of(SEED)
        logged = simulate(SEED, "--trace", "--log").stdout
        self.assertIn("bytes sent", logged)
        self.assertEqual(logged.split()[-1], digest)
        self.assertNotEqual(digest_of("3"), digest)

    def test_jobs_change_no_result(self):
        self.assertEqual(simulate(SEED, "2", "--jobs", "1").stdout,
                         simulate(SEED, "2", "--jobs", "2").stdout)

    def test_a_scenario_reports_and_keeps_its_promises(self):
        done = simulate("split")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertRegex(done.stdout, r"\nputs to the moving half( +[0-9.]+){5}\n")

    def test_the_racing_scenarios_say_what_they_covered(self):
        for scenario, total in (("updates", "by an attempt whose reply was lost"),
                                ("indexes", "that were refused as duplicates")):
            with self.subTest(scenario):
                done = simulate(scenario, SEED)
                self.assertEqual(done.returncode, 0, done.stdout)
                self.assertRegex(done.stdout, rf"\n +[1-9][0-9]* +{total}\n")

    def test_bad_arguments_are_refused(self):
        for arguments in (["nonsense"], ["1", "0"], ["1", "2", "3"], ["--jobs", "0"], ["--what"]):
            with self.subTest(arguments):
                done = simulate(*arguments)
                self.assertEqual(done.returncode, 2)
                self.assertIn("usage:", done.stderr)


if __name__ == "__main__":
    unittest.main()
