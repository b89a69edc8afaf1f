/* Misplaced items: repairing them, and what a backup makes of them. It runs on virtual time only.
 */
#include <stdio.h>

#include "findings.h"
#include "fixture.h"
#include "support/memory_file.h"

#define A TABLE "_A"
#define B TABLE "_B"

static uint64_t faults;
static memory_file file;

static sdbs_status verify_with(bool repair, bool dry_run)
{
    *findings = '\0';
    return sdbs_table_verify(
        &faults, table,
        SDBS_VERIFY_OPTIONS(.on_finding = note_finding, .repair = repair, .dry_run = dry_run),
        &err);
}

static void assert_repair_leaves(uint64_t fault_count)
{
    OK(verify_with(true, false));
    assert_int_equal(faults, fault_count);
}

static sdbs_status backup(void)
{
    *findings = '\0';
    file.length = 0;
    return sdbs_table_backup(NULL, client, TABLE, memory_file_write, &file,
                             SDBS_BACKUP_OPTIONS(.on_finding = note_finding), &err);
}

static void store(const char *domain, const char *name, const char *value)
{
    OK(sdbs_domain_put(client, domain, name, PAIR("a", value), NULL, &err));
}

static void create_with_own_ids(void)
{
    create_table_with((sdbs_table_options){.domains = 2, .own_ids = true});
}

/* Of "1", "2" and "42", the last bit of the MD5 is 1 only for the first. */
static void create_hashed(size_t domains)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
}

TEST(a_stray_moves_whole)
{
    create_with_own_ids();
    OK(sdbs_domain_put(client, A, "1B",
                       ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("b", ""), SDBS_ATTR("a", "2")),
                       SDBS_CALL_OPTIONS(.mode = SDBS_PUT_ADD), &err));
    sdbs_mock_clear_log(mock);
    OK(verify_with(true, true));
    assert_string_equal(findings, "repair: would move \"1B\" from " A " to " B "\n");
    assert_int_equal(faults, 1);
    assert_int_equal(
        count_requests("PutAttributes", NULL) + count_requests("DeleteAttributes", NULL), 0);

    assert_repair_leaves(0);
    assert_string_equal(findings, "repair: moved \"1B\" from " A " to " B "\n");
    assert_in_table("1B", "a=1 a=2 b=");
    assert_int_equal(domain_item_count(A), 0);

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++) {
        if (strcmp(log->requests[i]->action, "DeleteAttributes") == 0)
            assert_string_not_equal(log->requests[i]->expires, "");
    }
}

TEST(nothing_is_overwritten)
{
    create_with_own_ids();
    store(A, "1B", "stray");
    store(B, "1B", "own");
    store(A, "2B", "same");
    store(B, "2B", "same");
    store(A, "3B", "part");
    OK(sdbs_table_put(table, "3B", ATTRS(SDBS_ATTR("a", "part"), SDBS_ATTR("b", "more")), NULL,
                      &err));
    store(A, "4b", "no ID");
    assert_repair_leaves(3);
    assert_contains(findings,
                    "\"1B\", which belongs in " B "; it stays there, since that has a different");
    assert_contains(findings, "repair: deleted \"2B\" from " A);
    assert_contains(findings, "\"4b\", which is no ID");
    assert_stored(A, "1B", "a=stray");
    assert_in_table("1B", "a=own");
    assert_stored(A, "2B", "");
    assert_in_table("2B", "a=same");
    assert_stored(A, "3B", "a=part");
    assert_stored(A, "4b", "a=no ID");
    assert_in_table("4B", "");
}

TEST(what_a_put_would_refuse_stays)
{
    create_table(2);
    assert_string_equal(insert(table, "1").text, "1B");
    store(B, "1A", "no room");
    store(A, "900B", "ahead of the counter");
    OK(verify_with(true, true));
    assert_contains(findings, "it stays there, since cannot put 900B");
    fill_domain(A);
    assert_repair_leaves(3);
    assert_contains(findings, "it stays there, since domain " A " is full");
    assert_stored(B, "1A", "a=no room");
    assert_stored(A, "900B", "a=ahead of the counter");
}

