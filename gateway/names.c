#include "gateway/names.h"

#include <stdio.h>

static int by_text(const void *a, const void *b)
{
    return sdbs__span_compare(*(const server_text *)a, *(const server_text *)b);
}

static void count_distinct(sdbs_domain_info *totals, server_text *names, size_t count)
{
    qsort(names, count, sizeof(*names), by_text);
    totals->attr_name_count = totals->attr_name_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !text_equal(names[i - 1], names[i])) {
            totals->attr_name_count++;
            totals->attr_name_bytes += names[i].length;
        }
    }
}

/* Without the memory, the totals stay as they were. */
static void count_in_page(sdbs_domain_info *totals, const sdbs_page *page)
{
    sdbs__buffer names = {0};

    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);

        for (size_t pair = 0; pair < sdbs_item_attr_count(item); pair++) {
            server_text name = name_of(&sdbs_item_attrs(item)[pair]);

            sdbs__buffer_append(&names, &name, sizeof(name));
        }
    }
    if (names.data && !names.failed)
        count_distinct(totals, (server_text *)(void *)names.data,
                       names.length / sizeof(server_text));
    sdbs__buffer_dispose(&names);
}

sdbs_status count_names(sdbs_domain_info *totals, sdbs_table *table, const relay_call *call,
                        sdbs_error **error)
{
    char expression[SDBS_MAX_TABLE_NAME + 64];
    sdbs_page *page = NULL;

    if (totals->item_count < 2 || totals->item_count >= SDBS__QUERY_LARGEST_PAGE ||
        totals->item_name_bytes + totals->value_bytes > SDBS__QUERY_PAGE_BYTES)
        return SDBS_OK;
    snprintf(expression, sizeof(expression), "select * from `%s` limit %d",
             call->command.domain.bytes, SDBS__QUERY_LARGEST_PAGE);

    sdbs_status status =
        sdbs_table_select(&page, table, SDBS_QUERY(expression, .as_domain = true),
                          SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call)), error);
    if (status == SDBS_OK && !sdbs_page_next_token(page))
        count_in_page(totals, page);
    sdbs_page_free(page);
    return status;
}
