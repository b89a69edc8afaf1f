/* The commands that keep a table healthy: split, maintain, verify and set. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "args.h"
#include "interrupt.h"
#include "output.h"
#include "progress.h"
#include "split_progress.h"

exit_code cmd_split(invocation *cli)
{
    const char *to = cli->flags[FLAG_TO].text;
    bool aborts = cli->flags[FLAG_ABORT].given;
    const sdbs_split_options *options =
        SDBS_SPLIT_OPTIONS(.location = to && strcmp(to, ".") == 0 ? "" : to,
                           .replay_ms = (uint32_t)cli->flags[FLAG_REPLAY_MS].number,
                           .on_progress = split_progress_show);

    if (aborts != (cli->operand_count == 1)) {
        usage_error(cli, "give either the domain to split or --abort");
        return CLI_USAGE;
    }
    if (!open_table(cli, NULL))
        return CLI_FAILED;
    interrupt_catch();

    sdbs_status status = aborts
                             ? sdbs_table_abort_split(cli->table, options, &cli->error)
                             : sdbs_table_split(cli->table, cli->operands[1], options, &cli->error);
    progress_clear();
    if (status == SDBS_OK)
        report(aborts ? "table %s has no split under way" : "split %s", cli->operands[!aborts]);
    return status == SDBS_OK ? CLI_OK : CLI_FAILED;
}

static void print_finding(const sdbs_finding *finding, void *data)
{
    progress_clear();
    if (wants_json(data))
        output_json(json_pack("{s:s, s:s, s:s}", "kind", sdbs_finding_name(finding->kind), "domain",
                              finding->domain, "message", finding->message));
    else
        output_escaped(finding->message); /* it may quote a stored name */
    fflush(stdout);
}

exit_code cmd_maintain(invocation *cli)
{
    const sdbs_maintain_options *options =
        SDBS_MAINTAIN_OPTIONS(.dry_run = cli->flags[FLAG_DRY_RUN].given,
                              .split_tags = cli->flags[FLAG_SPLIT_TAGS].given,
                              .on_finding = print_finding, .on_progress = split_progress_show,
                              .data = cli);

    if (!open_table(cli, NULL))
        return CLI_FAILED;
    interrupt_catch();

    sdbs_status status = sdbs_table_maintain(cli->table, options, &cli->error);
    progress_clear();
    if (status == SDBS_OK && options->dry_run)
        report("this was a dry run, which changed nothing");
    return status == SDBS_OK ? CLI_OK : CLI_FAILED;
}

exit_code cmd_verify(invocation *cli)
{
    uint64_t faults = 0;

    if (!open_table(cli, NULL) ||
        sdbs_table_verify(&faults, cli->table,
                          SDBS_VERIFY_OPTIONS(.on_finding = print_finding, .data = cli),
                          &cli->error) < 0)
        return CLI_FAILED;
    report("found %" PRIu64 " fault%s in table %s", faults, plural(faults), cli->operands[0]);
    return faults == 0 ? CLI_OK : CLI_FAILED;
}

exit_code cmd_set(invocation *cli)
{
    const sdbs_table_settings *settings =
        SDBS_TABLE_SETTINGS(.margin_ms = (uint32_t)cli->flags[FLAG_MARGIN_MS].number,
                            .capacity = cli->flags[FLAG_CAPACITY].number);

    if (!settings->margin_ms && !settings->capacity) {
        usage_error(cli, "give --margin-ms, --capacity or both");
        return CLI_USAGE;
    }
    if (!open_table(cli, NULL))
        return CLI_FAILED;
    report("changing %s, and then waiting for other clients' leases to end", cli->operands[0]);
    return sdbs_table_set(cli->table, settings, NULL, &cli->error) < 0 ? CLI_FAILED : CLI_OK;
}
