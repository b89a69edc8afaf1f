/* The commands that create, list, grow and drop tables. */
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "output/output.h"

static sdbs_table_kind kind_from(const flag_value *flags)
{
    if (flags[FLAG_HASH].given)
        return SDBS_TABLE_HASHED;
    return flags[FLAG_HASH_BY].given ? SDBS_TABLE_HASHED_BY : SDBS_TABLE_TAGGED;
}

/* Adopts the table if --active is given, and otherwise creates it. */
static bool make_table(invocation *cli)
{
    const flag_value *flags = cli->flags;
    const char *locations = flags[FLAG_LOCATIONS].given ? flags[FLAG_LOCATIONS].text : ".";
    char *list = duplicate(locations, strlen(locations));
    char *rest = NULL;
    /* The library refuses a list that is too long, so one name over the limit is enough. */
    const char *names[SDBS_MAX_TABLE_LOCATIONS + 1];
    sdbs_table_options options = {
        .size = sizeof(options),
        .create = true,
        .exclusive = !flags[FLAG_IF_TABLE_ABSENT].given,
        .own_ids = flags[FLAG_OWN_IDS].given,
        .lease_ms = (uint32_t)flags[FLAG_LEASE_MS].number,
        .margin_ms = (uint32_t)flags[FLAG_MARGIN_MS].number,
        .writes_per_second = (uint32_t)flags[FLAG_WRITES_PER_SECOND].number,
        .domains = (size_t)flags[FLAG_DOMAINS].number,
        .requests_per_hour = flags[FLAG_REQUESTS_PER_HOUR].number,
        .capacity = flags[FLAG_CAPACITY].number,
        .kind = kind_from(flags),
        .key = flags[FLAG_HASH_BY].text,
        .locations = names,
        .random_ids = flags[FLAG_RANDOM_IDS].given,
    };

    for (char *name = strtok_r(list, ", ", &rest);
         name && options.location_count <= SDBS_MAX_TABLE_LOCATIONS;
         name = strtok_r(NULL, ", ", &rest))
        names[options.location_count++] = strcmp(name, ".") == 0 ? "" : name;

    bool adopts = flags[FLAG_ACTIVE].given;
    bool made = adopts ? open_client(cli) : open_table(cli, &options);
    if (made && adopts)
        made = sdbs_table_adopt(cli->client, cli->operands[0], flags[FLAG_ACTIVE].text,
                                flags[FLAG_NEXT_NUMBER].number, &options, &cli->error) == SDBS_OK;
    if (made && adopts) /* only to learn its format, so a failure does not matter */
        cli->format =
            sdbs_table_open(&cli->table, cli->client, cli->operands[0], NULL, NULL) == SDBS_OK;
    free(list);
    return made;
}

bool cmd_create(invocation *cli)
{
    if (cli->flags[FLAG_WRITES_PER_SECOND].given && !cli->flags[FLAG_REQUESTS_PER_HOUR].given)
        return usage_error(cli, "--writes-per-second has no effect without --requests-per-hour");
    return make_table(cli);
}

bool cmd_adopt(invocation *cli)
{
    const flag_value *flags = cli->flags;

    if (!flags[FLAG_ACTIVE].given || !(flags[FLAG_NEXT_NUMBER].given || flags[FLAG_OWN_IDS].given ||
                                       flags[FLAG_RANDOM_IDS].given))
        return usage_error(
            cli, "adopt needs --active, and either --next-number or --own-ids or --random-ids");
    return make_table(cli);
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

    if (!cli->flags[FLAG_YES].given)
        return usage_error(
            cli, "this deletes table %s and all its items for good; add --yes to confirm", name);
    if (!open_client(cli))
        return false;
    report("dropping %s, which first waits for other clients' leases to end", name);
    return sdbs_table_drop(cli->client, name, NULL, &cli->error) == SDBS_OK;
}
