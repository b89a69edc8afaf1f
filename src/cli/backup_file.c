#include "backup_file.h"

#include <inttypes.h>
#include <string.h>

#include "item_json.h"
#include "text.h"

enum {
    FORMAT = 1
};

#define USE_ANOTHER_COPY "use another copy, or make the backup again"

/* 64-bit numbers are strings, since many JSON tools would round them. */
static json_t *with_shape(json_t *line, const sdbs_table_shape *shape)
{
    json_object_update_new(
        line, json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:o, s:o, s:I, s:I}", "kind", shape->kind,
                        "key", shape->key, "active", shape->active, "next_tag", shape->next_tag,
                        "locations", shape->locations, "branches", shape->branches, "next_number",
                        json_sprintf("%" PRIu64, shape->next_number), "capacity",
                        json_sprintf("%" PRIu64, shape->capacity), "lease_ms",
                        (json_int_t)shape->lease_ms, "margin_ms", (json_int_t)shape->margin_ms));
    return line;
}

json_t *backup_header(const char *table, const sdbs_table_shape *shape)
{
    return with_shape(json_pack("{s:i, s:s}", "format", FORMAT, "backup_of", table), shape);
}

json_t *backup_end(uint64_t item_count, const sdbs_table_shape *shape)
{
    return with_shape(json_pack("{s:I}", "items", (json_int_t)item_count), shape);
}

/* Jansson, like other parsers, refuses NUL in a key, so such names go in a list of their own. */
json_t *backup_item(const sdbs_item *item)
{
    json_t *line = item_to_json(item);
    json_t *attributes = json_object_get(line, "attributes");
    const char *name;
    size_t length;
    json_t *values;
    void *next;

    json_object_keylen_foreach_safe (attributes, next, name, length, values) {
        if (strlen(name) == length)
            continue;
        if (!json_object_get(line, "nul_names"))
            json_object_set_new(line, "nul_names", json_array());
        json_array_append_new(json_object_get(line, "nul_names"),
                              json_pack("[s%, O]", name, length, values));
        json_object_deln(attributes, name, length);
    }
    return line;
}

bool backup_is_header(const json_t *line)
{
    return json_is_number(json_object_get(line, "format")) &&
           json_is_string(json_object_get(line, "backup_of"));
}

static bool damaged(const backup_reader *reader, const char *flaw)
{
    return input_fault(reader->in, reader->in->line_number,
                       "the backup is damaged: %s; " USE_ANOTHER_COPY, flaw);
}

static bool cut_short(const backup_reader *reader)
{
    report("%s is cut short: it stops after %" PRIu64
           " item%s, with no end line; " USE_ANOTHER_COPY,
           reader->in->name, reader->item_count, plural(reader->item_count));
    return false;
}

static bool take_header(backup_reader *reader)
{
    input_line line;
    char first;

    if (!input_begin(reader->in, &first))
        return false;

    read_result result = first == '{' ? input_read_filled_line(reader->in, &line) : READ_END;
    if (result == READ_FAILED)
        return false;
    if (result == READ_OK)
        reader->line = json_loadb(line.text, line.length, 0, NULL);
    if (!backup_is_header(reader->line)) {
        report("%s does not start with a backup's header; unpack it if it is compressed, and read "
               "other files with \"sdbshard import\"",
               reader->in->name);
        return false;
    }

    json_int_t format = json_integer_value(json_object_get(reader->line, "format"));
    if (format > FORMAT)
        return input_fault(reader->in, reader->in->line_number,
                           "the backup has format %" JSON_INTEGER_FORMAT
                           ", but this release reads only up to %d; upgrade sdbshard",
                           format, FORMAT);
    return format > 0 || damaged(reader, "its format is not a format number");
}

static bool take_line(backup_reader *reader)
{
    input_line line;
    json_error_t error;
    read_result result = input_read_filled_line(reader->in, &line);

    if (result != READ_OK)
        return result == READ_END && cut_short(reader);
    json_decref(reader->line);
    reader->line =
        json_loadb(line.text, line.length, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
    if (reader->line)
        return true;
    return text_is_one_of(line.text[line.length - 1], "\r\n") ? damaged(reader, error.text)
                                                              : cut_short(reader);
}

static bool add_values(saved_item *item, const char *name, size_t length, const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);

        if (!json_is_string(value) || item->attr_count == SDBS_MAX_PAIRS)
            return false;
        item->attrs[item->attr_count++] =
            (sdbs_attr){name, length, json_string_value(value), json_string_length(value)};
    }
    return json_array_size(values) > 0;
}

static bool unpack_item(saved_item *item, json_t *line)
{
    json_t *attributes, *values, *nul_names = NULL;
    const char *name;
    size_t length;

    item->attr_count = 0;
    if (json_unpack(line, "{s:s%, s:o, s?o !}", "id", &item->id, &item->id_length, "attributes",
                    &attributes, "nul_names", &nul_names) < 0)
        return false;
    json_object_keylen_foreach (attributes, name, length, values) {
        if (!add_values(item, name, length, values))
            return false;
    }
    for (size_t i = 0; i < json_array_size(nul_names); i++) {
        if (json_unpack(json_array_get(nul_names, i), "[s%, o !]", &name, &length, &values) < 0 ||
            !add_values(item, name, length, values))
            return false;
    }
    return item->attr_count > 0;
}

static bool take_end(backup_reader *reader)
{
    sdbs_table_shape *shape = &reader->shape;
    json_int_t items, lease_ms, margin_ms;
    const char *next_number, *capacity;
    json_error_t error;
    input_line line;

    if (json_unpack_ex(reader->line, &error, JSON_STRICT,
                       "{s:I, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:I, s:I}", "items", &items,
                       "kind", &shape->kind, "key", &shape->key, "active", &shape->active,
                       "next_tag", &shape->next_tag, "locations", &shape->locations, "branches",
                       &shape->branches, "next_number", &next_number, "capacity", &capacity,
                       "lease_ms", &lease_ms, "margin_ms", &margin_ms) < 0)
        return damaged(reader, error.text);
    shape->size = sizeof(*shape);
    shape->lease_ms = (uint32_t)lease_ms;
    shape->margin_ms = (uint32_t)margin_ms;
    if (shape->lease_ms != lease_ms || shape->margin_ms != margin_ms ||
        !text_to_number(&shape->next_number, next_number, strlen(next_number)) ||
        !text_to_number(&shape->capacity, capacity, strlen(capacity)))
        return damaged(reader, "a number in its end line is out of range");
    if ((uint64_t)items != reader->item_count)
        return input_fault(reader->in, reader->in->line_number,
                           "the backup should hold %" JSON_INTEGER_FORMAT " items, but has %" PRIu64
                           "; " USE_ANOTHER_COPY,
                           items, reader->item_count);

    read_result result = input_read_filled_line(reader->in, &line);
    return result == READ_OK ? damaged(reader, "more follows its end line") : result == READ_END;
}

read_result backup_read(backup_reader *reader, saved_item *item)
{
    if (!reader->line && !take_header(reader))
        return READ_FAILED;
    if (!take_line(reader))
        return READ_FAILED;
    if (json_object_get(reader->line, "items"))
        return take_end(reader) ? READ_END : READ_FAILED;
    if (!unpack_item(item, reader->line)) {
        damaged(reader, "this line is not an item");
        return READ_FAILED;
    }
    reader->item_count++;
    return READ_OK;
}

void backup_reader_close(backup_reader *reader)
{
    json_decref(reader->line);
}
