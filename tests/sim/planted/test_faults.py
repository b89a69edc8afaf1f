"""The simulator catches each planted fault within the seeds that two cores run in a minute."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import plant
from faults import FAULTS

SEEDS = 400
VIOLATION = re.compile(r"^seed (\d+): violation: (.*)$", re.MULTILINE)


def simulate(program, *arguments):
    return subprocess.run([program, *map(str, arguments)], text=True, capture_output=True)


class PlantedTest(unittest.TestCase):
    def catch(self, fault):
        """A crash or a failed assertion does not count: the checker must see the harm."""
        with tempfile.TemporaryDirectory() as folder:
            program = plant.build(fault, Path(folder))
            seed = 1
            while seed <= SEEDS:
                output = simulate(program, seed, SEEDS + 1 - seed).stdout
                found = VIOLATION.search(output)
                if found:
                    break
                ran = re.search(r"^(\d+) seeds from", output, re.MULTILINE)
                seed += int(ran[1]) if ran else 1
        self.assertTrue(found, f"{SEEDS} seeds show no violation")
        self.assertIn(f"./run sim {found[1]} --trace", output)
        self.assertEqual(simulate(plant.BUILD / "bin/sdbshard-sim", found[1]).returncode, 0,
                         f"seed {found[1]} fails without the fault too")
        print(f"\n{fault.name}: seed {found[1]}: {found[2]}", flush=True)


for planted in FAULTS:
    setattr(PlantedTest, f"test_{planted.name}", lambda self, fault=planted: self.catch(fault))

if __name__ == "__main__":
    unittest.main()
