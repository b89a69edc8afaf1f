#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>

#include "str.h"

enum {
    MESSAGE_BYTES = 4096,
    REDRAW_MS = 100
};

static bool progress_is_drawn;

void vreport(const char *prefix, const char *format, va_list args)
{
    char message[MESSAGE_BYTES];
    size_t used = (size_t)snprintf(message, sizeof(message), "%s", prefix);

    if (used < sizeof(message))
        vsnprintf(message + used, sizeof(message) - used, format, args);

    char *escaped = str_escape(message, strlen(message));
    progress_clear();
    fprintf(stderr, "sdbshard: %s\n", escaped);
    free(escaped);
}

void report(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vreport("", format, args);
    va_end(args);
}

bool report_and_free(sdbs_error *error)
{
    report("%s", sdbs_error_message(error));
    sdbs_error_free(error);
    return false;
}

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void *or_exit(void *memory)
{
    if (!memory) {
        fputs("sdbshard: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void close_memstream(FILE *stream)
{
    bool failed = ferror(stream);

    if (fclose(stream) != 0 || failed)
        or_exit(NULL);
}

void *allocate(size_t size)
{
    return or_exit(calloc(1, size ? size : 1));
}

void *duplicate(const void *bytes, size_t size)
{
    return memcpy(allocate(size + 1), bytes, size);
}

bool is_terminal(int fd)
{
    static bool known[STDERR_FILENO + 1], terminal[STDERR_FILENO + 1];

    if (!known[fd])
        terminal[fd] = isatty(fd);
    known[fd] = true;
    return terminal[fd];
}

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

/* The last column stays free, since writing there wraps some terminals. */
static int usable_width(void)
{
    struct winsize size = {0};

    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col - 1 : 79;
}

void progress_line(const char *text)
{
    fprintf(stderr, "\r%.*s\x1b[K", usable_width(), text);
    progress_is_drawn = true;
}

static bool is_time_to_draw(void)
{
    static int64_t drawn_at_ms;
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);

    int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (progress_is_drawn && now_ms - drawn_at_ms < REDRAW_MS)
        return false;
    drawn_at_ms = now_ms;
    return true;
}

void progress_count(uint64_t count, const char *what, uint64_t done, uint64_t total)
{
    char figures[96];

    if (!is_terminal(STDERR_FILENO) || !is_time_to_draw())
        return;
    snprintf(figures, sizeof(figures), "%" PRIu64 " %s", count, what);
    if (total == 0 || usable_width() < BAR_CELLS + (int)(strlen(" 100%  ") + strlen(figures))) {
        progress_line(figures);
        return;
    }

    double share = done < total ? (double)done / (double)total : 1;
    fprintf(stderr, "\r%s %3d%%  %s\x1b[K", progress_bar(share).text, (int)(100 * share), figures);
    progress_is_drawn = true;
}

void progress_clear(void)
{
    if (progress_is_drawn)
        fputs("\r\x1b[K", stderr);
    progress_is_drawn = false;
}
