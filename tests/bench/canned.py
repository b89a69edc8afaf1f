"""What the CPU benchmarks share: a workload, a server of canned replies, and measured clients."""

import contextlib
import ctypes
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, NamedTuple, Optional, Sequence

from certificates import self_signed
from mock_process import MockProcess

BIN = Path(os.environ["SDBS_BIN_DIR"])
ROUNDS = 9
ATTRIBUTES = {f"field{n}": f"value {n} abcdefghijklmnopqrstuvwx" for n in range(10)}
ATTRIBUTE_ARGUMENTS = [text for pair in ATTRIBUTES.items() for text in pair]

# The server sends the reply of the first text that a request holds.
REPLIES = {"Action=BatchPut": "batch", "Action=Put": "put",
           "%60sdbshard%60": "layouts", "Action=Select": "select",
           "ItemName=table": "layout", "ItemName=counter": "counter", "Action=Get": "get"}


def boto3_calls(sdb: Any) -> Dict[str, Callable[[], Any]]:
    pairs = [{"Name": name, "Value": value, "Replace": True} for name, value in ATTRIBUTES.items()]
    items = [{"Name": f"{10000 + n}A", "Attributes": pairs} for n in range(25)]
    return {
        "put": lambda: sdb.put_attributes(DomainName="bench_A", ItemName="1A", Attributes=pairs),
        "get": lambda: sdb.get_attributes(DomainName="bench_A", ItemName="1A", ConsistentRead=True),
        "select": lambda: sdb.select(SelectExpression="select * from `bench_A` limit 250",
                                     ConsistentRead=True),
        "batch": lambda: sdb.batch_put_attributes(DomainName="bench_A", Items=items),
    }


def record(folder: Path) -> None:
    """Writes OPERATION.request and OPERATION.reply, as they pass between boto3 and the mock."""
    with MockProcess() as mock, contextlib.closing(mock.boto3_client()) as sdb:
        tool = [str(BIN / "sdbshard"), "--endpoint", mock.url]
        # The shortest lease, so that its refreshes weigh the most.
        subprocess.run([*tool, "create", "bench", "--lease-ms", "2000"], check=True,
                       capture_output=True)
        subprocess.run([*tool, "import", "bench", "-"], check=True, capture_output=True,
                       input=250 * (json.dumps(ATTRIBUTES) + "\n"), text=True)

        def read_catalog(prefix: str) -> Any:
            items = sdb.select(SelectExpression="select itemName() from sdbshard")["Items"]
            name = next(item["Name"] for item in items if item["Name"].startswith(prefix))
            return sdb.get_attributes(DomainName="sdbshard", ItemName=name)

        requests: List[str] = []
        replies: List[bytes] = []
        sdb.meta.events.register("before-send", lambda request, **_: requests.append(request.body))
        sdb.meta.events.register(
            "after-call", lambda http_response, **_: replies.append(http_response.content))
        calls = boto3_calls(sdb)
        calls["layout"] = lambda: read_catalog("table")
        calls["layouts"] = lambda: sdb.select(
            SelectExpression="select * from sdbshard where itemName() like 'table:%'")
        calls["counter"] = lambda: read_catalog("counter")
        for name, call in calls.items():
            call()
            # Spaces as sdbshard spells them, so that the bodies have one size.
            (folder / f"{name}.request").write_text(requests[-1].replace("+", "%20"))
            (folder / f"{name}.reply").write_bytes(replies[-1])


class Server(NamedTuple):
    url: str
    folder: Path
    variables: Dict[str, str]  # that make a client trust it


@contextlib.contextmanager
def canned_server(latency_ms: int, tls: bool = False) -> Iterator[Server]:
    """Also pins this process to one core, and so the server and every client started later."""
    with tempfile.TemporaryDirectory() as folder:
        record(Path(folder))
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        cert, key = self_signed(folder) if tls else ("", "")
        command = [str(BIN / "canned_server"), str(latency_ms), cert, key]
        for text, name in REPLIES.items():
            command += [text, f"{folder}/{name}.reply"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout is not None
                url = process.stdout.readline().strip()
                if not url:
                    raise SystemExit("canned_server did not start")
                yield Server(url, Path(folder), {"AWS_CA_BUNDLE": cert} if tls else {})
            finally:
                process.terminate()


def cpu_seconds(pid: int) -> float:
    """The CPU time of all the process's threads, in user space and in the kernel."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise SystemExit(f"cannot read the CPU time of process {pid}")
    return time.clock_gettime(clock.value)


def mebibytes(pid: int, field: str) -> float:
    """VmRSS is the process's resident memory, and VmHWM the peak of that."""
    return int(Path(f"/proc/{pid}/status").read_text().split(f"{field}:")[1].split()[0]) / 1024


class Client(contextlib.AbstractContextManager["Client"]):
    """A process that reads lines of "OPERATION COUNT IN_FLIGHT", and answers each with "done"."""

    def __init__(self, *command: object, variables: Optional[Dict[str, str]] = None) -> None:
        self._name = command[0]
        self._process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE,
                                         stdout=subprocess.PIPE, text=True, bufsize=1,
                                         env={**os.environ, **(variables or {})})

    def __exit__(self, *exception: object) -> None:
        self._process.communicate()

    def perform(self, operation: str, count: int, in_flight: int) -> None:
        assert self._process.stdin is not None and self._process.stdout is not None
        self._process.stdin.write(f"{operation} {count} {in_flight}\n")
        if self._process.stdout.readline() != "done\n":
            raise SystemExit(f"{self._name} failed")

    def microseconds_each(self, operation: str, count: int, in_flight: int = 0,
                          pid: Optional[int] = None) -> float:
        """Of its own CPU time, or of another process's meanwhile."""
        pid = pid or self._process.pid
        before = cpu_seconds(pid)
        self.perform(operation, count, in_flight)
        return (cpu_seconds(pid) - before) * 1e6 / count

    def peak_mebibytes(self) -> float:
        return mebibytes(self._process.pid, "VmHWM")


def median_ratio(first: Sequence[float], second: Sequence[float]) -> float:
    """Round by round, so that a change in the machine's speed cancels out."""
    return statistics.median(a / b for a, b in zip(first, second))
