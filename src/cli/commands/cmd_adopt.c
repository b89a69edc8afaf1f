/* The commands that make a table of domains which hold its items already: adopt and recover. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "commands/table_flags.h"
#include "output/output.h"
#include "output/planned_domains.h"

static bool end(invocation *cli, sdbs_status status)
{
    progress_clear();
    if (status < 0)
        return false;
    if (cli->flags[FLAG_DRY_RUN].given)
        report("this was a dry run, which found nothing in the way and changed nothing");
    else /* only to learn its format, so a failure does not matter */
        cli->format =
            sdbs_table_open(&cli->table, cli->client, cli->operands[0], NULL, NULL) == SDBS_OK;
    return true;
}

static sdbs_status adopt_hashed(invocation *cli, const sdbs_table_options *settings)
{
    name_list from = name_list_of(&cli->flags[FLAG_FROM]);
    sdbs_status status =
        sdbs_table_adopt_hashed(cli->client, cli->operands[0], from.names, from.count, settings,
                                SDBS_ADOPT_OPTIONS(.dry_run = cli->flags[FLAG_DRY_RUN].given,
                                                   .on_progress = show_census_progress),
                                &cli->error);

    name_list_free(&from);
    return status;
}

bool cmd_adopt(invocation *cli)
{
    const flag_value *flags = cli->flags;
    bool is_hashed = flags[FLAG_HASH].given;
    bool has_numbers =
        flags[FLAG_NEXT_NUMBER].given || flags[FLAG_OWN_IDS].given || flags[FLAG_RANDOM_IDS].given;
    table_flags table;

    if (is_hashed != flags[FLAG_FROM].given)
        return usage_error(cli, "give --hash and --from together");
    if (!is_hashed && !(flags[FLAG_ACTIVE].given && has_numbers))
        return usage_error(cli, "adopt needs --hash and --from, or else --active and either "
                                "--next-number or --own-ids or --random-ids");
    if (!is_hashed && flags[FLAG_DRY_RUN].given)
        return usage_error(cli, "--dry-run needs --hash and --from");
    if (!open_client(cli))
        return false;
    table_flags_read(&table, cli);

    sdbs_status status =
        is_hashed ? adopt_hashed(cli, &table.options)
                  : sdbs_table_adopt(cli->client, cli->operands[0], flags[FLAG_ACTIVE].text,
                                     flags[FLAG_NEXT_NUMBER].number, &table.options, &cli->error);
    name_list_free(&table.locations);
    return end(cli, status);
}

static void print_plan(const sdbs_recovery_plan *plan, void *data)
{
    const invocation *cli = data;

    progress_clear();
    if (cli->as_json) {
        output_json(json_pack("{s:s, s:s, s:o, s:o}", "kind", plan->kind, "active", plan->active,
                              "next_number",
                              plan->next_number ? number_to_json(plan->next_number) : json_null(),
                              "domains", planned_domains_json(plan->domains, plan->domain_count)));
    } else {
        planned_domains_print(plan->domains, plan->domain_count);
        printf("\nKind: %s\n", plan->kind);
    }
    output_flush();
    if (*plan->active && !cli->flags[FLAG_ACTIVE].given)
        report("the active tags are taken to be %s; --active chooses others", plan->active);
    if (plan->next_number > 0 && !cli->flags[FLAG_NEXT_NUMBER].given)
        report("the counter goes on from %" PRIu64 "; --next-number also skips the numbers of "
               "deleted items, and --own-ids does without a counter",
               plan->next_number);
}

bool cmd_recover(invocation *cli)
{
    const flag_value *flags = cli->flags;
    table_flags table;

    if (!open_client(cli))
        return false;
    table_flags_read(&table, cli);

    name_list adopted = name_list_of(&flags[FLAG_FROM]);
    name_list ignored = name_list_of(&flags[FLAG_IGNORE]);
    sdbs_status status = sdbs_table_recover(
        cli->client, cli->operands[0], &table.options,
        SDBS_RECOVER_OPTIONS(.adopted = adopted.names, .adopted_count = adopted.count,
                             .ignored = ignored.names, .ignored_count = ignored.count,
                             .active = flags[FLAG_ACTIVE].text,
                             .next_number = flags[FLAG_NEXT_NUMBER].number,
                             .allow_gaps = flags[FLAG_ALLOW_GAPS].given,
                             .dry_run = flags[FLAG_DRY_RUN].given, .on_plan = print_plan,
                             .on_progress = show_census_progress, .data = cli),
        &cli->error);

    name_list_free(&ignored);
    name_list_free(&adopted);
    name_list_free(&table.locations);
    return end(cli, status);
}