TEST(a_stray_gets_the_key_of_its_id_but_may_not_contradict_it)
{
    create_table_with((sdbs_table_options){
        .kind = SDBS_TABLE_HASHED_BY, .key = "k", .domains = 2, .own_ids = true});
    store(A, "7@1", "x");
    OK(sdbs_domain_put(client, A, "8@1", PAIR("k", "2"), NULL, &err));
    assert_repair_leaves(1);
    assert_in_table("7@1", "a=x k=1");
    assert_stored(A, "8@1", "k=2");
}

static void repair_on_a_thread(void *status)
{
    *(sdbs_status *)status = verify_with(true, false);
}

/* Runs `meddle` while the repair waits for the reply to the first such request. */
static void repair_around(const char *action, const char *domain, void (*meddle)(void))
{
    sdbs_status status = SDBS_DONE;

    SCRIPT(SDBS_MOCK_FAULT_DELAY, .action = action, .domain = domain, .delay_ms = 1000);
    replace_client((sdbs_client_options){.no_hedging = true});
    sdbs_table_close(table);
    table = open_table();
    sdbs_mock_clear_log(mock);

    test_thread *thread = start_thread(repair_on_a_thread, &status);
    while (count_requests(action, domain) == 0)
        sleep_ms(10);
    meddle();
    join_thread(thread);
    assert_int_equal(status, SDBS_OK);
}

static void write_at_home(void)
{
    OK(sdbs_table_put(table, "1B", PAIR("a", "new"), NULL, &err));
}

TEST(a_writer_that_gets_there_first_wins)
{
    create_with_own_ids();
    store(A, "1B", "stray");
    repair_around("GetAttributes", B, write_at_home);
    assert_int_equal(count_requests("PutAttributes", B), 2);
    assert_int_equal(faults, 1);
    assert_in_table("1B", "a=new");
    assert_stored(A, "1B", "a=stray");
}

static void add_to_stray(void)
{
    OK(sdbs_domain_put(client, A, "1B", PAIR("b", "late"), NULL, &err));
}

TEST(what_is_added_to_a_stray_meanwhile_is_not_deleted)
{
    create_with_own_ids();
    store(A, "1B", "stray");
    repair_around("PutAttributes", B, add_to_stray);
    assert_in_table("1B", "a=stray");
    assert_stored(A, "1B", "b=late");
}

TEST(a_lost_reply_is_no_conflict)
{
    create_with_own_ids();
    OK(sdbs_domain_put(client, A, "1B", ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("a", "2")), NULL,
                       &err));
    store(A, "2B", "1");
    SCRIPT(SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes", .domain = B, .times = 3);
    SCRIPT(SDBS_MOCK_FAULT_DROP_REPLY, .action = "DeleteAttributes");
    assert_repair_leaves(0);
    assert_in_table("1B", "a=1 a=2");
    assert_in_table("2B", "a=1");
    assert_int_equal(domain_item_count(A), 0);
}

TEST(an_outage_at_home_loses_nothing_and_is_waited_for_once)
{
    create_with_own_ids();
    store(A, "1B", "1");
    store(A, "2B", "2");
    SCRIPT(SDBS_MOCK_FAULT_500, .action = "PutAttributes", .domain = B, .times = 1000000);
    FAILS(verify_with(true, false), SDBS_ERR_SERVICE, "InternalError");
    assert_int_equal(faults, 2);
    assert_contains(findings, "\"2B\", which belongs in " B "\n");
    assert_int_equal(domain_item_count(A), 2);
    sdbs_mock_clear_script(mock);
    assert_repair_leaves(0);
}

TEST(a_bad_day_loses_no_stray)
{
    char id[16];

    create_with_own_ids();
    for (int i = 1; i <= 60; i++) {
        snprintf(id, sizeof(id), "%dB", i);
        store(A, id, id);
    }
    set_mock("page-items=7");
    set_mock("fault=503=0.1");
    set_mock("fault=drop-reply=0.1");
    set_mock("fault=drop-request=0.05");
    assert_repair_leaves(0);
    assert_int_equal(domain_item_count(A), 0);
    assert_int_equal(domain_item_count(B), 60);
    assert_in_table("60B", "a=60B");
}

typedef struct interlude {
    sdbs_split_phase phase;
    const char *step; /* or NULL for the first */
    void (*run)(void);
} interlude;

static bool run_interlude(const sdbs_split_progress *progress, void *data)
{
    interlude *self = data;
    void (*run)(void) = self->run;

    if (run && progress->split && progress->split->phase == self->phase &&
        (!self->step || strcmp(progress->step, self->step) == 0)) {
        self->run = NULL;
        run();
    }
    return true;
}

