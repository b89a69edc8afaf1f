"""GetAttributes, Select, and how text comes back."""

import base64
import unittest

from wire import MockTest, batch


class Gets(MockTest):
    def test_chosen_names(self):
        self.ok(self.put("i", ("a", "1"), ("a", "2"), ("b", "3"), ("c", "4")))
        for names, values, usage in [
            ({}, "1234", "0.0000093382"),
            ({"AttributeName": "a"}, "12", "0.0000093222"),
            ({"AttributeName.0": "c", "AttributeName.7": "b"}, "34", "0.0000093282"),
            ({"AttributeName.1": "absent"}, "", "0.0000093202"),
        ]:
            reply = self.ok(self.call("GetAttributes", {"ItemName": "i", **names}))
            self.assertEqual([value for _, value in reply.pairs()], list(values))
            self.assertEqual(reply.text("BoxUsage"), usage)

    def test_bad_parameters(self):
        self.refused(self.call("GetAttributes"), 400, "MissingParameter")
        self.refused(self.call("GetAttributes", {"ItemName": "i", "ConsistentRead": "1"}),
                     400, "InvalidParameterValue")
        names = {f"AttributeName.{n}": str(n) for n in range(257)}
        self.refused(self.call("GetAttributes", {"ItemName": "i", **names}),
                     400, "TooManyRequestedAttributes")

    def test_text_that_xml_cannot_hold_is_base64(self):
        for character in "\0\x01\x0b\x1f\x7f\x9f\ufdd0\uffff\U0001fffe":
            text = "é" * 40 + character
            self.ok(self.put(text, (text, text)))
            reply = self.ok(self.select("select * from abc limit 1"))
            elements = reply.all("Name") + reply.all("Value")
            self.assertEqual([(e.get("encoding"), e.text) for e in elements],
                             [("base64", base64.encodebytes(text.encode()).decode().strip())] * 3)
            self.ok(self.delete(text))

    def test_other_text_is_raw_or_escaped(self):
        self.ok(self.put("i", ("a", "\t\r\n\x85😀<&>\""), ("b", "")))
        body = self.call("GetAttributes", {"ItemName": "i"}).body.decode()
        self.assertIn("<Value>\t\r\n\x85😀&lt;&amp;&gt;&quot;</Value>", body)
        self.assertIn("<Name>b</Name><Value/>", body)


