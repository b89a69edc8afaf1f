"""The tool's CPU time and peak memory as it imports and exports 100,000 rows and 1,000,000."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple, Tuple

from mock_process import MockProcess

SIZES = (100_000, 1_000_000)


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run_tool(url: str, *args: str) -> Tuple[Cost, int]:
    """Returns what the run cost, and the number of lines that it printed."""
    tool = Path(os.environ["SDBS_BIN_DIR"]) / "sdbshard"
    with tempfile.NamedTemporaryFile("r") as report:
        # A child's peak starts at its parent's size, so the parent must be smaller than Python.
        command = ["time", "-o", report.name, "-f", "%U %S %M", str(tool), "--endpoint", url, *args]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            lines = sum(1 for _ in process.stdout)
        if process.returncode != 0:
            raise SystemExit(f"sdbshard {args[0]} failed")
        user, system, kibibytes = map(float, report.read().split())
    return Cost(user + system, kibibytes / 1024), lines


def measure(rows: int) -> Tuple[Cost, Cost]:
    with MockProcess() as mock, tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("name,city,score\n")
        file.writelines(f"user {n:07},city {n % 1000:03},{n * 7919 % 10007:05}\n"
                        for n in range(rows))
        file.flush()
        run_tool(mock.url, "create", "t", "--domains", "4")
        imported, _ = run_tool(mock.url, "import", "t", file.name)
        exported, lines = run_tool(mock.url, "export", "t")
    if lines != rows:
        raise SystemExit(f"exported {lines} of {rows} rows")
    return imported, exported


def main() -> None:
    print(f"With {SIZES[0]:,} rows, then {SIZES[1]:,}:")
    for name, small, large in zip(("import", "export"), *map(measure, SIZES)):
        print(f"{name}: CPU {small.seconds:.2f} s, {large.seconds:.2f} s: "
              f"{large.seconds / small.seconds:.1f} times; "
              f"memory {small.mebibytes:.1f} MiB, {large.mebibytes:.1f} MiB: "
              f"{large.mebibytes / small.mebibytes:.2f} times")


if __name__ == "__main__":
    main()
