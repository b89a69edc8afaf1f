"""The processes of a fault test: the mock server and the workers (worker.c)."""

import collections
import os
import queue
import signal
import subprocess
import threading
import time
from typing import Iterator, NamedTuple, Optional

from mock_process import MockProcess
from release import Release

PATIENCE_S = 180  # only a hang takes this long


class Server(MockProcess):
    """A mock, with the two controls that a fault test needs."""

    def set_faults(self, chances: dict[str, float]) -> None:
        self.control("POST", "settings",
                     {"fault": [f"{kind}={chance}" for kind, chance in chances.items()]})

    def settle(self) -> dict[str, int]:
        """Waits for the last late request, and counts the faults in the latest 100,000 requests."""
        while True:
            requests = self.control("GET", "log")["requests"]
            late = [request for request in requests if request["fault"] == "late"]
            if all(request["late_status"] for request in late):
                break
            time.sleep(0.2)
        counts = collections.Counter(request["fault"] for request in requests if request["fault"])
        counts["requests"] = len(requests)
        counts["late-applied"] = sum(request["late_status"] == 200 for request in late)
        counts["late-expired"] = sum(request["code"] == "RequestExpired" for request in late)
        return counts


class Outcome(NamedTuple):
    """What the library told a worker about one insert."""

    status: str
    id: Optional[str]
    payload: str

    @property
    def acknowledged(self) -> bool:
        return self.status == "SDBS_OK"

    @property
    def worker(self) -> str:
        return self.payload.split(".")[0]

    @property
    def way(self) -> str:
        return self.payload.split(".")[1]


class Crew:
    """Workers that report through one pipe. None outlives the `with` block."""

    def __init__(self, url: str, table: str) -> None:
        self._arguments = [url, table]
        self._outcomes: "queue.Queue[Optional[Outcome]]" = queue.Queue()
        self.workers: dict[str, "subprocess.Popen[bytes]"] = {}
        self.release_of: dict[str, Release] = {}  # of every worker that was ever started

    def __enter__(self) -> "Crew":
        read_end, write_end = os.pipe()
        self._pipe = open(write_end, "wb")
        threading.Thread(target=self._listen, args=(read_end,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._pipe.close()
        for worker in self.workers.values():
            worker.kill()
            worker.__exit__(None, None, None)

    def _listen(self, read_end: int) -> None:
        with open(read_end) as lines:
            for line in lines:
                status, item_id, payload = line.split()
                self._outcomes.put(Outcome(status, None if item_id == "-" else item_id, payload))
        self._outcomes.put(None)

    def outcomes(self) -> Iterator[Outcome]:
        """Each outcome as it comes, until the last worker has ended after dismiss()."""
        while outcome := self._outcomes.get(timeout=PATIENCE_S):
            yield outcome

    def start(self, release: Release) -> None:
        name = f"{len(self.release_of):05}"
        self.release_of[name] = release
        self.workers[name] = subprocess.Popen(
            [str(release.helpers / "insert_worker"), *self._arguments, name],
            stdin=subprocess.PIPE, stdout=self._pipe)

    def kill(self, name: str) -> None:
        with self.workers.pop(name) as worker:
            worker.kill()
        assert worker.returncode == -signal.SIGKILL, f"{name} had ended: {worker.returncode}"

    def dismiss(self) -> None:
        """Asks every worker to finish the inserts under way and exit."""
        self._pipe.close()
        for worker in self.workers.values():
            assert worker.stdin is not None
            worker.stdin.close()

    def exit_statuses(self) -> list[int]:
        return [worker.wait(PATIENCE_S) for worker in self.workers.values()]
