"""Keys from a process, and from stand-ins on loopback for a container's and an instance's."""

import http.server
import json
import os
import shlex
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

import botocore.credentials  # type: ignore[import]

from mock_process import MockProcess
from sts_stand_in import StsStandIn

BIN = Path(os.environ["SDBS_BIN_DIR"])
SECRET = "a-secret-that-is-never-shown"
KEYS = {"AccessKeyId": "id", "SecretAccessKey": SECRET, "Expiration": "2999-01-01T00:00:00Z"}
ROLES = "/latest/meta-data/iam/security-credentials/"
FOUND = f"id|{SECRET}|token|"


class StandIn(http.server.BaseHTTPRequestHandler):
    """Answers from `routes`, whose keys are (method, path, the one header that it wants)."""

    def answer(self):
        wanted = [f"{name}: {value}" for name, value in self.headers.items()
                  if name.lower().startswith(("x-aws", "authorization"))]
        request = (self.command, self.path, *wanted)
        self.server.seen.append(request)
        status, body = self.server.troubles.pop(0) if self.server.troubles else (
            (200, self.server.routes[request]) if request in self.server.routes else (401, ""))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_PUT = answer

    def log_message(self, *_):
        pass


class Case(unittest.TestCase):
    def setUp(self):
        home = tempfile.TemporaryDirectory()
        self.addCleanup(home.cleanup)
        self.home = Path(home.name)
        self.server = http.server.HTTPServer(("127.0.0.1", 0), StandIn)
        self.server.seen, self.server.troubles, self.server.routes = [], [], {}
        threading.Thread(target=self.server.serve_forever, args=(0.01,)).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {"HOME": home.name, "PATH": os.defpath, "AWS_EC2_METADATA_DISABLED": "true",
                    "AWS_EC2_METADATA_SERVICE_ENDPOINT": self.url, "AWS_ENDPOINT_URL": self.url,
                    "AWS_CONFIG_FILE": str(self.home / "config")}

    def configure(self, line):
        (self.home / "config").write_text(f"[default]\n{line}\n")

    def probe(self, *args, **env):
        line = subprocess.check_output([BIN.parent / "tests" / "profile_probe", *args],
                                       env={**self.env, **env}, text=True, timeout=60)
        if line.startswith("error: "):
            self.assertNotIn(SECRET, line)
        return line


class Process(Case):
    def print_keys(self, **changes):
        text = json.dumps({"Version": 1, "SessionToken": "token", **KEYS, **changes})
        self.configure(f"credential_process = echo {shlex.quote(text)}")
        return self.probe()

    def test_the_tool_signs_with_them(self):
        self.print_keys()
        with MockProcess("--credentials", f"id:{SECRET}:token") as mock:
            subprocess.run([BIN / "sdbshard", "--endpoint", mock.url, "create", "t"], env=self.env,
                           check=True, timeout=60)

    def test_times(self):
        def utc(hours):
            return time.strftime("%FT%T", time.gmtime(time.time() + 3600 * hours))

        for good in None, utc(1), utc(1) + ".123456+00:00", utc(-1) + "-0200", utc(3) + "+02:30":
            self.assertIn(FOUND, self.print_keys(Expiration=good), good)
        for past in utc(-1) + "Z", utc(1) + "+02:00":
            self.assertIn("already expired", self.print_keys(Expiration=past), past)
        for bad in "tomorrow", "2999-13-01T00:00:00Z", utc(1) + "+2", 32472144000:
            self.assertIn("Expiration is not a time", self.print_keys(Expiration=bad), bad)

    def test_failures_name_their_cause(self):
        self.assertIn('"Version": 1', self.print_keys(Version=2))
        self.assertIn("lacks AccessKeyId", self.print_keys(AccessKeyId=""))
        for command, phrase in [
            (f"echo {SECRET}", "not a JSON object"),
            (f"absent-program {SECRET}", 'cannot run "absent-program"'),
            ("sh -c 'echo log in first >&2; exit 3'", "status 3: log in first\n"),
            ("yes", "65536 bytes or more"),
            (f"echo '{SECRET}", "not closed"),
        ]:
            self.configure(f"credential_process = {command}")
            self.assertIn(phrase, self.probe())

    def test_no_shell_runs(self):
        self.configure(f"credential_process = true $(touch {self.home}/a) > {self.home}/b")
        self.assertIn("not a JSON object", self.probe())
        self.assertEqual(os.listdir(self.home), ["config"])


