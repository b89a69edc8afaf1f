"""boto3 can use all ten actions of the mock, with conditions, paging, errors and HTTPS."""

import contextlib
import subprocess
import tempfile
import time
import unittest

from botocore.exceptions import ClientError

from mock_process import MockProcess


def pairs(*texts, **flags):
    """Attributes from "name=value" strings."""
    return [dict(zip(("Name", "Value"), text.split("=", 1)), **flags) for text in texts]


def show(holder):
    attributes = holder.get("Attributes", [])
    return " ".join(sorted(f"{pair['Name']}={pair['Value']}" for pair in attributes))


class Boto3(unittest.TestCase):
    def connect(self, *flags):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        mock = stack.enter_context(MockProcess(*flags))
        self.sdb = stack.enter_context(contextlib.closing(mock.boto3_client()))

    def start(self, *flags):
        self.connect(*flags)
        self.sdb.create_domain(DomainName="abc")

    def put(self, item, attributes, **options):
        self.sdb.put_attributes(DomainName="abc", ItemName=item, Attributes=attributes, **options)

    def delete(self, item, *texts, **options):
        self.sdb.delete_attributes(
            DomainName="abc", ItemName=item, Attributes=pairs(*texts), **options)

    def put_letters(self, letters):
        """Writes, in one batch, an item for each letter, whose "n" is its position."""
        self.sdb.batch_put_attributes(DomainName="abc", Items=[
            {"Name": letter, "Attributes": pairs(f"n={n}", "k=v")}
            for n, letter in enumerate(letters)])

    def get(self, item, *names):
        return show(self.sdb.get_attributes(
            DomainName="abc", ItemName=item, AttributeNames=names, ConsistentRead=True))

    def pages(self, expression):
        """Each page as its items, such as "a(k=v n=0)b(k=v n=1)"."""
        pages = self.sdb.get_paginator("select").paginate(
            SelectExpression=expression, ConsistentRead=True)
        return ["".join(f"{item['Name']}({show(item)})" for item in page.get("Items", []))
                for page in pages]

    @contextlib.contextmanager
    def refused(self, status, code):
        with self.assertRaises(ClientError) as caught:
            yield
        reply = caught.exception.response
        self.assertEqual((reply["ResponseMetadata"]["HTTPStatusCode"], reply["Error"]["Code"]),
                         (status, code))
        # botocore looks for "RequestId", so it leaves SimpleDB's "RequestID" where it found it.
        self.assertRegex(reply["RequestID"], "^[0-9a-f-]{36}$")

    def test_domains_are_created_listed_in_pages_and_deleted(self):
        self.start()
        for name in "d-1", "d.2", "d_3", "d-1":
            self.sdb.create_domain(DomainName=name)
        self.sdb.delete_domain(DomainName="abc")
        paginator = self.sdb.get_paginator("list_domains")
        first, last = paginator.paginate(PaginationConfig={"PageSize": 2})
        self.assertEqual(len(first["DomainNames"]), 2)
        self.assertCountEqual(first["DomainNames"] + last["DomainNames"], ["d-1", "d.2", "d_3"])

    def test_metadata_counts_bytes_and_distinct_names(self):
        self.start()
        self.put("one", pairs("name=é", "name=xyz", "k="))
        self.put("four", pairs("name=é"))
        totals = self.sdb.domain_metadata(DomainName="abc")
        metadata = totals.pop("ResponseMetadata")
        self.assertEqual(metadata["BoxUsage"], "0.0000071759")
        self.assertRegex(metadata["RequestId"], "^[0-9a-f-]{36}$")
        self.assertAlmostEqual(totals.pop("Timestamp"), time.time(), delta=300)
        self.assertEqual(totals, {"ItemCount": 2, "ItemNamesSizeBytes": 7,
                                  "AttributeNameCount": 2, "AttributeNamesSizeBytes": 5,
                                  "AttributeValueCount": 4, "AttributeValuesSizeBytes": 7})

    def test_text_survives_signing_and_xml(self):
        self.start()
        for text in "é中😀", "<&>\"' +*~%41/", " a\tb\n", "é" * 512:
            self.put(text, pairs(f"{text}={text}"))
            self.assertEqual(self.get(text, text), f"{text}={text}")

    def test_values_are_added_replaced_and_deleted(self):
        self.start()
        self.put("i", pairs("a=1", "b=1", "c="))
        self.put("i", pairs("a=2", Replace=False))
        self.put("i", pairs("b=2", "b=3", Replace=True))
        self.assertEqual(self.get("i"), "a=1 a=2 b=2 b=3 c=")
        self.assertEqual(self.get("i", "a", "c", "absent"), "a=1 a=2 c=")
        self.delete("i", "a=1", "b=2", "b=3")
        self.assertEqual(self.get("i"), "a=2 c=")
        self.delete("i")
        self.assertEqual(self.get("i"), "")

    def test_batches_put_and_delete(self):
        self.start()
        self.put_letters("abcd")
        self.sdb.batch_delete_attributes(DomainName="abc", Items=[
            {"Name": "a"}, {"Name": "b", "Attributes": []},
            {"Name": "c", "Attributes": pairs("k=v", "n=other")}])
        self.assertEqual([self.get(item) for item in "abcd"], ["", "", "n=2", "k=v n=3"])

    def test_conditions_guard_puts_and_deletes(self):
        self.start()
        is_new = {"Name": "v", "Exists": False}
        self.put("i", pairs("v=1", "m=1", "m=2"), Expected=is_new)
        self.put("i", pairs("v=2", Replace=True), Expected={"Name": "v", "Value": "1"})
        for expected, status, code in [
                (is_new, 409, "ConditionalCheckFailed"),
                ({"Name": "v", "Value": "1"}, 409, "ConditionalCheckFailed"),
                ({"Name": "m", "Value": "1"}, 409, "MultiValuedAttribute"),
                ({"Name": "absent", "Value": "1"}, 404, "AttributeDoesNotExist"),
                ({"Name": "v", "Exists": True}, 400, "IncompleteExpectedValues"),
                ({**is_new, "Value": "2"}, 400, "ExistsAndExpectedValue")]:
            with self.refused(status, code):
                self.put("i", pairs("v=3"), Expected=expected)
            with self.refused(status, code):
                self.delete("i", Expected=expected)
        self.assertEqual(self.get("i"), "m=1 m=2 v=2")
        self.delete("i", Expected={"Name": "v", "Value": "2", "Exists": True})
        self.assertEqual(self.get("i"), "")

    def test_select_filters_sorts_and_counts(self):
        self.start()
        self.put_letters("ebdac")
        self.assertEqual(self.pages("select * from abc where n = '1'"), ["b(k=v n=1)"])
        self.assertEqual(self.pages("select n from abc where n > '1' order by n desc limit 2"),
                         ["c(n=4)a(n=3)", "d(n=2)"])
        self.assertEqual(self.pages("select count(*) from abc limit 3"),
                         ["Domain(Count=3)", "Domain(Count=2)"])

    def test_the_paginator_goes_on_past_short_and_empty_pages(self):
        self.start("--page-items", "2")
        self.put_letters("ebdac")
        self.assertEqual(
            self.pages("select itemName() from abc where k = 'v' and n >= '0' order by n"),
            ["e()b()", "", "d()a()", "c()"])

    def test_errors_carry_a_status_a_code_and_a_request_id(self):
        self.start("--max-domains", "1", "--domain-bytes", "10")
        with self.refused(400, "InvalidParameterValue"):
            self.sdb.create_domain(DomainName="a b")
        with self.refused(409, "NumberDomainsExceeded"):
            self.sdb.create_domain(DomainName="second")
        with self.refused(409, "NumberSubmittedItemsExceeded"):
            self.put_letters("abcdefghijklmnopqrstuvwxyz")
        with self.refused(409, "NumberDomainBytesExceeded"):
            self.put_letters("abcde")
        with self.refused(400, "DuplicateItemName"):
            self.put_letters("aa")
        with self.refused(400, "MissingParameter"):
            self.put("i", [])
        with self.refused(400, "InvalidQueryExpression"):
            self.pages("select <&>")
        with self.refused(400, "InvalidNextToken"):
            self.sdb.list_domains(NextToken="nonsense")
        with self.refused(400, "NoSuchDomain"):
            self.sdb.domain_metadata(DomainName="absent")

    def test_bad_credentials_and_server_faults(self):
        for flag, status, code in [("--credentials=test:other", 403, "SignatureDoesNotMatch"),
                                   ("--credentials=other:test", 403, "InvalidClientTokenId"),
                                   ("--clock-skew-ms=3600000", 400, "RequestExpired"),
                                   ("--fault=500=1", 500, "InternalError"),
                                   ("--fault=503=1", 503, "ServiceUnavailable")]:
            self.connect(flag)
            with self.refused(status, code):
                self.sdb.list_domains()

    def test_https_with_a_session_token(self):
        with tempfile.TemporaryDirectory() as folder:
            cert, key = f"{folder}/cert.pem", f"{folder}/key.pem"
            subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes",
                            "-subj", "/CN=mock", "-addext", "subjectAltName=IP:127.0.0.1",
                            "-out", cert, "-keyout", key], check=True, capture_output=True)
            flags = "--tls-cert", cert, "--tls-key", key, "--credentials", "k:s:t+/="
            with MockProcess(*flags) as mock:
                self.assertTrue(mock.url.startswith("https://127.0.0.1:"))
                sdb = mock.boto3_client("k", "s", "t+/=", ca_file=cert)
                self.addCleanup(sdb.close)
                sdb.create_domain(DomainName="abc")
                self.assertEqual(sdb.list_domains()["DomainNames"], ["abc"])


if __name__ == "__main__":
    unittest.main()
