/* Lack of memory around misplaced items, and in backups and restores of format 2. */
#include "support/memory_file.h"
#include "sweep.h"

SWEEP(restore_into_another_shape)
{
    static memory_file saved;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_put(table, "1", PAIR("a", "1"), NULL, &err));
    saved.length = 0;
    OK(sdbs_table_backup(NULL, client, TABLE, memory_file_write, &saved, NULL, &err));
    WORKS(sdbs_table_restore(NULL, client, "copy", memory_file_read, &saved,
                             SDBS_RESTORE_OPTIONS(.resume = true, .domain_count = 3), &err));
    assert_stored("copy_A.1-3", "1", "a=1");
}

#define SHAPE_2                                                                                \
    "\"kind\":\"hashed\",\"key\":\"\",\"active\":\"A\",\"next_tag\":\"B\",\"locations\":\"\"," \
    "\"branches\":\"\",\"next_number\":\"0\",\"capacity\":\"1000\",\"lease_ms\":2000,"         \
    "\"margin_ms\":100,\"domains\":\"/00=*_A.2~,/10=*_A.3,/1=*_A.4\"}\n"
#define BACKUP_2                                         \
    "{\"format\":2,\"backup_of\":\"" TABLE "\"," SHAPE_2 \
    "{\"id\":\"1\",\"attributes\":{\"a\":[\"own\"]}}\n{\"items\":1," SHAPE_2

SWEEP(backup_of_format_2_with_strays)
{
    static memory_file original = {.length = sizeof(BACKUP_2) - 1, .text = BACKUP_2};
    static memory_file saved;

    OK(sdbs_table_restore(NULL, client, TABLE, memory_file_read, &original, NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_A.2", "1", PAIR("a", "hidden"), NULL, &err));
    OK(sdbs_domain_put(client, TABLE "_A.3", "1", PAIR("a", "twin"), NULL, &err));
    GIVES((saved.length = 0,
           sdbs_table_backup(NULL, client, TABLE, memory_file_write, &saved, NULL, &err)),
          SDBS_ERR_BAD_ID);
    assert_string_equal(saved.text, BACKUP_2);
}

SWEEP(repair)
{
    uint64_t faults = 1;

    create_table_with((sdbs_table_options){.domains = 2, .own_ids = true});
    OK(sdbs_domain_put(client, TABLE "_A", "1B", PAIR("a", "1"), NULL, &err));
    WORKS(sdbs_table_verify(&faults, table, SDBS_VERIFY_OPTIONS(.repair = true), &err));
    assert_int_equal(faults, 0);
    assert_stored(TABLE "_A", "1B", "");
    assert_in_table("1B", "a=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(restore_into_another_shape),
        CASE(backup_of_format_2_with_strays),
        CASE(repair),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
