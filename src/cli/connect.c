/* From the global flags to a client and a table. */
#include <string.h>

#include "cli.h"

/* The steps of operations are for those who work on the library. */
static void print_event(const sdbs_log_event *event, void *data)
{
    (void)data;
    if (strncmp(event->message, "step ", strlen("step ")) != 0)
        report("%s", event->message);
}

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
        .instance_role = cli->flags[FLAG_INSTANCE_ROLE].given,
        .log = cli->flags[FLAG_VERBOSE].given ? print_event : NULL,
        .log_level = SDBS_LOG_DEBUG,
    };

    if (sdbs_client_open(&cli->client, &options, &cli->error) < 0)
        return false;
    if (options.log)
        report("the endpoint is %s, and the catalog is domain %s",
               sdbs_client_endpoint(cli->client), catalog_name(cli));
    return true;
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
