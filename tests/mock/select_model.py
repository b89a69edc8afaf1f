"""Random `where` clauses, each with a naive evaluator of the rules in docs/mock-select.md."""

import itertools
import operator
import random
import re
from dataclasses import dataclass
from typing import Callable, Dict, Iterator, List, Optional, Set

NAME = "itemName()"
KEYS = ["a", "b", "c d"]
TEXTS = ["", "0", "1", "10", "A", "a", "ab", "abc", "b", "ba", "a%", "%", "_", "a\\b", "'", "é",
         "\uff5e", "😀"]
ORDERINGS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
             ">": operator.gt, ">=": operator.ge}

Item = Dict[str, Set[str]]  # with its own name under NAME; code points sort as UTF-8 does


def spell(key: str) -> str:
    return f"`{key}`" if " " in key else key


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


@dataclass
class Test:
    key: str
    words: str
    passes: Optional[Callable[[str], bool]]  # None for `is null`
    every: bool = False

    def __str__(self) -> str:
        return f"{f'every({spell(self.key)})' if self.every else spell(self.key)} {self.words}"

    def holds(self, item: Item) -> bool:
        values = item.get(self.key, set())
        if self.passes is None:
            return not values
        return bool(values) and (all if self.every else any)(map(self.passes, values))

    def subjects(self) -> Set[Optional[str]]:
        """The keys tested, and None if one value would not be enough to judge by."""
        return {None if self.every or self.passes is None else self.key}


@dataclass
class Join:
    word: str
    parts: list

    def __str__(self) -> str:
        parts = [f"({part})" if isinstance(part, Join) else str(part) for part in self.parts]
        return f"not {parts[0]}" if self.word == "not" else f" {self.word} ".join(parts)

    def subjects(self) -> Set[Optional[str]]:
        if self.word in ("not", "intersection"):
            return {None}
        return set().union(*(part.subjects() for part in self.parts))

    def conjuncts(self) -> Iterator:
        for part in self.parts:
            yield from part.conjuncts() if getattr(part, "word", "") == "and" else [part]

    def holds(self, item: Item) -> bool:
        if self.word == "and":
            runs = itertools.groupby(self.conjuncts(), lambda part: part.subjects())
            return all(run_holds(subjects, list(run), item) for subjects, run in runs)
        results = [part.holds(item) for part in self.parts]
        return {"not": not results[0], "or": any(results), "intersection": all(results)}[self.word]


def run_holds(subjects: Set[Optional[str]], run: list, item: Item) -> bool:
    key = next(iter(subjects))
    if len(subjects) > 1 or key is None:
        return all(part.holds(item) for part in run)
    return any(all(part.holds({key: {value}}) for part in run) for value in item.get(key, ()))


def random_like(rng: random.Random, key: str, text: str) -> Test:
    start, end, negated = (rng.random() < chance for chance in (0.4, 0.7, 0.3))
    pattern = "%" * start + text.replace("%", "\\%") + "%" * end
    regex = re.compile(".*" * start + re.escape(text) + ".*" * end)
    return Test(key, f"{'not ' * negated}like {quote(pattern)}",
                lambda value: bool(regex.fullmatch(value)) != negated)


def random_test(rng: random.Random, key: str, names: List[str], nullable: bool = True) -> Test:
    first, second = rng.choices(names + TEXTS if key == NAME else TEXTS, k=2)
    sign = rng.choice(["=", "=", *ORDERINGS])
    ordering = Test(key, f"{sign} {quote(first)}", lambda value: ORDERINGS[sign](value, first))
    test = rng.choice([
        ordering, ordering, ordering, ordering, random_like(rng, key, first),
        Test(key, f"between {quote(first)} and {quote(second)}", lambda v: first <= v <= second),
        Test(key, f"in ({quote(first)}, {quote(second)})", lambda v: v in (first, second)),
        Test(key, "is not null", lambda value: True),
        Test(key, "is null", None) if nullable else ordering])
    test.every = key != NAME and rng.random() < 0.15
    return test


def random_clause(rng: random.Random, keys: List[str], names: List[str], depth: int = 2):
    if depth == 0 or rng.random() < 0.25:
        return random_test(rng, rng.choice(keys), names)
    word = rng.choice(["and", "and", "and", "or", "or", "not", "intersection"])
    count = 1 if word == "not" else rng.randint(2, 3)
    return Join(word, [random_clause(rng, keys, names, depth - 1) for _ in range(count)])
