"""Tables as release 0.1 stored them open, and items are read and written in the right domains.

Every later release must pass: add samples to layouts/, but never edit one. A sample has

  catalog   the catalog's items;
  domains   the IDs that each domain owns, where eu/NAME is a domain at the location eu;
  copies    the IDs that a domain holds during a split without owning them.
"""

import contextlib
import json
import tempfile
import unittest
from pathlib import Path

from mock_process import MockProcess
from project import BUILD, run

SAMPLES = Path(__file__).parent / "layouts"


class Layouts(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        home, europe = stack.enter_context(MockProcess()), stack.enter_context(MockProcess())
        self.clients = {location: stack.enter_context(contextlib.closing(mock.boto3_client()))
                        for location, mock in (("", home), ("eu", europe))}
        config = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "config"
        config.write_text(f"[profile eu]\nendpoint_url = {europe.url}\n"
                          "aws_access_key_id = test\naws_secret_access_key = test\n")
        self.env = {"AWS_ENDPOINT_URL_SIMPLEDB": home.url, "AWS_CONFIG_FILE": str(config)}

    def tool(self, command, *arguments):
        return run(BUILD / "bin/sdbshard", command, "t", *arguments, env=self.env)

    def store(self, place, items):
        location, _, domain = place.rpartition("/")
        self.clients[location].create_domain(DomainName=domain)
        for name, attributes in items.items():
            pairs = [{"Name": key, "Value": value}
                     for key, values in attributes.items() for value in values]
            self.clients[location].put_attributes(DomainName=domain, ItemName=name,
                                                  Attributes=pairs)

    def stored(self, place, name):
        location, _, domain = place.rpartition("/")
        reply = self.clients[location].get_attributes(DomainName=domain, ItemName=name)
        return {pair["Name"]: pair["Value"] for pair in reply.get("Attributes", [])}

    def open_sample(self, name, has_every_domain=True):
        """Loads a sample with boto3, marking each item with its place, and reads it back."""
        sample = json.loads((SAMPLES / f"{name}.json").read_text(encoding="utf-8"))
        self.store("sdbshard", sample["catalog"])
        for place, ids in (*sample["domains"].items(), *sample.get("copies", {}).items()):
            self.store(place, {item_id: {"place": [place]} for item_id in ids})

        owned = sorted((item_id, place)
                       for place, ids in sample["domains"].items() for item_id in ids)
        items = [{"id": item_id, "attributes": {"place": [place]}} for item_id, place in owned]
        self.assertEqual([json.loads(self.tool("get", item["id"])) for item in items], items)
        if has_every_domain:
            self.assertEqual(list(map(json.loads, self.tool("export").splitlines())), items)

    def test_tagged_after_a_rotation_growth_and_a_split(self):
        self.open_sample("format_1_tagged")
        self.assertEqual(self.tool("insert", "a=new"), "12A\n")
        self.assertEqual(self.stored("t_A", "12A"), {"a": "new"})

    def test_own_ids_and_an_active_list_in_pieces(self):
        self.open_sample("format_1_tagged_wide", has_every_domain=False)
        self.assertEqual(self.tool("insert", "a=new", "--id", "703"), "703MF\n")
        self.assertEqual(self.stored("t_MF", "703MF"), {"a": "new"})

    def test_hashed_with_locations(self):
        self.open_sample("format_1_hashed")
        self.tool("put", "10", "a=new")  # its MD5 ends in 000
        self.assertEqual(self.stored("t_A", "10"), {"a": "new"})

    def test_hashed_by_after_two_splits(self):
        self.open_sample("format_1_hashed_by")
        self.assertEqual(self.tool("insert", "user_id=12"), "10@12\n")  # its MD5 ends in 000
        self.assertEqual(self.stored("t_A", "10@12"), {"user_id": "12"})

    def test_a_split_that_is_copying(self):
        self.open_sample("format_1_split_copying")
        self.tool("put", "7", "a=new")  # its MD5 ends in 1
        self.assertEqual(self.stored("t_A", "7"), {"a": "new"})
        self.assertEqual(self.stored("t_A.3.log", "7"), {"round": "2"})

    def test_a_split_that_has_switched(self):
        self.open_sample("format_1_split_switched")
        self.tool("put", "7", "a=new")
        self.assertEqual(self.stored("t_A.3", "7"), {"a": "new"})
        self.assertEqual(self.stored("t_A", "7"), {})


if __name__ == "__main__":
    unittest.main()
