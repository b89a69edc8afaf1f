"""The simulator catches each planted fault within the seeds that two cores run in a minute."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import plant
from faults import FAULTS

SEEDS = 400
SCENARIO_SEEDS = 10
# These show some faults in only one seed of 5, 10 or 30.
MORE_SEEDS = {"lost-replies": 40, "adoption": 50, "combining": 200, "updates": 50, "indexes": 100}
SOUND = plant.BUILD / "bin/sdbshard-sim"
VIOLATION = re.compile(r"^seed (\d+): violation: (.*)$", re.MULTILINE)


def simulate(program, *arguments):
    return subprocess.run([program, *map(str, arguments)], text=True, capture_output=True)


def violations(program):
    """The seed and first violation of each run that has one. A crash does not count."""
    seed = 1
    while seed <= SEEDS:
        output = simulate(program, seed, SEEDS + 1 - seed).stdout
        for failed, message in dict(reversed(VIOLATION.findall(output))).items():
            yield failed, message, output
        ran = re.search(r"^(\d+) seeds from", output, re.MULTILINE)
        seed += int(ran[1]) if ran else 1


class PlantedTest(unittest.TestCase):
    def catch(self, fault):
        """A seed that fails without the fault too says nothing about it."""
        with tempfile.TemporaryDirectory() as folder:
            for seed, message, output in violations(plant.build(fault, Path(folder))):
                if simulate(SOUND, seed).returncode == 0:
                    self.assertIn(f"./run sim {seed} --trace", output)
                    print(f"\n{fault.name}: seed {seed}: {message}", flush=True)
                    return
        self.fail(f"{SEEDS} seeds show no violation")

    def catch_in_scenario(self, fault):
        seeds = MORE_SEEDS.get(fault.scenario, SCENARIO_SEEDS)
        with tempfile.TemporaryDirectory() as folder:
            program = plant.build(fault, Path(folder))
            for seed in range(1, seeds + 1):
                found = VIOLATION.search(simulate(program, fault.scenario, seed).stdout)
                if found and simulate(SOUND, fault.scenario, seed).returncode == 0:
                    print(f"\n{fault.name}: seed {seed}: {found[2]}", flush=True)
                    return
        self.fail(f"{seeds} seeds of {fault.scenario} show no violation")


for planted in FAULTS:
    catch = PlantedTest.catch_in_scenario if planted.scenario else PlantedTest.catch
    setattr(PlantedTest, f"test_{planted.name}",
            lambda self, fault=planted, catch=catch: catch(self, fault))

if __name__ == "__main__":
    unittest.main()
