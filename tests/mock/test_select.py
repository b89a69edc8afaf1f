"""Select's rules, limits and tokens by example. test_select_model.py covers the combinations."""

import base64
import unittest

from wire import MockTest


class SelectTest(MockTest):
    def where(self, clause, token=None):
        return self.select(f"select itemName() from abc where {clause}", token)

    def found(self, clause, token=None):
        return "".join(self.ok(self.where(clause, token)).item_names())

    def load(self, **items):
        """Each item is written as pairs of one-letter names and values, such as "k1 k2"."""
        for name, pairs in items.items():
            self.ok(self.put(name, *((pair[0], pair[1:]) for pair in pairs.split())))


class Meaning(SelectTest):
    def test_several_values_and_none(self):
        self.load(a="k1 k3 j1", b="k2", c="j1", d="k")
        for clause, names in [
            ("k = '1' and k = '3'", ""),
            ("(k = '1') and (k = '3' or k = '2')", ""),
            ("k > '1' and k < '3'", "b"),
            ("k = '1' and j = '1' and k = '3'", "a"),
            ("k = '1' intersection k = '3'", "a"),
            ("every(k) > '1'", "b"),
            ("k != '1'", "abd"),
            ("not k = '1'", "bcd"),
            ("k is null", "c"),
            ("k = '2' or k = '1' and j = '2'", "b"),
            ("k = '2' or k = '1' intersection j = '1'", "a"),
            ("itemName() in ('a', 'c', 'z', 'a')", "ac"),
        ]:
            self.assertEqual(self.found(clause), names, clause)

    def test_patterns(self):
        self.load(a="k3%", b="k3x", c="kx3", d="k3\\x")
        for pattern, names in [("3%", "abd"), ("3\\%", "a"), ("%3", "c"), ("%\\%%", "a"),
                               ("3_", ""), ("3\\x", "d"), ("%", "abcd"), ("3X%", "")]:
            self.assertEqual(self.found(f"k like '{pattern}'"), names, pattern)
        self.refused(self.where("k like '3%x'"), 400, "InvalidLiteral")

    def test_sorting(self):
        self.load(a="k5", b="k5", c="k1 k9", d="k7")
        self.assertEqual(self.found("k > '4' order by k"), "cbad")
        self.assertEqual(self.found("k < '8' order by k desc"), "cdab")
        for clause in "j = '1'", "k is null", "k = '1' or j = '1'", "not k = '1'":
            self.refused(self.where(f"{clause} order by k"), 400, "InvalidSortExpression")

    def test_text_is_never_sql_or_markup(self):
        text = "'; DROP TABLE items; --</Value>\0"
        self.ok(self.put("i", (text, text)))
        literal = text.replace("'", "''")
        self.assertEqual(self.found(f"`{text}` = '{literal}' order by `{text}`"), "i")
        reply = self.refused(self.where("</Message><Code>"), 400, "InvalidQueryExpression")
        self.assertIn("</Message><Code>", reply.text("Message"))

    def test_a_new_domain_has_none_of_the_old_index(self):
        self.load(a="k1")
        self.assertEqual(self.found("k = '1'"), "a")
        self.ok(self.call("DeleteDomain"))
        self.ok(self.call("CreateDomain"))
        self.load(b="k2", c="k1")
        self.assertEqual(self.found("k is not null order by k"), "cb")


class Limits(SelectTest):
    def test_twenty_tests_in_each_of_twenty_predicates(self):
        def listed(key, count):
            return f"{key} in ({', '.join(repr(str(n)) for n in range(count))})"

        self.ok(self.where(" or ".join(listed(f"k{n}", 20) for n in range(20))))
        for clause in listed("k", 21), listed("k", 9999), " or ".join(["k = '1'"] * 21):
            self.refused(self.where(clause), 400, "InvalidNumberValueTests")
        for clause in (" and ".join(f"k{n} = '1'" for n in range(21)),
                       " intersection ".join(["k = '1'"] * 21)):
            self.refused(self.where(clause), 400, "InvalidNumberPredicates")

    def test_long_text(self):
        self.ok(self.where(f"k like '{'x' * 1024}' order by k"))
        for clause in f"k = '{'x' * 1025}'", f"{'k' * 1025} = '1'":
            self.refused(self.where(clause), 400, "InvalidParameterValue")

    def test_the_server_outlives_huge_expressions(self):
        self.load(a="k1")
        for clause, code in [
            ("(" * 100_000 + "k = '1'" + ")" * 100_000, "InvalidQueryExpression"),
            ("not " * 100_000 + "k = '1'", "InvalidQueryExpression"),
            ("k='1' or " * 100_000 + "k='1'", "InvalidNumberPredicates"),
            ("k = ?", "InvalidQueryExpression"),
        ]:
            self.refused(self.where(clause), 400, code)
        self.assertEqual(self.found("(" * 50 + "k = '1'" + ")" * 50), "a")


class Tokens(SelectTest):
    def token(self, clause):
        return self.ok(self.where(clause)).text("NextToken")

    def test_a_token_belongs_to_its_clauses(self):
        self.load(a="k1", b="k2", c="k3")
        token = self.token("k > '0' order by k limit 1")
        self.assertTrue(500 <= len(token) <= 600)
        self.assertEqual(self.found("(`k`>\"0\") ORDER BY k ASC", token), "bc")
        for clause in "k > '1' order by k", "k >= '0' order by k", "k > '0' order by k desc", \
                      "k > '0'":
            self.refused(self.where(clause, token), 400, "InvalidNextToken")

    def test_bad_tokens(self):
        self.load(a="k1", b="k2")
        clause = "k > '0' order by k limit 1"
        token = self.token(clause)
        forged = [base64.encodebytes(byte * 2000).decode() for byte in (b"\0", b"\x80", b"\xff")]
        altered = [token[:at] + "*" + token[at + 1:] for at in range(0, len(token), 7)]
        for bad in "=", "\0", "A" * 1_000_000, token + "\n", token + "\0", *forged, *altered:
            self.refused(self.where(clause, bad), 400, "InvalidNextToken")
        self.assertEqual(self.found(clause, token), "b")

    def test_the_longest_sort_keys(self):
        self.load(a="k" + "x" * 1023 + "1", b="k" + "x" * 1023 + "2")
        clause = "k > '0' order by k limit 1"
        self.assertEqual(self.found(clause, self.token(clause)), "b")

    def test_writes_between_pages_shift_nothing(self):
        for key in "k", "itemName()":
            self.load(b="k2", c="k3", d="k4")
            clause = f"{key} is not null order by {key} limit 2"
            token = self.token(clause)
            self.ok(self.delete("b"))
            self.ok(self.delete("c"))
            self.load(a="k1", e="k5")
            self.assertEqual(self.found(clause, token), "de")
            self.ok(self.delete("a"))


if __name__ == "__main__":
    unittest.main()
