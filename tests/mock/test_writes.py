"""Puts, deletes, conditions, batches and their limits."""

import unittest

from wire import MockTest, attributes, batch


def many(count, value="v"):
    return [(f"a{n}", value) for n in range(count)]


class Puts(MockTest):
    def test_add_and_replace(self):
        self.ok(self.put("i", ("a", "2"), ("b", "1")))
        self.ok(self.put("i", ("a", "10"), ("a", "2")))
        self.assertEqual(self.get("i"), [("a", "10"), ("a", "2"), ("b", "1")])
        self.ok(self.put("i", ("a", "3", "true"), ("a", "4", "true"), ("c", "5", "true")))
        self.assertEqual(self.get("i"), [("a", "3"), ("a", "4"), ("b", "1"), ("c", "5")])

    def test_the_lowest_numbered_value_decides_replace(self):
        def put(replace_2, replace_10):
            self.ok(self.put("i", ("a", "old", "true")))
            self.ok(self.call("PutAttributes", {
                "ItemName": "i",
                "Attribute.2.Name": "a", "Attribute.2.Value": "x", "Attribute.2.Replace": replace_2,
                "Attribute.10.Name": "a", "Attribute.10.Value": "y",
                "Attribute.10.Replace": replace_10}))
            return [value for _, value in self.get("i")]

        self.assertEqual(put("true", None), ["x", "y"])
        self.assertEqual(put(None, "true"), ["old", "x", "y"])

    def test_any_numbering(self):
        numbers = "0", "1", "10", "11", "4000000000"
        params = {f"Item.{m}.ItemName": m for m in numbers}
        params.update({f"Item.{m}.Attribute.{n}.{field}": n
                       for m in numbers for n in numbers for field in ("Name", "Value")})
        self.ok(self.call("BatchPutAttributes", params))
        for item in numbers:
            self.assertEqual(self.get(item), [(n, n) for n in numbers])

    def test_malformed_puts_store_nothing(self):
        good = ("ok", "1")
        for bad in ("a",), (None, "1"):
            self.refused(self.put("i", good, bad), 400, "MissingParameter")
        self.refused(self.put("i"), 400, "MissingParameter")
        self.refused(self.put(None, good), 400, "MissingParameter")
        for bad in ("", "1"), ("a", "1", "True"), good, ("a", b"\xff"), ("a", b"\xed\xa0\x80"):
            self.refused(self.put("i", good, bad), 400, "InvalidParameterValue")
        self.refused(self.put("", good), 400, "InvalidParameterValue")
        params = {"ItemName": "i", **attributes(good)}
        self.refused(self.call("PutAttributes", {**params, "Attribute.1.replace": "true"}),
                     400, "InvalidParameterValue")
        self.refused(self.call("PutAttributes", {**params, "Replace": "true"}),
                     400, "FeatureDeprecated")
        self.assertEqual(self.totals(), [0] * 6)

    def test_text_is_limited_in_bytes(self):
        most = "é" * 512
        self.ok(self.put(most, (most, most)))
        over = most + "x"
        for item, name, value in (over, "a", ""), ("i", over, ""), ("i", "a", over):
            self.refused(self.put(item, (name, value)), 400, "InvalidParameterValue")

    def test_pairs_in_a_call_and_in_an_item(self):
        self.refused(self.put("i", *many(257)), 409, "NumberSubmittedAttributesExceeded")
        self.ok(self.put("i", *many(256)))
        self.refused(self.put("i", ("a0", "w")), 409, "NumberItemAttributesExceeded")
        self.ok(self.put("i", ("a0", "v"), ("a1", "w", "true")))
        self.assertEqual(len(self.get("i")), 256)

    def test_the_largest_put(self):
        pairs = [(f"{n:04}" + "é" * 510, "é" * 512) for n in range(256)]
        self.ok(self.put("i", *pairs))
        self.assertEqual(self.get("i"), pairs)

    def test_box_usage(self):
        self.assertEqual(self.put("i", *many(3)).text("BoxUsage"), "0.0000219961")
        self.assertEqual(self.delete("i").text("BoxUsage"), "0.0000219907")
        for items, usage in ("i", "0.0000219909"), ("ij", "0.0000307873"):
            reply = self.call("BatchPutAttributes", batch(*[(item, many(1)) for item in items]))
            self.assertEqual(reply.text("BoxUsage"), usage)


class Deletes(MockTest):
    def test_a_pair_a_name_or_the_item(self):
        self.ok(self.put("i", ("a", ""), ("a", "1"), ("a", "2"), ("b", "1"), ("c", "1")))
        self.ok(self.delete("i", ("a", ""), ("b", "absent"), ("absent",)))
        self.assertEqual(self.get("i"), [("a", "1"), ("a", "2"), ("b", "1"), ("c", "1")])
        self.ok(self.delete("i", ("a",)))
        self.assertEqual(self.get("i"), [("b", "1"), ("c", "1")])
        self.refused(self.delete("i", (None, "1")), 400, "MissingParameter")
        self.ok(self.delete("i"))
        self.ok(self.delete("i"))
        self.assertEqual(self.totals(), [0] * 6)


