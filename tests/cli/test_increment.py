"""increment, and a put that needs its item to exist."""

import unittest

from tool_case import ServerCase, side_by_side

load_tests = side_by_side


class Increment(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--hash")
        self.tool("put", "t", "k", "name=Ada")

    def add(self, *args):
        return self.tool("increment", "t", "k", *args)

    def test_it_prints_each_new_value(self):
        self.assertEqual([self.add("n", *by) for by in ([], ["10"], ["-20"], ["+2"], ["0"])],
                         ["1\n", "11\n", "-9\n", "-7\n", "-7\n"])
        self.assertEqual(self.items("t"), {"k": {"name": ["Ada"], "n": ["-7"]}})

    def test_the_whole_range_and_no_more(self):
        self.assertEqual(self.add("n", str(-2**63)), f"{-2**63}\n")
        self.fails(["increment", "t", "k", "n", "-1"], "overflow")
        self.fails(["increment", "t", "k", "name"], "Ada")

    def test_the_encoded_form_sorts(self):
        self.assertEqual(self.add("nine", "9", "--encoded"), "9\n")
        self.assertEqual(self.add("ten", "10", "--encoded"), "10\n")
        item = self.get("t", "k")
        self.assertLess(item["nine"], item["ten"])

    def test_a_lost_reply_counts_once(self):
        self.add("n")
        self.mock.control("POST", "script", {"kind": "drop-reply", "action": "PutAttributes"})
        self.assertEqual(self.add("n"), "2\n")
        self.assertEqual(self.get("t", "k", "n"), {"n": ["2"]})

    def test_rivals_each_get_a_value_of_their_own(self):
        rivals = [self.start("increment", "t", "k", "n") for _ in range(5)]
        self.assertEqual(sorted(int(rival.communicate()[0]) for rival in rivals), [1, 2, 3, 4, 5])

    def test_a_lost_result_is_still_told(self):
        with open("/dev/full", "wb") as full:
            self.fails(["increment", "t", "k", "n"], "was applied, and made it 1", stdout=full)

    def test_an_import_leaves_out_the_version_of_a_dump(self):
        rows = self.write("dump.csv", "id,sdbshard:version,n\nk,stale,41\n")
        self.tool("import", "t", rows, "--id-column", "id")
        self.assertEqual(self.add("n"), "42\n")

    def test_if_exists_creates_nothing(self):
        self.fails(["increment", "t", "absent", "n", "--if-exists"], "absent")
        self.fails(["put", "t", "absent", "a=1", "--if-exists"], "absent")
        self.tool("put", "t", "k", "name=Eva", "--if-exists")
        self.assertEqual(self.tool("increment", "t", "new", "n"), "1\n")
        self.assertEqual(self.items("t"), {"k": {"name": ["Eva"]}, "new": {"n": ["1"]}})


if __name__ == "__main__":
    unittest.main()
