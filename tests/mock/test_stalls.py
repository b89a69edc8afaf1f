"""Requests that are too large or too slow, over HTTP and HTTPS."""

import http.client
import ssl
import subprocess
import tempfile
import time
import unittest

from wire import FORM, MockTest, read_reply

HEAD = f"POST / HTTP/1.1\r\nHost: mock\r\nContent-Type: {FORM}\r\n".encode()


class Plain(MockTest):
    """Neither timeout runs until a test asks, so a refusal cannot be the work of the wrong one."""

    flags = ()

    def setUp(self):
        self.connect("--request-timeout-ms", "0", "--idle-timeout-s", "0", *self.flags)
        self.kept = self.open()
        self.assert_serves(self.kept)

    def open(self, start=b""):
        line = self.secure(self.client.raw_socket())
        self.addCleanup(line.close)
        line.sendall(start)
        return line

    def secure(self, line):
        return line

    def lose_patience(self):
        self.ok(read_reply(self.open(
            b"POST /_mock/settings?request-timeout-ms=200 HTTP/1.1\r\nHost: mock\r\n\r\n")))

    def assert_serves(self, line):
        line.sendall(self.client.request_bytes("ListDomains"))
        self.ok(read_reply(line))

    def assert_last_reply(self, line, status, code):
        self.refused(read_reply(line), status, code)
        self.assertEqual(line.recv(1), b"")
        self.assert_serves(self.kept)

    def test_a_declared_size_is_refused_before_the_body(self):
        for extra in b"", b"Expect: 100-continue\r\n":
            line = self.open(HEAD + extra + b"Content-Length: 2000001\r\n\r\n")
            self.assert_last_reply(line, 400, "InvalidHttpRequest")

    def test_a_sender_that_does_not_listen_until_the_end_hears_it_too(self):
        line = self.open(HEAD + b"Content-Length: 20000000\r\n\r\n" + b"a" * 20_000_000)
        self.assert_last_reply(line, 400, "InvalidHttpRequest")

    def test_chunks_are_refused_before_their_end(self):
        chunk = b"10000\r\n" + b"a" * 0x10000 + b"\r\n"
        line = self.open(HEAD + b"Transfer-Encoding: chunked\r\n\r\n" + chunk * 100)
        self.assert_last_reply(line, 400, "InvalidHttpRequest")

    def test_the_largest_body_is_read(self):
        line = self.open(HEAD + b"Content-Length: 2000000\r\n\r\n" + b"a" * 2_000_000)
        self.refused(read_reply(line), 401, "AuthFailure")

    def test_a_stall_is_refused_but_an_idle_connection_is_kept(self):
        lines = [self.open(HEAD + rest) for rest in (
            b"Content-Le", b"Content-Length: 9\r\n\r\n", b"Content-Length: 9\r\n\r\nAct",
            b"Transfer-Encoding: chunked\r\n\r\n3\r\nAct\r\n")]
        reused = self.open()
        self.assert_serves(reused)
        time.sleep(0.05)  # the kernel's clock, which tells who spoke last, is coarse
        reused.sendall(b"PO")
        self.lose_patience()
        for line in *lines, reused:
            self.assert_last_reply(line, 408, "RequestTimeout")

    def test_a_stall_in_the_first_bytes_ends_the_connection(self):
        with self.client.raw_socket() as line:
            line.sendall(b"\x16\x03" if self.flags else b"PO")
            self.lose_patience()
            while line.recv(1000):
                pass
        self.assert_serves(self.kept)

    def test_a_trickle_is_cut_off(self):
        lines = [self.open(HEAD + b"X-Slow: "), self.open(HEAD + b"Content-Length: 99999\r\n\r\n")]
        self.lose_patience()
        for line in lines:
            with self.assertRaises((ConnectionError, ssl.SSLError)):
                for _ in range(6000):
                    line.sendall(b"a")
                    time.sleep(0.01)
        self.assert_serves(self.kept)

    def test_a_refused_request_is_not_applied_when_its_end_comes(self):
        request = self.client.request_bytes("CreateDomain", {"DomainName": "abc"})
        line = self.open(request[:-1])
        self.lose_patience()
        self.refused(read_reply(line), 408, "RequestTimeout")
        line.send(request[-1:])
        self.kept.sendall(self.client.request_bytes("DomainMetadata", {"DomainName": "abc"}))
        self.refused(read_reply(self.kept), 400, "NoSuchDomain")

    def test_a_held_reply_is_no_stall(self):
        self.ok(read_reply(self.open(
            b"POST /_mock/script?kind=delay&delay_ms=700 HTTP/1.1\r\nHost: mock\r\n\r\n")))
        self.lose_patience()
        self.assert_serves(self.kept)


class Secure(Plain):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cert, key = f"{folder.name}/cert.pem", f"{folder.name}/key.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes",
                        "-subj", "/CN=mock", "-addext", "subjectAltName=IP:127.0.0.1",
                        "-out", cert, "-keyout", key], check=True, capture_output=True)
        cls.flags = "--tls-cert", cert, "--tls-key", key
        cls.context = ssl.create_default_context(cafile=cert)
        cls.context.options |= ssl.OP_IGNORE_UNEXPECTED_EOF

    def secure(self, line):
        return self.context.wrap_socket(line, server_hostname="127.0.0.1")

    def test_plain_http_is_not_served(self):
        with self.assertRaises((ConnectionError, http.client.BadStatusLine)):
            self.client.call("ListDomains")
        self.assert_serves(self.kept)


if __name__ == "__main__":
    unittest.main()
