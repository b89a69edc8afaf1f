/* Rows from JSON Lines: an object on each line. */
#include <inttypes.h>
#include <string.h>

#include "import/json_row.h"

typedef struct jsonl_reader {
    input *in;
    input_line line;
    bool has_rows;
    json_t *object;
} jsonl_reader;

static const char *advice_for(const json_error_t *error)
{
    switch (json_error_code(error)) {
    case json_error_duplicate_key:
        return "give a name several values with an array";
    case json_error_null_byte_in_key:
        return "rename the attribute";
    case json_error_numeric_overflow:
        return "put the number in quotes";
    default:
        return "each line must be one whole JSON object, as \"jq -c .\" writes them";
    }
}

/* The file as a whole is of another kind, so there is no point in going on. */
static bool check_first_line(const jsonl_reader *reader)
{
    const input_line *line = &reader->line;

    if (!reader->object && !memchr(line->text, '{', line->length))
        return input_fault(
            reader->in, line->number,
            "this is not a JSON object; if it is a title or a comment, give --skip-lines %" PRIu64
            "; if the file is CSV, give --format csv",
            line->number);
    if (json_is_number(json_object_get(reader->object, "format")) &&
        json_is_string(json_object_get(reader->object, "backup_of")))
        return input_fault(reader->in, line->number,
                           "this is a backup; read it with \"sdbshard restore\"");
    return true;
}

/* Returns false if the file cannot be read on. */
static bool parse_line(jsonl_reader *reader, file_row *row)
{
    const size_t mark_length = strlen(BYTE_ORDER_MARK);
    input_line *line = &reader->line;
    json_error_t error;

    /* Files that were concatenated may each start with a byte-order mark. */
    if (line->length > mark_length && memcmp(line->text, BYTE_ORDER_MARK, mark_length) == 0) {
        line->text += mark_length;
        line->length -= mark_length;
    }
    json_decref(reader->object);
    reader->object = json_loadb(line->text, line->length, JSON_DECODING, &error);
    if (!reader->has_rows && !check_first_line(reader))
        return false;
    reader->has_rows = true;

    row_start(row, (line_range){line->number, line->number});
    if (!reader->object)
        input_fault(reader->in, line->number, "%s; %s", error.text, advice_for(&error));
    else if (!json_is_object(reader->object))
        input_fault(reader->in, line->number, "this is a JSON array; each line must be an object");
    row->is_bad = !json_is_object(reader->object) ||
                  !json_fill_row(row, reader->in, reader->object, line->text);
    return true;
}

bool read_jsonl_rows(input *in, row_fn *on_row, void *data)
{
    jsonl_reader reader = {in};
    read_result result;
    file_row row;

    input_end_preamble(in);
    do
        result = input_read_nonblank_line(in, &reader.line);
    while (result == READ_OK && parse_line(&reader, &row) && on_row(&row, data));
    json_decref(reader.object);
    return result == READ_END;
}
