"""Seeded calls, as the input of an AWS SDK. A small vocabulary makes them meet each other."""

import random
from typing import Any, Dict, List, NamedTuple, Optional, Tuple

Input = Dict[str, Any]

ODD = ["\x01\x1f", "'\"`", "<&>", "é中😀", " a\tb\n", "%_\\", "+=/?", "\uffff", "é" * 512]
ITEMS = [f"item{n}" for n in range(25)] + ["1A", "1a", "007", "sdbshard:next-id", *ODD]
NAMES = ["a", "b", "c", "select", "x\0y", *ODD[:4], ODD[-1]]
VALUES = ["", "1", "10", "2", "B", "x\0y", *ODD]
DIGITS = ["1", "10", "2", "3"]
TOO_LONG = "é" * 512 + "x"

# Keys to sort by. SINGLE never has two values. MULTIPLE has only digits, which no SDK mangles.
SINGLE, MULTIPLE, ITEM_NAME = "s", "m", "itemName()"


class Query(NamedTuple):
    output: str
    clauses: str
    sort_key: Optional[str]
    descending: bool


def quoted(text: str, mark: str = "'") -> str:
    return mark + text.replace(mark, 2 * mark) + mark


def many_pairs(count: int) -> List[Input]:
    return [{"Name": f"n{n}", "Value": "v"} for n in range(count)]


class RandomCalls(random.Random):
    def item(self) -> str:
        return self.choice(ITEMS[:4] if self.random() < 0.2 else ITEMS)

    def pair(self) -> Input:
        name = self.choice([SINGLE, MULTIPLE, "a", self.choice(NAMES)])
        return {"Name": name, "Value": self.choice(DIGITS if name == MULTIPLE else VALUES)}

    def pairs_to_put(self) -> List[Input]:
        pairs = {}
        replaces = {SINGLE: True}
        for _ in range(self.randint(1, 6)):
            pair = self.pair()
            name = pair["Name"]
            if replaces.setdefault(name, self.random() < 0.3):
                pair["Replace"] = True
            elif self.random() < 0.5:
                pair["Replace"] = False
            pairs[name, name == SINGLE or pair["Value"]] = pair
        return list(pairs.values())

    def pairs_to_delete(self) -> List[Input]:
        pairs = {pair["Name"]: pair for pair in (self.pair() for _ in range(self.randint(0, 3)))}
        return [self.choice([pair, {"Name": name}]) for name, pair in pairs.items()]

    def condition(self) -> Input:
        pair = self.pair()
        name = {"Name": pair["Name"]}
        good: List[Input] = [pair, pair, {**pair, "Exists": True}, *[{**name, "Exists": False}] * 2]
        bad: List[Input] = [name, {**pair, "Exists": False}]
        return {"Expected": self.choice([*good, self.choice(bad)])} if self.random() < 0.45 else {}

    def batch_names(self, most: int) -> List[str]:
        return self.sample(ITEMS, self.choice([1, 2, 5, most]))

    def refused_call(self) -> Tuple[str, Input]:
        """One that breaks a limit, and so must change nothing."""
        good = {"Name": "a", "Value": "refused"}
        pairs = self.choice([
            [], many_pairs(257), [good, {"Name": "", "Value": "1"}], [good, {"Name": "b"}],
            [good, {"Name": TOO_LONG, "Value": "1"}], [good, {"Name": "b", "Value": TOO_LONG}]])
        bad_name = self.choice(["", TOO_LONG])
        items = [{"Name": name, "Attributes": [good]} for name in self.sample(ITEMS, 26)]
        batch = self.choice(["BatchPutAttributes", "BatchDeleteAttributes"])
        calls: List[Tuple[str, Input]] = [
            ("PutAttributes", {"ItemName": self.item(), "Attributes": pairs}),
            ("PutAttributes", {"ItemName": bad_name, "Attributes": [good]}),
            ("DeleteAttributes", {"ItemName": bad_name}),
            ("GetAttributes", {"ItemName": bad_name}),
            ("BatchPutAttributes", {"Items": [*items[:5], {**items[5], "Attributes": pairs}]}),
            (batch, {"Items": [*items[:5], {"Name": bad_name, "Attributes": [good]}]}),
            (batch, {"Items": items}),
            (batch, {"Items": [*items[:5], items[2]]}),
            (batch, {"Items": []})]
        return self.choice(calls)

    def call(self) -> Tuple[str, Input]:
        """Any action on items, with its input but for the domain's name."""
        item = {"ItemName": self.item()}
        kind = self.randrange(16)
        if kind < 5:
            return "PutAttributes", {**item, "Attributes": self.pairs_to_put(), **self.condition()}
        if kind < 7:
            return "DeleteAttributes", {
                **item, "Attributes": self.pairs_to_delete(), **self.condition()}
        if kind < 9:
            return "BatchPutAttributes", {"Items": [
                {"Name": name, "Attributes": self.pairs_to_put()} for name in self.batch_names(25)]}
        if kind < 10:
            return "BatchDeleteAttributes", {"Items": [
                {"Name": name, "Attributes": self.pairs_to_delete()}
                for name in self.batch_names(12)]}
        if kind < 12:
            return self.refused_call()
        return "GetAttributes", {
            **item, "ConsistentRead": self.random() < 0.5,
            "AttributeNames": self.sample([SINGLE, MULTIPLE, *NAMES], self.choice([0, 0, 1, 5]))}

    def comparison(self) -> str:
        name = self.pair()["Name"]
        key = self.choice([quoted(name, "`")] * 4 + [f"every({quoted(name, '`')})", ITEM_NAME])
        texts = ITEMS if key == ITEM_NAME else DIGITS if name == MULTIPLE else VALUES
        values = [quoted(self.choice(texts), self.choice("'\"")) for _ in range(21)]
        return key + " " + self.choice([
            self.choice(["=", "!=", "<", "<=", ">", ">="]) + " " + values[0],
            self.choice(["=", "!=", ">"]) + " " + values[0],
            f"between {values[0]} and {values[1]}",
            f"in ({', '.join(values[:self.choice([1, 3, 19, 20, 21])])})",
            self.choice(["is null", "is not null"]),
            self.choice(["like '1%'", "not like '%0'", "like '%\\%%'", "like 'item%'"])])

    def expression(self, depth: int) -> str:
        if depth == 0 or self.random() < 0.5:
            return self.comparison()
        join = self.choice([" and ", " or ", " or ", " intersection "])
        text = self.expression(depth - 1) + join + self.expression(depth - 1)
        return self.choice([text, f"({text})", f"not ({text})"])

    def query(self) -> Query:
        output = self.choice(["*", "*", ITEM_NAME, "count(*)", "a", "m, `x\0y`, `é中😀`"])
        key = self.choice([None, None, SINGLE, MULTIPLE, ITEM_NAME])
        descending = self.random() < 0.5
        tests = [f"({self.expression(2)})"] * (self.random() < 0.7)
        tests += [f"{key} is not null"] * (key is not None and self.random() < 0.9)
        clauses = " where " + " and ".join(tests) if tests else ""
        if key:
            clauses += f" order by {key} {'desc' if descending else 'asc'}"
        if self.random() < 0.05:
            clauses += self.choice([" where", " limit", " and a = ?", ";"])
        return Query(output, clauses, key, descending)

    def limit(self) -> str:
        if self.random() < 0.03:
            return self.choice([" limit 0", " limit 2501"])
        return self.choice(["", *(f" limit {size}" for size in (2500, 1, 4, 7, 12, 12))])
