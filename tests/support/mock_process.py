"""Runs sdbshard-mock for the length of a `with` block."""

import contextlib
import http.client
import json
import os
import select
import signal
import subprocess
from pathlib import Path
from typing import Any, List, Mapping, Optional
from urllib.parse import urlencode, urlsplit

PATIENCE_S = 60


def mock_executable() -> Path:
    return Path(os.environ["SDBS_BIN_DIR"]) / "sdbshard-mock"


def boto3_client(url: str, key: str = "test", secret: str = "test", token: Optional[str] = None,
                 ca_file: Optional[str] = None) -> Any:
    """A SimpleDB client for this server alone, which makes one attempt at each call."""
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    # Imported here, since it is slow to load and many tests do without it.
    import boto3  # type: ignore[import]
    from botocore.config import Config  # type: ignore[import]

    return boto3.client(
        "sdb", endpoint_url=url, region_name="us-east-1", verify=ca_file,
        aws_access_key_id=key, aws_secret_access_key=secret, aws_session_token=token,
        config=Config(retries={"total_max_attempts": 1}, proxies={}))


class MockProcess:
    """A server on a free loopback port: `with MockProcess("--max-domains", "3") as mock: ...`

    Leaving the block fails unless the server exits with status 0, so that a crash or a
    sanitizer's report fails the test.
    """

    url: str
    process: "subprocess.Popen[str]"

    def __init__(self, *flags: str) -> None:
        self._flags = flags

    def __enter__(self) -> "MockProcess":
        command = [str(mock_executable()), "--port", "0", *self._flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        stdout = self.process.stdout
        assert stdout is not None
        readable, _, _ = select.select([stdout], [], [], PATIENCE_S)
        self.url = stdout.readline().strip() if readable else ""
        if not self.url:
            raise RuntimeError(f"sdbshard-mock did not start: exit status {self._stop()}")
        return self

    def __exit__(self, *exception: object) -> None:
        status = self._stop()
        if status != 0:
            raise AssertionError(f"sdbshard-mock ended with exit status {status}")

    def _stop(self) -> int:
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.communicate(timeout=PATIENCE_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.communicate()
        return self.process.returncode

    def control(self, method: str, route: str,
                params: Optional[Mapping[str, object]] = None) -> Any:
        """Calls /_mock/ROUTE over plain HTTP and returns its JSON. A list repeats a parameter."""
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE_S)
        with contextlib.closing(connection):
            connection.request(method, f"/_mock/{route}?{urlencode(params or {}, doseq=True)}")
            response = connection.getresponse()
            answer = json.load(response)
        if response.status != 200:
            raise RuntimeError(f"{method} /_mock/{route}: {response.status} {answer['error']}")
        return answer

    def domains(self) -> List[str]:
        with contextlib.closing(self.boto3_client()) as sdb:
            pages = sdb.get_paginator("list_domains").paginate()
            return sorted(name for page in pages for name in page.get("DomainNames", []))

    def boto3_client(self, key: str = "test", secret: str = "test", token: Optional[str] = None,
                     ca_file: Optional[str] = None) -> Any:
        return boto3_client(self.url, key, secret, token, ca_file)