class Selects(MockTest):
    def load(self, count, pairs=(("a", "1"),)):
        names = [f"{n:04}" for n in range(count)]
        for start in range(0, count, 25):
            items = [(name, pairs) for name in names[start:start + 25]]
            self.ok(self.call("BatchPutAttributes", batch(*items)))
        return names

    def pages(self, expression):
        pages = [self.ok(self.select(expression))]
        while pages[-1].text("NextToken") and len(pages) < 20:
            pages.append(self.ok(self.select(expression, pages[-1].text("NextToken"))))
        return pages

    def sizes(self, expression):
        return [len(page.all("Item")) for page in self.pages(expression)]

    def counts(self, expression):
        return [int(page.text("Value")) for page in self.pages(expression)]

    def test_outputs(self):
        stored = [("a`b c", "1"), ("count", "2"), ("x$_1", "3")]
        self.ok(self.put("i", *stored))
        for expression, item, pairs in [
            ("select * from abc", "i", stored),
            (" SELECT*FROM`abc`\nLimit 5 ", "i", stored),
            ("select ItemName() from abc", "i", []),
            ("select count, `a``b c` from abc", "i", stored[:2]),
            ("select x$_1,`from` from abc", "i", stored[2:]),
            ("select COUNT from abc", "i", []),
            ("select Count( * ) from abc", "Domain", [("Count", "1")]),
        ]:
            reply = self.ok(self.select(expression))
            self.assertEqual((reply.item_names(), reply.pairs()), ([item], pairs), expression)

    def test_refusals(self):
        for expression in ("", "select", "select * abc", "select from abc", "select * from a-b",
                           "select * from `abc", "select * from 1bc", "select a, from abc",
                           "select *, a from abc", "select a, itemName() from abc",
                           "select count(a) from abc", "select * from abc limit",
                           "select * from abc;", "select * from abc\0", "select * from ``"):
            self.refused(self.select(expression), 400, "InvalidQueryExpression")
        for expression, code in [
            ("select * from absent", "NoSuchDomain"),
            ("select * from abc limit 0", "InvalidParameterValue"),
            ("select * from abc limit 2501", "InvalidParameterValue"),
            ("select * from abc order by a", "InvalidSortExpression"),
            (f"select {','.join('a' * 257)} from abc", "TooManyRequestedAttributes"),
        ]:
            reply = self.refused(self.select(expression), 400, code)
            self.assertEqual(reply.text("BoxUsage"), "0.0000137200")

    def test_page_sizes_and_order(self):
        names = self.load(2600)
        first = self.select("select itemName() from abc")
        self.assertEqual((len(first.all("Item")), first.text("BoxUsage")), (100, "0.0000148000"))
        pages = [page.item_names() for page in self.pages("select * from abc limit 2500")]
        self.assertEqual([len(page) for page in pages], [2500, 100])
        self.assertEqual(sorted(sum(pages, [])), names)
        self.assertEqual(pages[0][:10], [names[n] for n in (0, 1, 2, 3, 4, 5, 7, 6, 8, 9)])
        self.assertEqual(self.select("select count(*) from abc limit 2").text("BoxUsage"),
                         "0.0000224498")
        self.assertEqual(self.sizes("select a from abc limit 1300"), [1300, 1300, 0])
        self.assertEqual(self.counts("select count(*) from abc"), [2600])
        self.assertEqual(self.counts("select count(*) from abc limit 2550"), [2550, 50])

    def test_a_page_holds_a_megabyte(self):
        names = self.load(50, [(f"{n:02}", "v" * 998) for n in range(25)])
        pages = [page.item_names() for page in self.pages("select * from abc")]
        self.assertEqual([len(page) for page in pages], [39, 11])
        self.assertEqual(sorted(sum(pages, [])), names)
        self.assertEqual(self.sizes("select `00` from abc"), [50])

    def test_page_items_cuts_and_empties_pages(self):
        self.start("--page-items", "3")
        self.load(10)
        self.assertEqual(self.sizes("select * from abc"), [3, 0, 3, 3, 0, 1])
        self.assertEqual(self.counts("select count(*) from abc"), [3, 0, 3, 3, 0, 1])
        self.assertEqual(self.sizes("select * from abc limit 2")[:3], [2, 0, 2])

    def test_a_count_token_skips_items(self):
        self.load(5)
        token = self.select("select count(*) from abc limit 3").text("NextToken")
        self.assertEqual(self.select("select * from abc", token).item_names(), ["0003", "0004"])

    def test_updates_and_deletes_between_pages_lose_nothing(self):
        self.load(4)
        token = self.select("select * from abc limit 2").text("NextToken")
        self.ok(self.delete("0001"))
        self.ok(self.put("0003", ("a", "2", "true")))
        self.assertEqual(self.select("select * from abc", token).item_names(), ["0002", "0003"])

    def test_tokens_must_come_back_exactly(self):
        self.load(2)
        self.ok(self.call("CreateDomain", {"DomainName": "other"}))
        token = self.select("select * from abc limit 1").text("NextToken")
        self.assertRegex(token, r"\A([A-Za-z0-9+/]{76}\n){6}.*\+.*/.*==\Z")
        for altered in "", "!" * 600, token.replace("\n", ""), token[:-1], "Z" + token[1:]:
            self.refused(self.select("select * from abc", altered), 400, "InvalidNextToken")
        self.refused(self.select("select * from other", token), 400, "InvalidNextToken")


if __name__ == "__main__":
    unittest.main()
