"""What a terminal shows."""

import json
import unittest

from tool_case import SAMPLES, ServerCase

CONTROLS = "\x1b[2J\x7f\x9b\u202e\r\n\t"
ESCAPED = r"\u001B[2J\u007F\u009B\u202E\r\n\t"


class Terminal(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("t", "--domains", "2", "--capacity", "4000")

    def shown(self, *args):
        return self.on_terminal(*args).split("\n")[:-1]

    def test_columns_line_up_by_width_in_any_locale(self):
        self.env["LC_ALL"] = "C"
        item = self.insert("t", "año=2", "año=1", "名前の欄=中", "a=x")
        self.assertEqual(self.shown("get", "t", item), [
            "NAME      VALUE",
            "a         x",
            "año       1",
            "año       2",
            "名前の欄  中"])

    def test_control_characters_never_show_raw(self):
        item = self.insert("t", f"{CONTROLS}={CONTROLS}")
        self.assertEqual(self.shown("get", "t", item)[1], f"{ESCAPED}  {ESCAPED}")
        guarded = "'" + ESCAPED  # for the [ that follows the first control character
        self.assertEqual(self.shown("export", "t", "--format", "csv"),
                         [f'"id","{guarded}"', f'"{item}","{guarded}"'])
        self.assertEqual(self.shown("export", "t")[1], f"{item}  {ESCAPED}")
        for args in (("get", "t", item, "--json"), ("export", "t", "--json")):
            (line,) = self.shown(*args)
            self.assertTrue(line.isprintable(), line)
            self.assertEqual(json.loads(line)["attributes"], {CONTROLS: [CONTROLS]})

    def test_a_name_that_holds_nul_has_a_column(self):
        self.tool("restore", "g", str(SAMPLES / "tagged.backup"))
        header, _, row, *_ = self.shown("export", "g")
        self.assertEqual(row[header.index(r"a\u0000b"):][:5], "1, 2 ")

    def test_status(self):
        self.insert("t", "a=" + "x" * 997)
        self.tool("rotate", "t", "B")
        self.assertEqual(self.shown("status", "t"), [
            "t: tagged, stable, 1 item",
            "Active tags: A C",
            "Next number: 2",
            "",
            "DOMAIN  TAG  STATE    ITEMS    SIZE  FILL",
            "t_A     A    active       0     0 B  ░░░░░░░░░░░░░░░░░░░░   0.0%",
            "t_B     B    retired      1  1.0 kB  █████░░░░░░░░░░░░░░░  25.0%",
            "t_C     C    active       0     0 B  ░░░░░░░░░░░░░░░░░░░░   0.0%"])

    def test_status_draws_the_trie(self):
        self.tool("restore", "h", str(SAMPLES / "hashed.backup"), "--no-locations")
        self.assertEqual(self.shown("status", "h")[-7:], [
            "By the last bits of md5(ID)",
            "├─ 0",
            "│  ├─ 00  h_A",
            "│  └─ 10  h_A.3",
            "└─ 1",
            "   ├─ 01  h_B",
            "   └─ 11  h_B.9"])
        self.tool("restore", "g", str(SAMPLES / "tagged.backup"))
        self.assertEqual(self.shown("status", "g")[-4:], [
            "", "Tag B, by the last bits of md5(ID)", "├─ 0  g_B", "└─ 1  g_B.3"])

    def test_import_draws_a_bar_and_clears_it(self):
        shown = self.on_terminal("import", "t", self.write("in.csv", "a\n1\n"), stream="stderr")
        self.assertRegex(shown, r"\A(\r█{20} 100%  [01] rows stored\x1b\[K)+"
                                r"\r\x1b\[Ksdbshard: imported 1 row\n\Z")

    def test_short_results(self):
        self.assertEqual(self.shown("insert", "t", "a=1"), ["1B"])
        self.assertEqual(self.shown("locate", "t", "1B"), ["t_B"])
        self.assertEqual(self.shown("tables"), ["TABLE", "t"])
        self.assertEqual(self.shown("decode", "6D"), ["NUMBER  TAG", "     6  D"])

    def test_json_flag_gives_what_a_pipe_gets(self):
        for line in ("tables", "status t", "decode 6D"):
            with self.subTest(line):
                self.assertEqual(self.shown("--json", *line.split()), self.lines(*line.split()))


if __name__ == "__main__":
    unittest.main()
