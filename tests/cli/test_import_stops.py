"""An import that stops early accounts for every row."""

import re
import signal
import unittest

from tool_case import ServerCase

ACCOUNT = re.compile(r"^sdbshard: (stored|not stored|may have been stored): "
                     r"rows? (\d+)(?:-(\d+))? \(.*\)(?: as (\w+))?$", re.M)


def numbered_rows(count):
    return "row\n" + "".join(f"{n}\n" for n in range(1, count + 1))


def read_account(report):
    """Each row's outcome and any ID, in row order, having checked that no row is skipped."""
    rows = []
    for outcome, first, last, item_id in ACCOUNT.findall(report):
        assert int(first) == len(rows) + 1, report
        rows += [(outcome, item_id)] * (int(last or first) - int(first) + 1)
    return rows


class ImportStops(ServerCase):
    domain_bytes = 250_000
    max_domains = 4

    def setUp(self):
        super().setUp()
        self.create("t", "--domains", "3")

    def check_account(self, out, err):
        """Holds the report and the printed IDs against the table, and returns the outcomes."""
        ids, account = out.splitlines(), read_account(err)
        self.assertEqual([bool(item_id) for item_id in ids],
                         [outcome == "stored" for outcome, _ in account])
        self.assertEqual(self.items("t"), {
            item_id or maybe_id: {"row": [str(row)]}
            for row, (item_id, (outcome, maybe_id)) in enumerate(zip(ids, account), 1)
            if outcome != "not stored"})
        return {outcome for outcome, _ in account}

    def rest(self, err):
        return self.folder / re.search(r"to go on, import (\S+) with the same flags", err)[1]

    def stored_rows(self):
        return sorted(int(item["row"][0]) for item in self.items("t").values())

    def import_rows(self, count, *flags):
        name = self.write("in.csv", numbered_rows(count))
        return self.run_tool("import", "t", name, "--print-ids", *flags, code=1)

    def test_a_bad_row(self):
        name = self.write("in.csv", 'row,b\n1,x\n\n2,"y\nz"\n3\n4,x\n')
        out, err = self.run_tool("import", "t", name, "--print-ids", code=1)
        self.assertIn("in.csv, line 6: ", err)
        self.assertEqual(err.splitlines()[1:3], ["sdbshard: stored: rows 1-2 (lines 2-5)",
                                                 "sdbshard: not stored: any row after line 5"])
        self.assertEqual(self.rest(err).read_text(), "row,b\n3\n4,x\n")
        first, second = out.split()
        self.assertEqual(self.items("t"), {first: {"row": ["1"], "b": ["x"]},
                                           second: {"row": ["2"], "b": ["y\nz"]}})

    def test_the_rest_of_a_pipe_is_read_by_the_same_flags(self):
        flags = ("--skip-lines", "1", "--encoding", "UTF-16")
        text = "Título\r\nrow;b\r\n1;é\r\n2\r\n" + f"3;{'ñ' * 500}\r\n" * 200
        _, err = self.run_tool("import", "t", "-", *flags, stdin=text.encode("utf-16"), code=1)
        rest = self.rest(err)
        self.assertEqual(rest.read_bytes().decode("utf-16"), text.replace("1;é\r\n", ""))
        self.tool("import", "t", rest.name, *flags, "--ragged")
        self.assertEqual(self.stored_rows(), [1, 2] + [3] * 200)

    def test_bytes_that_cannot_be_decoded_stay_in_the_rest(self):
        self.write("in.jsonl", b'{"row":1}\n{"row":2,"b":"\xe9\x81"}\n{"row":3}')
        for number, flags in enumerate(((), ("--encoding", "cp1252")), 1):
            _, err = self.run_tool("import", "t", "in.jsonl", *flags, code=1)
            self.assertEqual(self.rest(err).name, f"t.rest-{number}.jsonl")
            self.assertEqual(self.rest(err).read_bytes(), b'{"row":2,"b":"\xe9\x81"}\n{"row":3}')

    def test_the_rest_keeps_the_byte_order(self):
        def encoded(text):
            return text.encode("utf-16-be", "surrogatepass")

        self.write("in.csv", encoded("\ufeffrow\n1\n2\ud83d\n3\n"))
        _, err = self.run_tool("import", "t", "in.csv", "--encoding", "UTF-16", code=1)
        self.assertEqual(self.rest(err).read_bytes(), encoded("\ufeffrow\n2\ud83d\n3\n"))

    def test_a_file_of_which_nothing_was_stored_is_its_own_rest(self):
        self.fails(["import", "t", self.write("in.csv", "row,b\n1\n2,x\n")], "nothing was stored")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["in.csv"])

    def test_refused_writes_stop_it_and_never_shift_the_ids(self):
        self.fill_domain("t_B")  # the other two fill up later, and no fourth can be made
        out, err = self.import_rows(60_000)
        self.assertEqual(self.check_account(out, err), {"stored", "not stored"})
        self.assertIn("NumberDomainsExceeded", err)
        header, *left = self.rest(err).read_text().split()
        self.assertEqual(header, "row")
        self.assertEqual(sorted(self.stored_rows() + list(map(int, left))), list(range(1, 60_001)))
        self.assertIn(f"not stored: any row after line {len(out.splitlines()) + 1}\n", err)

    def test_lost_replies_are_reported_with_their_ids(self):
        with self.fault("drop-reply", "t_B") as hurry:
            out, err = self.import_rows(30, *hurry)
        self.assertEqual(self.check_account(out, err), {"stored", "may have been stored"})
        self.assertNotIn("not stored", err)
        self.assertIn("add any --endpoint, --region, --profile or --catalog", err)

        lost = re.search(r"may have been stored: .* as (\w+)", err)[1]
        self.tool("delete", "t", lost)  # as if that write had never arrived
        self.tool(*re.search(r"run: sdbshard (.*)", err)[1].split())
        self.assertEqual(self.stored_rows(), list(range(1, 31)))
        self.fails(["import", "t", "in.csv", "--keep-ids"], "line 2", "such as export writes")

    def test_a_signal_while_it_waits_for_the_rest_of_a_row(self):
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(signal_number):
                process = self.start("import", "t", "-", "--print-ids")
                process.stdin.write(b"row\n1\n2\nhalf a r")
                process.stdin.flush()
                ids = [process.stdout.readline().decode().strip() for _ in range(2)]
                process.send_signal(signal_number)
                self.assertEqual(process.wait(), 1)
                err = process.stderr.read().decode()
                self.assertEqual(self.rest(err).read_text(), "row\nhalf a r")
                self.assertIn("that its last row is whole", err)
                self.assertEqual(err.splitlines()[:3], [
                    "sdbshard: interrupted; finishing the writes under way",
                    "sdbshard: stored: rows 1-2 (lines 2-3)",
                    "sdbshard: not stored: any row after line 3"])
                self.assertEqual([self.get("t", item_id) for item_id in ids],
                                 [{"row": ["1"]}, {"row": ["2"]}])
        self.assertEqual(len(self.items("t")), 4)

    def test_ctrl_c_with_writes_under_way(self):
        name = self.write("in.csv", numbered_rows(500_000))
        process = self.start("import", "t", str(self.folder / name), "--print-ids")
        process.stdout.peek()
        process.send_signal(signal.SIGINT)
        out, err = process.stdout.read().decode(), process.stderr.read().decode()
        self.assertEqual(process.wait(), 1)
        self.assertEqual(self.check_account(out, err), {"stored"})
        self.assertEqual(self.rest(err).read_text().split(),
                         ["row", *map(str, range(len(out.split()) + 1, 500_001))])
        self.assertIn(f"not stored: any row after line {len(out.splitlines()) + 1}\n", err)

    def test_a_closed_stream_is_a_failure(self):
        self.fails(["import", "t", "-"], "cannot read standard input", closed=0)
        self.fails(["import", "t", "-", "--print-ids"], "cannot write to standard output",
                   stdin=b"row\n1\n", closed=1)

    def test_ids_that_cannot_be_printed_stop_it(self):
        name = self.write("in.csv", numbered_rows(500_000))
        process = self.start("import", "t", str(self.folder / name), "--print-ids")
        process.stdout.close()
        err = process.stderr.read().decode()
        self.assertEqual(process.wait(), 1)
        self.assertIn("cannot write to standard output: Broken pipe", err)
        self.assertIn("not stored: any row after line", err)
        self.assertEqual(len(read_account(err)), self.status("t")["items"])


if __name__ == "__main__":
    unittest.main()
