/* From the global flags to a client and a table. */
#include "cli.h"

bool open_client(invocation *cli)
{
    const sdbs_client_options options = {
        .size = sizeof(options),
        .endpoint = cli->flags[FLAG_ENDPOINT].text,
        .region = cli->flags[FLAG_REGION].text,
        .profile = cli->flags[FLAG_PROFILE].text,
        .catalog = cli->flags[FLAG_CATALOG].text,
        .timeout_ms = (uint32_t)cli->flags[FLAG_TIMEOUT_MS].number,
        .no_hedging = cli->flags[FLAG_NO_HEDGING].given,
    };

    return sdbs_client_open(&cli->client, &options, &cli->error) == SDBS_OK;
}

bool open_table(invocation *cli, const sdbs_table_options *options)
{
    if (!open_client(cli) ||
        sdbs_table_open(&cli->table, cli->client, cli->operands[0], options, &cli->error) < 0)
        return false;
    cli->format = options && options->create ? 1 : sdbs_table_format(cli->table);
    return true;
}

bool open_table_of(invocation *cli, const sdbs_query *query)
{
    char name[SDBS_MAX_TABLE_NAME + 1];

    return sdbs_query_table(name, query, &cli->error) == SDBS_OK && open_client(cli) &&
           sdbs_table_open(&cli->table, cli->client, name, NULL, &cli->error) == SDBS_OK;
}
