"""Whole splits through the tool. Each takes four leases, so there are few."""

import hashlib
import signal
import unittest

from tool_case import Mock, ServerCase, side_by_side

load_tests = side_by_side

ROWS = "id,text\n" + "".join(f"item {n},{n}\x01é\n" for n in range(400))


def moves(name):
    return hashlib.md5(name.encode()).digest()[-1] & 1


class Split(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--hash")
        self.tool("import", "t", self.write("a.csv", ROWS), "--id-column", "id")
        self.before = self.items("t")

    def start_until(self, phrase, *args):
        splitter = self.start("split", "t", *args)
        self.assertTrue(any(phrase in line.decode() for line in splitter.stderr), phrase)
        return splitter

    def assert_untouched(self):
        self.assertIsNone(self.status("t")["split"])
        self.assertEqual(self.mock.domains(), ["sdbshard", "t_A"])
        self.assertEqual(self.items("t"), self.before)

    def test_to_another_location_under_writes(self):
        far = Mock("--page-items", "7").__enter__()
        self.addCleanup(far.__exit__)
        self.env["AWS_CONFIG_FILE"] = str(self.folder / self.write("config", (
            f"[profile far]\nendpoint_url = {far.url}\n"
            "aws_access_key_id = test\naws_secret_access_key = test\n")))
        self.tool("put", "t", "1", *(f"{n}{'é' * 200}={'é' * 512}" for n in range(256)))
        self.before = self.items("t")
        _, changed, trimmed, deleted, *_ = filter(moves, self.before)

        splitter = self.start_until("copying items", "t_A", "--to", "far")
        rival = self.start("split", "t", "t_A")
        self.assertEqual(self.status("t")["split"]["destination"], "t_A.3")
        self.fails(["set", "t", "--capacity", "5"], "being split")
        self.tool("put", "t", changed, "text=2", "--add")
        self.tool("delete", "t", trimmed, "text")
        self.tool("delete", "t", deleted)
        self.assertEqual(rival.wait(), 1)
        self.assertIn("another process is splitting t_A", rival.stderr.read().decode())
        self.assertEqual(splitter.wait(), 0, splitter.stderr.read())

        self.before[changed]["text"] = sorted(self.before[changed]["text"] + ["2"])
        del self.before[trimmed]["text"], self.before[deleted]
        self.assertEqual(self.items("t"), self.before)
        moved = sum(map(moves, self.before))
        domains = self.status("t")["domains"]
        self.assertEqual(
            [(d["name"], d["location"], d["bits"], d["items"]) for d in domains],
            [("t_A", "", "0", 400 - moved), ("t_A.3", "far", "1", moved)])
        self.assertEqual(far.domains(), ["t_A.3"])
        self.assertEqual(self.tool("verify", "t"), "")

    def test_ctrl_c_aborts(self):
        splitter = self.start_until("round 1", "A")
        splitter.send_signal(signal.SIGINT)
        self.assertEqual(splitter.wait(), 1)
        self.assertIn("was aborted, and no item has moved", splitter.stderr.read().decode())
        self.assert_untouched()

    def test_abort_clears_a_dead_one(self):
        splitter = self.start_until("round 1", "t_A")
        splitter.kill()
        self.assertEqual(self.status("t")["split"]["phase"], "copying")
        self.tool("split", "t", "--abort")
        self.assert_untouched()
        self.tool("split", "t", "--abort")

    def test_a_full_destination_aborts(self):
        self.mock.control("POST", "settings", {"domain-bytes": 1000})
        self.fails(["split", "t", "t_A"], "no item has moved", "NumberDomainBytesExceeded")
        self.assert_untouched()

    def test_a_lax_service_has_its_grace_recorded(self):
        self.mock.control("POST", "settings", {"expires-tolerance-ms": 10**9})
        self.fails(["split", "t", "t_A"], "no margin can")
        self.assert_untouched()

        self.mock.control("POST", "settings", {"expires-tolerance-ms": 400})
        self.assertIn("clients of release 0.1 will refuse it",
                      self.run_tool("split", "t", "t_A")[1])
        self.tool("verify", "t")

    def test_a_strangers_domain_is_not_taken(self):
        sdb = self.mock.boto3_client()
        sdb.create_domain(DomainName="t_A.3")
        sdb.put_attributes(DomainName="t_A.3", ItemName="i",
                           Attributes=[{"Name": "a", "Value": ""}])
        self.fails(["split", "t", "t_A"], "t_A.3 holds items")
        self.fails(["adopt", "t", "--catalog", "new", "--active", "A", "--own-ids"], "from a split")
        self.assertEqual(sdb.domain_metadata(DomainName="t_A.3")["ItemCount"], 1)

    def test_mistakes(self):
        self.fails(["split", "t", "t_B"], 'no domain "t_B"')
        self.fails(["split", "t", "t_A", "--to", "nowhere"], "location nowhere")
        self.fails(["split", "t"], "--abort", code=2)
        self.fails(["split", "t", "t_A", "--abort"], "--abort", code=2)
        self.assert_untouched()


if __name__ == "__main__":
    unittest.main()
