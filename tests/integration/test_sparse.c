/* Maintenance merges sparse retired domains. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

#define VALUE "1234567" /* with its name, an item is then 10 bytes: 1% of the capacity */

enum {
    MAX_ITEMS = 400
};

static sdbs_id ids[MAX_ITEMS];
static size_t id_count;
static size_t merges;

/* Retires one tag for each of the percentages, and leaves one more active and empty. */
static void prepare(const unsigned *percents, size_t count)
{
    create_table_with((sdbs_table_options){.capacity = 1000, .own_ids = true});
    id_count = 0;
    for (size_t i = 0; i < count; i++) {
        for (unsigned number = 10; number < 10 + percents[i]; number++)
            OK(sdbs_table_insert_numbered(&ids[id_count++], table, number, PAIR("a", VALUE), NULL,
                                          &err));
        OK(sdbs_table_rotate(table, (char[]){(char)('A' + i), '\0'}, NULL, &err));
    }
    OK(sdbs_table_maintain(table, NULL, &err));
}

#define PREPARE(...) \
    prepare((const unsigned[]){__VA_ARGS__}, COUNT(((const unsigned[]){__VA_ARGS__})))

static void count_merge(const sdbs_finding *finding, void *data)
{
    (void)data;
    merges += finding->kind == SDBS_FINDING_MERGE;
}

static sdbs_status merge(bool dry_run)
{
    merges = 0;
    return sdbs_table_maintain(
        table, SDBS_MAINTAIN_OPTIONS(.merge = true, .dry_run = dry_run, .on_finding = count_merge),
        &err);
}

static void assert_leaves(const char *wanted)
{
    sdbs_table_info *info = NULL;
    char text[128] = "";

    OK(sdbs_table_status(&info, table, NULL, &err));
    for (size_t i = 0; i < info->shard_count; i++)
        snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s", i ? " " : "",
                 info->shards[i]->leaves);
    sdbs_table_info_free(info);
    assert_string_equal(text, wanted);
    for (size_t i = 0; i < id_count; i++)
        assert_in_table(ids[i].text, "a=" VALUE);
}

TEST(groups_are_filled_to_60_percent_in_one_migration)
{
    PREPARE(39, 35, 70, 15, 20, 0);
    assert_leaves("A B C D E F G");
    OK(merge(true));
    assert_int_equal(merges, 2);
    assert_leaves("A B C D E F G");
    assert_int_equal(sdbs_table_format(table), 1);

    sdbs_mock_clear_log(mock);
    OK(merge(false));

    size_t journals = 0;
    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        journals += strcmp(log->requests[i]->action, "CreateDomain") == 0 &&
                    strstr(log->requests[i]->domain, ".log");
    assert_int_equal(journals, 1);
    assert_leaves("A+E+F B+D C G");
    assert_false(domain_exists(TABLE "_A") || domain_exists(TABLE "_F"));
    OK(merge(false));
    assert_int_equal(merges, 0);
}

TEST(it_does_not_undo_its_own_split)
{
    PREPARE(89);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.capacity = 900), NULL, &err));
    for (int pass = 0; pass < 2; pass++) {
        OK(sdbs_table_maintain(table, SDBS_MAINTAIN_OPTIONS(.merge = true, .split_tags = true),
                               &err));
        assert_leaves("A/0 A/1 B");
    }
}

TEST(at_the_quota_it_merges_one_group_at_a_time)
{
    PREPARE(25, 25, 25, 25, 25, 25);
    set_mock(
        "max-domains=11"); /* the catalog, the plain domain, seven tags, a spare and one more */
    FAILS(merge(false), SDBS_ERR_DOMAIN_QUOTA, "room for only 1 more");
    assert_leaves("A B C D E F G");
    set_mock("max-domains=12");
    OK(merge(false));
    assert_leaves("A+B C+D E+F G");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(groups_are_filled_to_60_percent_in_one_migration),
        CASE(it_does_not_undo_its_own_split),
        CASE(at_the_quota_it_merges_one_group_at_a_time),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
