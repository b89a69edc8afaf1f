"""Signatures, keys, tokens and the clock."""

import time
import unittest
from email.utils import parsedate_to_datetime

from wire import MockTest, attributes, utc


class Signatures(MockTest):
    def test_get_and_post_sign_their_own_method(self):
        form = self.client.sign("ListDomains", {}, method="GET")
        self.ok(self.client.send(None, "GET", "/?" + form))
        self.refused(self.client.send(form), 403, "SignatureDoesNotMatch")

    def test_wrong_secret_or_altered_parameter(self):
        form = self.client.sign("ListDomains", {}, secret="other")
        self.refused(self.client.send(form), 403, "SignatureDoesNotMatch")
        form = self.client.sign("CreateDomain", {"DomainName": "one"})
        self.refused(self.client.send(form.replace("=one", "=two")), 403, "SignatureDoesNotMatch")

    def test_host_is_signed_as_sent_in_lower_case(self):
        form = self.client.sign("ListDomains", {}, host="localhost")
        self.ok(self.client.send(form, headers={"Host": "LocalHost"}))
        self.refused(self.client.send(form), 403, "SignatureDoesNotMatch")

    def test_form_is_decoded_before_it_is_signed(self):
        value = "".join(map(chr, range(0x20, 0x7F)))
        form = self.client.sign(
            "PutAttributes", {"DomainName": "abc", "ItemName": "i", **attributes(("a", value))})
        self.ok(self.client.send(form.replace("%2A", "*").replace("%3F", "%3f")))
        self.assertEqual(self.get("i"), [("a", value)])

    def test_names_are_sorted_without_their_values(self):
        names = {f"AttributeName.{n}": "a" for n in (1, 2, 10)}
        self.ok(self.call("GetAttributes", {"ItemName": "i", **names}))

    def test_other_signing_schemes(self):
        self.refused(self.client.send("Action=ListDomains&Version=2009-04-15"), 401, "AuthFailure")
        for change in {"SignatureVersion": "1"}, {"SignatureMethod": "HmacSHA1"}:
            self.refused(self.client.call("ListDomains", change), 400, "IncompleteSignature")

    def test_a_good_sha1_signature_is_refused(self):
        form = self.client.sign("ListDomains", {"SignatureMethod": "HmacSHA1"}, algorithm="sha1")
        self.refused(self.client.send(form), 400, "IncompleteSignature")

    def test_non_ascii_text_needs_a_charset(self):
        def put(value, content_type):
            params = {"DomainName": "abc", "ItemName": "i", **attributes(("a", value))}
            return self.client.send(self.client.sign("PutAttributes", params),
                                    headers={"Content-Type": content_type})

        self.ok(put("e", "application/x-www-form-urlencoded"))
        self.refused(put("é", "application/x-www-form-urlencoded"), 403, "SignatureDoesNotMatch")
        self.ok(put("é", "application/x-www-form-urlencoded;charset=UTF-8"))


class Credentials(MockTest):
    def setUp(self):
        self.connect("--credentials", "plain:one", "--credentials=session:two:a+/=:b")

    def attempt(self, key, secret, token=None):
        params = {"AWSAccessKeyId": key, "SecurityToken": token}
        return self.client.send(self.client.sign("ListDomains", params, secret=secret))

    def test_given_keys_replace_the_default(self):
        self.ok(self.attempt("plain", "one"))
        reply = self.refused(self.attempt("test", "test"), 403, "InvalidClientTokenId")
        self.assertIsNone(reply.text("BoxUsage"))

    def test_token_must_be_that_of_the_key(self):
        self.ok(self.attempt("session", "two", "a+/=:b"))
        for wrong in [("session", "two"), ("session", "two", "a"), ("plain", "one", "a+/=:b"),
                      ("plain", "one", "")]:
            self.refused(self.attempt(*wrong), 403, "InvalidClientTokenId")


class Clock(MockTest):
    def stamped(self, text):
        return self.client.call("ListDomains", {"Timestamp": text})

    def expiring(self, text):
        return self.client.call("ListDomains", {"Timestamp": None, "Expires": text})

    def test_timestamp_window(self):
        for minutes in -14, 14:
            self.ok(self.stamped(utc(minutes * 60)))
        for minutes in -16, 16:
            self.refused(self.stamped(utc(minutes * 60)), 400, "RequestExpired")

    def test_spellings_of_a_time(self):
        for text in (utc()[:19], utc()[:19] + "Z", utc()[:21] + "Z", utc(-7 * 3600) + "-07:00",
                     utc(5.5 * 3600)[:19] + "+05:30"):
            self.ok(self.stamped(text))
        self.refused(self.stamped(utc() + "-07:00"), 400, "RequestExpired")

    def test_malformed_times(self):
        for text in ("", "now", utc()[:16], utc() + "4Z", utc() + " 00:00", utc() + "+00",
                     utc() + "Z\0", "2100-02-30T00:00:00Z", "2100-1-1T00:00:00Z"):
            self.refused(self.expiring(text), 400, "InvalidParameterValue")

    def test_exactly_one_of_timestamp_and_expires(self):
        self.refused(self.stamped(None), 400, "MissingParameter")
        self.refused(self.client.call("ListDomains", {"Expires": utc(60)}),
                     400, "InvalidParameterCombination")

    def test_expires_has_no_grace(self):
        self.ok(self.expiring(utc(86400)))
        self.refused(self.expiring(utc(-0.002)), 400, "RequestExpired")

    def test_milliseconds_of_expires_count(self):
        before_ms = int(time.time() * 1000)
        message = self.expiring("1970-01-01T00:00:00.75Z").text("Message")
        after_ms = int(time.time() * 1000)
        now_ms = int(message.split(", ")[1].split()[0]) + 750
        self.assertTrue(before_ms <= now_ms <= after_ms, message)

    def test_tolerance(self):
        self.start("--expires-tolerance-ms", "600000")
        self.ok(self.expiring(utc(-300)))
        self.refused(self.expiring(utc(-601)), 400, "RequestExpired")

    def test_skew_moves_the_checks_and_the_date_header(self):
        self.connect("--clock-skew-ms", "-1200000")
        before = int(time.time())
        reply = self.refused(self.stamped(utc()), 400, "RequestExpired")
        (date,) = reply.headers.get_all("Date")
        self.assertTrue(before <= parsedate_to_datetime(date).timestamp() + 1200 <= time.time())
        self.ok(self.stamped(utc(-1200)))
        self.ok(self.expiring(utc(-600)))


if __name__ == "__main__":
    unittest.main()
