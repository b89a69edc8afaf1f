"""The mock's hand-made requests, sent through a gateway."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Callable, List, Tuple

from gateway_process import TEST_KEYS, GatewayProcess, gateway_environment
from mock_process import PATIENCE_S, MockProcess

sys.path.append(str(Path(__file__).parents[1] / "mock"))
from wire import Client, MockTest, Params, Reply, attributes, batch  # noqa: E402

QUICK = ("--lease-ms", "2000", "--margin-ms", "100")


def every_action(domain: str) -> List[Tuple[str, Params]]:
    """A good request for each of the nine actions that name a domain."""
    named = {"DomainName": domain}
    item = {**named, "ItemName": "i"}
    return [
        ("CreateDomain", named),
        ("DomainMetadata", named),
        ("PutAttributes", {**item, **attributes(("a", "1"))}),
        ("BatchPutAttributes", {**named, **batch(("i", [("a", "1")]))}),
        ("GetAttributes", item),
        ("Select", {"SelectExpression": f"select * from `{domain}`"}),
        ("DeleteAttributes", item),
        ("BatchDeleteAttributes", {**named, **batch(("i", []))}),
        ("DeleteDomain", named),
    ]


class WireCase(MockTest):
    """`client` talks to a gateway, and `direct` to its mock. No domain exists at first."""

    def setUp(self) -> None:
        self.mock = MockProcess().__enter__()
        self.addCleanup(self.mock.__exit__)
        self.direct = self.client_of(self.mock.url)

    def client_of(self, url: str) -> Client:
        client = Client(url)
        self.addCleanup(client.connection.close)
        return client

    def serve(self, *flags: str, keys: str = TEST_KEYS, **environment: str) -> None:
        self.gateway = GatewayProcess(self.mock.url, *flags, keys=keys,
                                      environment=environment).__enter__()
        self.addCleanup(self.gateway.__exit__)
        self.client = self.client_of(self.gateway.url)

    def serve_table(self) -> None:
        """Serves "abc" as a hashed table of four domains."""
        self.serve("--create-tables", "4", *QUICK)
        self.ok(self.call("CreateDomain"))

    def fill(self, count: int, pairs_of: Callable[[int], List[Tuple[str, ...]]]) -> None:
        """Puts the items 0000, 0001 and so on, in batches of 25."""
        for start in range(0, count, 25):
            items = [(f"{n:04}", pairs_of(n)) for n in range(start, start + 25)]
            self.ok(self.call("BatchPutAttributes", batch(*items)))

    def next_id(self) -> str:
        (name, value), = self.get("sdbshard:next-id")
        self.assertEqual(name, "id")
        return value

    def connection(self) -> socket.socket:
        line = self.client.raw_socket()
        self.addCleanup(line.close)
        return line

    def tool(self, *arguments: str) -> str:
        command = [f"{os.environ['SDBS_BIN_DIR']}/sdbshard", "--endpoint", self.mock.url]
        return subprocess.run([*command, *arguments], env=gateway_environment(), check=True,
                              capture_output=True, text=True, timeout=PATIENCE_S).stdout

    def script(self, kind: str, **fields: object) -> None:
        self.mock.control("POST", "script", {"kind": kind, **fields})

    def listed(self, reply: Reply) -> List[str]:
        return [name.text or "" for name in self.ok(reply).all("DomainName")]
