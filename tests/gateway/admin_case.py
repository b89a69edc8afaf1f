"""A mock, a gateway with an admin port, and ways to read that port."""

import contextlib
import http.client
import os
import re
import subprocess
import time
import unittest
from pathlib import Path
from typing import Any, Callable, Dict, List, NamedTuple
from urllib.parse import urlsplit

from gateway_process import GatewayProcess, gateway_environment
from mock_process import PATIENCE_S, MockProcess

# Each holds the word, which nothing on the admin port may show.
SECRET_WORD = "hush"
CLIENT_KEY, CLIENT_SECRET = "client-hush-key", "client-hush-secret"
OWN_KEYS = {"AWS_ACCESS_KEY_ID": "own", "AWS_SECRET_ACCESS_KEY": "own-hush-secret",
            "AWS_SESSION_TOKEN": "own-hush-token"}


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str


def rows_of(page: str) -> Dict[str, List[str]]:
    """The text of each table row's cells, under that of its first."""
    rows = ([re.sub(r"<.*?>", "", cell) for cell in re.findall(r"<t[hd]\b.*?>(.*?)</t[hd]>", row)]
            for row in re.findall(r"<tr>(.*?)</tr>", page))
    return {row[0]: row[1:] for row in rows}


class AdminCase(unittest.TestCase):
    def setUp(self) -> None:
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.mock = self.stack.enter_context(
            MockProcess("--credentials", ":".join(OWN_KEYS.values())))
        keys = f"[a]\naws_access_key_id={CLIENT_KEY}\naws_secret_access_key={CLIENT_SECRET}\n"
        self.gateway = self.stack.enter_context(
            GatewayProcess(self.mock.url, "--admin-port", "0", keys=keys, environment=OWN_KEYS))

    def connect(self, secret: str = CLIENT_SECRET) -> Any:
        return self.stack.enter_context(
            contextlib.closing(self.gateway.boto3_client(CLIENT_KEY, secret)))

    def start_tool(self, *words: str) -> "subprocess.Popen[bytes]":
        tool = self.stack.enter_context(subprocess.Popen(
            [Path(os.environ["SDBS_BIN_DIR"], "sdbshard"), "--endpoint", self.mock.url, *words],
            env={**gateway_environment(), **OWN_KEYS}, stdout=subprocess.DEVNULL))
        self.stack.callback(tool.kill)
        return tool

    def tool(self, *words: str) -> None:
        self.assertEqual(self.start_tool(*words).wait(PATIENCE_S), 0, words)

    def fetch(self, path: str, method: str = "GET", **headers: str) -> Reply:
        address = urlsplit(self.gateway.admin_url).netloc
        with contextlib.closing(http.client.HTTPConnection(address, timeout=PATIENCE_S)) as admin:
            admin.request(method, path, headers=headers)
            response = admin.getresponse()
            reply = Reply(response.status, response.headers, response.read().decode())
        self.assertNotIn(SECRET_WORD, f"{reply.headers}{reply.text}")
        return reply

    def wait_for(self, path: str, holds: Callable[[str], object]) -> str:
        """The first text at that path of which `holds` is true."""
        deadline = time.monotonic() + PATIENCE_S
        while not holds(text := self.fetch(path).text):
            self.assertLess(time.monotonic(), deadline, text)
            time.sleep(0.1)
        return text

    def metrics(self) -> Dict[str, float]:
        """The samples, without "sdbshard_", once a survey has measured everything."""
        text = self.wait_for("/metrics", lambda text: "survey_complete 1\n" in text)
        return {name: float(value)
                for name, value in re.findall(r"^sdbshard_(.*) (\S+)$", text, re.M)}