class Conditions(MockTest):
    def setUp(self):
        self.start()
        self.ok(self.put("i", ("one", "1"), ("empty", ""), ("two", "1"), ("two", "2")))

    def attempt(self, action, condition, item="i"):
        expected = {f"Expected.{field}": text for field, text in condition.items()}
        return self.call(action, {"ItemName": item, **attributes(("x", "y")), **expected})

    def test_conditions_that_hold(self):
        for condition in ({"Name": "one", "Value": "1"}, {"Name": "empty", "Value": ""},
                          {"0.Name": "one", "0.Value": "1", "0.Exists": "true"},
                          {"1.Name": "absent", "1.Exists": "false"}):
            self.ok(self.attempt("PutAttributes", condition))
            self.assertIn(("x", "y"), self.get("i"))
            self.ok(self.attempt("DeleteAttributes", condition))
            self.assertNotIn(("x", "y"), self.get("i"))

    def test_conditions_that_fail(self):
        for condition, status, code in [
            ({"Name": "one", "Value": "2"}, 409, "ConditionalCheckFailed"),
            ({"Name": "empty", "Exists": "false"}, 409, "ConditionalCheckFailed"),
            ({"Name": "two", "Value": "1"}, 409, "MultiValuedAttribute"),
            ({"Name": "two", "Exists": "false"}, 409, "MultiValuedAttribute"),
            ({"Name": "absent", "Value": ""}, 404, "AttributeDoesNotExist"),
            ({"Name": "one", "Value": "1", "Exists": "false"}, 400, "ExistsAndExpectedValue"),
            ({"Name": "one", "Exists": "true"}, 400, "IncompleteExpectedValues"),
            ({"Name": "one"}, 400, "IncompleteExpectedValues"),
            ({"Value": "1"}, 400, "MissingParameter"),
            ({"Name": "", "Value": "1"}, 400, "InvalidParameterValue"),
            ({"Name": "one", "Value": "1", "Exists": "yes"}, 400, "InvalidParameterValue"),
            ({"Name": "one", "1.Name": "two"}, 400, "MultipleExpectedNames"),
            ({"1.Name": "one", "1.Value": "1", "2.Value": "1"}, 400, "MultipleExpectedValues"),
            ({"Name": "a", "Exists": "true", "7.Exists": "true"}, 400, "MultipleExistsConditions"),
        ]:
            for action in "DeleteAttributes", "PutAttributes":
                reply = self.refused(self.attempt(action, condition), status, code)
                self.assertEqual(reply.text("BoxUsage"), "0.0000219907")
        self.assertNotIn(("x", "y"), self.get("i"))

    def test_an_absent_item_has_no_attributes(self):
        self.refused(self.attempt("PutAttributes", {"Name": "one", "Value": "1"}, "new"),
                     404, "AttributeDoesNotExist")
        self.ok(self.attempt("PutAttributes", {"Name": "one", "Exists": "false"}, "new"))


class Batches(MockTest):
    def test_put_and_delete(self):
        self.ok(self.call("BatchPutAttributes", batch(*[(str(n), many(50)) for n in range(25)])))
        self.ok(self.call("BatchDeleteAttributes",
                          batch(("0", []), ("1", [("a0",)]), ("2", many(49)), ("absent", []))))
        self.assertEqual([len(self.get(item)) for item in "0123"], [0, 49, 1, 50])

    def test_limits_of_both_kinds(self):
        for action in "BatchPutAttributes", "BatchDeleteAttributes":
            for items, status, code in [
                ([], 400, "MissingParameter"),
                ([(str(n), many(1)) for n in range(26)], 409, "NumberSubmittedItemsExceeded"),
                ([(name, many(1)) for name in "aba"], 400, "DuplicateItemName"),
                ([("i", many(257))], 409, "NumberSubmittedAttributesExceeded"),
                ([(name, many(200, "é" * 512)) for name in "ab"], 400, "InvalidParameterValue"),
            ]:
                self.refused(self.call(action, batch(*items)), status, code)

    def test_a_refused_batch_changes_nothing(self):
        self.ok(self.put("full", *many(256)))
        before = self.totals()
        new = ("new", many(1))
        for action, params, status, code in [
            ("Put", batch(new, ("full", [("b", "1")])), 409, "NumberItemAttributesExceeded"),
            ("Put", batch(new, ("bare", [])), 400, "MissingParameter"),
            ("Put", {**batch(new), "Expected.Name": "a"}, 400, "InvalidParameterValue"),
            ("Delete", batch(("full", []), ("new", [("",)])), 400, "InvalidParameterValue"),
        ]:
            self.refused(self.call(f"Batch{action}Attributes", params), status, code)
        self.assertEqual((self.totals(), self.get("new"), len(self.get("full"))), (before, [], 256))


if __name__ == "__main__":
    unittest.main()
