#include "import/row_results.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "output/output.h"

/* How far new rows may run ahead of the oldest that has no result. */
enum {
    WINDOW_ROWS = 65536,
    WINDOW_BYTES = 8000000 /* of bad rows, which the bulk writer's own limit does not count */
};

/* One allocation: a row's input lines and its parsed attributes, followed by their text. */
typedef struct row_copy {
    const char *text;
    size_t length;
    size_t attr_count;
    sdbs_attr attrs[];
} row_copy;

typedef struct pending_row {
    row_outcome outcome;
    line_range lines;
    char *id;
    char *conflict; /* for a duplicate: which item holds which of its values */
    row_copy *copy; /* for the reject files, until the row is known to be stored */
} pending_row;

void row_results_init(row_results *self, bool print_ids, bool keeps_going, reject_files *rejects)
{
    *self = (row_results){print_ids, keeps_going, rejects,
                          .place_of_write = allocate(WINDOW_ROWS * sizeof(size_t)),
                          .window = allocate(WINDOW_ROWS * sizeof(pending_row))};
}

static const char *append_text(char **end, const char *text, size_t length)
{
    const char *copy = memcpy(*end, text, length);

    *end += length;
    return copy;
}

static row_copy *copy_row(const coded_attrs *row, const input *in)
{
    size_t length = in->start - in->held;
    size_t size = sizeof(row_copy) + row->count * sizeof(sdbs_attr) + length;

    for (size_t i = 0; i < row->count; i++)
        size += row->attrs[i].name_length + row->attrs[i].value_length;

    row_copy *copy = allocate(size);
    char *end = (char *)(copy->attrs + row->count);

    *copy = (row_copy){append_text(&end, in->buffer + in->held, length), length, row->count};
    for (size_t i = 0; i < row->count; i++) {
        sdbs_attr attr = row->attrs[i];

        attr.name = append_text(&end, attr.name, attr.name_length);
        attr.value = append_text(&end, attr.value, attr.value_length);
        copy->attrs[i] = attr;
    }
    return copy;
}

/* The row's result may be in already, so this keeps its outcome and ID. */
bool row_results_add(row_results *self, line_range lines, const coded_attrs *written,
                     const input *in)
{
    pending_row *added = &self->window[self->added++ % WINDOW_ROWS];

    self->writes += written != NULL;
    self->place_of_write[self->writes % WINDOW_ROWS] = self->added % WINDOW_ROWS; /* of the next */
    added->lines = lines;
    if (!written)
        added->outcome = ROW_SET_ASIDE;
    if (added->outcome != ROW_STORED)
        added->copy = copy_row(written ? written : &(coded_attrs){0}, in);
    if (!written)
        self->bytes_set_aside += added->copy->length;
    row_results_advance(self);
    return self->added - self->run.last < WINDOW_ROWS && self->bytes_set_aside < WINDOW_BYTES;
}

void row_results_record(const sdbs_bulk_result *result, void *data)
{
    row_results *self = data;
    pending_row *row = &self->window[self->place_of_write[result->index % WINDOW_ROWS]];

    if (result->id)
        row->id = duplicate(result->id->text, result->id->length);
    if (result->status == SDBS_OK) {
        row->outcome = ROW_STORED;
        free(row->copy);
        row->copy = NULL;
        return;
    }
    row->outcome = sdbs_error_may_have_applied(result->error) ? ROW_MAYBE_STORED : ROW_NOT_STORED;
    if (result->status == SDBS_ERR_DUPLICATE && row->outcome == ROW_NOT_STORED) {
        const char *message = sdbs_error_message(result->error);

        row->outcome = ROW_DUPLICATE;
        row->conflict = duplicate(message, strlen(message));
        return;
    }
    if (result->status != self->last_failure)
        report("%s", sdbs_error_message(result->error));
    self->last_failure = result->status;
}

typedef struct range_text {
    char text[64];
} range_text;

static range_text format_range(const char *noun, uint64_t first, uint64_t last)
{
    range_text range;

    if (first == last)
        snprintf(range.text, sizeof(range.text), "%s %" PRIu64, noun, first);
    else
        snprintf(range.text, sizeof(range.text), "%ss %" PRIu64 "-%" PRIu64, noun, first, last);
    return range;
}

/* Duplicates, and rows that may have been stored, are reported one by one instead. So are bad rows,
 * and listing the stored rows between them would bury those reports. */
static void report_run(const row_results *self)
{
    const row_run *run = &self->run;

    if ((run->outcome == ROW_STORED && !self->keeps_going) || run->outcome == ROW_NOT_STORED)
        report("%s: %s (%s)", run->outcome == ROW_STORED ? "stored" : "not stored",
               format_range("row", run->first, run->last).text,
               format_range("line", run->lines.first, run->lines.last).text);
}

static void report_row(row_results *self, const pending_row *row)
{
    row_run *run = &self->run;
    uint64_t number = run->last + 1;

    if (row->outcome != run->outcome) {
        report_run(self);
        *run = (row_run){.outcome = row->outcome, .first = number, .lines = row->lines};
    }
    run->last = number;
    run->lines.last = row->lines.last;

    if (row->outcome == ROW_STORED)
        self->stored++;
    if (row->outcome == ROW_SET_ASIDE) {
        self->set_aside++;
        self->bytes_set_aside -= row->copy->length;
    }
    if (row->outcome == ROW_DUPLICATE) {
        report("not stored: row %" PRIu64 " (%s): %s", number,
               format_range("line", row->lines.first, row->lines.last).text, row->conflict);
        self->duplicates++;
    }
    if (row->outcome != ROW_STORED && row->outcome != ROW_MAYBE_STORED)
        reject_unstored(self->rejects, row->copy->text, row->copy->length);
    if (row->outcome == ROW_MAYBE_STORED) {
        report("may have been stored: row %" PRIu64 " (%s) as %s", number,
               format_range("line", row->lines.first, row->lines.last).text, row->id);
        reject_unsure(self->rejects, row->id, row->copy->attrs, row->copy->attr_count);
        self->any_unsure = true;
    }
    if (self->print_ids) /* an empty line keeps the later IDs beside their rows */
        output_id(row->outcome == ROW_STORED ? row->id : "");
}

void row_results_advance(row_results *self)
{
    while (self->run.last < self->added) {
        pending_row *row = &self->window[self->run.last % WINDOW_ROWS];

        if (row->outcome == ROW_PENDING)
            break;
        report_row(self, row);
        free(row->id);
        free(row->conflict);
        free(row->copy);
        *row = (pending_row){0};
    }
}

void row_results_close(row_results *self, bool read_everything)
{
    if (read_everything && self->stored == self->added) {
        report("imported %" PRIu64 " row%s", self->stored, plural(self->stored));
    } else if (self->added == 0) {
        report("nothing was stored");
    } else {
        report_run(self);
        if (!read_everything)
            report("not stored: any row after line %" PRIu64, self->run.lines.last);
    }
    if (self->duplicates > 0)
        report("imported %" PRIu64 " row%s, and refused %" PRIu64 " duplicate%s, which need%s "
               "another value",
               self->stored, plural(self->stored), self->duplicates, plural(self->duplicates),
               self->duplicates == 1 ? "s" : "");
    if (self->keeps_going && self->added > 0 && !(read_everything && self->stored == self->added))
        report("imported %" PRIu64 " row%s, and set %" PRIu64 " bad row%s aside", self->stored,
               plural(self->stored), self->set_aside, plural(self->set_aside));
    free(self->place_of_write);
    free(self->window);
}
