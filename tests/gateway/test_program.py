"""sdbshard-gateway as a program: flags, keys, TLS and signals."""

import contextlib
import signal
import socket
import subprocess
import tempfile
import unittest
from pathlib import Path

from certificates import self_signed
from gateway_process import TEST_KEYS, gateway_environment, gateway_executable
from mock_process import PATIENCE_S
from wire_case import WireCase
from wire import attributes, read_reply

OTHER_KEYS = "[other]\naws_access_key_id = other\naws_secret_access_key = s3cr3t\n"


class Program(WireCase):
    def setUp(self):
        super().setUp()
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = folder.name
        self.keys = Path(self.folder, "keys")
        self.keys.write_text(TEST_KEYS)

    def run_with(self, *flags):
        return subprocess.run([gateway_executable(), *flags], env=gateway_environment(),
                              capture_output=True, text=True, timeout=PATIENCE_S)

    def fails(self, flags, status, complaint):
        result = self.run_with("--endpoint", self.mock.url, "--port", "0",
                               "--credentials-file", self.keys, *flags)
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        self.assertIn(complaint, result.stderr)
        self.assertNotIn("s3cr3t", result.stderr)

    def status_as(self, key, secret, token=None):
        params = {"AWSAccessKeyId": key, "SecurityToken": token}
        return self.client.send(self.client.sign("ListDomains", params, secret=secret)).status

    def test_help_and_version(self):
        self.assertIn("--create-tables DOMAINS", self.run_with("--help").stdout)
        self.assertRegex(self.run_with("--version").stdout, r"^sdbshard-gateway \d+\.\d+\.\d+\n$")

    def test_bad_flags(self):
        for flags, complaint in [
            (["--port", "65536"], "--port must be a number from 0 to 65535"),
            (["--create-tables", "3"], "power of two"),
            (["--lease-ms", "2000"], "are for --create-tables"),
            (["--tls-cert", "cert.pem"], "go together"),
            (["--fault", "503=1"], "--fault"),
            (["--catalog="], "--catalog needs a value"),
            (["stray"], "expected a flag"),
        ]:
            self.fails(flags, 2, complaint)

    def test_it_has_no_default_keys(self):
        result = self.run_with("--port", "0", "--endpoint", self.mock.url)
        self.assertEqual(result.returncode, 2)
        self.assertIn("no default keys", result.stderr)
        self.serve(keys=OTHER_KEYS)
        self.assertEqual(self.status_as("test", "test"), 403)

    def test_it_listens_beyond_loopback_only_with_tls(self):
        for address in "0.0.0.0", "::":
            self.fails(["--address", address], 1, "needs TLS")
        self.fails(["--address", "localhost"], 1, "is not an IP address")

    def test_a_port_that_is_taken(self):
        for flag in "--port", "--admin-port":
            self.fails([flag, str(self.direct.port)], 1, "Address already in use")

    def test_it_prints_its_urls(self):
        self.serve("--admin-port", "0")
        self.assertRegex(self.gateway.url, r"^http://127\.0\.0\.1:\d+$")
        admin = self.client_of(self.gateway.admin_url)
        self.assertEqual(admin.send(None, "GET", "/healthz").status, 200)

    def test_bad_key_files(self):
        for text, complaint in [
            ("", "has no keys"),
            ("aws_secret_access_key = s3cr3t\n", "line 1 is in no section"),
            ("[a]\naws_secret_access_key = s3cr3t\n", "line 1 has no aws_access_key_id"),
            ("[a]\naws_access_key_id = a\naws_secret_access_key =\n", "no aws_secret_access_key"),
            ("[a]\naws_access_key_id = a\n aws_secret_access_key = s3cr3t\n", "line 3 is indented"),
            (OTHER_KEYS.replace("s3cr3t", '"s3cr3t"'), "line 3 must be ASCII, with no quotes"),
            (OTHER_KEYS.replace("s3cr3t", "s3c\u00a0r3t"), "line 3 must be ASCII"),
            (OTHER_KEYS + OTHER_KEYS.replace("[other]", "[twin]"), "aws_access_key_id of another"),
        ]:
            self.keys.write_text(text)
            self.fails([], 1, complaint)
        self.keys.unlink()
        self.fails([], 1, "no such file")

    def test_a_key_file_as_people_save_it(self):
        text = ("\ufeff# clients\n[app] ; ours\nAWS_ACCESS_KEY_ID=app \u00a0\n"
                "aws_secret_access_key\t= a#b/+=\naws_session_token = t\n\n" + OTHER_KEYS.strip())
        self.serve(keys=text.replace("\n", "\r\n"))
        self.assertEqual([self.status_as("app", "a#b/+=", "t"), self.status_as("app", "a#b/+="),
                          self.status_as("other", "s3cr3t"), self.status_as("other", "a#b/+=")],
                         [200, 403, 200, 403])

    def test_sighup_rereads_the_keys_unless_they_are_bad(self):
        self.serve()
        for text, report in [(OTHER_KEYS, "again"), ("[broken", "stay as they were")]:
            self.gateway.credentials_file.write_text(text)
            self.gateway.process.send_signal(signal.SIGHUP)
            self.wait_until(lambda: report in self.gateway.log())
            self.assertEqual([self.status_as("test", "test"), self.status_as("other", "s3cr3t")],
                             [403, 200])
        self.assertIn("line 1 is not a whole header", self.gateway.log())

    def test_tls(self):
        cert, key = self_signed(self.folder)
        self.fails(["--tls-cert", cert, "--tls-key", cert], 1, "are a pair")
        self.fails(["--tls-cert", cert, "--tls-key", key + "x"], 1, "cannot read")
        self.serve("--tls-cert", cert, "--tls-key", key)
        self.assertTrue(self.gateway.url.startswith("https://"))
        with contextlib.closing(self.gateway.boto3_client(ca_file=cert)) as sdb:
            sdb.create_domain(DomainName="abc")
            self.assertEqual(sdb.list_domains()["DomainNames"], ["abc"])

    def is_listening(self):
        with socket.socket() as line:
            return line.connect_ex(("127.0.0.1", self.client.port)) == 0

    def test_sigterm_finishes_the_requests_under_way(self):
        self.serve()
        self.ok(self.call("CreateDomain"))
        self.script("delay", action="PutAttributes", delay_ms=500)
        request = self.client.request_bytes(
            "PutAttributes", {"DomainName": "abc", "ItemName": "i", **attributes(("a", "1"))})
        with self.client.raw_socket() as arriving, self.client.raw_socket() as waiting:
            arriving.sendall(request[:-1])
            waiting.sendall(request)
            self.wait_until(lambda: any(entry["item"] == "i" for entry in self.log()))
            self.gateway.process.send_signal(signal.SIGTERM)
            self.wait_until(lambda: not self.is_listening())
            self.ok(read_reply(waiting))
            arriving.sendall(request[-1:])
            self.assertEqual(self.ok(read_reply(arriving)).headers["Connection"], "close")
        self.assertEqual(self.gateway.process.wait(PATIENCE_S), 0)


if __name__ == "__main__":
    unittest.main()
