"""Backup and restore. The samples are of stored formats, and must stay as they are."""

import hashlib
import json
import signal
import unittest

from tool_case import SAMPLES, ServerCase

TAGGED = (SAMPLES / "tagged.backup").read_text()
TAGGED_ITEMS = {
    "1B": {"language": ["en", "fr"], "name": ["María"]},
    "2C": {"a\0b": ["1", "2"], "empty": [""], "text": ["a\0b\x1b\r\n"]},
    "4B": {"name": ["Ada"]},
    "7E": {"name": ["late"]},
}
HEADER, FIRST, *_, END = TAGGED.splitlines(keepends=True)

# What is wrong, the file, and what the message must say.
REFUSED = [
    ("no end line", TAGGED.replace(END, ""), "cut short: it stops after 4 items"),
    ("half a line", TAGGED[:-20], "cut short"),
    ("only a header", HEADER, "cut short"),
    ("a line lost", TAGGED.replace(FIRST, ""), "should hold 4 items, but has 3"),
    ("two backups", TAGGED * 2, "line 7: the backup is damaged: more follows"),
    ("a broken line", TAGGED.replace(FIRST, FIRST[9:]), "line 2: the backup is damaged"),
    ("a number", TAGGED.replace('["Ada"]', "[1]"), "line 4: the backup is damaged"),
    ("newer", TAGGED.replace('"format":1', '"format":3'), "format 3, but this release"),
    ("an unknown field", TAGGED.replace('{"items"', '{"x":1,"items"'), "line 6"),
    ("no such kind", TAGGED.replace('"tagged"', '"round"'), '"kind" is "round"'),
    ("no such leaf", TAGGED.replace("B.3=1", "B.3=11"), '"branches" is "B.3=11"'),
    ("UTF-16", TAGGED.encode("utf-16"), "iconv -f UTF-16 -t UTF-8"),
    ("an export", FIRST, "sdbshard import"),
    ("empty", "", "does not start with a backup's header"),
]


def with_items(lines):
    """The tagged sample, with these items in place of its own."""
    end = END.replace('"items":4', f'"items":{len(lines)}')
    return HEADER + "".join(json.dumps(line) + "\n" for line in lines) + end


