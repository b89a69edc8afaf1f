/* The commands that print many items: select and export. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands/item_style.h"
#include "output/output.h"

static bool select_count(invocation *cli, const sdbs_query *query)
{
    uint64_t count = 0;

    if (sdbs_table_count(&count, cli->table, query, NULL, &cli->error) < 0)
        return false;
    printf("%" PRIu64 "\n", count);
    return true;
}

static bool select_page(invocation *cli, const sdbs_query *query)
{
    const item_style style = args_style(cli);
    sdbs_page *page = NULL;
    bool ok = sdbs_table_select(&page, cli->table, query, NULL, &cli->error) == SDBS_OK &&
              print_page(page, &style);

    if (ok && output_flush() && sdbs_page_next_token(page))
        fprintf(stderr, "sdbshard: for the next page, add --cursor %s\n",
                sdbs_page_next_token(page));
    sdbs_page_free(page);
    return ok;
}

/* After a failure to read, the cursor still stands behind the last item that was printed. */
static bool report_incomplete(invocation *cli, sdbs_cursor *cursor)
{
    char *place = NULL;

    report("the answer is incomplete");
    if (cli->error && sdbs_error_status(cli->error) != SDBS_ERR_STALE_CURSOR && output_flush() &&
        sdbs_cursor_save(&place, cursor, NULL) == SDBS_OK) {
        report_failure(cli);
        fprintf(stderr, "sdbshard: for the rest, add --cursor %s\n", place);
    }
    free(place);
    return false;
}

static bool select_all(invocation *cli, const sdbs_query *query)
{
    const item_style style = args_style(cli);
    sdbs_cursor *cursor = NULL;
    bool ok = sdbs_table_query(&cursor, cli->table, query, NULL, &cli->error) == SDBS_OK &&
              (print_cursor(cursor, &style, &cli->error) || report_incomplete(cli, cursor));

    sdbs_cursor_close(cursor);
    return ok;
}

bool cmd_select(invocation *cli)
{
    sdbs_query query;

    if (!args_query(&query, cli) || !open_table_of(cli, &query))
        return false;
    if (sdbs_query_is_count(&query))
        return select_count(cli, &query);
    return query.page_size ? select_page(cli, &query) : select_all(cli, &query);
}

bool cmd_export(invocation *cli)
{
    sdbs_cursor *cursor = NULL;
    item_style style;
    bool ok = args_export_style(&style, cli) && open_table(cli, NULL) &&
              sdbs_table_scan(&cursor, cli->table, NULL, &cli->error) == SDBS_OK &&
              (print_cursor(cursor, &style, &cli->error) || FAIL("the export is incomplete"));

    sdbs_cursor_close(cursor);
    return ok;
}
