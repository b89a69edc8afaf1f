#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    REDRAW_MS = 100
};

static bool line_is_open;

bar_text progress_bar(double share)
{
    int filled = share >= 1 ? BAR_CELLS : (int)(share * BAR_CELLS);
    bar_text bar;
    char *end = bar.text;

    if (filled == 0 && share > 0)
        filled = 1;
    for (int i = 0; i < BAR_CELLS; i++)
        end = stpcpy(end, i < filled ? "█" : "░");
    return bar;
}

bool progress_is_shown(void)
{
    static bool known, terminal;

    if (!known)
        terminal = isatty(STDERR_FILENO);
    known = true;
    return terminal;
}

/* The last column stays free, since writing there wraps some terminals. */
static int usable_width(void)
{
    struct winsize size = {0};

    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

void progress_line(const char *text)
{
    fprintf(stderr, "\r%.*s\x1b[K", usable_width(), text);
    line_is_open = true;
}

static bool is_time_to_draw(void)
{
    static int64_t drawn_at_ms;
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);

    int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (line_is_open && now_ms - drawn_at_ms < REDRAW_MS)
        return false;
    drawn_at_ms = now_ms;
    return true;
}

void progress_count(uint64_t count, const char *what, uint64_t done, uint64_t total)
{
    char figures[96];

    if (!progress_is_shown() || !is_time_to_draw())
        return;
    snprintf(figures, sizeof(figures), "%" PRIu64 " %s", count, what);
    if (total == 0 || usable_width() < BAR_CELLS + (int)(strlen(" 100%  ") + strlen(figures))) {
        progress_line(figures);
        return;
    }

    double share = done < total ? (double)done / (double)total : 1;
    fprintf(stderr, "\r%s %3d%%  %s\x1b[K", progress_bar(share).text, (int)(100 * share), figures);
    line_is_open = true;
}

void progress_clear(void)
{
    if (line_is_open)
        fputs("\r\x1b[K", stderr);
    line_is_open = false;
}
