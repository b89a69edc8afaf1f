#include "split_progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "interrupt.h"
#include "progress.h"
#include "report.h"

enum {
    LOG_EVERY_S = 30,
    LINE_BYTES = 512
};

static void name_step(char *out, const sdbs_split_progress *progress)
{
    const sdbs_split_info *split = progress->split;
    char phase[32] = "";

    if (split->phase == SDBS_SPLIT_COPYING)
        snprintf(phase, sizeof(phase), " (copying, round %u)", split->round);
    else if (split->phase != SDBS_SPLIT_NONE)
        snprintf(phase, sizeof(phase), " (%s)", sdbs_split_phase_name(split->phase));
    snprintf(out, LINE_BYTES, "%s%s: %s", split->source, phase, progress->step);
}

static void add_figures(char *line, const sdbs_split_progress *progress)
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

bool split_progress_show(const sdbs_split_progress *progress, void *data)
{
    static char last_step[LINE_BYTES];
    static time_t logged_at;
    char line[2 * LINE_BYTES];

    (void)data;
    name_step(line, progress);

    bool is_new = strcmp(line, last_step) != 0;
    memcpy(last_step, line, sizeof(last_step));
    add_figures(line, progress);
    if (progress_is_shown()) {
        progress_line(line);
    } else if (is_new || time(NULL) - logged_at >= LOG_EVERY_S) {
        report("%s", line);
        logged_at = time(NULL);
    }
    return !interrupt_came();
}
