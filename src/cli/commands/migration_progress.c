/* Showing how far a migration has come. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "cli.h"
#include "interrupt.h"

enum {
    LOG_EVERY_S = 30,
    LINE_BYTES = 512
};

static void format_step(char *out, const sdbs_split_progress *progress)
{
    const sdbs_split_info *split = progress->split;
    char phase[32] = "";
    char others[32] = "";

    if (split->phase == SDBS_SPLIT_COPYING)
        snprintf(phase, sizeof(phase), " (copying, round %u)", split->round);
    else if (split->phase != SDBS_SPLIT_NONE)
        snprintf(phase, sizeof(phase), " (%s)", sdbs_split_phase_name(split->phase));
    if (split->source_count > 1)
        snprintf(others, sizeof(others), " and %zu more", split->source_count - 1);
    snprintf(out, LINE_BYTES, "%s%s%s: %s", split->source, others, phase, progress->step);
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

bool show_migration_progress(const sdbs_split_progress *progress, void *data)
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
