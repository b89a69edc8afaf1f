"""The shape of replies, and clients that misbehave."""

import contextlib
import unittest

from wire import FORM, MockTest, batch


class Shape(MockTest):
    def test_success(self):
        reply = self.client.call("ListDomains")
        self.assertEqual(
            [reply.headers[name] for name in ("Content-Type", "Transfer-Encoding", "Server")],
            ["text/xml", "chunked", "Amazon SimpleDB"])
        self.assertEqual(
            reply.body.decode(),
            '<?xml version="1.0"?>\n'
            '<ListDomainsResponse xmlns="http://sdb.amazonaws.com/doc/2009-04-15/">'
            "<ListDomainsResult><DomainName>abc</DomainName></ListDomainsResult>"
            f"<ResponseMetadata><RequestId>{reply.text('RequestId')}</RequestId>"
            "<BoxUsage>0.0000071759</BoxUsage></ResponseMetadata></ListDomainsResponse>")
        self.assertNotEqual(reply.text("RequestId"), self.call("DeleteDomain").text("RequestId"))

    def test_error(self):
        self.assertRegex(
            self.call("DomainMetadata", {"DomainName": "absent"}).body.decode(),
            r'\A<\?xml version="1.0"\?>\n<Response><Errors><Error><Code>NoSuchDomain</Code>'
            r"<Message>[^<]+</Message><BoxUsage>0.0000071759</BoxUsage></Error></Errors>"
            r"<RequestID>[-0-9a-f]{36}</RequestID></Response>\Z")

    def test_a_message_escapes_what_it_quotes(self):
        reply = self.refused(self.client.call("<a>&\x01" + "é" * 500), 400, "InvalidAction")
        self.assertIn("<a>&\\x01é", reply.text("Message"))

    def test_habits_of_clients_that_the_service_accepts(self):
        self.ok(self.put("i", ("a", "1"), ("b", "2")))
        self.ok(self.delete("i", ("b", "2", "false")))
        for habit in {"Version": "2007-11-07"}, {"AttributeName": ""}:
            reply = self.ok(self.call("GetAttributes", {"ItemName": "i", **habit}))
            self.assertEqual(reply.pairs(), [("a", "1")])
        form = self.client.sign(
            "DeleteAttributes", {"DomainName": "abc", "ItemName": "i", "Attribute": ""}, "DELETE")
        self.ok(self.client.send(None, "DELETE", "/?" + form))
        self.assertEqual(self.call("GetAttributes", {"ItemName": "i"}).pairs(), [])

    def test_the_longest_uri_may_hold_many_parameters(self):
        params = {"DomainName": "abc", "ItemName": "i"}
        for n in range(228):
            params.update({f"Attribute.{n}.Name": f"{n}", f"Attribute.{n}.Value": "",
                           f"Attribute.{n}.Replace": "true"})
        path = "/?" + self.client.sign("PutAttributes", params, "GET")
        self.assertGreater(len(path), 15_500)
        self.ok(self.client.send(None, "GET", path))

    def test_malformed_requests(self):
        send, call = self.client.send, self.client.call
        form = self.client.sign("ListDomains", {})
        for reply, code in [
            (call(None), "MissingAction"),
            (call("ListDomains", {"Version": None}), "MissingParameter"),
            (call("ListDomains", {"Version": "2009-04-16"}), "NoSuchVersion"),
            (call("Select", {"Version": "2007-11-07", "ConsistentRead": "true"}),
             "InvalidWSDLVersion"),
            (call("ListDomains", {"DomainName": "abc"}), "InvalidParameterValue"),
            (send(form + "&Action=ListDomains"), "InvalidParameterValue"),
            (send(form, "PUT"), "UnsupportedHttpVerb"),
            (send(form, "GET"), "InvalidHttpRequest"),
            (send(form + "\0&a=b"), "InvalidHttpRequest"),
            (send(form, headers={"Content-Type": "text/plain"}), "InvalidHttpRequest"),
            (send(form, path="/other"), "InvalidURI"),
            (send(None, "GET", "/?a=" + "b" * 16381), "URITooLong"),
        ]:
            self.refused(reply, 400, code)
        for junk in "", "&&=&", "%", "a=%0", "Item.&Item.1&Item.99999999999999999999.ItemName=%zz":
            self.refused(send(junk), 401, "AuthFailure")


class Connections(MockTest):
    def begin_post(self, length, extra_headers=""):
        line = self.client.raw_socket()
        self.addCleanup(line.close)
        line.sendall(f"POST / HTTP/1.1\r\nHost: {self.client.host}\r\nContent-Type: {FORM}\r\n"
                     f"Content-Length: {length}\r\n{extra_headers}\r\n".encode())
        return line

    def test_expect_continue(self):
        form = self.client.sign("ListDomains", {})
        line = self.begin_post(len(form), "Expect: 100-continue\r\n")
        with line.makefile("rb") as lines:
            self.assertEqual(lines.readline() + lines.readline(), b"HTTP/1.1 100 Continue\r\n\r\n")
            line.sendall(form.encode())
            self.assertEqual(lines.readline(), b"HTTP/1.1 200 OK\r\n")

    def test_stalled_senders_hold_up_nobody(self):
        for _ in range(520):
            self.begin_post(100).sendall(b"Action=")
        self.begin_post(10**12).sendall(b"a" * 3_000_000)
        self.client.connection.close()
        self.ok(self.call("DomainMetadata"))

    def test_stalled_and_vanished_readers_hold_up_nobody(self):
        pairs = [(str(n), "&" * 1000) for n in range(250)]
        for item in "abc":
            self.ok(self.call("BatchPutAttributes", batch((item, pairs))))
        form = self.client.sign("Select", {"SelectExpression": "select * from abc"})
        stalled, vanished = self.begin_post(len(form)), self.begin_post(len(form))
        for line in stalled, vanished:
            line.sendall(form.encode())
            self.assertEqual(line.recv(1), b"H")
        vanished.close()
        self.ok(self.call("DomainMetadata"))

    def test_an_oversized_body_is_refused(self):
        self.refused(self.client.send("a" * 2_000_001), 400, "InvalidHttpRequest")
        self.ok(self.call("DomainMetadata"))

    def test_idle_connections_are_closed(self):
        self.connect("--idle-timeout-s", "1")
        with contextlib.closing(self.client.raw_socket()) as line:
            line.settimeout(30)
            self.assertEqual(line.recv(1), b"")


if __name__ == "__main__":
    unittest.main()
