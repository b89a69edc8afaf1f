"""AWS's SDK for Go gets the same answers from a table through the gateway as from a domain."""

import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import differential

SOURCE = Path(__file__).with_name("go_sdk_relay.go")
BUILD = Path(os.environ["SDBS_BIN_DIR"]).parent
RELAY = BUILD / "tests/go_sdk_relay"
GOPATH = Path("/usr/share/gocode")
SKIPPED = 77


def setUpModule():
    offline = {**os.environ, "GO111MODULE": "off", "GOPATH": str(GOPATH), "GOFLAGS": "",
               "GOCACHE": str(BUILD / "go-cache"), "CGO_ENABLED": "0"}
    if subprocess.check_output(["gofmt", SOURCE]) != SOURCE.read_bytes():
        raise AssertionError(f"run gofmt -w {SOURCE}")
    subprocess.run(["go", "build", "-o", RELAY, SOURCE], env=offline, check=True)


class GoSdk(differential.Differential):
    def setUp(self):
        self.relay = self.enterContext(subprocess.Popen(
            [RELAY], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"))
        super().setUp()

    def send(self, url, action, given):
        print(json.dumps({"URL": url, "Action": action, "Input": given}),
              file=self.relay.stdin, flush=True)
        return differential.Answer(**json.loads(self.relay.stdout.readline()))


if __name__ == "__main__":
    if not shutil.which("go") or not (GOPATH / "src/github.com/aws/aws-sdk-go").is_dir():
        print("skipped: this needs golang-go and golang-github-aws-aws-sdk-go-dev")
        sys.exit(SKIPPED)
    unittest.main()
