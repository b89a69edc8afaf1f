"""A gateway keeps a table's unique indexes, and keeps its clients away from them."""

import unittest

from wire_case import QUICK, WireCase, every_action
from wire import attributes, batch


class Unique(WireCase):
    def put_email(self, item, value):
        return self.call("PutAttributes", {"ItemName": item, **attributes(("email", value))})

    def test_an_index_is_kept_and_out_of_reach(self):
        self.tool("create", "abc", "--hash", "--domains", "2", *QUICK)
        self.tool("index", "abc", "email")
        self.serve()

        self.ok(self.put_email("ana", "a@x"))
        self.ok(self.put_email("ana", "a@x"))
        reply = self.put_email("bo", "a@x")
        self.refused(reply, 400, "InvalidParameterValue")
        self.assertIn("item ana already has", reply.text("Message"))
        for second in "a@x", "b@x":
            items = batch(("bo", [("email", "b@x")]), ("cy", [("email", second)]))
            self.refused(self.call("BatchPutAttributes", items), 400, "InvalidParameterValue")
        self.assertEqual(self.get("bo"), [])
        self.ok(self.put_email("cy", "b@x"))

        before = self.mock.domains()
        domain, = (name for name in before if "_index-" in name)
        index = domain.rsplit("_", 1)[0]
        self.refused(self.select(f"select * from `{index}` where id = '\0'"),
                     403, "AuthorizationFailure")
        for name in index, domain:
            for action, params in every_action(name):
                with self.subTest(name=name, action=action):
                    self.refused(self.client.call(action, params), 403, "AuthorizationFailure")
        self.assertEqual(self.listed(self.client.call("ListDomains")), ["abc"])
        self.assertEqual(self.mock.domains(), before)


if __name__ == "__main__":
    unittest.main()
