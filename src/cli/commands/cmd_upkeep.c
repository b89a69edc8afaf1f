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

bool cmd_maintain(invocation *cli)
{
    const sdbs_maintain_options *options =
        SDBS_MAINTAIN_OPTIONS(.dry_run = cli->flags[FLAG_DRY_RUN].given,
                              .split_tags = cli->flags[FLAG_SPLIT_TAGS].given,
                              .on_finding = print_finding, .on_progress = show_migration_progress,
                              .data = cli);

    if (!open_table(cli, NULL))
        return false;
    interrupt_catch();

    sdbs_status status = sdbs_table_maintain(cli->table, options, &cli->error);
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
    const sdbs_table_settings *settings =
        SDBS_TABLE_SETTINGS(.margin_ms = (uint32_t)cli->flags[FLAG_MARGIN_MS].number,
                            .capacity = cli->flags[FLAG_CAPACITY].number,
                            .lease_ms = cli->flags[FLAG_LEASE_MS].number);

    if (!settings->margin_ms && !settings->capacity && !settings->lease_ms)
        return usage_error(cli, "give --lease-ms, --margin-ms, --capacity or several");
    if (!open_table(cli, NULL))
        return false;
    report("changing %s, and then waiting for other clients' leases to end", cli->operands[0]);
    return sdbs_table_set(cli->table, settings, NULL, &cli->error) == SDBS_OK;
}