static void split_with(const char *domain, interlude pause)
{
    OK(sdbs_table_split(table, domain,
                        SDBS_SPLIT_OPTIONS(.on_progress = run_interlude, .data = &pause), &err));
    assert_null(pause.run);
}

static void delete_and_repair(void)
{
    OK(sdbs_table_delete_item(table, "1", NULL, &err));
    assert_stored(A, "1", "a=old");
    assert_repair_leaves(0);
    assert_string_equal(findings, "");
    OK(backup());
    assert_null(strstr(file.text, "old"));
}

TEST(old_copies_are_neither_revived_nor_missed)
{
    create_hashed(1);
    OK(sdbs_table_put(table, "1", PAIR("a", "old"), NULL, &err));
    split_with(A, (interlude){SDBS_SPLIT_SWITCHED, NULL, delete_and_repair});
    assert_in_table("1", "");
    OK(backup());
}

static void repair_both_ways(void)
{
    char id[16];

    for (int i = 1; i <= 8; i++) {
        snprintf(id, sizeof(id), "%dA", i);
        store(B, id, id);
    }
    assert_repair_leaves(1);
    assert_contains(findings, A " is being split or migrated");
}

TEST(a_home_may_be_migrating_but_a_holder_may_not)
{
    create_with_own_ids();
    store(A, "9B", "waits");
    split_with(A, (interlude){SDBS_SPLIT_COPYING, "copying items", repair_both_ways});
    assert_in_range(domain_item_count(A), 1, 8);
    assert_repair_leaves(0);
    assert_answer(SDBS_QUERY("select * from " TABLE), "a", "1A 2A 3A 4A 5A 6A 7A 8A waits");
}

static void restore_and_open_copy(void)
{
    OK(sdbs_table_restore(NULL, client, "copy", memory_file_read, &file, NULL, &err));
    sdbs_table_close(table);
    OK(sdbs_table_open(&table, client, "copy", NULL, &err));
}

TEST(a_backup_names_what_a_split_domain_hides)
{
    create_hashed(1);
    OK(sdbs_table_put(table, "2", PAIR("a", "own"), NULL, &err));
    OK(sdbs_table_split(table, A, NULL, &err));
    store(A, "1", "hidden");
    FAILS(backup(), SDBS_ERR_BAD_ID,
          "lacks 1 misplaced item; make it again after: sdbshard verify " TABLE " --repair");
    assert_contains(findings, A " holds \"1\", which belongs in " A ".");
    OK(sdbs_table_restore(NULL, client, "short", memory_file_read, &file, NULL, &err));

    OK(sdbs_table_find_hidden(&faults, table, SDBS_VERIFY_OPTIONS(.repair = true), &err));
    assert_int_equal(faults, 0);
    OK(backup());
    restore_and_open_copy();
    assert_in_table("1", "a=hidden");
}

TEST(a_backup_keeps_the_tables_own_of_two_twins)
{
    create_hashed(2);
    store(A, "1", "stray");
    store(B, "1", "own");
    store(A, "2", "own");
    store(B, "2", "stray");
    store(B, "42", "alone");
    FAILS(backup(), SDBS_ERR_BAD_ID, "lacks 2 misplaced items");
    assert_contains(findings, "a second item named \"2\"");
    restore_and_open_copy();
    assert_in_table("1", "a=own");
    assert_in_table("2", "a=own");
    assert_in_table("42", "a=alone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_stray_moves_whole),
        CASE(nothing_is_overwritten),
        CASE(what_a_put_would_refuse_stays),
        CASE(a_stray_gets_the_key_of_its_id_but_may_not_contradict_it),
        CASE(a_writer_that_gets_there_first_wins),
        CASE(what_is_added_to_a_stray_meanwhile_is_not_deleted),
        CASE(a_lost_reply_is_no_conflict),
        CASE(an_outage_at_home_loses_nothing_and_is_waited_for_once),
        CASE(a_bad_day_loses_no_stray),
        CASE(old_copies_are_neither_revived_nor_missed),
        CASE(a_home_may_be_migrating_but_a_holder_may_not),
        CASE(a_backup_names_what_a_split_domain_hides),
        CASE(a_backup_keeps_the_tables_own_of_two_twins),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
