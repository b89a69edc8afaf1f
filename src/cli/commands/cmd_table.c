/* The commands that create, list, grow and drop tables. */
#include "cli.h"
#include "commands/table_flags.h"
#include "output/output.h"

bool cmd_create(invocation *cli)
{
    table_flags flags;

    if (cli->flags[FLAG_WRITES_PER_SECOND].given && !cli->flags[FLAG_REQUESTS_PER_HOUR].given)
        return usage_error(cli, "--writes-per-second has no effect without --requests-per-hour");
    table_flags_read(&flags, cli);

    bool made = open_table(cli, &flags.options);
    name_list_free(&flags.locations);
    return made;
}

bool cmd_tables(invocation *cli)
{
    sdbs_names *names = NULL;

    if (!open_client(cli) || sdbs_table_list(&names, cli->client, NULL, &cli->error) < 0)
        return false;

    json_t *rows = cli->as_json ? NULL : json_pack("[[s]]", "TABLE");
    for (size_t i = 0; i < sdbs_names_count(names); i++) {
        if (rows)
            json_array_append_new(rows, json_pack("[s]", sdbs_names_at(names, i)));
        else
            output_json(json_pack("{s:s}", "name", sdbs_names_at(names, i)));
    }
    if (rows)
        output_table(rows, "l");
    sdbs_names_free(names);
    return true;
}

bool cmd_rotate(invocation *cli)
{
    return open_table(cli, NULL) &&
           sdbs_table_rotate(cli->table, cli->operands[1], NULL, &cli->error) == SDBS_OK;
}

bool cmd_grow(invocation *cli)
{
    uint64_t count = 1;

    if (cli->operand_count > 1 &&
        !args_number(&count, cli, "the count of domains", cli->operands[1], 1, SDBS_MAX_TAGS))
        return false;
    return open_table(cli, NULL) &&
           sdbs_table_grow(cli->table, (size_t)count, NULL, &cli->error) == SDBS_OK;
}

bool cmd_drop(invocation *cli)
{
    const char *name = cli->operands[0];
    bool keeps_domains = cli->flags[FLAG_KEEP_DOMAINS].given;

    if (!cli->flags[FLAG_YES].given)
        return usage_error(cli, "this %s table %s and %s; add --yes to confirm",
                           keeps_domains ? "forgets" : "deletes", name,
                           keeps_domains ? "stops all its clients, and deletes any indexes"
                                         : "all its items for good");
    if (!open_client(cli))
        return false;
    report("%s %s, which first waits for other clients' leases to end",
           keeps_domains ? "forgetting" : "dropping", name);
    return (keeps_domains ? sdbs_table_forget : sdbs_table_drop)(cli->client, name, NULL,
                                                                 &cli->error) == SDBS_OK;
}
