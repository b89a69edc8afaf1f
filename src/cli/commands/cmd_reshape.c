/* The commands that run a migration: split, reshard, merge and move. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cli.h"
#include "interrupt.h"
#include "output/output.h"
#include "output/planned_domains.h"

static void print_plan_as_json(const sdbs_migration_plan *plan)
{
    json_t *domains = planned_domains_json(plan->domains, plan->domain_count);

    output_json(json_pack("{s:o, s:I, s:I, s:I, s:b}", "domains", domains, "domains_needed",
                          (json_int_t)plan->domains_needed, "items_to_copy",
                          (json_int_t)plan->items_to_copy, "seconds", (json_int_t)plan->seconds,
                          "changes_format", plan->changes_format));
}

static void print_plan_as_text(const sdbs_migration_plan *plan)
{
    planned_domains_print(plan->domains, plan->domain_count);
    printf("\nDomains needed: %zu\nItems to copy: about %" PRIu64 "\nTime: about %" PRIu64
           ":%02" PRIu64 "\n",
           plan->domains_needed, plan->items_to_copy, plan->seconds / 60, plan->seconds % 60);
    if (plan->changes_format)
        puts("The layout changes to format 2, which clients of release 0.1 refuse.");
}

static void print_plan(const sdbs_migration_plan *plan, void *data)
{
    const invocation *cli = data;

    progress_clear();
    (cli->as_json ? print_plan_as_json : print_plan_as_text)(plan);
}

static void mention_released(const sdbs_migration_plan *plan, void *data)
{
    (void)data;
    for (size_t i = 0; i < plan->domain_count; i++) {
        if (plan->domains[i]->fate == SDBS_FATE_RELEASED)
            report("the adopted domain %s will leave the table as it is, for you to delete",
                   plan->domains[i]->domain);
    }
}

static bool begin(sdbs_migration_options *options, invocation *cli)
{
    const char *to = cli->flags[FLAG_TO].text;
    bool is_dry_run = cli->flags[FLAG_DRY_RUN].given;

    *options = *SDBS_MIGRATION_OPTIONS(.location = to && strcmp(to, ".") == 0 ? "" : to,
                                       .replay_ms = (uint32_t)cli->flags[FLAG_REPLAY_MS].number,
                                       .on_progress = is_dry_run ? NULL : show_migration_progress,
                                       .data = cli, .dry_run = is_dry_run,
                                       .on_plan = is_dry_run ? print_plan : mention_released);
    if (!open_table(cli, NULL))
        return false;
    if (!is_dry_run)
        interrupt_catch();
    return true;
}

static bool end(const invocation *cli, sdbs_status status, const char *done, const char *what)
{
    progress_clear();
    if (status == SDBS_OK && cli->flags[FLAG_DRY_RUN].given)
        report("this was a dry run, which changed nothing");
    else if (status == SDBS_OK)
        report("%s %s", done, what);
    return status == SDBS_OK;
}

static bool abort_migration(invocation *cli)
{
    sdbs_migration_options options;

    if (!begin(&options, cli))
        return false;

    sdbs_status status = sdbs_table_abort_split(cli->table, &options, &cli->error);
    progress_clear();
    if (status == SDBS_OK)
        report("table %s has no split under way", cli->operands[0]);
    return status == SDBS_OK;
}

bool cmd_split(invocation *cli)
{
    sdbs_migration_options options;

    if (cli->flags[FLAG_ABORT].given != (cli->operand_count == 1))
        return usage_error(cli, "give either the domain to split or --abort");
    if (cli->flags[FLAG_ABORT].given)
        return abort_migration(cli);
    return begin(&options, cli) &&
           end(cli, sdbs_table_split(cli->table, cli->operands[1], &options, &cli->error), "split",
               cli->operands[1]);
}

bool cmd_reshard(invocation *cli)
{
    size_t count = (size_t)cli->flags[FLAG_NEW_DOMAINS].number;
    sdbs_migration_options options;

    if (!cli->flags[FLAG_NEW_DOMAINS].given)
        return usage_error(cli, "give the number of domains with --domains");
    return begin(&options, cli) &&
           end(cli, sdbs_table_reshard(cli->table, count, &options, &cli->error), "resharded",
               cli->operands[0]);
}

bool cmd_merge(invocation *cli)
{
    sdbs_migration_options options;

    return begin(&options, cli) &&
           end(cli,
               sdbs_table_merge(cli->table, cli->operands + 1, cli->operand_count - 1, &options,
                                &cli->error),
               "merged those domains of", cli->operands[0]);
}

bool cmd_move(invocation *cli)
{
    sdbs_migration_options options;

    if (!cli->flags[FLAG_TO].given)
        return usage_error(cli, "give the new location with --to");
    return begin(&options, cli) &&
           end(cli,
               sdbs_table_move(cli->table, cli->operands + 1, cli->operand_count - 1, &options,
                               &cli->error),
               cli->operand_count > 1 ? "moved those domains of" : "moved", cli->operands[0]);
}
