/* Rows from JSON Lines: flat objects, or the lines that export writes. */
#include <inttypes.h>
#include <string.h>

#include <jansson.h>

#include "import/row_reader.h"
#include "str.h"

/* Integers are parsed as reals so that a long one is accepted. Only their text is used. */
#define DECODING (JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL)

typedef struct jsonl_reader {
    input *in;
    input_line line;
    size_t scanned; /* how far the line has been searched for numbers */
    json_t *object;
} jsonl_reader;

/*
 * Finds the line's next number as it was written, since a double would turn 1.10 into 1.1.
 * Jansson has checked the syntax, and keeps the values in the line's order.
 */
static void find_number_text(sdbs_attr *attr, jsonl_reader *reader)
{
    const char *text = reader->line.text;
    size_t at = reader->scanned;

    for (bool quoted = false; quoted || !str_is_one_of(text[at], "-0123456789"); at++) {
        if (text[at] == '\\')
            at++;
        else if (text[at] == '"')
            quoted = !quoted;
    }
    attr->value = text + at;
    attr->value_length = str_span(text + at, reader->line.length - at, "+-.0123456789Ee");
    reader->scanned = at + attr->value_length;
}

static bool add_value(jsonl_reader *reader, file_row *row, const char *name, const json_t *value)
{
    if (json_is_null(value))
        return true;
    if (json_is_object(value) || json_is_array(value))
        return input_fault(reader->in, reader->line.number,
                           "\"%s\" holds nested JSON, but an attribute is text; flatten it, or "
                           "make it a string, as with jq's tojson",
                           name);
    if (row->attr_count == SDBS_MAX_PAIRS)
        return input_fault(reader->in, reader->line.number,
                           "the object has more values than the %d that an item can hold; spread "
                           "them over several lines",
                           SDBS_MAX_PAIRS);

    sdbs_attr *attr = &row->attrs[row->attr_count++];
    *attr = (sdbs_attr){.name = name, .name_length = strlen(name)};
    if (json_is_number(value)) {
        find_number_text(attr, reader);
    } else if (json_is_string(value)) {
        attr->value = json_string_value(value);
        attr->value_length = json_string_length(value);
    } else {
        attr->value = json_is_true(value) ? "true" : "false";
        attr->value_length = strlen(attr->value);
    }
    return true;
}

static bool add_attributes(jsonl_reader *reader, file_row *row, json_t *attributes)
{
    const char *name;
    json_t *value;

    json_object_foreach (attributes, name, value) {
        bool several = json_is_array(value);

        for (size_t i = 0; i < (several ? json_array_size(value) : 1); i++) {
            if (!add_value(reader, row, name, several ? json_array_get(value, i) : value))
                return false;
        }
    }
    return true;
}

static bool fill_row(jsonl_reader *reader, file_row *row)
{
    const char *id = json_string_value(json_object_get(reader->object, "id"));
    json_t *attributes = json_object_get(reader->object, "attributes");
    bool exported = json_is_object(attributes) && json_object_size(reader->object) == (id ? 2 : 1);

    row->lines = (line_range){reader->line.number, reader->line.number};
    row->exported_id = exported ? id : NULL;
    row->attr_count = 0;
    if (row->exported_id && strlen(id) != json_string_length(json_object_get(reader->object, "id")))
        return input_fault(reader->in, reader->line.number, "an ID cannot hold NUL");
    return add_attributes(reader, row, exported ? attributes : reader->object);
}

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

static bool parse_line(jsonl_reader *reader)
{
    const size_t mark_length = strlen(BYTE_ORDER_MARK);
    input_line *line = &reader->line;
    bool is_first = !reader->object;
    json_error_t error;

    /* Files that were concatenated may each start with a byte-order mark. */
    if (line->length > mark_length && memcmp(line->text, BYTE_ORDER_MARK, mark_length) == 0) {
        line->text += mark_length;
        line->length -= mark_length;
    }
    json_decref(reader->object);
    reader->object = json_loadb(line->text, line->length, DECODING, &error);
    reader->scanned = 0;
    if (!reader->object && is_first && !memchr(line->text, '{', line->length))
        return input_fault(
            reader->in, line->number,
            "this is not a JSON object; if it is a title or a comment, give --skip-lines %" PRIu64
            "; if the file is CSV, give --format csv",
            line->number);
    if (!reader->object)
        return input_fault(reader->in, line->number, "%s; %s", error.text, advice_for(&error));
    if (!json_is_object(reader->object))
        return input_fault(reader->in, line->number,
                           "this is a JSON array; each line must be an object");
    if (is_first && json_is_number(json_object_get(reader->object, "format")) &&
        json_is_string(json_object_get(reader->object, "backup_of")))
        return input_fault(reader->in, line->number,
                           "this is a backup; read it with \"sdbshard restore\"");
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
    while (result == READ_OK && parse_line(&reader) && fill_row(&reader, &row) &&
           on_row(&row, data));
    json_decref(reader.object);
    return result == READ_END;
}
