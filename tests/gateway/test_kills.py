"""No acknowledged write is lost, through faults, a reshard and `kill -9` of each gateway."""

import contextlib
import json
import os
import random
import subprocess
import time
import unittest
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from botocore.exceptions import BotoCoreError, ClientError, ConnectionClosedError

from gateway_process import GatewayProcess, gateway_environment
from mock_process import MockProcess

TABLE = "people"
WRITERS = 16
PATIENCE_S = 300
FAULTS = {"drop-reply": 0.015, "late": 0.025, "503": 0.05}


def pairs(value):
    return [{"Name": "v", "Value": value, "Replace": True}]


class Item:
    """What its one writer was told. None stands for an absent item."""

    def __init__(self, name):
        self.name = name
        self.acknowledged = None
        self.in_doubt = set()  # such a write may apply even after a later one

    def may_hold(self, value):
        return value == self.acknowledged or value in self.in_doubt


class Writer:
    """Most items get few writes, so that a later one seldom hides a loss."""

    def __init__(self, number, clients):
        self.number = number
        self.clients = clients
        self.random = random.Random(number)
        self.items = []
        self.acknowledged = Counter()  # by kind of write
        self.acknowledged_by = Counter()  # by client
        self.cut_off = 0

    def new_item(self):
        self.items.append(Item(f"{self.number}.{len(self.items)}"))
        return self.items[-1]

    def old_items(self, most):
        """The latest are those that a late attempt could still reach."""
        choice = self.items[-most:] if self.random.random() < 0.3 else self.items
        return self.random.sample(choice, min(most, len(choice)))

    def send(self, kind, items, value, action, **params):
        client = self.random.choice(self.clients)
        try:
            getattr(client, action)(DomainName=TABLE, **params)
        except ClientError as error:
            code = error.response["Error"]["Code"]
            if code in ("ConditionalCheckFailed", "AttributeDoesNotExist"):
                assert items[0].in_doubt, f"{items[0].name} has lost {items[0].acknowledged}"
                return
            if code == "ServiceUnavailable":
                return
            if code != "InternalError":
                raise
        except BotoCoreError as error:
            self.cut_off += isinstance(error, ConnectionClosedError)
        else:
            self.acknowledged[kind] += 1
            self.acknowledged_by[client] += 1
            for item in items:
                item.acknowledged = value
            return
        for item in items:
            item.in_doubt.add(value)

    def put_to(self, item, value):
        self.send("put", [item], value, "put_attributes", ItemName=item.name,
                  Attributes=pairs(value))

    def put(self, value):
        self.put_to(self.random.choice(self.items), value)

    def put_twice(self, value):
        """A late attempt at the first must not undo the second, if both are acknowledged."""
        item = self.new_item()
        self.put_to(item, f"{value} at first")
        self.put_to(item, value)

    def put_if_unchanged(self, value):
        item, = self.old_items(1)
        expected = {"Value": item.acknowledged} if item.acknowledged else {"Exists": False}
        self.send("conditional put", [item], value, "put_attributes", ItemName=item.name,
                  Attributes=pairs(value), Expected={"Name": "v", **expected})

    def delete(self, value):
        item, = self.old_items(1)
        self.send("delete", [item], None, "delete_attributes", ItemName=item.name)

    def batch_put(self, value):
        items = [*self.old_items(2), self.new_item(), self.new_item()]
        self.send("batch put", items, value, "batch_put_attributes",
                  Items=[{"Name": item.name, "Attributes": pairs(value)} for item in items])

    def batch_delete(self, value):
        items = self.old_items(3)
        self.send("batch delete", items, None, "batch_delete_attributes",
                  Items=[{"Name": item.name} for item in items])

    def run(self, stop):
        weights = {self.put: 3, self.put_twice: 10, self.put_if_unchanged: 2, self.delete: 2,
                   self.batch_put: 2, self.batch_delete: 1}
        self.new_item()
        for count in range(20 * PATIENCE_S):
            if stop.wait(0.05):
                break
            write, = self.random.choices(list(weights), weights.values())
            write(f"{self.number}:{count}")


