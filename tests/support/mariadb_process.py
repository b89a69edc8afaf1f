"""Runs a private MariaDB server for the length of a `with` block."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Optional, Sequence

PATIENCE_S = 120
SYSTEM_USER = pwd.getpwuid(os.geteuid()).pw_name
SMALL = ("--innodb-log-file-size=8M", "--innodb-buffer-pool-size=16M")


def server_executable() -> Optional[str]:
    return shutil.which("mariadbd", path=os.environ["PATH"] + ":/usr/sbin")


def free_port(address: str) -> int:
    with socket.socket() as probe:
        probe.bind((address, 0))
        return int(probe.getsockname()[1])


class MariaDbProcess:
    """A server with its own data and socket, on one port of the given loopback addresses.

    It reads no option file, so it has nothing to do with any MariaDB that the system runs.
    """

    port: int

    def __init__(self, addresses: Sequence[str]) -> None:
        self._addresses = addresses

    def __enter__(self) -> "MariaDbProcess":
        with ExitStack() as stack:
            self._folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            self._start()
            stack.callback(self._stop)
            self._wait_until_ready()
            self._clean_up = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._clean_up.close()

    def _start(self) -> None:
        common = ("--no-defaults", f"--datadir={self._folder}/data", "--skip-name-resolve", *SMALL)
        # --force skips a look-up of the host's name. Given --user, it would chown system files.
        subprocess.run(["mariadb-install-db", *common, "--force", "--skip-test-db",
                        "--auth-root-authentication-method=socket",
                        f"--auth-root-socket-user={SYSTEM_USER}"],
                       check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE_S)
        self.port = free_port(self._addresses[0])
        self._process = subprocess.Popen(
            [str(server_executable()), *common, f"--user={SYSTEM_USER}",
             f"--socket={self._folder}/socket", f"--pid-file={self._folder}/pid",
             f"--log-error={self._folder}/log.err", f"--tmpdir={self._folder}",
             f"--bind-address={','.join(self._addresses)}", f"--port={self.port}"])

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while self._as_administrator("SELECT 1").returncode != 0:
            if self._process.poll() is not None or time.monotonic() > deadline:
                log = (self._folder / "log.err").read_text()
                raise RuntimeError(f"mariadbd did not start:\n{log}")
            time.sleep(0.1)

    def _stop(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(timeout=PATIENCE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _client(self, sql: str, *flags: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            ["mariadb", "--no-defaults", "--batch", "--raw", "--skip-column-names",
             "--default-character-set=utf8mb4", *flags],
            input=sql, capture_output=True, encoding="utf-8", timeout=PATIENCE_S)

    def _as_administrator(self, sql: str) -> "subprocess.CompletedProcess[str]":
        return self._client(sql, "--protocol=socket", f"--socket={self._folder}/socket",
                            f"--user={SYSTEM_USER}")

    def query(self, sql: str) -> list[list[str]]:
        """Runs statements with every privilege, and returns their rows."""
        done = self._as_administrator(sql)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return [line.split("\t") for line in done.stdout.splitlines()]

    def query_as(self, user: str, password: str, sql: str) -> "subprocess.CompletedProcess[str]":
        return self._client(sql, "--protocol=tcp", f"--host={self._addresses[0]}",
                            f"--port={self.port}", f"--user={user}", f"--password={password}")
