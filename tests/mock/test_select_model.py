"""Seeded selects, with writes between them, against select_model.py. SDBS_SEED picks others."""

import os
import random
import unittest

from select_model import KEYS, NAME, TEXTS, Join, Test, random_clause, random_test, spell
from wire import MockTest, batch


class AgainstTheModel(MockTest):
    def setUp(self):
        self.rng = random.Random(f"{os.environ.get('SDBS_SEED', 1)} {self.id()}")
        self.items = {}  # oldest first

    def random_pairs(self):
        rng = self.rng
        pairs = [(key, value) for key in KEYS
                 for value in rng.sample(TEXTS, rng.choice([0, 1, 1, 2, 3]))]
        return pairs or self.random_pairs()

    def store(self, items):
        for start in range(0, len(items), 25):
            self.ok(self.call("BatchPutAttributes", batch(*items[start:start + 25])))
        for name, pairs in items:
            for key, value, *replace in pairs:
                item = self.items.setdefault(name, {NAME: {name}})
                item[key] = {value} | (set() if replace else item.get(key, set()))

    def change(self, name):
        rng = self.rng
        key, value = rng.choice(KEYS), rng.choice(TEXTS)
        if name not in self.items or rng.random() < 0.6:
            self.store([(name, rng.choice([[(key, value)], [(key, value, "true")]]))])
            return
        item = self.items[name]
        pairs, kept = rng.choice([
            ([], {}), ([(key,)], {**item, key: set()}),
            ([(key, value)], {**item, key: item.get(key, set()) - {value}})])
        self.ok(self.delete(name, *pairs))
        self.items[name] = kept
        if not any(kept.get(key) for key in KEYS):
            del self.items[name]

    def expected(self, where, key, descending):
        # The order of a plain scan is the server's choice, and that of ties follows from it.
        scanned, token = [], None
        for _ in range(len(self.items) + 3):
            page = self.ok(self.select("select itemName() from abc limit 2500", token))
            scanned += page.item_names()
            token = page.text("NextToken")
            if not token:
                break
        self.assertCountEqual(scanned, self.items)
        found = [self.items[name] for name in scanned if where.holds(self.items[name])]
        if key:
            found.reverse()
            found.sort(key=lambda item: (max if descending else min)(item[key]))
        return [min(item[NAME]) for item in (reversed(found) if descending else found)]

    def check(self, where, key, descending, limits):
        """Takes each page by a select or a count, whose token then skips what it counted."""
        tail = f"from abc where {where}"
        if key:
            tail += f" order by {spell(key)} {'desc' if descending else 'asc'}"
        left, token = self.expected(where, key, descending), None
        while True:
            output = self.rng.choice([NAME, NAME, NAME, "count(*)"])
            limit = self.rng.choice(limits)
            reply = self.ok(self.select(f"select {output} {tail} limit {limit}", token))
            size = len(reply.all("Item")) if output == NAME else int(reply.text("Value"))
            self.assertLessEqual(size, min(limit, len(left)), tail)
            if output == NAME:
                self.assertEqual(reply.item_names(), left[:size], tail)
            left, token = left[size:], reply.text("NextToken")
            if not token:
                break
        self.assertEqual(left, [], tail)

    def random_query(self, names):
        rng = self.rng
        keys = rng.sample([*KEYS, NAME], rng.choice([1, 2, 4])) + ["absent"] * (rng.random() < 0.1)
        where = random_clause(rng, keys, names)
        if rng.random() < 0.4:
            return where, None, False
        key = rng.choice(keys)
        first, second = (random_test(rng, key, names, nullable=False) for _ in range(2))
        where = rng.choice([first, Join("or", [first, second]), Join("and", [first, second]),
                            Join("and", [where, first]), Join("intersection", [first, where])])
        return where, key, rng.random() < 0.5

    def run_small(self, rounds):
        names = sorted({first + second for first in TEXTS[1:] for second in TEXTS[:3]})
        self.store([(name, self.random_pairs()) for name in self.rng.sample(names, 40)])
        for _ in range(rounds):
            self.change(self.rng.choice(names))
            self.check(*self.random_query(names), limits=[1, 3, 10, 100])

    def test_whole_pages(self):
        self.start()
        self.run_small(1200)

    def test_short_and_empty_pages(self):
        self.start("--page-items", "4")
        self.run_small(150)

    def test_an_equality_that_finds_too_many_to_sort(self):
        self.start()
        names = [f"{n}" for n in self.rng.sample(range(9999), 1100)]
        self.store([(name, [("all", "1"), *self.random_pairs()]) for name in names])
        for _ in range(30):
            where, key, descending = self.random_query(names)
            where = Join("and", [Test("all", "= '1'", lambda value: value == "1"), where])
            self.check(where, key, descending, limits=[70, 500])


if __name__ == "__main__":
    unittest.main()