class KillsTest(unittest.TestCase):
    def setUp(self):
        self.stack = contextlib.ExitStack()
        self.addCleanup(self.stack.close)
        self.mock = self.stack.enter_context(MockProcess())
        self.tool("create", TABLE, "--hash", "--domains", "2", "--lease-ms", "2000",
                  "--margin-ms", "500")
        self.gateways = [self.start_gateway(), self.start_gateway()]
        self.clients = [gateway.boto3_client() for gateway in self.gateways]
        self.writers = [Writer(number, self.clients) for number in range(WRITERS)]

    def command(self, *arguments):
        return [f"{os.environ['SDBS_BIN_DIR']}/sdbshard", "--endpoint", self.mock.url, *arguments]

    def tool(self, *arguments):
        return subprocess.run(self.command(*arguments), env=gateway_environment(), check=True,
                              stdout=subprocess.PIPE, text=True, timeout=PATIENCE_S).stdout

    def start_gateway(self):
        return self.stack.enter_context(GatewayProcess(self.mock.url))

    def set_weather(self, is_bad):
        self.mock.control("POST", "settings", {
            "write-rate": 25 * is_bad, "latency-ms": 10 * is_bad, "late-ms": 1000,
            "fault": [f"{kind}={chance * is_bad}" for kind, chance in FAULTS.items()]})

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            for future in self.futures:
                if future.done():
                    future.result()
            self.assertLess(time.monotonic(), deadline, f"waited in vain for {what}")
            time.sleep(0.1)

    def wait_for_writes(self, index, count):
        def acknowledged():
            return sum(writer.acknowledged_by[self.clients[index]] for writer in self.writers)

        wanted = acknowledged() + count
        self.wait_until(lambda: acknowledged() >= wanted, f"writes through gateway {index}")

    def writes_logged(self):
        return [request for request in self.mock.control("GET", "log")["requests"]
                if request["action"].endswith(("PutAttributes", "DeleteAttributes"))]

    def has_journal_entries(self):
        return any(request["domain"].endswith(".log") for request in self.writes_logged())

    def kill_and_restart(self, index):
        self.gateways[index].kill()
        self.gateways[index] = self.start_gateway()
        self.clients[index] = self.gateways[index].boto3_client()

    def reshard_with_kills(self):
        reshard = self.stack.enter_context(subprocess.Popen(
            self.command("reshard", TABLE, "--domains", "4", "--replay-ms", "10000"),
            env=gateway_environment(), stdout=subprocess.DEVNULL))
        self.stack.callback(reshard.kill)
        self.wait_until(lambda: self.has_journal_entries() or reshard.poll() is not None,
                        "the copy")
        self.kill_and_restart(0)
        self.wait_for_writes(0, 10)
        self.assertIsNone(reshard.poll(), "the reshard must outlast the kills")
        self.kill_and_restart(1)
        self.assertEqual(reshard.wait(PATIENCE_S), 0)

    def assert_trouble_met_the_writes(self):
        writes = self.writes_logged()
        sources = (f"{TABLE}_A", f"{TABLE}_B")
        at_sources = [request for request in writes if request["domain"] in sources]
        self.assertLessEqual(set(FAULTS), {request.get("fault") for request in at_sources})
        self.assertTrue(any(request["http_status"] == 503 and not request.get("fault")
                            for request in at_sources), "the write rate was never reached")
        self.assertTrue(self.has_journal_entries())
        self.assertGreater(sum(writer.cut_off for writer in self.writers), 0)
        self.assertEqual(len(sum((writer.acknowledged for writer in self.writers), Counter())), 5)

    def read_domains(self):
        """Straight from the mock, so that the library is no witness for itself."""
        domains = json.loads(self.tool("status", TABLE, "--json"))["domains"]
        self.assertEqual(len(domains), 4)
        sdb = self.stack.enter_context(contextlib.closing(self.mock.boto3_client()))
        select = sdb.get_paginator("select")
        rows = [(item["Name"], pair["Value"])
                for domain in domains
                for page in select.paginate(SelectExpression=f"select * from `{domain['name']}`",
                                            ConsistentRead=True)
                for item in page.get("Items", []) for pair in item["Attributes"]]
        self.assertEqual(len(dict(rows)), len(rows))
        return dict(rows)

    def test_no_acknowledged_write_is_lost(self):
        stop = Event()
        self.set_weather(is_bad=True)
        with ThreadPoolExecutor(WRITERS) as threads:
            self.futures = [threads.submit(writer.run, stop) for writer in self.writers]
            try:
                self.wait_for_writes(0, 150)
                self.reshard_with_kills()
                for index in range(len(self.gateways)):
                    self.wait_for_writes(index, 50)
            finally:
                stop.set()
        for future in self.futures:
            future.result()
        self.set_weather(is_bad=False)
        self.wait_until(lambda: all(request["late_status"] for request in self.writes_logged()
                                    if request.get("fault") == "late"), "late requests")

        self.assert_trouble_met_the_writes()
        stored = self.read_domains()
        items = [item for writer in self.writers for item in writer.items]
        self.assertEqual([(item.name, item.acknowledged, stored.get(item.name)) for item in items
                          if not item.may_hold(stored.get(item.name))], [])
        self.assertLessEqual(set(stored), {item.name for item in items})
        self.assertEqual(self.tool("verify", TABLE), "")

        certain = sum(not item.in_doubt for item in items)
        self.assertGreater(certain, len(items) // 3)
        writes = sum(sum(writer.acknowledged.values()) for writer in self.writers)
        print(f"\n{writes} writes acknowledged, to {len(items)} items; {certain} never in doubt")


if __name__ == "__main__":
    unittest.main()
