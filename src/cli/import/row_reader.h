/* Rows from a file, whatever its format. A reader reports the faults that it finds. */
#ifndef CLI_ROW_READER_H
#define CLI_ROW_READER_H

#include <sdbshard/item.h>

#include "import/input.h"
#include "values/codecs.h"

typedef struct line_range {
    uint64_t first, last;
} line_range;

/* It is borrowed until the callback returns. */
typedef struct file_row {
    line_range lines;
    bool is_bad;            /* the reader has reported why, and can go on behind it */
    bool is_all_quoted;     /* as in export's CSV */
    const char *name;       /* the ID that export wrote, or the item's name in a dump, or NULL */
    bool is_from_dump;      /* so its name must not be lost */
    bool has_other_members; /* beside the name and the attributes of a dump's item */
    size_t attr_count;
    sdbs_attr attrs[SDBS_MAX_PAIRS + 1]; /* one more for a column of names */
} file_row;

/* Empties a row without touching its pairs, most of which go unused. */
static inline void row_start(file_row *row, line_range lines)
{
    row->lines = lines;
    row->is_bad = row->is_all_quoted = row->is_from_dump = row->has_other_members = false;
    row->name = NULL;
    row->attr_count = 0;
}

/* These report a row that cannot take the pair, or the name, which must end in a NUL. */
bool row_add(file_row *row, const input *in, sdbs_attr attr);
bool row_set_name(file_row *row, const input *in, const char *name, size_t length);

/* It may change the row. Return false to stop the reader. */
typedef bool row_fn(file_row *row, void *data);

typedef struct csv_dialect {
    char delimiter;           /* NUL to detect it from the header */
    bool prefers_tab;         /* a tab in the header wins over any other delimiter */
    bool no_quotes;           /* a quote is a character like any other */
    bool ragged;              /* a row may have fewer or more cells than the header */
    bool number_columns;      /* an unnamed or repeated column is named by its number */
    bool exported;            /* a cell with nothing in it is absent, and any cell may be long */
    bool keeps_id_column;     /* of an export, as an attribute too unless one is named id */
    const char *columns;      /* in place of a header, or NULL */
    const codec_list *codecs; /* a column of long text may have long cells */
} csv_dialect;

/*
 * Call these after input_begin(). They set the input's preamble, pass each row to `on_row`, and
 * return whether they reached the end.
 */
bool read_csv_rows(input *in, const csv_dialect *dialect, row_fn *on_row, void *data);
bool read_exported_csv_rows(input *in, const csv_dialect *dialect, row_fn *on_row, void *data);
bool read_jsonl_rows(input *in, row_fn *on_row, void *data);
bool read_json_dump_rows(input *in, row_fn *on_row, void *data);
bool read_xml_rows(input *in, row_fn *on_row, void *data);

#endif
