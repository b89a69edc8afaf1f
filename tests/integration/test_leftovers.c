/* No domain is deleted for its name alone. It runs on virtual time only. */
#include <stdio.h>

#include "fixture.h"

#define CATALOG "sdbshard"
#define LAYOUT "table:" TABLE
#define DESTINATION TABLE "_A.3"

static char findings[512];

static void note_finding(const sdbs_finding *finding, void *data)
{
    size_t used = strlen(findings);

    (void)data;
    snprintf(findings + used, sizeof(findings) - used, "%s%s %s", used ? ", " : "",
             sdbs_finding_name(finding->kind), finding->domain);
}

/* On a new handle, since an old one notices that the catalog has gone back. */
static sdbs_status maintain(void)
{
    sdbs_table *fresh = open_table();

    findings[0] = '\0';

    sdbs_status status =
        sdbs_table_maintain(fresh, SDBS_MAINTAIN_OPTIONS(.on_finding = note_finding), &err);
    sdbs_table_close(fresh);
    return status;
}

static void prepare(void)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    for (char id[] = "a"; id[0] <= 'z'; id[0]++)
        OK(sdbs_table_put(table, id, PAIR("a", "1"), NULL, &err));
}

static void make_domain(const char *domain, bool with_item)
{
    OK(sdbs_domain_create(client, domain, NULL, &err));
    if (with_item)
        OK(sdbs_domain_put(client, domain, "theirs", PAIR("a", "1"), NULL, &err));
}

TEST(only_an_empty_domain_of_the_tables_own_tag_is_deleted)
{
    static const struct {
        const char *domain;
        bool has_item;
        const char *finding;
    } cases[] = {
        {TABLE "_BAK.1", true, "left-over " TABLE "_BAK.1"},
        {TABLE "_BAK.1", false, "left-over " TABLE "_BAK.1"},
        {TABLE "_A.1", true, "left-over " TABLE "_A.1"},
        {TABLE "_A.1.log", true, "left-over " TABLE "_A.1.log"},
        {TABLE "_A.99", true, "left-over " TABLE "_A.99"},
        {TABLE "_B", false, ""},
        {TABLE "_A.1", false, "drop " TABLE "_A.1"},
    };

    prepare();
    for (size_t i = 0; i < COUNT(cases); i++) {
        make_domain(cases[i].domain, cases[i].has_item);
        OK(maintain());
        assert_string_equal(findings, cases[i].finding);
        assert_int_equal(domain_exists(cases[i].domain), cases[i].finding[0] != 'd');
        OK(sdbs_domain_drop(client, cases[i].domain, NULL, &err));
    }
}

static sdbs_item *copies[8];
static size_t copy_count;

static void copy_layout(void)
{
    assert_in_range(copy_count, 0, COUNT(copies) - 1);
    assert_int_equal(sdbs_domain_get(&copies[copy_count++], client, CATALOG, LAYOUT, NULL, NULL),
                     SDBS_OK);
}

static bool copy_in_each_phase(const sdbs_split_progress *progress, void *data)
{
    sdbs_split_phase *last = data;

    if (progress->split->phase != *last && progress->split->phase < SDBS_SPLIT_SWITCHED)
        copy_layout();
    *last = progress->split->phase;
    return true;
}

static void restore_layout(const sdbs_item *copy)
{
    OK(sdbs_domain_delete_item(client, CATALOG, LAYOUT, NULL, &err));
    OK(sdbs_domain_put(client, CATALOG, LAYOUT, sdbs_item_attrs(copy), sdbs_item_attr_count(copy),
                       NULL, &err));
}

TEST(no_older_copy_of_the_catalog_can_undo_a_switch)
{
    sdbs_split_phase phase = SDBS_SPLIT_NONE;

    prepare();
    copy_layout();
    OK(sdbs_table_split(
        table, "A", SDBS_SPLIT_OPTIONS(.on_progress = copy_in_each_phase, .data = &phase), &err));
    assert_in_range(copy_count, 3, 4);

    uint64_t moved = domain_item_count(DESTINATION);
    assert_true(moved > 0);
    for (size_t i = 0; i < copy_count; i++) {
        restore_layout(copies[i]);
        if (i == 0) {
            OK(maintain());
            assert_string_equal(findings, "left-over " DESTINATION);
        } else {
            FAILS(maintain(), SDBS_ERR_BAD_LAYOUT, "the catalog is an older copy");

            sdbs_table *fresh = open_table();
            FAILS(sdbs_table_abort_split(fresh, NULL, &err), SDBS_ERR_BAD_LAYOUT,
                  "nothing was deleted");
            sdbs_table_close(fresh);
        }
        assert_int_equal(domain_item_count(DESTINATION), moved);
        sdbs_item_free(copies[i]);
    }
}

TEST(nor_can_a_layout_that_has_lost_its_branches)
{
    prepare();
    OK(sdbs_table_split(table, "A", NULL, &err));
    OK(sdbs_domain_delete_attrs(client, CATALOG, LAYOUT, PAIR("branches", NULL), NULL, &err));
    OK(maintain());
    assert_string_equal(findings, "left-over " DESTINATION);
    assert_int_equal(domain_item_count(TABLE "_A") + domain_item_count(DESTINATION), 26);
}

TEST(the_journal_goes_before_anything_leaves_the_source)
{
    bool journal_is_gone = false;
    size_t purges = 0;

    prepare();
    OK(sdbs_table_split(table, "A", NULL, &err));

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++) {
        const sdbs_mock_request *request = log->requests[i];

        journal_is_gone = journal_is_gone || strcmp(request->action, "DeleteDomain") == 0;
        if (strcmp(request->action, "BatchDeleteAttributes") == 0 &&
            strcmp(request->domain, TABLE "_A") == 0) {
            assert_true(journal_is_gone);
            purges++;
        }
    }
    assert_true(purges > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(only_an_empty_domain_of_the_tables_own_tag_is_deleted),
        CASE(no_older_copy_of_the_catalog_can_undo_a_switch),
        CASE(nor_can_a_layout_that_has_lost_its_branches),
        CASE(the_journal_goes_before_anything_leaves_the_source),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
