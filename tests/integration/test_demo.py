"""The demo, as `./run demo` starts it."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

DEMO = Path(__file__).parents[2] / "scripts" / "demo.sh"


def demo(*args):
    return subprocess.run([DEMO, os.environ["SDBS_BIN_DIR"], *args], text=True, timeout=120,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


class Demo(unittest.TestCase):
    def test_the_worked_example(self):
        done = demo()
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual(re.findall(r"insert \S+ -> (\w+)", done.stdout),
                         ["1B", "2C", "3A", "4B", "5D", "6D", "7E"])
        self.assertEqual(re.findall(r"active list: (.*)", done.stdout),
                         ["A,B,C", "A,C,D", "A,C,D", "A,C,D,E", "A,C,D,E"])
        self.assertIn("-> NumberDomainBytesExceeded", done.stdout)
        self.assertIn("get 4B -> Andrés, from usuarios_B", done.stdout)

    def import_text(self, text):
        with tempfile.NamedTemporaryFile("w", suffix=" x.csv", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            return demo(file.name)

    def test_a_file(self):
        done = self.import_text("name,city\nMaría,Cádiz\nJosé,León\n")
        self.assertEqual(done.returncode, 0, done.stdout)
        for phrase in ("Read back 2 items", "León", "demo_C"):
            self.assertIn(phrase, done.stdout)
        self.assertNotIn("{", done.stdout)

    def test_a_bad_file_fails(self):
        done = self.import_text("name,city\nMaría\n")
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertIn("line 2", done.stdout)


if __name__ == "__main__":
    unittest.main()
