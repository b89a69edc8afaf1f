#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "report.h"
#include "str.h"

static void print_line(const char *text, size_t length, bool escape)
{
    char *escaped = escape ? str_escape(text, length) : NULL;

    fwrite(escaped ? escaped : text, 1, escaped ? strlen(escaped) : length, stdout);
    putchar('\n');
    free(escaped);
}

void output_escaped(const char *text)
{
    print_line(text, strlen(text), true);
}

void output_id(const char *id)
{
    print_line(id, strlen(id), is_terminal(STDOUT_FILENO) || strpbrk(id, "\r\n"));
}

/* JSON itself leaves DEL and the C1 controls raw. */
void output_json_text(const char *json, size_t length)
{
    print_line(json, length, is_terminal(STDOUT_FILENO));
}

void output_json(json_t *value)
{
    char *line = json_dumps(value, JSON_COMPACT);

    output_json_text(line, strlen(line));
    free(line);
    json_decref(value);
}

static char *escaped_cell(const json_t *row, size_t column)
{
    const json_t *cell = json_array_get(row, column);

    return str_escape(json_string_value(cell), json_string_length(cell));
}

static void widen_columns(size_t *widths, const json_t *row)
{
    for (size_t column = 0; column < json_array_size(row); column++) {
        char *cell = escaped_cell(row, column);
        size_t width = str_width(cell);

        if (width > widths[column])
            widths[column] = width;
        free(cell);
    }
}

static void print_row(const json_t *row, const size_t *widths, const char *alignment)
{
    int gap = 0; /* held back until the next cell, so that no line ends in padding */

    for (size_t column = 0; column < json_array_size(row); column++) {
        char *cell = escaped_cell(row, column);
        int padding = (int)(widths[column] - str_width(cell));
        bool right = column < strlen(alignment) && alignment[column] == 'r';

        gap += right ? padding : 0;
        if (*cell) {
            printf("%*s%s", gap, "", cell);
            gap = 0;
        }
        gap += 2 + (right ? 0 : padding);
        free(cell);
    }
    putchar('\n');
}

void output_table(json_t *rows, const char *alignment)
{
    size_t *widths = allocate(json_array_size(json_array_get(rows, 0)) * sizeof(*widths));

    for (size_t i = 0; i < json_array_size(rows); i++)
        widen_columns(widths, json_array_get(rows, i));
    for (size_t i = 0; i < json_array_size(rows); i++)
        print_row(json_array_get(rows, i), widths, alignment);
    free(widths);
    json_decref(rows);
}

bool output_ok(void)
{
    static bool failed;

    if (!failed && ferror(stdout)) {
        report("cannot write to standard output: %s", strerror(errno));
        failed = true;
    }
    return !failed;
}

bool output_flush(void)
{
    fflush(stdout);
    return output_ok();
}

void output_end(void)
{
    int null_fd = open("/dev/null", O_WRONLY | O_CLOEXEC);

    output_flush();
    if (null_fd >= 0) {
        dup2(null_fd, STDOUT_FILENO);
        close(null_fd);
    }
}

json_t *number_to_json(uint64_t number)
{
    return number <= INT64_MAX ? json_integer((json_int_t)number)
                               : json_sprintf("%" PRIu64, number);
}

json_t *readable_size(uint64_t bytes)
{
    const char *prefix = "kMGTPE";
    double size = (double)bytes / 1000;

    if (bytes < 1000)
        return json_sprintf("%" PRIu64 " B", bytes);
    for (; size >= 999.95; prefix++)
        size /= 1000;
    return json_sprintf("%.1f %cB", size, *prefix);
}
