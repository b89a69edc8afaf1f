"""Backups and restores that pass between the old release's tool and today's."""

import contextlib
import json
import os
import subprocess
import unittest

from mock_process import MockProcess
from old_release import OLD, skip_without_history
from project import SOURCE
from release import CURRENT

SAMPLES = SOURCE / "tests/cli/samples"


class MixedRestores(unittest.TestCase):
    def setUp(self):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        self.mock = stack.enter_context(MockProcess())

    def tool(self, release, *args, stdin="", code=0):
        env = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": str(release.libraries),
               "AWS_ENDPOINT_URL": self.mock.url, "AWS_EC2_METADATA_DISABLED": "true",
               "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"}
        done = subprocess.run([release.tool, *args], input=stdin, env=env, text=True,
                              capture_output=True, timeout=120)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stderr if code else done.stdout

    def state(self):
        return json.loads(self.tool(CURRENT, "status", "t"))["state"]

    def test_the_old_release_keeps_the_mark_of_an_unfinished_restore(self):
        restore = ("restore", "t", SAMPLES / "tagged.backup")
        self.mock.control("POST", "script",
                          {"kind": "500", "action": "BatchPutAttributes", "times": 10**9})
        self.tool(CURRENT, *restore, "--timeout-ms", "1000", code=1)
        self.mock.control("DELETE", "script")
        self.tool(OLD, "rotate", "t", "A")
        self.tool(OLD, "split", "t", "t_C")
        self.assertEqual(self.state(), "restoring")
        self.tool(CURRENT, *restore, "--resume")
        self.assertEqual(self.state(), "stable")
        self.tool(OLD, "verify", "t")

    def test_the_old_release_restores_format_1_and_refuses_format_2(self):
        sample = SAMPLES / "format_2.backup"
        self.assertIn("upgrade", self.tool(OLD, "restore", "t", sample, code=1))
        self.tool(CURRENT, "restore", "t", sample, "--domains", "4")
        self.tool(OLD, "restore", "u", "-", stdin=self.tool(CURRENT, "backup", "t"))
        self.assertEqual(self.tool(OLD, "export", "t"), self.tool(CURRENT, "export", "u"))


if __name__ == "__main__":
    skip_without_history()
    unittest.main()
