"""Runs sdbshard-gateway for the length of a `with` block."""

import os
import select
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Dict, Mapping, Optional

from mock_process import PATIENCE_S, boto3_client

TEST_KEYS = "[test]\naws_access_key_id = test\naws_secret_access_key = test\n"


def gateway_executable() -> Path:
    return Path(os.environ["SDBS_BIN_DIR"]) / "sdbshard-gateway"


def gateway_environment() -> Dict[str, str]:
    """The mock's keys, and nothing of the AWS settings of whoever runs the test."""
    return {**{name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
            "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_CONFIG_FILE": os.devnull, "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "127.0.0.1,localhost"}


class GatewayProcess:
    """A gateway on a free loopback port: `with GatewayProcess(mock.url, "--create-tables", "4")`

    Its clients' keys are test:test, unless `keys` gives the text of the credentials file. With
    "--admin-port", "0" among the flags, it has an `admin_url`. Leaving the block fails unless it
    exits with status 0 or was ended by `kill()`, so that a crash or a sanitizer's report fails the
    test.
    """

    url: str
    admin_url: str
    credentials_file: Path
    process: "subprocess.Popen[bytes]"

    def __init__(self, endpoint: str, *flags: str, keys: str = TEST_KEYS,
                 environment: Optional[Mapping[str, str]] = None) -> None:
        self._flags = ("--endpoint", endpoint, *flags)
        self._keys = keys
        self._environment = {**gateway_environment(), **(environment or {})}
        self._was_killed = False

    def __enter__(self) -> "GatewayProcess":
        self._folder = tempfile.TemporaryDirectory()
        self.credentials_file = Path(self._folder.name, "credentials")
        self.credentials_file.write_bytes(self._keys.encode())
        self._log = Path(self._folder.name, "log")
        command = [str(gateway_executable()), "--port", "0",
                   "--credentials-file", str(self.credentials_file), *self._flags]
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, bufsize=0,
                                            env=self._environment)
        self.url = self._read_line()
        if not self.url:
            raise RuntimeError(f"sdbshard-gateway did not start: {self._stop()}")
        has_admin = any(flag.startswith("--admin-port") for flag in self._flags)
        self.admin_url = self._read_line() if has_admin else ""
        return self

    def __exit__(self, *exception: object) -> None:
        outcome = self._stop()
        if self.process.returncode != (-signal.SIGKILL if self._was_killed else 0):
            raise AssertionError(f"sdbshard-gateway ended with {outcome}")

    def _read_line(self) -> str:
        stdout = self.process.stdout
        assert stdout is not None
        readable, _, _ = select.select([stdout], [], [], PATIENCE_S)
        return stdout.readline().decode().strip() if readable else ""

    def _stop(self) -> str:
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.communicate(timeout=PATIENCE_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.communicate()
        outcome = f"exit status {self.process.returncode}\n{self.log()}"
        self._folder.cleanup()
        return outcome

    def kill(self) -> None:
        """As `kill -9` does."""
        self._was_killed = True
        self.process.kill()
        self.process.wait()

    def log(self) -> str:
        """All that it has written to stderr."""
        return self._log.read_text(errors="replace")

    def boto3_client(self, key: str = "test", secret: str = "test", token: Optional[str] = None,
                     ca_file: Optional[str] = None) -> Any:
        return boto3_client(self.url, key, secret, token, ca_file)
