/* Showing how far a reading of every item, or a wait before it, has come. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "cli.h"
#include "interrupt.h"

enum {
    LOG_EVERY_S = 30
};

bool show_census_progress(const sdbs_census_progress *progress, void *data)
{
    static time_t logged_at;
    static bool was_waiting;
    bool is_waiting = progress->seconds_left > 0;
    char line[128];

    (void)data;
    if (is_waiting)
        snprintf(line, sizeof(line), "%s; %" PRIu64 ":%02" PRIu64 " left", progress->step,
                 progress->seconds_left / 60, progress->seconds_left % 60);
    else
        snprintf(line, sizeof(line), "%s, %" PRIu64 " of %" PRIu64, progress->step,
                 progress->items_done, progress->items_total);
    if (is_terminal(STDERR_FILENO)) {
        progress_line(line);
    } else if (logged_at == 0 && !is_waiting) {
        logged_at = time(NULL);
    } else if ((is_waiting && !was_waiting) || time(NULL) - logged_at >= LOG_EVERY_S) {
        report("%s", line);
        logged_at = time(NULL);
    }
    was_waiting = is_waiting;
    return !interrupted();
}
