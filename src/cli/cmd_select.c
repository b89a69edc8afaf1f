/* The select command. */
#include <inttypes.h>
#include <stdio.h>

#include "args.h"
#include "item_printer.h"
#include "output.h"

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
    return wants_json(cli) ? ITEMS_AS_JSON : ITEMS_AS_TABLE;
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
    bool ok = sdbs_table_query(&cursor, cli->table, query, NULL, &cli->error) == SDBS_OK;

    if (ok && !(ok = print_cursor(cursor, format_of(cli), &cli->error)))
        report("the answer is incomplete");
    sdbs_cursor_close(cursor);
    return ok;
}

exit_code cmd_select(invocation *cli)
{
    const sdbs_query *query =
        SDBS_QUERY(cli->operands[0], cli->operands + 1, cli->operand_count - 1,
                   .resume = cli->flags[FLAG_CURSOR].text,
                   .page_size = (size_t)cli->flags[FLAG_PAGE_SIZE].number);
    char table[SDBS_MAX_TABLE_NAME + 1];

    if (sdbs_query_table(table, query, &cli->error) < 0 || !open_client(cli) ||
        sdbs_table_open(&cli->table, cli->client, table, NULL, &cli->error) < 0)
        return CLI_FAILED;
    if (sdbs_query_is_count(query))
        return select_count(cli, query) ? CLI_OK : CLI_FAILED;
    return (query->page_size ? select_page : select_all)(cli, query) ? CLI_OK : CLI_FAILED;
}
