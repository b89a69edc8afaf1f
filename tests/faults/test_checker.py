"""The checker of the split campaign must refuse bad histories, and forgive only a late write."""

import unittest

from checker import Checker
from history import History
from lateness import Lateness, LostAttempt

WINDOW = 100  # lease and margin


def write(token, start, end, row, status="SDBS_OK", expected="*", patience="plain", maybe=0):
    return [f"begin {token} {start} {patience} {expected} {row}",
            f"end {token} {end} {row.split(':')[0]} {status} {maybe}"]


def put(token, start, end, **more):
    return write(token, start, end, f"x:rank=1,a={token}", **more)


def get(start, token):
    return [f"get {start} {start + 1} x:" + (f"rank=1,a={token}" if token else "")]


def page(order, rows, status="SDBS_DONE", start=50):
    return [f"page w.walk.0 {order} all {start} {' '.join(rows)} {start + 1} {status}"]


def verdict(*parts, lost=(), killed_at=0, old_workers=()):
    history = History()
    history.add_lines(line for part in parts for line in part)
    for unanswered in history.writes.values():
        unanswered.end = unanswered.end or killed_at
    checker = Checker(history, Lateness(WINDOW, lost), old_workers=old_workers)
    return [violation.split(":")[0] for violation in checker.violations()]


OLD, NEW = "w.call.1", "w.call.2"
TWO_PUTS = put(OLD, 10, 20) + put(NEW, 30, 40)
LATE = [LostAttempt(15, 15, "x", late=True)]
X, Y, Z = "x:rank=2", "y:rank=1", "z:rank=1"
THREE_ITEMS = [line for row in (X, Y, Z) for line in write(f"w.call.{row}", 1, 2, row)]


class Values(unittest.TestCase):
    def test_a_read_during_a_write_may_find_either_value(self):
        self.assertEqual(verdict(TWO_PUTS, get(31, OLD), get(35, NEW), get(50, NEW)), [])

    def test_but_not_the_old_after_the_new(self):
        self.assertEqual(verdict(TWO_PUTS, get(31, NEW), get(35, OLD)), ["old value"])

    def test_a_lost_write(self):
        self.assertEqual(verdict(TWO_PUTS, get(50, OLD)), ["old value"])
        self.assertIn("old value", verdict(TWO_PUTS, get(50, None)))

    def test_a_deleted_item_that_comes_back(self):
        self.assertIn("old value", verdict(put(OLD, 10, 20), write(NEW, 30, 40, "x:"),
                                           get(50, OLD)))

    def test_a_write_that_applied_though_it_said_not(self):
        refused = put(NEW, 30, 40, status="SDBS_ERR_TIMEOUT", patience="hasty")
        self.assertEqual(verdict(put(OLD, 10, 20), refused, get(50, NEW)), ["unwritten value"])

    def test_a_killed_workers_insert_may_be_stored_once(self):
        insert = ["begin w.call.1 10 plain * -:rank=1,a=w.call.1"]
        self.assertEqual(verdict(insert, get(50, OLD), killed_at=20), [])
        self.assertIn("unwritten value", verdict(
            insert, get(50, OLD), [f"get 60 61 y:rank=1,a={OLD}"], killed_at=20))

    def test_a_bulk_writer_that_swaps_two_writes(self):
        both = put("w.bulk.1", 10, 40) + put("w.bulk.2", 11, 41)
        self.assertEqual(verdict(both, get(50, "w.bulk.2")), [])
        self.assertEqual(verdict(both, get(50, "w.bulk.1")), ["old value"])

    def test_a_failure_with_no_cause(self):
        for status in ("SDBS_ERR_TIMEOUT", "SDBS_ERR_DOMAIN_FULL", "SDBS_ERR_NO_SUCH_DOMAIN"):
            self.assertEqual(verdict(put(OLD, 10, 20, status=status)), ["failed write"])


