"""boto3 gets the same answers from a table through the gateway as from one plain domain."""

import unittest

from botocore import xform_name
from botocore.exceptions import ClientError
from botocore.serialize import create_serializer

import differential
from mock_process import boto3_client


class Boto3(differential.Differential):
    def setUp(self):
        self.clients = {}
        super().setUp()

    def client_for(self, url):
        if url not in self.clients:
            self.clients[url] = boto3_client(url)
            # botocore's own checks would hold back a delete by name, and most refused calls.
            self.clients[url]._serializer = create_serializer("query", include_validation=False)
            self.addCleanup(self.clients[url].close)
        return self.clients[url]

    def send(self, url, action, given):
        try:
            output = getattr(self.client_for(url), xform_name(action))(**given)
        except ClientError as error:
            output = error.response
        return differential.Answer(output["ResponseMetadata"]["HTTPStatusCode"],
                                   output.get("Error", {}).get("Code"), output)


if __name__ == "__main__":
    unittest.main()
