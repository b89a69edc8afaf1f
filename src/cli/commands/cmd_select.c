/* The commands that print many items: select and export. */
#include <inttypes.h>
#include <stdio.h>

#include "cli.h"
#include "output/item_printer.h"
#include "output/output.h"

static bool select_count(invocation *cli, const sdbs_query *query)
{
    uint64_t count = 0;

    if (sdbs_table_count(&count, cli->table, query, NULL, &cli->error) < 0)
        return false;
    printf("%" PRIu64 "\n", count);
    return true;
}

static item_format format_of(const invocation *cli)
{
    return cli->as_json ? ITEMS_AS_JSON : ITEMS_AS_TABLE;
}

static bool select_page(invocation *cli, const sdbs_query *query)
{
    sdbs_page *page = NULL;
    bool ok = sdbs_table_select(&page, cli->table, query, NULL, &cli->error) == SDBS_OK &&
              print_page(page, format_of(cli));

    if (ok && output_flush() && sdbs_page_next_token(page))
        fprintf(stderr, "sdbshard: for the next page, add --cursor %s\n",
                sdbs_page_next_token(page));
    sdbs_page_free(page);
    return ok;
}

static bool select_all(invocation *cli, const sdbs_query *query)
{
    sdbs_cursor *cursor = NULL;
    bool ok =
        sdbs_table_query(&cursor, cli->table, query, NULL, &cli->error) == SDBS_OK &&
        (print_cursor(cursor, format_of(cli), &cli->error) || FAIL("the answer is incomplete"));

    sdbs_cursor_close(cursor);
    return ok;
}

bool cmd_select(invocation *cli)
{
    const sdbs_query query = args_query(cli);

    if (!open_table_of(cli, &query))
        return false;
    if (sdbs_query_is_count(&query))
        return select_count(cli, &query);
    return query.page_size ? select_page(cli, &query) : select_all(cli, &query);
}

bool cmd_export(invocation *cli)
{
    sdbs_cursor *cursor = NULL;
    file_format format;

    if (!args_format(&format, cli))
        return false;
    if (format == FORMAT_CSV && cli->flags[FLAG_JSON].given)
        return usage_error(cli, "give --json or --format csv, not both");

    item_format as = format == FORMAT_JSONL ? ITEMS_AS_JSON : format_of(cli);
    bool ok = open_table(cli, NULL) &&
              sdbs_table_scan(&cursor, cli->table, NULL, &cli->error) == SDBS_OK &&
              (print_cursor(cursor, format == FORMAT_CSV ? ITEMS_AS_CSV : as, &cli->error) ||
               FAIL("the export is incomplete"));

    sdbs_cursor_close(cursor);
    return ok;
}
