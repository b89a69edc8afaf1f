"""One table of the split campaign, with its own two mocks and every process that uses it."""

import contextlib
import itertools
import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Iterator, Optional, Sequence

from history import Write, when
from processes import PATIENCE_S
from release import Release
from weather import Weather

TABLE = "things"
FAR = "far"  # the location that the second mock plays
KINDS: dict[str, list[str]] = {
    "tagged": [], "hashed": ["--hash"], "hashed-by": ["--hash-by", "owner"]}
LEASE_MS = 2000
MARGIN_MS = 200
SHARED_ITEMS = 96
STILL_ITEMS = 32  # never written again, so that a select has no excuse for missing one
RANKS = 24  # these two are as in split_worker/lane.h
OWNERS = 32
SANITIZER_EXIT = 99  # by default it is 1, like a split that aborted

Process = subprocess.Popen[bytes]


class Stage:
    """No process outlives the `with` block. The folder gets the histories and a diary.

    The workers are of each release in turn. The tool is of the first unless another is asked for.
    """

    def __init__(self, folder: Path, chance: random.Random, pace_ms: int,
                 releases: Sequence[Release]) -> None:
        self.folder = folder
        self.releases = releases
        self.release_of: dict[str, Release] = {}  # of every worker that was ever started
        self.mocks = {"": Weather(chance), FAR: Weather(chance)}  # by location
        self.workers: dict[str, Process] = {}
        self._chance = chance
        self._pace_ms = pace_ms
        self._tools: dict[Process, tuple[str, Release]] = {}  # with the command of each
        self.killed_at: dict[str, int] = {}
        self.first_items: list[Write] = []

    def __enter__(self) -> "Stage":
        with contextlib.ExitStack() as stack:
            self._diary = stack.enter_context(open(self.folder / "diary", "a", buffering=1))
            for mock in self.mocks.values():
                stack.enter_context(mock)
            self._environment = self._make_environment()
            stack.callback(self._kill_all)
            self._clean_up = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._clean_up.close()

    def _make_environment(self) -> dict[str, str]:
        config = self.folder / "aws-config"
        config.write_text(f"[profile {FAR}]\nendpoint_url = {self.mocks[FAR].url}\n"
                          "aws_access_key_id = test\naws_secret_access_key = test\n")
        return {"AWS_ENDPOINT_URL": self.mocks[""].url, "AWS_ACCESS_KEY_ID": "test",
                "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true",
                "AWS_CONFIG_FILE": str(config), "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
                **{name: f"{os.environ.get(name, '')}:exitcode={SANITIZER_EXIT}"
                   for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")}}

    def _kill_all(self) -> None:
        for process in [*self.workers.values(), *self._tools]:
            with process:
                process.kill()

    def note(self, text: str) -> None:
        print(when(time.monotonic_ns()), text, file=self._diary)

    def start_tool(self, command: str, *arguments: str, release: Optional[Release] = None,
                   stdout: Optional[int] = None) -> Process:
        release = release or self.releases[0]
        tool = subprocess.Popen(
            [str(release.tool), command, TABLE, *arguments],
            env=self._environment, stdin=subprocess.DEVNULL, stdout=stdout or self._diary,
            stderr=self._diary)
        self._tools[tool] = (command, release)
        self.note(f"process {tool.pid} ({release.name}): {command} {' '.join(arguments)}")
        return tool

    def run_tool(self, command: str, *arguments: str, release: Optional[Release] = None) -> str:
        """Its output. It must succeed."""
        tool = self.start_tool(command, *arguments, release=release, stdout=subprocess.PIPE)
        output = tool.communicate(timeout=PATIENCE_S)[0].decode()
        assert tool.returncode == 0, f"{command} exited with {tool.returncode}: {output[:500]}"
        return output

    def crashed_tools(self) -> list[str]:
        return [f"{tool.args!r} exited with {tool.returncode}" for tool in self._tools
                if tool.poll() not in (0, 1, -signal.SIGKILL)]

    def successful_commands(self) -> Iterator[tuple[str, Release]]:
        return (command for tool, command in self._tools.items() if tool.poll() == 0)

    def status(self) -> Any:
        return json.loads(self.run_tool("status", "--json"))

    def create_table(self, kind: str) -> None:
        self.run_tool("create", *KINDS[kind], "--domains", self._chance.choice("112"),
                      "--lease-ms", str(LEASE_MS), "--margin-ms", str(MARGIN_MS))
        rows = [{"a": f"first.import.{n}",
                 "rank": f"{self._chance.randrange(RANKS):02}{'s' if n >= SHARED_ITEMS else ''}",
                 **({"owner": f"k{n % OWNERS}"} if kind == "hashed-by" else {})}
                for n in range(SHARED_ITEMS + STILL_ITEMS)]
        lines = [{"id": f"item{n}", "attributes": {name: [row[name]] for name in row}}
                 if kind == "hashed" else row for n, row in enumerate(rows)]
        source = self.folder / "first.jsonl"
        source.write_text("".join(json.dumps(line) + "\n" for line in lines))

        start = time.monotonic_ns()
        ids = self.run_tool("import", str(source), "--print-ids").split()
        self.first_items = [
            Write(row["a"], start, "plain", "*", item_id, row, time.monotonic_ns(), "SDBS_OK")
            for item_id, row in zip(ids, rows)]
        (self.folder / "items").write_text("".join(
            f"{item.id} {item.pairs['rank']}\n" for item in self.first_items[:SHARED_ITEMS]))

    def start_workers(self, count: int) -> None:
        for release in itertools.islice(itertools.cycle(self.releases), count):
            self._start_worker(release)

    def _start_worker(self, release: Release) -> None:
        name = f"w{len(self.release_of)}"
        self.release_of[name] = release
        self.note(f"worker {name} ({release.name}) starts")
        self.workers[name] = subprocess.Popen(
            [str(release.helpers / "split_worker"), TABLE, str(self.folder), name,
             str(self._chance.getrandbits(48)), str(self._pace_ms)],
            env=self._environment, stdin=subprocess.PIPE, stderr=self._diary)

    def replace_worker(self, name: str) -> None:
        with self.workers.pop(name) as worker:
            worker.kill()
        self.killed_at[name] = time.monotonic_ns()
        assert worker.returncode == -signal.SIGKILL, f"{name} had exited with {worker.returncode}"
        self._start_worker(self.release_of[name])

    def dismiss_workers(self) -> None:
        for worker in self.workers.values():
            assert worker.stdin is not None
            worker.stdin.close()
        for name, worker in self.workers.items():
            assert worker.wait(PATIENCE_S) == 0, f"{name} exited with {worker.returncode}"
