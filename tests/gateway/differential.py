"""The same calls to a plain domain on the mock, and through a gateway to a table and to a domain.

Only what SimpleDB promises is compared: not the order of pairs, of ties or of an unsorted select.
SDBS_SEED picks other calls, and SDBS_LONG=1 makes many more.
"""

import itertools
import os
import unittest
from collections import Counter
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

from gateway_process import GatewayProcess
from mock_process import MockProcess
from random_calls import ITEM_NAME, Input, Query, RandomCalls, many_pairs
from wire_case import QUICK

Item = Tuple[str, List[Tuple[str, str]]]
ROUNDS = 2000 if os.environ.get("SDBS_LONG") else 50


class Answer(NamedTuple):
    status: int
    code: Optional[str]
    output: Dict[str, Any]


class Side(NamedTuple):
    url: str
    domain: str


def pairs_of(holder: Dict[str, Any]) -> List[Tuple[str, str]]:
    return sorted((pair["Name"], pair["Value"]) for pair in holder.get("Attributes") or [])


def items_of(answer: Answer) -> List[Item]:
    return [(item["Name"], pairs_of(item)) for item in answer.output.get("Items") or []]


class Differential(unittest.TestCase):
    """A subclass gives it an SDK."""

    sides: List[Side]  # the first is right by definition

    def send(self, url: str, action: str, given: Input) -> Answer:
        raise NotImplementedError

    def setUp(self) -> None:
        self.random = RandomCalls(f"{os.environ.get('SDBS_SEED', 1)} {self.id()}")
        self.outcomes: "Counter[Optional[str]]" = Counter()
        mock = self.enterContext(MockProcess())
        with_tables = self.enterContext(GatewayProcess(mock.url, "--create-tables", "4", *QUICK))
        plain = self.enterContext(GatewayProcess(mock.url))
        self.sides = [Side(self.enterContext(MockProcess()).url, "direct"),
                      Side(with_tables.url, "table"), Side(plain.url, "passed")]
        self.call("CreateDomain", {})
        self.assertEqual(sum(name.startswith("table") for name in mock.domains()), 4)

    def assert_same(self, results: List[Any], context: object) -> None:
        for side, result in zip(self.sides[1:], results[1:]):
            self.assertEqual(result, results[0], f"{side.domain}: {context!r:.2000}")

    def agree(self, action: str, inputs: List[Input]) -> List[Answer]:
        """Sends each side its input. All must give one status and code."""
        answers = [self.send(side.url, action, given) for side, given in zip(self.sides, inputs)]
        self.assert_same([answer[:2] for answer in answers], (action, inputs[0]))
        self.outcomes[answers[0].code] += 1
        return answers

    def call(self, action: str, given: Input) -> List[Answer]:
        answers = self.agree(action, [{"DomainName": side.domain, **given} for side in self.sides])
        self.assert_same([pairs_of(answer.output) for answer in answers], (action, given))
        return answers

    def select(self, output: str, rest: str, after: Optional[List[Answer]] = None,
               sides: Optional[List[Side]] = None) -> List[Answer]:
        inputs = [{"SelectExpression": f"select {output} from `{side.domain}`{rest}"}
                  for side in sides or self.sides]
        for given, answer in zip(inputs, after or []):
            given["NextToken"] = answer.output["NextToken"]
        return self.agree("Select", inputs)

    def compare_contents(self) -> Dict[str, List[Tuple[str, str]]]:
        contents = [dict(items_of(answer)) for answer in self.select("*", "")]
        self.assert_same(contents, "all the items")
        return contents[0]

    def compare_query(self, query: Query) -> None:
        """Its count, and then page by page, as the limit changes and some counts skip items."""
        stored = self.compare_contents()
        skips = self.random.random() < 0.3
        # A gateway cannot pass NUL on in the select of a plain domain.
        sides = self.sides[:2] if "\0" in query.output + query.clauses else self.sides
        counts = self.select("count(*)", query.clauses, sides=sides)
        self.assert_same([items_of(count) for count in counts], query)
        found: List[List[Item]] = [[] for _ in sides]
        pages: Optional[List[Answer]] = None

        def key_of(name: str) -> str:
            values = [value for key, value in stored[name] if key == query.sort_key]
            return name if query.sort_key == ITEM_NAME else (
                max if query.descending else min)(values, default="")

        while pages is None or pages[0].output.get("NextToken"):
            output = "count(*)" if skips and self.random.random() < 0.5 else query.output
            pages = self.select(output, query.clauses + self.random.limit(), pages, sides)
            if pages[0].code:
                return
            self.assert_same([bool(page.output.get("NextToken")) for page in pages], query)
            items = [items_of(page) for page in pages]
            if output == "count(*)":
                self.assert_same(items, query)
                continue
            self.assert_same([[key_of(name) for name, _ in page] for page in items], query)
            for so_far, page in zip(found, items):
                so_far += page
        if not skips:
            self.assert_same([sorted(so_far) for so_far in found], query)

    def compare_metadata(self) -> None:
        self.assert_same([{field: total for field, total in answer.output.items()
                           if field.endswith(("Count", "Bytes"))}
                          for answer in self.call("DomainMetadata", {})], "the totals")

    def listed(self, url: str) -> List[str]:
        names: List[str] = []
        given: Input = {"MaxNumberOfDomains": 2}
        while True:
            output = self.send(url, "ListDomains", given).output
            self.assertLessEqual(len(output.get("DomainNames") or []), 2)
            names += output.get("DomainNames") or []
            given["NextToken"] = output.get("NextToken")
            if not given["NextToken"]:
                return sorted(names)

    def test_random_calls(self) -> None:
        for done in range(ROUNDS):
            if done % 10 == 1:
                self.compare_metadata()
            for _ in range(4):
                self.call(*self.random.call())
            self.compare_query(self.random.query())
        self.compare_metadata()
        self.assertGreater(self.outcomes[None], 4 * ROUNDS)
        self.assertGreater(len(self.outcomes), 7, self.outcomes)

    def test_each_condition_on_each_state(self) -> None:
        conditions: List[Input] = [{"Value": "1"}, {"Value": ""}, {"Value": "1", "Exists": True},
                                   {"Exists": False}]
        states: List[List[Tuple[str, str]]] = [
            [], [("b", "1")], [("a", "1")], [("a", "")], [("a", "1"), ("a", "2")]]
        writes: List[Tuple[str, List[Input]]] = [
            ("PutAttributes", [{"Name": "new", "Value": "1"}]), ("DeleteAttributes", [])]
        for number, (state, expected, (action, pairs)) in enumerate(
                itertools.product(states, conditions, writes)):
            item = {"ItemName": str(number)}
            if state:
                stored = [{"Name": name, "Value": value} for name, value in state]
                self.call("PutAttributes", {**item, "Attributes": stored})
            self.call(action, {**item, "Attributes": pairs, "Expected": {"Name": "a", **expected}})
        self.compare_contents()
        self.assertEqual(set(self.outcomes), {
            None, "AttributeDoesNotExist", "ConditionalCheckFailed", "MultiValuedAttribute"})

    def test_a_full_item(self) -> None:
        one_more = {"Attributes": [{"Name": "more", "Value": "1"}]}
        self.call("PutAttributes", {"ItemName": "full", "Attributes": many_pairs(256)})
        self.call("PutAttributes", {"ItemName": "full", **one_more})
        self.call("BatchPutAttributes", {"Items": [{"Name": "full", **one_more}]})
        self.assertEqual(self.outcomes["NumberItemAttributesExceeded"], 2)
        self.assertEqual(len(self.compare_contents()["full"]), 256)

    def test_domains_come_and_go(self) -> None:
        gateway = self.sides[1].url
        names = sorted(side.domain for side in self.sides[1:])
        put = {"ItemName": "i", "Attributes": [{"Name": "a", "Value": "1"}]}
        self.call("PutAttributes", put)
        self.call("CreateDomain", {})
        self.assertEqual(list(self.compare_contents()), ["i"])
        self.assertEqual(self.listed(gateway), names)

        for _ in range(2):
            self.call("DeleteDomain", {})
        self.assertEqual(self.listed(gateway), [])
        self.call("PutAttributes", put)
        self.call("GetAttributes", {"ItemName": "i"})
        self.call("DomainMetadata", {})
        self.select("*", "")
        self.assertEqual(self.outcomes["NoSuchDomain"], 4)

        self.call("CreateDomain", {})
        self.assertEqual(self.listed(gateway), names)
        self.assertEqual(self.compare_contents(), {})
        refused: List[Tuple[str, Input]] = [
            ("CreateDomain", {"DomainName": "a b"}), ("CreateDomain", {"DomainName": "ab"}),
            ("ListDomains", {"MaxNumberOfDomains": 101}), ("ListDomains", {"NextToken": "odd"})]
        for action, given in refused:
            self.assertEqual(self.agree(action, [given] * len(self.sides))[0].status, 400)
