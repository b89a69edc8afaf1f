/* The commands that make, list, reshape and remove tables. */
#include <stdlib.h>
#include <string.h>

#include "args.h"
#include "output.h"

static sdbs_table_kind kind_from(const flag_value *flags)
{
    if (flags[FLAG_HASH].given)
        return SDBS_TABLE_HASHED;
    return flags[FLAG_HASH_BY].given ? SDBS_TABLE_HASHED_BY : SDBS_TABLE_TAGGED;
}

typedef bool table_maker(invocation *cli, const sdbs_table_options *options);

static exit_code make_table(invocation *cli, table_maker *make)
{
    const flag_value *flags = cli->flags;
    const char *locations = flags[FLAG_LOCATIONS].given ? flags[FLAG_LOCATIONS].text : ".";
    char *list = memcpy(allocate(strlen(locations) + 1), locations, strlen(locations));
    char *rest = NULL;
    /* The library refuses a list that is too long, so this need keep only one name too many. */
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
    };

    for (char *name = strtok_r(list, ", ", &rest);
         name && options.location_count <= SDBS_MAX_TABLE_LOCATIONS;
         name = strtok_r(NULL, ", ", &rest))
        names[options.location_count++] = strcmp(name, ".") == 0 ? "" : name;

    bool made = make(cli, &options);
    free(list);
    return made ? CLI_OK : CLI_FAILED;
}

exit_code cmd_create(invocation *cli)
{
    if (cli->flags[FLAG_WRITES_PER_SECOND].given && !cli->flags[FLAG_REQUESTS_PER_HOUR].given) {
        usage_error(cli, "--writes-per-second has no effect without --requests-per-hour");
        return CLI_USAGE;
    }
    return make_table(cli, open_table);
}

static bool adopt(invocation *cli, const sdbs_table_options *options)
{
    return open_client(cli) &&
           sdbs_table_adopt(cli->client, cli->operands[0], cli->flags[FLAG_ACTIVE].text,
                            cli->flags[FLAG_NEXT_NUMBER].number, options, &cli->error) == SDBS_OK;
}

exit_code cmd_adopt(invocation *cli)
{
    const flag_value *flags = cli->flags;

    if (!flags[FLAG_ACTIVE].given ||
        !(flags[FLAG_NEXT_NUMBER].given || flags[FLAG_OWN_IDS].given)) {
        usage_error(cli, "adopt needs --active, and either --next-number or --own-ids");
        return CLI_USAGE;
    }
    return make_table(cli, adopt);
}

static void print_names_table(const sdbs_names *names)
{
    json_t *rows = json_pack("[[s]]", "TABLE");

    for (size_t i = 0; i < sdbs_names_count(names); i++)
        json_array_append_new(rows, json_pack("[s]", sdbs_names_at(names, i)));
    output_table(rows, "l");
}

exit_code cmd_tables(invocation *cli)
{
    sdbs_names *names = NULL;

    if (!open_client(cli) || sdbs_table_list(&names, cli->client, NULL, &cli->error) < 0)
        return CLI_FAILED;
    if (wants_json(cli)) {
        for (size_t i = 0; i < sdbs_names_count(names); i++)
            output_json(json_pack("{s:s}", "name", sdbs_names_at(names, i)));
    } else {
        print_names_table(names);
    }
    sdbs_names_free(names);
    return CLI_OK;
}

exit_code cmd_rotate(invocation *cli)
{
    if (!open_table(cli, NULL) ||
        sdbs_table_rotate(cli->table, cli->operands[1], NULL, &cli->error) < 0)
        return CLI_FAILED;
    return CLI_OK;
}

exit_code cmd_grow(invocation *cli)
{
    uint64_t count = 1;

    if (cli->operand_count > 1 &&
        !args_number(&count, cli, "the count of domains", cli->operands[1], 1, SDBS_MAX_TAGS))
        return CLI_USAGE;
    if (!open_table(cli, NULL) || sdbs_table_grow(cli->table, (size_t)count, NULL, &cli->error) < 0)
        return CLI_FAILED;
    return CLI_OK;
}

exit_code cmd_drop(invocation *cli)
{
    const char *name = cli->operands[0];

    if (!cli->flags[FLAG_YES].given) {
        usage_error(cli, "this deletes table %s and all its items for good; add --yes to confirm",
                    name);
        return CLI_USAGE;
    }
    if (!open_client(cli))
        return CLI_FAILED;
    report("dropping %s, which first waits for other clients' leases to end", name);
    return sdbs_table_drop(cli->client, name, NULL, &cli->error) < 0 ? CLI_FAILED : CLI_OK;
}
