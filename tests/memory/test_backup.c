/* Lack of memory in backup and restore. */
#include <stdlib.h>

#include "support/memory_file.h"
#include "sweep.h"

#define SHAPE                                                                                  \
    "\"kind\":\"tagged\",\"key\":\"\",\"active\":\"A\",\"next_tag\":\"B\",\"locations\":\"\"," \
    "\"branches\":\"\",\"next_number\":\"2\",\"capacity\":\"1000\",\"lease_ms\":2000,"         \
    "\"margin_ms\":100}\n"
#define ITEM "{\"id\":\"1A\",\"attributes\":{\"a\":[\"1\",\"2\"]}}"
#define BACKUP "{\"format\":1,\"backup_of\":\"" TABLE "\"," SHAPE ITEM "\n{\"items\":1," SHAPE

static memory_file sample = {.length = sizeof(BACKUP) - 1, .text = BACKUP};

SWEEP(backup)
{
    static memory_file saved;

    OK(sdbs_table_restore(NULL, client, TABLE, memory_file_read, &sample, NULL, &err));
    WORKS((saved.length = 0,
           sdbs_table_backup(NULL, client, TABLE, memory_file_write, &saved, NULL, &err)));
    assert_string_equal(saved.text, BACKUP);
}

SWEEP(restore)
{
    uint64_t count = 0;

    WORKS(sdbs_table_restore(&count, client, TABLE, memory_file_read, &sample,
                             SDBS_RESTORE_OPTIONS(.resume = true), &err));
    assert_int_equal(count, 1);
    table = open_table();
    assert_in_table("1A", "a=1 a=2");
}

SWEEP(resume)
{
    OK(sdbs_table_restore(NULL, client, TABLE, memory_file_read, &sample, NULL, &err));
    OK(sdbs_domain_delete_item(client, TABLE "_A", "1A", NULL, &err));
    WORKS(sdbs_table_restore(NULL, client, TABLE, memory_file_read, &sample,
                             SDBS_RESTORE_OPTIONS(.resume = true), &err));
    assert_stored(TABLE "_A", "1A", "a=1 a=2");
}

SWEEP(item_as_json)
{
    char *json = NULL;

    WORKS(
        sdbs_attrs_to_json(&json, "1A", 2, ATTRS(SDBS_ATTR("a", "2"), SDBS_ATTR("a", "1")), &err));
    assert_string_equal(json, ITEM);
    free(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(backup),
        CASE(restore),
        CASE(resume),
        CASE(item_as_json),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
