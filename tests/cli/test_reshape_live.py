"""Whole migrations over HTTP, beside writers, with boto3 as the other party."""

import itertools
import threading
import unittest

from botocore.exceptions import ClientError

from tool_case import SHORT_LEASE, Mock, ServerCase, side_by_side

load_tests = side_by_side


def read_domain(sdb, domain):
    pages = sdb.get_paginator("select").paginate(SelectExpression=f"select * from `{domain}`",
                                                 ConsistentRead=True)
    return {item["Name"]: {pair["Name"]: [pair["Value"]] for pair in item["Attributes"]}
            for page in pages for item in page.get("Items", [])}


class Writers:
    """Threads that each call `write(thread, count)` until the block ends."""

    def __init__(self, write, count):
        self.stop = threading.Event()
        self.failures = []
        self.threads = [threading.Thread(target=self.work, args=(write, n)) for n in range(count)]

    def work(self, write, thread):
        try:
            for count in itertools.takewhile(lambda _: not self.stop.wait(0.02), range(10_000)):
                write(thread, count)
        except Exception as failure:
            self.failures.append(failure)

    def __enter__(self):
        for thread in self.threads:
            thread.start()

    def __exit__(self, *exception):
        self.stop.set()
        for thread in self.threads:
            thread.join()
        assert not self.failures, self.failures


class Live(ServerCase):
    domain_bytes = 300_000

    def fill_until_refused(self):
        sdb = self.mock.boto3_client()
        sdb.create_domain(DomainName="people")
        with self.assertRaisesRegex(ClientError, "NumberDomainBytesExceeded"):
            for first in range(0, 100_000, 25):
                sdb.batch_put_attributes(DomainName="people", Items=[
                    {"Name": f"josé.{n}+x@example.org",
                     "Attributes": [{"Name": "visits", "Value": f"{0:040}"}]}
                    for n in range(first, first + 25)])
        self.tool("adopt", "t", "--hash", "--from", "people", *SHORT_LEASE)
        return sdb

    def test_a_full_domain_goes_to_8_and_then_2_under_writers(self):
        sdb = self.fill_until_refused()
        expected = read_domain(sdb, "people")
        original = set(expected)
        names = sorted(expected)
        writes = []

        # The domain is full, so until the switch a write must not make it grow.
        def write(thread, count):
            name = names[(4 * count + thread) % len(names)]
            self.tool("put", "t", name, f"visits={count + 1:040}")
            expected[name] = {"visits": [f"{count + 1:040}"]}
            writes.append(name)

        def add_and_delete(thread, count):
            name = f"new.{thread}.{count}@example.org"
            self.tool("put", "t", name, "visits=1")
            expected[name] = {"visits": ["1"]}
            if count % 3 == 0:
                self.tool("delete", "t", name)
                del expected[name]
            write(thread, count + 1000)

        with Writers(write, 4):
            self.tool("reshard", "t", "--domains", "8")
        self.assertEqual(len(self.status("t")["domains"]), 8)
        left_behind = read_domain(sdb, "people")
        with Writers(add_and_delete, 4):
            self.tool("reshard", "t", "--domains", "2")

        self.assertGreater(len(writes), 100)
        self.assertEqual(self.items("t"), expected)
        domains = [domain["name"] for domain in self.status("t")["domains"]]
        self.assertEqual(sorted(self.mock.domains()), sorted(["people", "sdbshard", *domains]))
        self.assertEqual({**read_domain(sdb, domains[0]), **read_domain(sdb, domains[1])}, expected)
        self.assertEqual(read_domain(sdb, "people"), left_behind)
        self.assertEqual(set(left_behind), original)
        self.assertEqual(self.tool("verify", "t"), "")
        print(f"\n{len(original)} items adopted, {len(writes)} updates, {len(expected)} at the end")

    def test_a_writer_that_goes_straight_to_the_source_makes_it_abort(self):
        sdb = self.fill_until_refused()
        names = sorted(read_domain(sdb, "people"))
        written = {}

        def write(thread, count):
            name = names[count % len(names)]
            sdb.put_attributes(DomainName="people", ItemName=name, Attributes=[
                {"Name": "visits", "Value": f"{count + 1:040}", "Replace": True}])
            written[name] = {"visits": [f"{count + 1:040}"]}

        with Writers(write, 1):
            self.fails(["reshard", "t", "--domains", "8"], "was aborted", '@example.org" of domain',
                       "does not go through this library")
        items = self.items("t")
        self.assertEqual({name: items[name] for name in written}, written)
        self.assertEqual(sorted(self.mock.domains()), ["people", "sdbshard"])
        print(f"\nall {len(written)} of the outsider's items are there")

    def test_a_table_moves_whole_to_a_second_mock(self):
        far = Mock().__enter__()
        self.addCleanup(far.__exit__)
        self.env["AWS_CONFIG_FILE"] = str(self.folder / self.write("config", (
            f"[profile far]\nendpoint_url = {far.url}\n"
            "aws_access_key_id = test\naws_secret_access_key = test\n")))
        self.create("t", "--domains", "3")
        rows = "".join(f"{n}\n" for n in range(500))
        self.tool("import", "t", self.write("in.csv", "a\n" + rows))
        self.tool("rotate", "t", "B")
        expected = self.items("t")

        def insert(thread, count):
            expected[self.insert("t", f"a={thread}.{count}")] = {"a": [f"{thread}.{count}"]}

        with Writers(insert, 2):
            self.tool("move", "t", "--to", "far")
        self.assertEqual(self.mock.domains(), ["sdbshard"])
        self.assertEqual(self.items("t"), expected)
        self.assertEqual(sum(len(read_domain(far.boto3_client(), domain))
                             for domain in far.domains()), len(expected))


if __name__ == "__main__":
    unittest.main()
