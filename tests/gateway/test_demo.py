"""`./run demo gateway`: a boto3 program writes on through an adoption and a reshard."""

import os
import re
import subprocess
import unittest
from pathlib import Path

DEMO = Path(__file__).parents[2] / "scripts" / "demo.sh"


class Demo(unittest.TestCase):
    def test_it_writes_at_every_stage_and_reads_everything_back(self):
        done = subprocess.run([DEMO, os.environ["SDBS_BIN_DIR"], "gateway"], text=True, timeout=280,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, 0, done.stdout)
        plain, relayed, adopted, resharded, read_back = map(
            int, re.findall(r"(?:added|read back all) (\d+) people", done.stdout))
        self.assertTrue(0 < plain < relayed < adopted < resharded <= read_back, done.stdout)
        status = done.stdout.split("They now live here:")[1]
        self.assertEqual(len(set(re.findall(r"people_\S+", status))), 4, status)


if __name__ == "__main__":
    unittest.main()