class Backup(ServerCase):
    def shape(self, table):
        status = self.status(table)
        for domain in status["domains"]:
            domain["name"] = domain["name"][len(table):]
        del status["name"], status["version"]
        return status

    def test_the_sample_comes_back_and_is_saved_alike(self):
        _, err = self.run_tool("restore", "users", self.write("b", TAGGED))
        self.assertEqual(err, "sdbshard: restored 4 items\n")
        self.assertEqual(self.items("users"), TAGGED_ITEMS)
        self.assertEqual(self.lines("backup", "users")[1:], TAGGED.split("\n")[1:-1])
        for item in ("1B", "4B"):
            moved = hashlib.md5(item.encode()).digest()[-1] & 1
            self.assertEqual(self.lines("locate", "users", item), ["users_B" + ".3" * moved])
        self.assertEqual(self.insert("users", "a=1"), "8A")
        self.assertEqual(self.tool("verify", "users"), "")

    def test_each_kind_of_table_through_a_pipe(self):
        rows = self.write("in.jsonl", "".join(
            json.dumps({"n": n, "user": f"u\x01{n % 7}", "v": ["", "\0é"]}) + "\n"
            for n in range(40)))
        own = ("--id-column", "n")
        for name, flags, ids in (("tagged", (), ()), ("own", ("--own-ids",), own),
                                 ("hashed", ("--hash",), own), ("by", ("--hash-by", "user"), ()),
                                 ("ownby", ("--hash-by", "user", "--own-ids"), own)):
            with self.subTest(name):
                self.create(name, "--domains", "2", "--capacity", "123456", *flags)
                self.tool("import", name, rows, *ids)
                if name in ("tagged", "own"):
                    self.tool("rotate", name, "A")
                self.tool("restore", name + "2", "-", stdin=self.tool("backup", name).encode())
                self.assertEqual(self.items(name + "2"), self.items(name))
                self.assertEqual(self.shape(name + "2"), self.shape(name))

    def test_an_empty_table(self):
        self.create("t")
        self.tool("restore", "u", self.write("b", self.tool("backup", "t")))
        self.assertEqual(self.insert("u", "a=1"), "1A")

    def test_writes_during_the_backup_cannot_collide_later(self):
        self.create("t")
        self.tool("import", "t", self.write("in.csv", "a\n" + f"{'x' * 1000}\n" * 300))
        saver = self.start("backup", "t")
        header = saver.stdout.readline()  # and the full pipe holds it up
        self.tool("rotate", "t", "A")
        late = self.insert("t", "a=late")
        self.write("b", header + saver.stdout.read())
        self.assertEqual((saver.wait(), json.loads(header)["active"]), (0, "A"))
        self.tool("restore", "u", "b")
        self.assertEqual(self.insert("u", "a=1"), f"{int(late[:-1]) + 1}B")

    def test_random_ids_stay_random(self):
        self.tool("create", "t", "--random-ids", "--domains", "2")
        first = self.insert("t", "a=1")
        saved = self.tool("backup", "t")
        self.assertEqual(json.loads(saved.splitlines()[0])["format"], 2)
        self.tool("restore", "u", self.write("b", saved))
        self.assertEqual(json.loads(self.tool("get", "u", first))["attributes"], {"a": ["1"]})
        self.assertRegex(self.insert("u", "a=2"), r"^\d{19}[AB]$")
        self.assertIn("Next number: random", self.tool("status", "u", "--text"))

    def test_auto_grow_stays_on(self):
        self.create("t")
        self.tool("set", "t", "--auto-grow", "16")
        self.tool("restore", "u", self.write("b", self.tool("backup", "t")))
        self.assertEqual(self.status("u")["auto_grow"], 16)

    def test_a_split_table_keeps_its_leaves(self):
        sample = str(SAMPLES / "hashed.backup")
        self.fails(["restore", "p", sample], "far", "--no-locations")
        self.tool("restore", "p", sample, "--no-locations")
        status = self.status("p")
        self.assertEqual(
            [(d["name"], d["bits"], d["location"], d["items"]) for d in status["domains"]],
            [("p_A", "00", "", 1), ("p_A.3", "10", "", 1), ("p_B", "01", "", 0),
             ("p_B.9", "11", "", 1)])
        self.assertEqual(status["version"], 10)  # the last split's, and the end of the restore

    def test_the_sample_of_format_2_leaves_its_adopted_domain_alone(self):
        self.mock.boto3_client().create_domain(DomainName="legacy")
        self.mock.control("DELETE", "log")
        self.tool("restore", "m", str(SAMPLES / "format_2.backup"))
        self.assertEqual([(d["name"], d["items"]) for d in self.status("m")["domains"]],
                         [("m_A.5-1", 1), ("m_A.4", 2)])
        self.assertEqual(json.loads(self.lines("backup", "m")[-1])["domains"],
                         "/00=*_A.5-1~,/10+/1=*_A.4")
        log = self.mock.control("GET", "log")["requests"]
        self.assertNotIn("legacy", {request["domain"] for request in log})

    def test_another_number_of_domains(self):
        sample = str(SAMPLES / "format_2.backup")
        self.fails(["restore", "m", sample, "--domains", "0"], "--domains", code=2)
        self.tool("restore", "m", sample, "--domains", "4")
        self.assertEqual([d["name"] for d in self.status("m")["domains"]],
                         ["m_A", "m_B", "m_C", "m_D"])
        self.assertEqual(json.loads(self.lines("backup", "m")[0])["format"], 1)
        self.tool("restore", "t", self.write("b", TAGGED), "--domains", "2")
        self.assertEqual(self.status("t")["active"], ["D", "E"])
        self.assertEqual(self.items("t"), TAGGED_ITEMS)

    def test_a_misplaced_twin_is_named_and_left_out(self):
        self.tool("restore", "t", self.write("b", TAGGED))
        self.mock.boto3_client().put_attributes(DomainName="t_A", ItemName="7E",
                                                Attributes=[{"Name": "name", "Value": "twin"}])
        saved, err = self.run_tool("backup", "t", code=1)
        self.assertEqual(saved.split("\n")[1:], TAGGED.split("\n")[1:])
        self.assertIn('left out: a second item named "7E"', err)
        self.assertIn("sdbshard verify t --repair", err)
        self.assertNotIn("incomplete", err)

    def test_twins_in_an_older_backup_are_not_mixed(self):
        twins = [{"id": "1A", "attributes": {name: ["1"]}} for name in "ab"]
        self.fails(["restore", "t", self.write("b", with_items(twins))], "two items of this ID")
        self.assertEqual(self.items("t"), {"1A": {"a": ["1"]}})
        self.assertEqual(self.status("t")["state"], "stable")

    def test_a_bad_file_is_refused_and_changes_nothing(self):
        for name, content, cause in REFUSED:
            with self.subTest(name):
                self.fails(["restore", "t", self.write("b", content)], cause)
        self.assertEqual(self.mock.domains(), [])

    def test_import_refuses_a_backup(self):
        self.create("t")
        for content in (TAGGED, "\n" + TAGGED):
            self.fails(["import", "t", self.write("b", content)], "sdbshard restore")

    def test_another_table_is_left_alone(self):
        self.create("t")
        self.write("b", TAGGED)
        self.fails(["restore", "t", "b"], "already exists", "--resume")
        self.fails(["restore", "t", "b", "--resume"], "was not made from this backup")
        self.tool("restore", "u", "b")
        self.fails(["restore", "u", "b", "--catalog", "other"], "already holds items")
        self.assertEqual(self.items("t"), {})

    def test_resume_does_not_write_over_a_table_with_later_inserts(self):
        self.create("t")
        item = self.insert("t", "a=old")
        self.write("b", self.tool("backup", "t"))
        self.tool("put", "t", item, "a=new")
        self.insert("t", "a=later")
        self.fails(["restore", "t", "b", "--resume"], "has had inserts since", "another name")
        self.assertEqual(self.get("t", item), {"a": ["new"]})

    def test_items_that_other_code_wrote(self):
        names = ("1b", "50A", "1Z", "stranger")
        self.write("b", with_items([{"id": name, "attributes": {"a": ["1"]}} for name in names]))
        self.fails(["restore", "t", "b"], "left out item 1b", "left out item 1Z",
                   "left out item stranger", "restored 1 of 4 items")
        self.assertEqual(list(self.items("t")), ["50A"])
        self.assertEqual(self.status("t")["next_number"], 51)

    def test_a_restore_that_stops_is_finished_with_resume(self):
        self.write("b", TAGGED)
        with self.fault("500", "t_C", action="BatchPutAttributes") as hurry:
            self.fails(["restore", "t", "b", *hurry], "restored only 3 of 4 items", "--resume")
        self.assertEqual(self.status("t")["state"], "restoring")
        self.assertIn("sdbshard restore t FILE --resume", self.tool("status", "t", "--text"))
        self.assertEqual(json.loads(self.tool("verify", "t", code=1))["kind"], "restoring")
        self.fails(["backup", "t"], "only partly restored", "--resume")
        self.tool("restore", "t", "b", "--resume")
        self.assertEqual(self.status("t")["state"], "stable")
        self.assertEqual(self.items("t"), TAGGED_ITEMS)

    def test_ctrl_c(self):
        # The complaints about strangers fill the pipe, which holds the restore up.
        lines = [{"id": f"{n}{'?' * 900}", "attributes": {"a": ["1"]}} for n in range(300)]
        self.write("b", with_items(lines + [{"id": "1A", "attributes": {"a": ["1"]}}]))
        restorer = self.start("restore", "t", "b")
        restorer.stderr.readline()
        restorer.send_signal(signal.SIGINT)
        self.assertIn(b"restored only 0 of 301 items", restorer.stderr.read())
        self.assertEqual(restorer.wait(), 1)


if __name__ == "__main__":
    unittest.main()