class Container(Case):
    def setUp(self):
        super().setUp()
        self.server.routes["GET", "/keys?a=1", "Authorization: pass"] = json.dumps(
            {"Token": "token", **KEYS})
        self.env.update(AWS_CONTAINER_CREDENTIALS_FULL_URI=self.url + "/keys?a=1",
                        AWS_CONTAINER_AUTHORIZATION_TOKEN="pass")

    def test_it_asks_as_botocore_does_and_past_any_proxy(self):
        self.assertEqual(botocore.credentials.ContainerProvider(self.env).load().token, "token")
        self.assertIn(FOUND, self.probe(http_proxy=self.url))
        self.assertEqual(self.server.seen[1:], self.server.seen[:1])

    def test_a_token_file_outranks_the_variable(self):
        file = self.home / "token"
        self.env.update(AWS_CONTAINER_AUTHORIZATION_TOKEN="old",
                        AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE=str(file))
        self.assertIn("cannot read a token", self.probe())
        file.write_text("pass\nX-Aws-Other: 1\n")
        self.assertIn("line break", self.probe())
        self.assertEqual(self.server.seen, [])
        file.write_text("pass\r\n")
        self.assertIn(FOUND, self.probe())

    def test_only_passing_faults_are_retried(self):
        self.server.troubles = [(500, ""), (429, "")]
        self.assertIn(FOUND, self.probe())
        self.server.troubles = [(302, "")]
        self.assertIn("HTTP status 302", self.probe())
        self.server.troubles = [(200, " " * 70_000)] * 3
        self.assertIn("no usable answer", self.probe())
        self.assertEqual(len(self.server.seen), 7)

    def test_it_can_be_the_source_of_a_role(self):
        self.configure("role_arn = arn:aws:iam::123456789012:role/r\n"
                       "credential_source = EcsContainer")
        with StsStandIn({"id": (SECRET, "token")}) as sts:
            self.assertIn("id-of-r|", self.probe(AWS_ENDPOINT_URL_STS=sts.url))

    def test_a_location_with_no_keys_uses_it(self):
        with MockProcess() as home, MockProcess("--credentials", f"id:{SECRET}:token") as far:
            self.configure(f"[profile far]\nendpoint_url = {far.url}")
            subprocess.run([BIN / "sdbshard", "--endpoint", home.url, "create", "t", "--locations",
                            "far"], check=True, timeout=60,
                           env={**self.env, "AWS_ACCESS_KEY_ID": "test",
                                "AWS_SECRET_ACCESS_KEY": "test"})
        self.assertEqual(self.server.seen, list(self.server.routes))

    def test_a_location_that_means_to_have_other_keys_does_not(self):
        for line, phrase in [('"aws_access_key_id" = a', "has quotes round it"),
                             ("source_profile = b", "add role_arn"), ("sso_session = b", "SSO"),
                             ("aws_key_id = a\naws_secret_access_key = b", "set both"),
                             ("credential_source = Ec2InstanceMetadata", "METADATA_DISABLED")]:
            with MockProcess() as home:
                self.configure(f"[profile far]\nendpoint_url = {home.url}\n{line}")
                done = subprocess.run(
                    [BIN / "sdbshard", "--endpoint", home.url, "create", "t", "--locations", "far"],
                    capture_output=True, text=True, timeout=60,
                    env={**self.env, "AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test"})
            self.assertIn(phrase, done.stderr)
        self.assertEqual(self.server.seen, [])

    def test_a_profiles_keys_come_first(self):
        self.configure("aws_access_key_id = a\naws_secret_access_key = b")
        self.assertIn("a|b|", self.probe())
        self.assertEqual(self.server.seen, [])


class Instance(Case):
    def setUp(self):
        super().setUp()
        session = "X-aws-ec2-metadata-token: session"
        self.server.routes = {
            ("PUT", "/latest/api/token", "X-aws-ec2-metadata-token-ttl-seconds: 60"): "session",
            ("GET", ROLES, session): "my-role\n",
            ("GET", ROLES + "my-role", session): json.dumps({"Token": "token", **KEYS})}

    def test_it_is_asked_only_on_request(self):
        self.assertIn("SDBS_INSTANCE_ROLE=true", self.probe("", self.url))
        self.configure("credential_source = Ec2InstanceMetadata")
        self.assertIn("AWS_EC2_METADATA_DISABLED is true", self.probe())
        self.assertEqual(self.server.seen, [])
        self.assertIn(FOUND, self.probe("", self.url))
        self.assertEqual(self.server.seen, list(self.server.routes))

    def test_the_variable_asks_too(self):
        self.assertIn("no AWS keys", self.probe("", self.url, SDBS_INSTANCE_ROLE="false"))
        self.assertIn("must be true or false", self.probe("", self.url, SDBS_INSTANCE_ROLE="on"))
        self.assertIn("DISABLED is true", self.probe(SDBS_INSTANCE_ROLE="true"))
        self.assertEqual(self.server.seen, [])
        self.assertIn(FOUND, self.probe("", self.url, SDBS_INSTANCE_ROLE="True"))

    def test_the_gateways_flag_asks_too(self):
        clients = self.home / "clients"
        clients.write_text("[app]\naws_access_key_id = a\naws_secret_access_key = b\n")
        command = [BIN / "sdbshard-gateway", "--port", "0", "--credentials-file", clients]
        for flags, phrase in ([], "no AWS keys"), (["--instance-role"], "http://127.0.0.1:"):
            with subprocess.Popen(command + flags, env=self.env, text=True, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT) as gateway:
                first_line = gateway.stdout.readline()
                gateway.terminate()
            self.assertIn(phrase, first_line)

    def test_it_can_be_the_source_of_a_role(self):
        self.configure("role_arn = arn:aws:iam::123456789012:role/r\n"
                       "credential_source = Ec2InstanceMetadata")
        with StsStandIn({"id": (SECRET, "token")}) as sts:
            self.assertIn("id-of-r|", self.probe("", self.url, AWS_ENDPOINT_URL_STS=sts.url))

    def test_the_option_asks_too(self):
        self.assertIn(FOUND, self.probe("", self.url + "/", "instance_role"))

    def test_it_never_goes_on_without_a_session_or_a_role(self):
        self.server.troubles = [(403, "")]
        self.assertIn("HTTP status 403", self.probe("", self.url, "instance_role"))
        self.server.troubles = [(200, "session"), (200, "../other")]
        self.assertIn("names no role", self.probe("", self.url, "instance_role"))
        self.assertEqual(len(self.server.seen), 3)


if __name__ == "__main__":
    unittest.main()
