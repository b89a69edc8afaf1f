"""An independent client can use all ten actions, over HTTP and HTTPS."""

import subprocess
import tempfile
import unittest

from botocore.exceptions import ClientError

from mock_process import MockProcess


def pairs(**values):
    return [{"Name": name, "Value": value} for name, value in values.items()]


class Boto3(unittest.TestCase):
    def test_ten_actions(self):
        with MockProcess() as mock:
            sdb = mock.boto3_client()
            sdb.create_domain(DomainName="abc")
            self.assertEqual(sdb.list_domains()["DomainNames"], ["abc"])

            stored = pairs(a="é中😀", b="<&>\"' +", c="")
            sdb.put_attributes(DomainName="abc", ItemName="привет", Attributes=stored,
                               Expected={"Name": "a", "Exists": False})
            got = sdb.get_attributes(DomainName="abc", ItemName="привет", AttributeNames=[],
                                     ConsistentRead=True)
            self.assertEqual(got["Attributes"], stored)
            sdb.delete_attributes(DomainName="abc", ItemName="привет", Attributes=[])

            sdb.batch_put_attributes(
                DomainName="abc", Items=[{"Name": n, "Attributes": pairs(a=n)} for n in "vwxyz"])
            sdb.batch_delete_attributes(
                DomainName="abc", Items=[{"Name": "v", "Attributes": []}, {"Name": "w"}])
            pages = sdb.get_paginator("select").paginate(
                SelectExpression="select * from abc limit 2")
            self.assertEqual(pages.build_full_result()["Items"],
                             [{"Name": n, "Attributes": pairs(a=n)} for n in "zyx"])
            self.assertEqual(sdb.domain_metadata(DomainName="abc")["ItemCount"], 3)

            sdb.delete_domain(DomainName="abc")
            with self.assertRaises(ClientError) as caught:
                sdb.domain_metadata(DomainName="abc")
            self.assertEqual(caught.exception.response["Error"]["Code"], "NoSuchDomain")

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
                sdb.create_domain(DomainName="abc")
                self.assertEqual(sdb.list_domains()["DomainNames"], ["abc"])


if __name__ == "__main__":
    unittest.main()
