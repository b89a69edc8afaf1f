"""What a gateway refuses, and that none of it reaches SimpleDB."""

import contextlib
import select
import time
import unittest

from wire_case import WireCase, every_action
from wire import FORM, attributes, batch, read_reply, utc


class Guards(WireCase):
    def headers(self, framing):
        return (f"POST / HTTP/1.1\r\nHost: {self.client.host}\r\nContent-Type: {FORM}\r\n"
                f"{framing}\r\n\r\n").encode()

    def test_only_a_good_signature_passes(self):
        self.serve()
        send, sign = self.client.send, self.client.sign
        for action, params in [("ListDomains", {}), *every_action("abc")]:
            self.refused(send(sign(action, params, secret="wrong")), 403, "SignatureDoesNotMatch")
            self.refused(send(sign(action, params) + "&Added=1"), 403, "SignatureDoesNotMatch")
            self.refused(send(sign(action, params, host="other")), 403, "SignatureDoesNotMatch")
            self.refused(send(f"Action={action}&Version=2009-04-15"), 401, "AuthFailure")
            for change, status, code in [
                ({"AWSAccessKeyId": "other"}, 403, "InvalidClientTokenId"),
                ({"SecurityToken": "stray"}, 403, "InvalidClientTokenId"),
                ({"SignatureVersion": "1"}, 400, "IncompleteSignature"),
                ({"Timestamp": utc(-3600)}, 400, "RequestExpired"),
                ({"Timestamp": None, "Expires": utc(-1)}, 400, "RequestExpired"),
                ({"Timestamp": None}, 400, "MissingParameter"),
            ]:
                self.refused(self.client.call(action, {**params, **change}), status, code)
        self.assertEqual(self.log(), [])

    def test_the_catalog_and_a_table_s_domains_are_out_of_reach(self):
        self.tool("create", "tagged", "--domains", "2")
        self.tool("create", "hashed", "--hash", "--domains", "2")
        self.ok(self.direct.call("CreateDomain", {"DomainName": "old"}))
        self.tool("adopt", "adopted", "--hash", "--from", "old")
        before = self.mock.domains()
        for flags in (), ("--create-tables", "2"):
            self.serve(*flags)
            for domain in [*before, "tagged_C"]:
                for action, params in every_action(domain):
                    with self.subTest(domain=domain, action=action, flags=flags):
                        self.refused(self.client.call(action, params), 403, "AuthorizationFailure")
            self.assertEqual(self.listed(self.client.call("ListDomains")),
                             ["adopted", "hashed", "tagged"])
        self.assertEqual(self.mock.domains(), before)

    def test_no_spelling_of_a_select_reaches_them(self):
        self.tool("create", "abc")
        self.serve()
        for expression in ["select * from sdbshard", "SELECT count(*) FROM\n`abc_A` limit 1",
                           "select`from abc`from`sdbshard`",
                           "select * from abc_A where a = ' from abc '"]:
            self.refused(self.select(expression), 403, "AuthorizationFailure")
        for expression in ["select * from 'sdbshard'", "select * from abc, sdbshard",
                           "select * from abc\0 from sdbshard", "select * from sdbshard;",
                           "select * from abc where a = ?", "select * from /**/ sdbshard", ""]:
            self.refused(self.select(expression), 400, "InvalidQueryExpression")
            self.assertNotIn(expression or None, [entry["expression"] for entry in self.log()])
        self.refused(self.call("GetAttributes", {"DomainName": "sdbshard\0", "ItemName": "abc"}),
                     400, "InvalidParameterValue")

    def test_the_catalog_may_have_another_name(self):
        self.serve("--catalog", "books")
        self.refused(self.call("CreateDomain", {"DomainName": "books"}),
                     403, "AuthorizationFailure")

    def test_a_forged_token_is_refused(self):
        self.tool("create", "abc", "--hash", "--domains", "2")
        self.serve()
        self.ok(self.call("CreateDomain", {"DomainName": "plain"}))
        tokens = {}
        for domain in "abc", "plain":
            items = batch(*((str(number), [("a", "1")]) for number in range(5)))
            self.ok(self.call("BatchPutAttributes", {"DomainName": domain, **items}))
            tokens[domain] = self.select(f"select * from {domain} limit 1").text("NextToken")
        tokens[""] = self.client.call("ListDomains", {"MaxNumberOfDomains": "1"}).text("NextToken")
        tokens["catalog"] = self.direct.call(
            "Select", {"SelectExpression": "select * from sdbshard limit 1"}).text("NextToken")
        for domain in "abc", "plain", "":
            own = tokens[domain]
            others = [token for token in tokens.values() if token and token != own]
            for token in [*others, "", "x", own[1:], own + "\0", "A" * 500_000]:
                reply = (self.select(f"select * from {domain} limit 1", token) if domain
                         else self.client.call("ListDomains", {"NextToken": token}))
                self.refused(reply, 400, "InvalidNextToken")

    def test_it_has_no_control_route(self):
        self.serve()
        for method, path in [("GET", "/_mock/log"), ("POST", "/_mock/reset"), ("GET", "/metrics")]:
            self.refused(self.client.send(None, method, path), 400, "InvalidURI")

    def test_an_oversized_body_is_refused_before_it_ends(self):
        self.serve()
        declared, streamed = self.connection(), self.connection()
        declared.sendall(self.headers("Content-Length: 99999999999"))
        streamed.sendall(self.headers("Transfer-Encoding: chunked") + b"fffffff\r\n")
        streamed.sendall(b"x" * 2_100_000)
        for line in declared, streamed:
            self.refused(read_reply(line), 400, "InvalidHttpRequest")
            line.close()
        self.refused(self.client.send("a&" * 500_000), 400, "InvalidHttpRequest")
        self.refused(self.client.send(None, "GET", "/?" + "a" * 16384), 400, "URITooLong")

    def test_a_stalled_or_trickling_client_is_cut_off(self):
        self.serve("--request-timeout-ms", "300")
        start = self.headers("Content-Length: 1000000")
        stalled = [self.connection() for _ in range(3)]
        for line, length in zip(stalled, (3, 30, len(start))):
            line.sendall(start[:length])
        trickling = self.connection()
        trickling.sendall(start)
        for _ in range(3000):
            if select.select([trickling], [], [], 0.02)[0]:
                break
            trickling.sendall(b"x")
        for line in [*stalled, trickling]:
            self.refused(read_reply(line), 408, "RequestTimeout")
            self.assertEqual(line.recv(1), b"")

    def test_a_client_that_does_not_read_is_cut_off(self):
        self.serve("--request-timeout-ms", "300")
        self.ok(self.call("CreateDomain"))
        for item in "abc":
            self.ok(self.put(item, *((str(number), "v" * 1000) for number in range(256))))
        request = self.client.request_bytes("Select", {"SelectExpression": "select * from abc"})
        line = self.connection()
        with self.assertRaises(ConnectionError):
            for _ in range(3000):
                line.sendall(request)
                time.sleep(0.02)

    def test_bodies_that_are_arriving_share_a_limit(self):
        self.serve("--max-buffer-mb", "8", "--request-timeout-ms", "60000")
        with contextlib.ExitStack() as stack:
            lines = [stack.enter_context(self.client.raw_socket()) for _ in range(5)]
            for line in lines:
                line.sendall(self.headers("Content-Length: 2000000") + b"x" * 1_900_000)
            self.refused(read_reply(select.select(lines, [], [], 60)[0][0]),
                         503, "ServiceUnavailable")
            self.ok(self.call("CreateDomain"))
        large = [(str(number), "v" * 1000) for number in range(256)]
        self.wait_until(lambda: self.client_of(self.gateway.url).call(
            "PutAttributes", {"DomainName": "abc", "ItemName": "i", **attributes(*large)}
        ).status == 200)

    def test_a_client_that_leaves_does_no_harm(self):
        self.serve()
        self.ok(self.call("CreateDomain"))
        self.set("latency-ms", 100)
        for action, params in every_action("abc")[:-1]:
            with self.client.raw_socket() as line:
                line.sendall(self.client.request_bytes(action, params))
                time.sleep(0.01)
        self.ok(self.call("DomainMetadata"))

    def test_its_own_bad_keys_are_not_blamed_on_the_client(self):
        self.serve(AWS_SECRET_ACCESS_KEY="not-the-secret")
        for action, params in [("ListDomains", {}), *every_action("abc")]:
            reply = self.refused(self.client.call(action, params), 500, "InternalError")
            self.assertIn("gateway's own keys", reply.text("Message"))
        self.assertIn("SignatureDoesNotMatch", self.gateway.log())
        self.assertNotIn("not-the-secret", self.gateway.log())


if __name__ == "__main__":
    unittest.main()
