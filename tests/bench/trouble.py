"""How a table fares under load and in outages: each figure beside its healthy twin and its target.

A case is a command that prints rows as tests/sim/scenarios/figure.c does, and fails if it misses a
target. It is a scenario of the simulator unless it needs real sockets or a real process.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import List, NamedTuple

SIMULATOR = str(Path(os.environ["SDBS_BIN_DIR"]) / "sdbshard-sim")
STRAIN = [sys.executable, str(Path(__file__).with_name("strain.py"))]
HEADING = ("| Case | Figure | Healthy | In trouble | Ratio | Target |\n"
           "|---|---|---|---|---|---|")


class Case(NamedTuple):
    title: str
    command: List[str]


class Outcome(NamedTuple):
    rows: List[str]
    passed: bool
    output: str


CASES = [
    Case("64 threads insert into 8 domains that take 25 writes a second", [SIMULATOR, "scaling"]),
    Case("10% random 503s and no limit; 8 threads put to 4 domains", [SIMULATOR, "random-503s"]),
    Case("200 processes start together on 32 domains, each to insert twice a second",
         [SIMULATOR, "stampede"]),
    Case("400 one-shot inserts at once, against 50 in turn", [SIMULATOR, "one-shots"]),
    Case("400 one-shot inserts at once, with random IDs", [SIMULATOR, "random-ids"]),
    Case("1 of 8 domains fails; 8 threads insert", [SIMULATOR, "dead-domain"]),
    Case("1 of 8 domains never answers a bulk writer whose deadline is 5 s",
         [SIMULATOR, "bulk-outage"]),
    Case("A domain is full, and cannot be rotated out", [SIMULATOR, "no-rotation"]),
    Case("With auto-grow, one domain that takes 25 writes a second is offered 200",
         [SIMULATOR, "auto-grow"]),
    Case("The same, by 20 processes", [SIMULATOR, "auto-grow-fleet"]),
    Case("The same, by 60 threads that wait for each insert", [SIMULATOR, "auto-grow-threads"]),
    Case("The same, by 20 processes of 3 such threads", [SIMULATOR, "auto-grow-pools"]),
    Case("With auto-grow, that domain is offered 15", [SIMULATOR, "no-growth"]),
    Case("The catalog fails for 5 minutes of a 10-minute lease", [SIMULATOR, "long-lease"]),
    Case("A split under that lease", [SIMULATOR, "long-lease-split"]),
    Case("A total outage of 57 s; 200 threads put to 8 domains", [SIMULATOR, "total-outage"]),
    Case("1% of replies are 3 s late; selects over 30 domains", [SIMULATOR, "slow-replies"]),
    Case("64 threads select over 30 domains with `ulimit -n 1024`", [*STRAIN, "sockets"]),
    Case("Export of 256 KB items from 120 domains", [*STRAIN, "export"]),
    Case("512 inserts at once over TLS, with no CA file", [*STRAIN, "certificates"]),
    Case("One of two locations is silent; a status of 100 domains, with a deadline of 5 s",
         [SIMULATOR, "dead-location"]),
    Case("An import of 25 rows must rotate to a location that is down, with a deadline of 5 s",
         [SIMULATOR, "import-deadline"]),
]


def run(case: Case) -> Outcome:
    done = subprocess.run(case.command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    rows = [line for line in done.stdout.splitlines() if line.startswith("| ")]
    return Outcome(rows, done.returncode == 0 and bool(rows), done.stdout)


def main() -> int:
    failures = []
    print(HEADING)
    for case in CASES:
        outcome = run(case)
        for index, row in enumerate(outcome.rows):
            print(f"| {case.title} {row}" if index == 0 else f"| {row}")
        if not outcome.passed:
            failures.append(f"\n{' '.join(case.command)} failed:\n{outcome.output}")
    print(*failures, end="", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
