"""strain.py CASE: the cases of trouble.py that need a real process, and real sockets."""

import json
import os
import ssl
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple, Optional, Sequence

from certificates import fake_store, self_signed
from mock_process import MockProcess

BIN = Path(os.environ["SDBS_BIN_DIR"])
LATENCY = ("--latency-ms", "20")
# Nothing is inherited, since an AWS_CA_BUNDLE would hide what one case measures.
ENVIRONMENT = {"PATH": os.defpath, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
               "AWS_EC2_METADATA_DISABLED": "true"}


class Figure(NamedTuple):
    what: str
    healthy: float
    troubled: float
    at_most: Optional[float] = None
    is_ratio: bool = False  # the target is in times the healthy figure

    def is_met(self) -> bool:
        unit = self.healthy if self.is_ratio else 1
        return self.at_most is None or self.troubled <= self.at_most * unit

    def row(self) -> str:
        ratio = f"{self.troubled / self.healthy:.2f}" if self.healthy > 0 else "-"
        target = ("none" if self.at_most is None else
                  f"at most {self.at_most:g}{' times' if self.is_ratio else ''}")
        return (f"| {self.what} | {self.healthy:.1f} | {self.troubled:.1f} | {ratio} | "
                f"{target}{'' if self.is_met() else ', **missed**'} |")


class Run(NamedTuple):
    output: bytes
    seconds: float
    cpu_ms: float
    megabytes: float


def run(command: Sequence[object], text: str = "", **variables: str) -> Run:
    with tempfile.NamedTemporaryFile("r") as report:
        # A child's peak starts at its parent's size, so the parent must be smaller than Python.
        timed = ["time", "-o", report.name, "-f", "%e %U %S %M", "env",
                 *(f"{name}={value}" for name, value in variables.items()), *map(str, command)]
        done = subprocess.run(timed, input=text.encode(), env=ENVIRONMENT, capture_output=True)
        if done.returncode != 0:
            raise SystemExit(f"{command[0]} failed: {done.stderr.decode()}")
        seconds, user, system, kibibytes = map(float, report.read().split())
    return Run(done.stdout, seconds, (user + system) * 1000, kibibytes * 1024 / 1e6)


def tool(mock: MockProcess, *arguments: object) -> List[object]:
    return [BIN / "sdbshard", "--endpoint", mock.url, *arguments]


def make_table(mock: MockProcess, domains: int, count: int, item: Dict[str, str]) -> None:
    run(tool(mock, "create", "t", "--domains", domains))
    run(tool(mock, "import", "t", "-"), count * (json.dumps(item) + "\n"))


def sockets() -> List[Figure]:
    """The twin may open as many files as it likes."""
    seconds = 5

    def select_with(limit: int) -> List[int]:
        command = ["prlimit", f"--nofile={limit}", BIN / "crowd_client", mock.url, "select", 64,
                   seconds]
        return [int(word) for word in run(command).output.split()]

    with MockProcess(*LATENCY) as mock:
        make_table(mock, 30, 30, {"a": "1"})
        selects, failures, failed_opens, files = zip(select_with(8192), select_with(1024))
    return [Figure("Selects that fail", failures[0], failures[1], 0),
            Figure("The program's own `open()`s that fail", failed_opens[0], failed_opens[1], 0),
            Figure("Most descriptors open", files[0], files[1]),
            Figure("Selects a second", selects[0] / seconds, selects[1] / seconds)]


def export() -> List[Figure]:
    """The twin has the same bytes, in items of 1 KB."""
    def export_items(count: int, pairs: int) -> Run:
        with MockProcess(*LATENCY) as mock:
            make_table(mock, 120, count, {f"{n:03}": "x" * 1021 for n in range(pairs)})
            done = run(tool(mock, "export", "t"))
        if done.output.count(b"\n") != count:
            raise SystemExit("the export lacks items")
        return done

    small, large = export_items(960 * 256, 1), export_items(960, 256)
    return [Figure("Peak memory in MB, against 1 KB items", small.megabytes, large.megabytes, 64),
            Figure("Seconds for 250 MB", small.seconds, large.seconds)]


def certificates() -> List[Figure]:
    """The twin has a CA file of one certificate. The other has a copy of the system's as well."""
    def insert(**variables: str) -> Run:
        done = run([BIN / "crowd_client", mock.url, "insert", 512], **variables)
        if int(done.output) > 0:
            raise SystemExit(f"{int(done.output)} inserts failed")
        return done

    with tempfile.TemporaryDirectory() as folder:
        cert, key = self_signed(folder)
        ours = Path(cert).read_text()
        system = Path(ssl.get_default_verify_paths().openssl_capath, "ca-certificates.crt")
        store = fake_store(folder, system.read_text() + ours, ours)
        with MockProcess(*LATENCY, "--tls-cert", cert, "--tls-key", key) as mock:
            run(tool(mock, "create", "t", "--domains", 8), AWS_CA_BUNDLE=cert)
            named, unnamed = insert(AWS_CA_BUNDLE=cert), insert(**store)
    return [Figure("CPU in ms, against a CA file", named.cpu_ms, unnamed.cpu_ms, 2, is_ratio=True),
            Figure("Peak memory in MB", named.megabytes, unnamed.megabytes, 1.5, is_ratio=True)]


CASES: Dict[str, Callable[[], List[Figure]]] = {
    "sockets": sockets, "export": export, "certificates": certificates}


def main() -> int:
    figures = CASES[sys.argv[1]]()
    print(*(figure.row() for figure in figures), sep="\n")
    return 0 if all(figure.is_met() for figure in figures) else 1


if __name__ == "__main__":
    sys.exit(main())
