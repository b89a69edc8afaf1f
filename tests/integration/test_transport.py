"""HTTPS, proxies and servers that are not SimpleDB, through the tool."""

import contextlib
import http.client
import http.server
import os
import re
import socket
import socketserver
import ssl
import struct
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from urllib.parse import urlsplit

from certificates import BUNDLE_READ, fake_store, self_signed
from mock_process import MockProcess


def run_tool(endpoint, *arguments, wrapper=(), **variables):
    env = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test",
           "AWS_EC2_METADATA_DISABLED": "true", **variables}
    tool = Path(os.environ["SDBS_BIN_DIR"]) / "sdbshard"
    return subprocess.run([*wrapper, tool, "--endpoint", endpoint, *arguments], env=env, text=True,
                          capture_output=True, timeout=120)


def list_tables(endpoint, **variables):
    return run_tool(endpoint, "tables", **variables)


class Case(unittest.TestCase):
    def enter(self, context):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        return stack.enter_context(context)

    def serve(self, handler):
        server = self.enter(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        self.addCleanup(server.shutdown)
        return server


class HttpsCase(Case):
    def folder(self):
        return self.enter(tempfile.TemporaryDirectory())

    def server(self, name):
        """Returns a mock with a self-signed certificate for the name, and that certificate."""
        cert, key = self_signed(self.folder(), name)
        return self.enter(MockProcess("--tls-cert", cert, "--tls-key", key)), cert

    def assert_refused(self, done):
        self.assertEqual(done.returncode, 1)
        self.assertIn("could not be verified", done.stderr)


class Https(HttpsCase):
    def test_only_a_trusted_certificate_passes(self):
        mock, cert = self.server("IP:127.0.0.1")
        self.assertTrue(mock.url.startswith("https://"))
        self.assertEqual(list_tables(mock.url, AWS_CA_BUNDLE=cert).returncode, 0)
        self.assert_refused(list_tables(mock.url))

    def test_a_certificate_for_another_name_is_refused(self):
        mock, cert = self.server("DNS:other.invalid")
        self.assert_refused(list_tables(mock.url, AWS_CA_BUNDLE=cert))


class SystemStore(HttpsCase):
    """No CA file is set, as when a client reaches AWS."""

    def setUp(self):
        self.mock, self.cert = self.server("IP:127.0.0.1")
        self.ours = Path(self.cert).read_text()
        self.other_cert, _ = self_signed(self.folder())
        self.other = Path(self.other_cert).read_text()

    def run_with(self, bundle, directory, *arguments, **variables):
        return run_tool(self.mock.url, *arguments, **variables,
                        **fake_store(self.folder(), bundle, directory))

    def test_the_bundle_is_not_read_for_each_connection(self):
        run_tool(self.mock.url, "create", "wide", "--domains", "12", AWS_CA_BUNDLE=self.cert)
        for directory in self.ours, self.other:
            done = self.run_with(self.ours, directory, "export", "wide")
            self.assertEqual(done.returncode, 0, done.stderr)
            caches = int(re.findall(r"store: libcurl (\w+)", done.stderr)[0], 16) >= 0x075700
            if directory == self.ours and "a directory" in done.stderr:
                self.assertEqual(done.stderr.count(BUNDLE_READ), 0)
            elif caches:
                self.assertEqual(done.stderr.count(BUNDLE_READ), 1)
            else:
                self.skipTest("this libcurl has only the bundle, and cannot cache it")

    def test_the_directory_alone_is_enough(self):
        done = self.run_with(self.other, self.ours, "tables")
        if "a directory" not in done.stderr:
            self.skipTest("this libcurl has no directory")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_certificate_in_neither_is_refused(self):
        self.assert_refused(self.run_with(self.other, self.other, "tables"))

    def test_a_ca_file_replaces_both(self):
        self.assert_refused(
            self.run_with(self.ours, self.ours, "tables", AWS_CA_BUNDLE=self.other_cert))

    def test_the_name_is_still_checked(self):
        self.mock, cert = self.server("DNS:other.invalid")
        trusted = Path(cert).read_text()
        self.assert_refused(self.run_with(trusted, trusted, "tables"))


class FewDescriptors(HttpsCase):
    """The program holds nearly all the descriptors that it may have."""

    @staticmethod
    def leaving(free):
        take = f'for fd in {{{3 + free}..199}}; do eval "exec $fd</dev/null"; done'
        return ["/bin/bash", "-c", f'ulimit -n 200; {take}; exec "$@"', "bash"]

    def test_the_client_makes_do_with_the_rest(self):
        mock = self.enter(MockProcess("--latency-ms", "50"))
        run_tool(mock.url, "create", "wide", "--domains", "40")
        done = run_tool(mock.url, "export", "wide", wrapper=self.leaving(16), AWS_MAX_ATTEMPTS="2")
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_shortage_is_named_whatever_it_stops(self):
        mock, cert = self.server("IP:127.0.0.1")
        failures = 0
        for free in range(1, 9):
            done = list_tables(mock.url, wrapper=self.leaving(free), AWS_CA_BUNDLE=cert,
                               AWS_MAX_ATTEMPTS="1")
            if done.returncode != 0:
                failures += 1
                self.assertIn("too many open files (EMFILE)", done.stderr)
                self.assertIn("ulimit -n", done.stderr)
        self.assertIn(failures, range(2, 8))


class Resetter(socketserver.BaseRequestHandler):
    """Resets a TLS connection when a request arrives."""

    def handle(self):
        with self.server.tls.wrap_socket(self.request, server_side=True) as connection:
            connection.recv(1)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


class Reset(HttpsCase):
    def test_it_raises_no_sigpipe(self):
        cert, key = self_signed(self.folder())
        server = self.serve(Resetter)
        server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.tls.load_cert_chain(cert, key)
        done = list_tables(f"https://127.0.0.1:{server.server_port}", AWS_CA_BUNDLE=cert,
                           AWS_MAX_ATTEMPTS="3")
        self.assertEqual(done.returncode, 1)
        self.assertIn("got no answer", done.stderr)


class Proxy(http.server.BaseHTTPRequestHandler):
    """Sends every request to the mock, whatever host it names."""

    def do_POST(self):
        self.server.hosts.append(self.headers["Host"])
        upstream = http.client.HTTPConnection(self.server.mock)
        upstream.request("POST", "/", self.rfile.read(int(self.headers["Content-Length"])),
                         dict(self.headers))
        reply = upstream.getresponse()
        body = reply.read()
        upstream.close()
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


class ThroughProxy(Case):
    def test_the_signed_host_is_the_one_sent(self):
        mock = self.enter(MockProcess())
        proxy = self.serve(Proxy)
        proxy.mock, proxy.hosts = urlsplit(mock.url).netloc, []

        for host in ("LocalHost:80", "localhost", proxy.mock):
            done = list_tables(f"http://{host}", http_proxy=f"http://127.0.0.1:{proxy.server_port}")
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(proxy.hosts, ["localhost", "localhost", proxy.mock])


class Stranger(http.server.BaseHTTPRequestHandler):
    """Gives the same reply to every request."""

    def do_POST(self):
        self.server.paths.append(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            for chunk in self.server.chunks:
                self.wfile.write(chunk)

    do_GET = do_POST

    def log_message(self, *args):
        pass


class BadReplies(Case):
    def setUp(self):
        self.server = self.serve(Stranger)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def assert_refused(self, status, chunks, cause):
        self.server.status, self.server.chunks, self.server.paths = status, chunks, []
        done = list_tables(self.url)
        self.assertEqual(done.returncode, 1)
        self.assertIn(cause, done.stderr)
        self.assertEqual(set(self.server.paths), {"/"})

    def assert_refused_at_once(self, status, chunks, cause):
        self.assert_refused(status, chunks, cause)
        self.assertEqual(len(self.server.paths), 1)

    def test_a_redirect_is_not_followed(self):
        for status in (301, 302, 307):
            self.assert_refused_at_once(status, [], str(status))

    def test_a_reply_over_the_cap(self):
        self.assert_refused_at_once(200, [b" " * 2**20] * 65, "over the limit")

    def test_an_entity_is_not_fetched(self):
        document = (f'<!DOCTYPE a [<!ENTITY e SYSTEM "{self.url}/entity">]>'
                    "<SelectResponse>&e;</SelectResponse>")
        self.assert_refused(200, [document.encode()], "DTD")

    def test_deep_nesting(self):
        self.assert_refused(200, [b"<SelectResponse>", b"<a>" * 100_000], "deep")


if __name__ == "__main__":
    unittest.main()
