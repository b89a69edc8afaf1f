"""The old release's test cases that today's code need not pass, each with its reason.

A case is named "FOLDER/FILE:CASE", and in Python CASE is "Class.method".
"""

# These expected a result that was wrong. They still run, and must fail, so no entry goes stale.
WRONG_RESULT = {
    "cli/test_split.py:Split.test_a_lax_service_needs_a_wider_margin":
        "expects a split to refuse a service that has a grace; it now records the grace and runs",
    "cli/test_usage.py:Usage.test_help_lists_every_command":
        "expects exactly the old commands; check has been added",
    "cli/test_import_stops.py:ImportStops.test_refused_writes_stop_it_and_never_shift_the_ids":
        "expects inserts to fail at the quota; they now go on in the domains that have room",
    "cli/test_backup.py:Backup.test_a_bad_file_is_refused_and_changes_nothing":
        "expects backup format 2 to be unknown",
    "cli/test_backup.py:Backup.test_a_split_table_keeps_its_leaves":
        "expects a restore to end at its first version; marking the table whole now adds one",
    "integration/test_saved_cursors.c:"
    "sorted_it_takes_at_most_a_kilobyte_for_each_unfinished_domain":
        "expects a sorted cursor of at least 1,500 characters; it now holds only a key and an ID",
    "integration/test_saved_cursors.c:among_ties_it_goes_on_exactly_or_says_that_it_cannot":
        "expects ties in the mock's order, which was never promised, and then a stale cursor",
    "integration/test_saved_cursors.c:an_item_that_moves_later_among_ties_hides_no_other":
        "expects a stale cursor once a delivered item has changed; it now goes on from its key",
    "integration/test_split_rules.c:across_a_switch_a_saved_cursor_goes_on_or_says_that_it_cannot":
        "expects a split to make a sorted cursor stale; it now goes on",
}

_AGES_KEYS = "ages the keys by writing to the client's private struct"

# These depend on the old library's internals, so they cannot run against another build.
USES_INTERNALS = {
    "integration/test_keys.c:they_are_renewed_a_quarter_of_an_hour_ahead": _AGES_KEYS,
    "integration/test_keys.c:a_failed_renewal_matters_only_once_they_have_expired":
        _AGES_KEYS,
    "integration/test_keys.c:keys_that_the_service_refuses_are_fetched_again_once":
        _AGES_KEYS,
    "integration/test_keys.c:a_process_that_hangs_stalls_no_request_and_is_ended":
        _AGES_KEYS,
}
