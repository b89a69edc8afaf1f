"""A stand-in for STS on loopback, which checks each signature with botocore's signer."""

import http.server
import re
import ssl
import threading
from typing import Dict, List, Optional, Tuple
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape

import botocore.auth  # type: ignore[import]
import botocore.awsrequest  # type: ignore[import]
import botocore.credentials  # type: ignore[import]

NAMESPACE = 'xmlns="https://sts.amazonaws.com/doc/2011-06-15/"'
AUTHORIZATION = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/([^/]+)/sts/aws4_request, ?"
                           r"SignedHeaders=([^,]+), ?Signature=(\w+)")

Reply = Tuple[int, str]
Keys = Dict[str, Tuple[str, Optional[str]]]


def refusal(status: int, code: str, message: str = "no") -> Reply:
    return status, (f"<ErrorResponse {NAMESPACE}><Error><Type>Sender</Type><Code>{code}</Code>"
                    f"<Message>{escape(message)}</Message></Error></ErrorResponse>")


class Handler(http.server.BaseHTTPRequestHandler):
    server: "StsStandIn"

    def is_signed(self, body: bytes, key_id: str, region: str, names: str, signature: str) -> bool:
        secret, token = self.server.keys.get(key_id, ("", None))
        request = botocore.awsrequest.AWSRequest(
            "POST", f"http://{self.headers['Host']}{self.path}", data=body,
            headers={name: self.headers[name] for name in names.split(";")})
        request.context["timestamp"] = self.headers["X-Amz-Date"]
        signer = botocore.auth.SigV4Auth(botocore.credentials.Credentials(key_id, secret), "sts",
                                         region)
        text = signer.string_to_sign(request, signer.canonical_request(request))
        return (bool(secret) and self.headers["X-Amz-Security-Token"] == token
                and signer.signature(text, request) == signature)

    def decide(self, body: bytes) -> Reply:
        form = dict(parse_qsl(body.decode(), strict_parsing=True))
        signed = AUTHORIZATION.fullmatch(self.headers["Authorization"] or "")
        self.server.seen.append({**form, "path": self.path, "signer": signed and signed.group(1, 2),
                                 "type": self.headers["Content-Type"]})
        if self.server.troubles:
            return self.server.troubles.pop(0)
        action, role = form["Action"], form["RoleArn"].rpartition("/")[2]
        if action == "AssumeRole" and not (signed and self.is_signed(body, *signed.groups())):
            return refusal(403, "SignatureDoesNotMatch")
        secret, token = f"secret/of+{role}", f"token/of+{role}=="
        self.server.keys[f"id-of-{role}"] = secret, token
        return 200, (f"<{action}Response {NAMESPACE}>\n <{action}Result>\n  <Credentials>\n"
                     f"   <SessionToken>{token}</SessionToken>\n"
                     f"   <SecretAccessKey>{secret}</SecretAccessKey>\n"
                     f"   <Expiration>2999-01-01T00:00:00.123Z</Expiration>\n"
                     f"   <AccessKeyId>id-of-{role}</AccessKeyId>\n"
                     f"  </Credentials>\n </{action}Result>\n</{action}Response>\n")

    def do_POST(self) -> None:
        status, text = self.decide(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class StsStandIn(http.server.HTTPServer):
    """`keys` maps an ID to its secret and token. It answers from `troubles` while any are left."""

    def __init__(self, keys: Keys, tls: Optional[ssl.SSLContext] = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.keys = dict(keys)
        self.seen: List[Dict[str, object]] = []
        self.troubles: List[Reply] = []
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,)).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