class LateWrites(unittest.TestCase):
    def test_a_late_attempt_may_undo_a_later_write(self):
        self.assertEqual(verdict(TWO_PUTS, get(110, NEW), get(500, OLD), lost=LATE), [])

    def test_but_not_after_its_lease_and_margin(self):
        self.assertEqual(verdict(TWO_PUTS, get(116, NEW), get(500, OLD), lost=LATE), ["old value"])

    def test_nor_after_a_call_that_settled(self):
        self.assertEqual(verdict(put(OLD, 10, 20, patience="settle"), put(NEW, 30, 40),
                                 get(50, OLD), lost=LATE), ["old value"])

    def test_no_other_lost_attempt_is_an_excuse(self):
        others = [LostAttempt(15, 15, "y", True), LostAttempt(15, 15, None, True),
                  LostAttempt(25, 25, "x", True), LostAttempt(15, 15, "x", False),
                  LostAttempt(15, 15, "x", True, deletes=True)]
        self.assertEqual(verdict(TWO_PUTS, get(50, OLD), lost=others), ["old value"])


class Conditions(unittest.TestCase):
    def test_one_that_passed_on_an_old_value(self):
        self.assertEqual(verdict(TWO_PUTS, put("w.call.3", 50, 60, expected=OLD)), ["old value"])

    def test_one_that_failed_on_the_right_value(self):
        for expected, kinds in ((OLD, []), (NEW, ["false conflict"])):
            self.assertEqual(verdict(TWO_PUTS, put("w.call.3", 50, 60, expected=expected,
                                                   status="SDBS_ERR_CONDITION")), kinds)

    def test_two_that_passed_on_one_value(self):
        self.assertEqual(verdict(put(OLD, 10, 20), put(NEW, 30, 40, expected=OLD),
                                 put("w.loop.1", 30, 40, expected=OLD)), ["two winners"])


class Selects(unittest.TestCase):
    def test_right_answers(self):
        for order, rows in (("id", [X, Y, Z]), ("asc", [Z, Y, X]), ("desc", [X, Y, Z])):
            self.assertEqual(verdict(THREE_ITEMS, page(order, rows)), [])

    def test_a_skipped_row(self):
        self.assertEqual(verdict(THREE_ITEMS, page("id", [X, Y])), ["skipped row"])
        self.assertEqual(verdict(THREE_ITEMS, page("asc", [Y, X], "SDBS_OK")), ["skipped row"])
        self.assertEqual(verdict(THREE_ITEMS, page("desc", [X, Z], "SDBS_OK")), [])

    def test_a_repeated_row(self):
        self.assertEqual(verdict(THREE_ITEMS, page("asc", [Y, Z], "SDBS_OK"),
                                 page("asc", [Y, X], start=60)), ["repeated row"])

    def test_an_item_that_is_put_anew_may_repeat_among_ties_but_not_in_id_order(self):
        anew = write("w.call.4", 52, 53, "y:") + write("w.call.5", 54, 55, Y)
        self.assertEqual(verdict(THREE_ITEMS, anew, page("asc", [Y, Z], "SDBS_OK"),
                                 page("asc", [Y, X], start=60)), [])
        self.assertEqual(verdict(THREE_ITEMS, anew, page("id", [X, Y], "SDBS_OK"),
                                 page("id", [Y, Z], start=60)), ["repeated row"])

    def test_a_row_out_of_order(self):
        self.assertEqual(verdict(THREE_ITEMS, page("id", [X, Z, Y])), ["row out of order"])

    def test_no_cursor_may_go_stale(self):
        for order in ("asc", "id"):
            self.assertEqual(verdict(THREE_ITEMS, page(order, [], "SDBS_ERR_STALE_CURSOR")),
                             ["failed read"])

    def test_but_a_sorted_one_of_the_old_release_may(self):
        for order, kinds in (("asc", []), ("id", ["failed read"])):
            stale = page(order, [], "SDBS_ERR_STALE_CURSOR")
            self.assertEqual(verdict(THREE_ITEMS, stale, old_workers=["w"]), kinds)

    def test_a_count_may_be_off_only_by_writes_under_way(self):
        deleting = write("w.call.4", 40, 60, "x:")
        for total, kinds in ((1, ["wrong count"]), (2, []), (3, []), (4, ["wrong count"])):
            self.assertEqual(verdict(THREE_ITEMS, deleting, [f"count 50 51 all {total}"]), kinds)


if __name__ == "__main__":
    unittest.main()
