"""What a split costs live traffic, and the splitter's memory, at two sizes of domain."""

import hashlib
import itertools
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Iterator

from mock_process import MockProcess

BIN = Path(os.environ["SDBS_BIN_DIR"])
TICK_S = 0.2  # each is two writes and two reads


def names_in(half: int, items: int) -> Iterator[str]:
    names = map(str, range(items))
    return itertools.cycle(n for n in names if hashlib.md5(n.encode()).digest()[-1] & 1 == half)


def measure(items: int, write_rate: int) -> str:
    with MockProcess() as mock, tempfile.NamedTemporaryFile("r") as memory:
        tool = [str(BIN / "sdbshard"), "--endpoint", mock.url]
        rows = "id,text\n" + "".join(f"{n},{n:0100}\n" for n in range(items))
        subprocess.run([*tool, "create", "t", "--hash"], check=True)
        subprocess.run([*tool, "import", "t", "-", "--id-column", "id"], input=rows.encode(),
                       stderr=subprocess.DEVNULL, check=True)
        mock.control("POST", "settings", {"latency-ms": 20, "write-rate": write_rate})

        start = time.monotonic()
        with subprocess.Popen([str(BIN / "split_traffic"), mock.url, "t"], bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as traffic, \
                subprocess.Popen(["time", "-o", memory.name, "-f", "%M", *tool, "split", "t", "A"],
                                 stderr=subprocess.DEVNULL) as splitter:
            assert traffic.stdin is not None
            for staying, moving in zip(names_in(0, items), names_in(1, items)):
                traffic.stdin.write(f"{staying} {moving}\n".encode())
                time.sleep(TICK_S)
                if splitter.poll() is not None:
                    break
            longest = traffic.communicate()[0].decode().split()
        if splitter.returncode or traffic.returncode:
            raise SystemExit("the split or the traffic failed")
        return (f"{items:7,} items, write limit {write_rate or 'off':>3}: "
                f"{time.monotonic() - start:3.0f} s, {int(memory.read()) / 1024:.1f} MiB; longest "
                "read {} ms, staying write {} ms, moving write {} ms".format(*longest))


def main() -> None:
    with ThreadPoolExecutor(3) as pool:
        print(*pool.map(measure, (10_000, 100_000, 10_000), (0, 0, 25)), sep="\n")


if __name__ == "__main__":
    main()
