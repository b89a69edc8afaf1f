/* The index command: making and dropping a unique index. */
#include <inttypes.h>

#include "cli.h"
#include "interrupt.h"
#include "output/duplicates.h"

static void describe_plan(const sdbs_index_plan *plan, void *data)
{
    const invocation *cli = data;
    const char *tense = cli->flags[FLAG_DRY_RUN].given ? "would" : "will";

    if (cli->flags[FLAG_DROP].given)
        report("this %s delete the index on \"%s\", with %zu domain%s and about %" PRIu64
               " claim%s",
               tense, plan->attribute, plan->domain_count, plural(plan->domain_count), plan->items,
               plural(plan->items));
    else if (plan->exists)
        report("the index on \"%s\" exists, so this %s check about %" PRIu64 " item%s against it",
               plan->attribute, tense, plan->items, plural(plan->items));
    else
        report("this %s make an index on \"%s\" in %zu domain%s, and read about %" PRIu64 " item%s",
               tense, plan->attribute, plan->domain_count, plural(plan->domain_count), plan->items,
               plural(plan->items));
    if (plan->changes_format && cli->flags[FLAG_DRY_RUN].given)
        report("clients of release 0.1 would then refuse the table");
}

static void on_duplicate(const sdbs_duplicate *duplicate, void *data)
{
    const invocation *cli = data;

    print_duplicate(duplicate, cli->as_json);
}

bool cmd_index(invocation *cli)
{
    const char *attribute = cli->operands[1];
    bool drops = cli->flags[FLAG_DROP].given;
    const sdbs_index_options *options =
        SDBS_INDEX_OPTIONS(.dry_run = cli->flags[FLAG_DRY_RUN].given,
                           .domain_count = (size_t)cli->flags[FLAG_INDEX_DOMAINS].number,
                           .on_plan = describe_plan, .on_progress = show_census_progress,
                           .on_duplicate = on_duplicate, .data = cli);

    if (!open_table(cli, NULL))
        return false;
    interrupt_catch();

    sdbs_status status = (drops ? sdbs_table_drop_index : sdbs_table_create_index)(
        cli->table, attribute, options, &cli->error);
    progress_clear();
    if (status == SDBS_OK && options->dry_run)
        report("this was a dry run, which changed nothing");
    else if (status == SDBS_OK)
        report("the index on \"%s\" is %s", attribute, drops ? "gone" : "ready");
    return status == SDBS_OK;
}
