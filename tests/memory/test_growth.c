/* Lack of memory in a watch, in merging sparse domains, and in growth behind a write. */
#include "sweep.h"

/* It is asked after each step, so this allows for one whole pass. */
static bool for_one_pass(void *data)
{
    unsigned *asked = data;

    return ++*asked < 20;
}

SWEEP(watch)
{
    unsigned asked = 0;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.auto_grow = 2), NULL, &err));
    WORKS(sdbs_table_watch(table, SDBS_MAINTAIN_OPTIONS(.keep_going = for_one_pass, .data = &asked),
                           &err));
}

static void count_merge(const sdbs_finding *finding, void *data)
{
    *(unsigned *)data += finding->kind == SDBS_FINDING_MERGE;
}

SWEEP(plan_merges)
{
    unsigned merges = 0;

    create_table(1);
    OK(sdbs_table_rotate(table, "A", NULL, &err));
    OK(sdbs_table_rotate(table, "B", NULL, &err));
    WORKS(sdbs_table_maintain(table,
                              SDBS_MAINTAIN_OPTIONS(.merge = true, .dry_run = true,
                                                    .on_finding = count_merge, .data = &merges),
                              &err));
    assert_true(merges > 0);
}

static void prepare_to_be_throttled(void)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .domain = TABLE "_A");
    sleep_ms(900);
}

/* The insert starts the job, which goes on behind the slow get. */
static sdbs_status insert_and_linger(void)
{
    sdbs_status status = sdbs_table_insert(NULL, table, PAIR("a", "1"), NULL, &err);
    sdbs_item *item = NULL;

    if (status == SDBS_OK)
        status = sdbs_table_get(&item, table, "1A", NULL, &err);
    sdbs_item_free(item);
    return status;
}

static unsigned growths;

/* Three inserts make a period, and the first of all only starts one. */
static void grow_behind_a_write_once(void)
{
    create_table(1);
    OK(sdbs_table_set(table, SDBS_TABLE_SETTINGS(.auto_grow = 2), NULL, &err));
    for (int i = 0; i < 6; i++) {
        prepare_to_be_throttled();
        insert(table, "1");
    }
    assert_false(domain_exists(TABLE "_B"));
    prepare_to_be_throttled();
    SCRIPT(.kind = SDBS_MOCK_FAULT_SLOW, .action = "GetAttributes", .domain = TABLE "_A",
           .delay_ms = 1000);
    (void)RAN_OUT(insert_and_linger());
    growths += domain_exists(TABLE "_B");
}

/* A job that runs out of memory is given up in silence, so only some runs grow. */
TEST(grow_behind_a_write)
{
    sweep(grow_behind_a_write_once);
    assert_true(growths > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(watch),
        CASE(plan_merges),
        CASE(grow_behind_a_write),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
