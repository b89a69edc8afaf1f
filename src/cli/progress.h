/* One line of progress on stderr that is drawn over and over. Only a terminal gets it. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    BAR_CELLS = 20
};

typedef struct bar_text {
    char text[BAR_CELLS * sizeof("█")];
} bar_text;

/* A bar that is empty only for a share of 0, and full only for 1 or more. */
bar_text progress_bar(double share);

bool progress_is_shown(void);

/* Draws plain ASCII, cut to the terminal's width. */
void progress_line(const char *text);

/* Draws a count, after a bar if `total` is not 0. Call it freely: most calls draw nothing. */
void progress_count(uint64_t count, const char *what, uint64_t done, uint64_t total);

void progress_clear(void);

#endif
