"""A reshard from 1 domain to 8: its rate of copying, its memory, and what it costs live traffic."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List, NamedTuple

from mock_process import MockProcess

BIN = Path(os.environ["SDBS_BIN_DIR"])
TICK_S = 0.2  # each is two writes and two reads
WRITE_RATE = 25
DOMAINS = 8
BATCH_LIMIT = DOMAINS * WRITE_RATE * 25  # items a second


class Result(NamedTuple):
    share_of_limit: float
    memory_mib: float
    longest_read_ms: int
    longest_write_ms: int


def copy_rate(mock: MockProcess, items: int) -> float:
    """From the first batch that a destination took to the one that completed the copy."""
    # A batch of one item goes as a plain put, and only a destination has a dot and no ".log".
    batches: List[Dict[str, int]] = [
        request for request in mock.control("GET", "log")["requests"]
        if request["action"].endswith("PutAttributes") and request["http_status"] == 200
        and re.fullmatch(r"t_A\.[\d-]+", request["domain"])]
    copied = 0
    for batch in batches:
        copied += max(batch["item_count"], 1)
        if copied >= items:
            return 1000 * copied / (batch["time_ms"] - batches[0]["time_ms"])
    raise SystemExit("the mock's log does not hold the whole copy")


def fill(tool: List[str], items: int, values: int) -> None:
    header = ",".join(f"v{n}" for n in range(values))
    width = 100 if values == 1 else 1000
    rows = "".join(f"{n}" + f",{n:0{width}}" * values + "\n" for n in range(items))
    subprocess.run([*tool, "create", "t", "--hash"], check=True)
    subprocess.run([*tool, "import", "t", "-", "--id-column", "id"],
                   input=f"id,{header}\n{rows}".encode(), stderr=subprocess.DEVNULL, check=True)


def measure(items: int, values: int) -> Result:
    with MockProcess() as mock, tempfile.NamedTemporaryFile("r") as memory:
        tool = [str(BIN / "sdbshard"), "--endpoint", mock.url]
        fill(tool, items, values)
        mock.control("POST", "settings", {"latency-ms": 100, "write-rate": WRITE_RATE})
        mock.control("DELETE", "log")

        start = time.monotonic()
        command = ["time", "-o", memory.name, "-f", "%M", *tool, "reshard", "t", "--domains", "8"]
        with subprocess.Popen([str(BIN / "split_traffic"), mock.url, "t"], bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as traffic, \
                subprocess.Popen(command, stderr=subprocess.DEVNULL) as migrator:
            assert traffic.stdin is not None
            sent = 0
            while migrator.poll() is None:
                traffic.stdin.write(f"{sent % items} {(sent + 1) % items}\n".encode())
                sent += 2
                time.sleep(TICK_S)
            read_ms, *write_ms = map(int, traffic.communicate()[0].split())
        if migrator.returncode or traffic.returncode:
            raise SystemExit("the reshard or the traffic failed")
        result = Result(copy_rate(mock, items) / BATCH_LIMIT, int(memory.read()) / 1024, read_ms,
                        max(write_ms))
    print(f"| {items:,} of {'100 B' if values == 1 else f'{values} kB'} | "
          f"{time.monotonic() - start:.0f} s | {result.share_of_limit:.0%} | "
          f"{result.memory_mib:.1f} MiB | {result.longest_read_ms} ms | "
          f"{result.longest_write_ms / 1000:.1f} s |")
    return result


def main() -> int:
    print("| Items | The reshard | Copying, of the limit | Peak memory | Longest read "
          "| Longest write |\n|---|---|---|---|---|---|")
    results = [measure(100_000, 1), measure(1_000_000, 1), measure(40_000, 4)]
    ratio = results[1].memory_mib / results[0].memory_mib
    print(f"\nMemory at 1,000,000 items is {ratio:.2f} times that at 100,000.")
    return any(r.share_of_limit < 0.8 or r.longest_write_ms > 6000 for r in results)


if __name__ == "__main__":
    sys.exit(main())
