#include "ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output.h"

/* How far new rows may run ahead of the oldest that has no result. */
enum {
    WINDOW_ROWS = 65536
};

typedef enum outcome {
    PENDING,
    STORED,
    NOT_STORED,
    MAYBE_STORED
} outcome;

/* A row as it was written and as it was read, followed by the text of both. */
typedef struct row_copy {
    const char *text;
    size_t length;
    size_t attr_count;
    sdbs_attr attrs[];
} row_copy;

typedef struct entry {
    outcome outcome;
    line_range lines;
    char *id;
    row_copy *copy; /* until it is known to be stored */
} entry;

/* Neighbouring rows with the same outcome. Rows count from 1. */
typedef struct row_run {
    outcome outcome;
    uint64_t first, last;
    line_range lines;
} row_run;

struct ledger {
    bool print_ids;
    rest *leftovers;
    bool any_unsure;
    sdbs_status last_failure;
    uint64_t added;
    uint64_t stored;
    row_run run; /* ends with the latest row that has left the window */
    entry window[WINDOW_ROWS];
};

ledger *ledger_new(bool print_ids, rest *leftovers)
{
    ledger *book = allocate(sizeof(*book));

    book->print_ids = print_ids;
    book->leftovers = leftovers;
    return book;
}

bool ledger_is_full(const ledger *book)
{
    return book->added - book->run.last == WINDOW_ROWS;
}

bool ledger_has_failure(const ledger *book)
{
    return book->last_failure < 0;
}

uint64_t ledger_stored(const ledger *book)
{
    return book->stored;
}

bool ledger_may_have_stored(const ledger *book)
{
    return book->stored > 0 || book->any_unsure;
}

static const char *stow(char **room, const char *text, size_t length)
{
    const char *copy = memcpy(*room, text, length);

    *room += length;
    return copy;
}

static row_copy *copy_row(const file_row *row, const input *in)
{
    size_t length = in->start - in->held;
    size_t size = sizeof(row_copy) + row->attr_count * sizeof(sdbs_attr) + length;

    for (size_t i = 0; i < row->attr_count; i++)
        size += row->attrs[i].name_length + row->attrs[i].value_length;

    row_copy *copy = allocate(size);
    char *room = (char *)(copy->attrs + row->attr_count);

    *copy = (row_copy){stow(&room, in->buffer + in->held, length), length, row->attr_count};
    for (size_t i = 0; i < row->attr_count; i++) {
        sdbs_attr attr = row->attrs[i];

        attr.name = stow(&room, attr.name, attr.name_length);
        attr.value = stow(&room, attr.value, attr.value_length);
        copy->attrs[i] = attr;
    }
    return copy;
}

/* The row's result may be in already, so this leaves the rest of its entry alone. */
void ledger_add(ledger *book, const file_row *row, const input *in)
{
    entry *added = &book->window[book->added++ % WINDOW_ROWS];

    added->lines = row->lines;
    if (added->outcome != STORED)
        added->copy = copy_row(row, in);
}

void ledger_record(const sdbs_bulk_result *result, void *data)
{
    ledger *book = data;
    entry *row = &book->window[result->index % WINDOW_ROWS];

    if (result->id)
        row->id = memcpy(allocate(result->id->length + 1), result->id->text, result->id->length);
    if (result->status == SDBS_OK) {
        row->outcome = STORED;
        free(row->copy);
        row->copy = NULL;
        return;
    }
    row->outcome = sdbs_error_may_have_applied(result->error) ? MAYBE_STORED : NOT_STORED;
    if (result->status != book->last_failure)
        report("%s", sdbs_error_message(result->error));
    book->last_failure = result->status;
}

typedef struct range_text {
    char text[64];
} range_text;

static range_text describe(const char *noun, uint64_t first, uint64_t last)
{
    range_text range;

    if (first == last)
        snprintf(range.text, sizeof(range.text), "%s %" PRIu64, noun, first);
    else
        snprintf(range.text, sizeof(range.text), "%ss %" PRIu64 "-%" PRIu64, noun, first, last);
    return range;
}

/* Rows that may have been stored are reported one by one instead, with their IDs. */
static void report_run(const row_run *run)
{
    if (run->outcome == STORED || run->outcome == NOT_STORED)
        report("%s: %s (%s)", run->outcome == STORED ? "stored" : "not stored",
               describe("row", run->first, run->last).text,
               describe("line", run->lines.first, run->lines.last).text);
}

static void account_for(ledger *book, const entry *row)
{
    row_run *run = &book->run;
    uint64_t number = run->last + 1;

    if (row->outcome != run->outcome) {
        report_run(run);
        *run = (row_run){.outcome = row->outcome, .first = number, .lines = row->lines};
    }
    run->last = number;
    run->lines.last = row->lines.last;

    if (row->outcome == STORED)
        book->stored++;
    if (row->outcome == NOT_STORED)
        rest_add_unstored(book->leftovers, row->copy->text, row->copy->length);
    if (row->outcome == MAYBE_STORED) {
        report("may have been stored: row %" PRIu64 " (%s) as %s", number,
               describe("line", row->lines.first, row->lines.last).text, row->id);
        rest_add_unsure(book->leftovers, row->id, row->copy->attrs, row->copy->attr_count);
        book->any_unsure = true;
    }
    if (book->print_ids) /* an empty line keeps the later IDs beside their rows */
        output_id(row->outcome == STORED ? row->id : "");
}

void ledger_advance(ledger *book)
{
    while (book->run.last < book->added) {
        entry *row = &book->window[book->run.last % WINDOW_ROWS];

        if (row->outcome == PENDING)
            break;
        account_for(book, row);
        free(row->id);
        free(row->copy);
        *row = (entry){0};
    }
}

void ledger_close(ledger *book, bool read_everything)
{
    if (read_everything && book->stored == book->added) {
        report("imported %" PRIu64 " row%s", book->stored, plural(book->stored));
    } else if (book->added == 0) {
        report("nothing was stored");
    } else {
        report_run(&book->run);
        if (!read_everything)
            report("not stored: any row after line %" PRIu64, book->run.lines.last);
    }
    free(book);
}
