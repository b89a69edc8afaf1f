"""The errors that suites written for the live service compare, from the mock and a gateway."""

import unittest

from wire_case import WireCase, every_action
from wire import attributes, batch

NO_SUCH_DOMAIN = "The specified domain does not exist."

# What follows a select's domain, its token, and the code that either deserves.
BAD_SELECTS = [
    ("limit 0", None, "InvalidParameterValue"),
    ("limit 0", "altered", "InvalidParameterValue"),
    ("order by a", None, "InvalidSortExpression"),
    ("where a like 'b%c'", None, "InvalidLiteral"),
    ("where a in (" + ", ".join(["'1'"] * 21) + ")", None, "InvalidNumberValueTests"),
    ("", "altered", "InvalidNextToken"),
    ("", "", "InvalidNextToken"),
    ("order by a", "nul\0", "InvalidNextToken"),
]

# Each of these is wrong in its own parameters, whatever domain it names.
BAD_CALLS = [
    ("GetAttributes", {}, 400, "MissingParameter"),
    ("GetAttributes", {"ItemName": "i", "ConsistentRead": "yes"}, 400, "InvalidParameterValue"),
    ("PutAttributes", attributes(("a", "1")), 400, "MissingParameter"),
    ("PutAttributes", {"ItemName": "i"}, 400, "MissingParameter"),
    ("PutAttributes", {"ItemName": "i", **attributes(("a", "v" * 1025))},
     400, "InvalidParameterValue"),
    ("DeleteAttributes", {}, 400, "MissingParameter"),
    ("DeleteAttributes", {"ItemName": "i", "Expected.Name": "a"}, 400, "IncompleteExpectedValues"),
    ("BatchPutAttributes", batch(("i", [])), 400, "MissingParameter"),
    ("BatchPutAttributes", batch(("i", [("a", None, "true")])), 400, "MissingParameter"),
    ("BatchPutAttributes", batch(("i", [(None, "1", "true")])), 400, "MissingParameter"),
    ("BatchPutAttributes", batch((None, [("a", "1")])), 400, "MissingParameter"),
    ("BatchDeleteAttributes", {}, 400, "MissingParameter"),
    ("BatchDeleteAttributes", batch(("i", []), ("i", [])), 400, "DuplicateItemName"),
    ("BatchDeleteAttributes", batch(*((str(n), []) for n in range(26))),
     409, "NumberSubmittedItemsExceeded"),
]


class Refusals(WireCase):
    """The gateway has a table "abc" and a plain domain "plain". The mock has only the second."""

    def setUp(self):
        super().setUp()
        self.ok(self.direct.call("CreateDomain", {"DomainName": "plain"}))
        self.serve_table()

    def both_refuse(self, action, params, status, code, message=None):
        for server, client in ("mock", self.direct), ("gateway", self.client):
            with self.subTest(server=server, action=action, params=str(params)[:200]):
                reply = self.refused(client.call(action, params), status, code)
                self.assertGreater(float(reply.text("BoxUsage")), 0)
                if message is not None:
                    self.assertEqual(reply.text("Message"), message)

    def both_refuse_the_name(self, action, params, shown):
        self.both_refuse(action, params, 400, "InvalidParameterValue",
                         f"Value ({shown}) for parameter DomainName is invalid. ")

    def test_an_absent_domain_has_the_service_s_message(self):
        for name in "absent", "x" * 255:
            for action, params in every_action(name)[1:-1]:
                self.both_refuse(action, params, 400, "NoSuchDomain", NO_SUCH_DOMAIN)
        self.both_refuse("Select", {"SelectExpression": "select * from absent where a = '\0'"},
                         400, "NoSuchDomain", NO_SUCH_DOMAIN)

    def test_a_bad_name_comes_back_as_it_was_sent(self):
        for name in "a", "a b", "a#b", "it's", "<&>", "é中😀", "%s%n", "pasted\n", "\tabc", "x" * 450:
            for action, params in every_action(name):
                self.both_refuse_the_name(action, params, name)
        for action, params in every_action(""):
            if action != "Select":
                self.both_refuse_the_name(action, params, "")

    def test_a_name_that_a_message_cannot_hold_is_escaped_or_cut(self):
        for name, shown in (("abc\0d", r"abc\x00d"), ("a\x01b", r"a\x01b"),
                            ("x" * 451, "x" * 64 + "...")):
            for action, params in every_action(name):
                self.both_refuse_the_name(action, params, shown)

    def test_a_select_s_bad_name_outranks_its_other_faults(self):
        self.tool("create", "ab", "--hash")
        for name in "ab", "a b":
            for rest, token, _ in BAD_SELECTS:
                params = {"SelectExpression": f"select * from `{name}` {rest}", "NextToken": token}
                self.both_refuse_the_name("Select", params, name)

    def test_parameters_are_checked_before_the_domain_is_looked_for(self):
        for name in "absent", "plain", "abc":
            for action, params in every_action(name):
                self.both_refuse(action, {**params, "Stray": "1"}, 400, "InvalidParameterValue")
            for action, params, status, code in BAD_CALLS:
                self.both_refuse(action, {"DomainName": name, **params}, status, code)
            for rest, token, code in [*BAD_SELECTS, ("where", None, "InvalidQueryExpression")]:
                params = {"SelectExpression": f"select * from {name} {rest}", "NextToken": token}
                self.both_refuse("Select", params, 400, code)

    def test_a_request_that_names_no_domain(self):
        for action, params in every_action("abc"):
            self.both_refuse(action, {**params, "DomainName": None, "SelectExpression": None},
                             400, "MissingParameter")
        # The Java SDK's suite sends this one, and expects the items to be checked first.
        twice = batch(("i", [("a", "1")]), ("i", [("a", "1")]))
        self.both_refuse("BatchPutAttributes", twice, 400, "DuplicateItemName")
        self.both_refuse("ListDomains", {"MaxNumberOfDomains": "-1"}, 400, "InvalidParameterValue")
        self.both_refuse("ListDomains", {"NextToken": ""}, 400, "InvalidNextToken")


if __name__ == "__main__":
    unittest.main()
