/* The commands that keep a table healthy: split, maintain, verify and set. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "cli.h"
#include "interrupt.h"
#include "output/output.h"

enum {
    LOG_EVERY_S = 30,
    LINE_BYTES = 512
};

static void format_step(char *out, const sdbs_split_progress *progress)
{
    const sdbs_split_info *split = progress->split;
    char phase[32] = "";

    if (split->phase == SDBS_SPLIT_COPYING)
        snprintf(phase, sizeof(phase), " (copying, round %u)", split->round);
    else if (split->phase != SDBS_SPLIT_NONE)
        snprintf(phase, sizeof(phase), " (%s)", sdbs_split_phase_name(split->phase));
    snprintf(out, LINE_BYTES, "%s%s: %s", split->source, phase, progress->step);
}

static void append_counts(char *line, const sdbs_split_progress *progress)
{
    size_t used = strlen(line);

    if (progress->items_total > 0)
        used += (size_t)snprintf(line + used, 2 * (size_t)LINE_BYTES - used,
                                 ", %" PRIu64 " of %" PRIu64, progress->items_done,
                                 progress->items_total);
    if (progress->seconds_left > 0)
        snprintf(line + used, 2 * (size_t)LINE_BYTES - used, "; %" PRIu64 ":%02" PRIu64 " left",
                 progress->seconds_left / 60, progress->seconds_left % 60);
}

/* Redraws one line on a terminal, or else logs a line for each step. Stops after Ctrl-C. */
static bool show_split_progress(const sdbs_split_progress *progress, void *data)
{
    static char last_step[LINE_BYTES];
    static time_t logged_at;
    char line[2 * LINE_BYTES];

    (void)data;
    format_step(line, progress);

    bool is_new = strcmp(line, last_step) != 0;
    memcpy(last_step, line, sizeof(last_step));
    append_counts(line, progress);
    if (is_terminal(STDERR_FILENO)) {
        progress_line(line);
    } else if (is_new || time(NULL) - logged_at >= LOG_EVERY_S) {
        report("%s", line);
        logged_at = time(NULL);
    }
    return !interrupted();
}

bool cmd_split(invocation *cli)
{
    const char *to = cli->flags[FLAG_TO].text;
    bool aborts = cli->flags[FLAG_ABORT].given;
    const sdbs_split_options *options =
        SDBS_SPLIT_OPTIONS(.location = to && strcmp(to, ".") == 0 ? "" : to,
                           .replay_ms = (uint32_t)cli->flags[FLAG_REPLAY_MS].number,
                           .on_progress = show_split_progress);

    if (aborts != (cli->operand_count == 1))
        return usage_error(cli, "give either the domain to split or --abort");
    if (!open_table(cli, NULL))
        return false;
    interrupt_catch();

    sdbs_status status = aborts
                             ? sdbs_table_abort_split(cli->table, options, &cli->error)
                             : sdbs_table_split(cli->table, cli->operands[1], options, &cli->error);
    progress_clear();
    if (status == SDBS_OK)
        report(aborts ? "table %s has no split under way" : "split %s", cli->operands[!aborts]);
    return status == SDBS_OK;
}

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
                              .on_finding = print_finding, .on_progress = show_split_progress,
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
    uint64_t faults = 0;

    if (!open_table(cli, NULL) ||
        sdbs_table_verify(&faults, cli->table,
                          SDBS_VERIFY_OPTIONS(.on_finding = print_finding, .data = cli),
                          &cli->error) < 0)
        return false;
    report("found %" PRIu64 " fault%s in table %s", faults, plural(faults), cli->operands[0]);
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
