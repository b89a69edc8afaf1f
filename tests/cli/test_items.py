"""insert, get, put and delete."""

import unittest

from tool_case import ServerCase


class Items(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t")

    def test_pairs(self):
        item = self.insert("t", "sum=1+1=2", "empty=", "tag=b", "tag=a", "--", "--odd=-1")
        self.assertEqual(self.get("t", item),
                         {"sum": ["1+1=2"], "empty": [""], "tag": ["a", "b"], "--odd": ["-1"]})

    def test_get_some_names(self):
        item = self.insert("t", "a=1", "b=2", "c=3")
        self.assertEqual(self.get("t", item, "a", "c", "z"), {"a": ["1"], "c": ["3"]})

    def test_put_replaces_or_adds(self):
        item = self.insert("t", "a=1", "b=1", "c=1")
        self.assertEqual(self.tool("put", "t", item, "a=2", "a=3"), "")
        self.tool("put", "t", item, "--add", "b=2")
        self.assertEqual(self.get("t", item), {"a": ["2", "3"], "b": ["1", "2"], "c": ["1"]})

    def test_put_conditions(self):
        item = self.insert("t", "v=1")
        self.fails(["put", "t", item, "lost=1", "--if", "v=0"], "condition")
        self.fails(["put", "t", item, "lost=1", "--if-absent", "v"], "condition")
        self.tool("put", "t", item, "v=2", "--if", "v=1")
        self.tool("put", "t", item, "w=1", "--if-absent", "w")
        self.assertEqual(self.get("t", item), {"v": ["2"], "w": ["1"]})

    def test_delete_values_names_and_items(self):
        item = self.insert("t", "a=1", "a=2", "b=1", "b=2", "c=1")
        self.tool("delete", "t", item, "a=1", "b")
        self.assertEqual(self.get("t", item), {"a": ["2"], "c": ["1"]})
        self.tool("delete", "t", item)
        self.assertEqual(self.items("t"), {})

    def test_a_second_id_is_not_taken_for_a_name(self):
        self.create("hashed", "--hash")
        self.tool("put", "hashed", "one", "a=1", "three=1")
        self.tool("put", "hashed", "two", "a=1")
        self.tool("put", "hashed", "three", "a=1")
        for table, ids in (("t", [self.insert("t", "a=1") for _ in "12"]),
                           ("hashed", ["one", "two"])):
            before = self.items(table)
            self.fails(["delete", table, *ids, "a"], f'"{ids[1]}" is an ID', "one ID", code=2)
            self.fails(["delete", table, *ids, "--attributes"], "no attribute", code=0)
            self.assertEqual(self.items(table), before)
        self.tool("delete", "hashed", "one", "three")
        self.assertEqual(self.get("hashed", "one"), {"a": ["1"]})

    def test_deleting_nothing_is_a_warning(self):
        item = self.insert("t", "a=1")
        for args, phrase in (([item, "b"], 'no attribute "b"'), ([item, "a=2"], "no such value"),
                             (["9A"], "no item 9A")):
            self.fails(["delete", "t", *args], "warning", phrase, code=0)
        self.assertEqual(self.run_tool("delete", "t", item), ("", ""))

    def test_delete_conditions(self):
        item = self.insert("t", "v=1", "a=1")
        self.fails(["delete", "t", item, "--if", "v=0"], "condition")
        self.fails(["delete", "t", item, "v", "--if-absent", "a"], "condition")
        self.tool("delete", "t", item, "a", "--if-absent", "z")
        self.assertEqual(self.get("t", item), {"v": ["1"]})
        self.tool("delete", "t", item, "--if", "v=1")
        self.assertEqual(self.items("t"), {})

    def test_an_empty_value_never_deletes_the_whole_name(self):
        item = self.insert("t", "a=", "a=1")
        self.fails(["delete", "t", item, "a="], "empty value")
        self.assertEqual(self.get("t", item), {"a": ["", "1"]})

    def test_own_ids(self):
        self.create("own", "--own-ids", "--domains", "3")
        self.assertEqual(self.insert("own", "--id", "0", "a=1"), "0A")
        self.assertEqual(self.insert("own", "--id", str(2**64 - 2), "a=1"), f"{2**64 - 2}C")
        self.fails(["insert", "own", "a=1"], "give the item's number with --id")
        self.fails(["insert", "t", "--id", "1", "a=1"], "leave out --id")

    def test_an_uncertain_insert_names_the_id_that_completes_it(self):
        with self.fault("drop-request", "t_A") as hurry:
            self.fails(["insert", "t", "a=1", *hurry],
                       "may have been stored as 1A", '"sdbshard put t 1A"')
            self.fails(["put", "t", "1A", "a=1", *hurry], "may have been applied")
        self.tool("put", "t", "1A", "a=1")
        self.assertEqual(self.items("t"), {"1A": {"a": ["1"]}})

    def test_an_id_that_cannot_be_printed_is_not_lost(self):
        with open("/dev/full", "wb") as full:
            self.fails(["insert", "t", "a=1"], "No space", "was stored as 1A", stdout=full)


if __name__ == "__main__":
    unittest.main()
