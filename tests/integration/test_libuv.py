"""examples/libuv.c, which drives a loop through its hooks alone."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

from mock_process import MockProcess

BIN = Path(os.environ["SDBS_BIN_DIR"])


def run(mock, program, *args):
    return subprocess.run([BIN / program, *args], env={**os.environ, "AWS_ENDPOINT_URL": mock.url},
                          stdout=subprocess.PIPE, text=True, check=True, timeout=120).stdout


class Libuv(unittest.TestCase):
    def test_inserts_finish_through_retries(self):
        with MockProcess("--fault", "drop-reply=0.05", "--fault", "500=0.05") as mock:
            self.assertEqual(run(mock, "libuv", "t", "300", "100000"),
                             "300 stored, 0 cancelled, 0 failed\n")
            self.assertEqual(run(mock, "sdbshard", "select", "select count(*) from t"), "300\n")

    def test_the_time_limit_cancels_the_rest(self):
        with MockProcess() as mock:
            run(mock, "sdbshard", "create", "t", "--domains", "2")
            mock.control("POST", "script", {"kind": "delay", "delay_ms": 600_000, "times": 99,
                                            "action": "PutAttributes"})
            self.assertEqual(run(mock, "libuv", "t", "20", "200"),
                             "0 stored, 20 cancelled, 0 failed\n")


if __name__ == "__main__":
    if not (BIN / "libuv").exists():
        print("skipped: libuv was not found when the project was configured")
        sys.exit(77)
    unittest.main()
