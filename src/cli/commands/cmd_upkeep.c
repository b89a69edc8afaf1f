/* The commands that keep a table healthy: maintain, verify and set. */
#include <inttypes.h>
#include <stdio.h>

#include "cli.h"
#include "interrupt.h"
#include "output/output.h"

static void print_finding(const sdbs_finding *finding, void *data)
{
    const invocation *cli = data;

    progress_clear();
    if (cli->as_json)
        output_json(json_pack("{s:s, s:s, s:s}", "kind", sdbs_finding_name(finding->kind), "domain",
                              finding->domain, "message", finding->message));
    else
        output_escaped(finding->message); /* it may quote a stored name */
    fflush(stdout);
}

static bool keep_going(void *data)
{
    (void)data;
    return !interrupted();
}

bool cmd_maintain(invocation *cli)
{
    const sdbs_maintain_options *options =
        SDBS_MAINTAIN_OPTIONS(.dry_run = cli->flags[FLAG_DRY_RUN].given,
                              .split_tags = cli->flags[FLAG_SPLIT_TAGS].given,
                              .on_finding = print_finding, .on_progress = show_migration_progress,
                              .data = cli, .merge = cli->flags[FLAG_MERGE].given,
                              .keep_going = keep_going);

    if (!open_table(cli, NULL))
        return false;
    interrupt_catch();

    sdbs_status status = (cli->flags[FLAG_WATCH].given ? sdbs_table_watch : sdbs_table_maintain)(
        cli->table, options, &cli->error);
    progress_clear();
    if (status == SDBS_OK && options->dry_run)
        report("this was a dry run, which changed nothing");
    return status == SDBS_OK;
}

bool cmd_verify(invocation *cli)
{
    const sdbs_verify_options *options =
        SDBS_VERIFY_OPTIONS(.on_finding = print_finding, .data = cli,
                            .repair = cli->flags[FLAG_REPAIR].given,
                            .dry_run = cli->flags[FLAG_DRY_RUN].given);
    uint64_t faults = 0;

    if (options->dry_run && !options->repair)
        return usage_error(cli,
                           "--dry-run goes with --repair; without that, verify changes nothing");
    if (!open_table(cli, NULL) || sdbs_table_verify(&faults, cli->table, options, &cli->error) < 0)
        return false;
    report("%s %" PRIu64 " fault%s in table %s",
           options->repair && !options->dry_run ? "left" : "found", faults, plural(faults),
           cli->operands[0]);
    if (options->dry_run)
        report("this was a dry run, which changed nothing");
    return faults == 0;
}

bool cmd_set(invocation *cli)
{
    const flag_value *auto_grow = &cli->flags[FLAG_AUTO_GROW];
    bool turns_off = auto_grow->given && auto_grow->number == 0;
    const sdbs_table_settings *settings =
        SDBS_TABLE_SETTINGS(.margin_ms = (uint32_t)cli->flags[FLAG_MARGIN_MS].number,
                            .capacity = cli->flags[FLAG_CAPACITY].number,
                            .lease_ms = cli->flags[FLAG_LEASE_MS].number,
                            .auto_grow = turns_off ? SDBS_AUTO_GROW_OFF : auto_grow->number);

    if (!settings->margin_ms && !settings->capacity && !settings->lease_ms && !settings->auto_grow)
        return usage_error(cli, "give --auto-grow, --lease-ms, --margin-ms, --capacity or several");
    if (!open_table(cli, NULL))
        return false;
    report("changing %s, and then waiting for other clients' leases to end", cli->operands[0]);
    if (sdbs_table_set(cli->table, settings, NULL, &cli->error) < 0)
        return false;
    if (auto_grow->number > 0 && sdbs_table_kind_of(cli->table) != SDBS_TABLE_TAGGED)
        report("a hashed table grows only while this runs: sdbshard maintain %s --watch",
               cli->operands[0]);
    return true;
}
