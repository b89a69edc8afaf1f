"""A loopback relay to the mock server that spoils the requests for one domain."""

import http.client
import http.server
import threading
from urllib.parse import parse_qs, urlsplit


class Relay(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        link = self.server
        request = self.rfile.read(int(self.headers["Content-Length"]))
        spoiled = parse_qs(request.decode()).get("DomainName") == [link.domain]
        fault = link.fault if spoiled else None
        if fault == "drop-request":
            return

        upstream = http.client.HTTPConnection(link.upstream)
        upstream.request("POST", self.path, request, dict(self.headers))  # Host is signed
        reply = upstream.getresponse()
        body = reply.read()
        upstream.close()
        if fault == "drop-reply":
            return

        body = b"hello" if fault == "not-xml" else body
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:len(body) // 2] if fault == "truncate" else body)

    def log_message(self, *args):
        pass


class FaultyLink(http.server.ThreadingHTTPServer):
    """`fault` is drop-request, drop-reply, truncate or not-xml."""

    request_queue_size = 128

    def __init__(self, mock_url, domain, fault):
        super().__init__(("127.0.0.1", 0), Relay)
        self.upstream, self.domain, self.fault = urlsplit(mock_url).netloc, domain, fault
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()

    def close(self):
        self.shutdown()
        self.server_close()
