#include "backup/backup_reader.h"

#include <inttypes.h>

#include "base/text.h"

enum {
    CHUNK_BYTES = 65536,
    MAX_LINE_BYTES = 4000000 /* the largest item fits, even with every byte escaped */
};

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define USE_ANOTHER_COPY "; use another copy, or make the backup again"
#define CONVERT_FROM(encoding)                                                                 \
    "; convert it, as with \"iconv -f " encoding " -t UTF-8\", or if the file is compressed, " \
    "unpack it"

#define REFUSE_LINE(reader, format, ...)                                            \
    SDBS__FAIL(&(reader)->error, SDBS_ERR_INVALID, "%s, line %" PRIu64 ": " format, \
               (reader)->name, (reader)->line_number, __VA_ARGS__)

static sdbs_status damaged(sdbs__backup_reader *reader, const char *flaw)
{
    return REFUSE_LINE(reader, "the backup is damaged: %s" USE_ANOTHER_COPY, flaw);
}

static sdbs_status cut_short(sdbs__backup_reader *reader)
{
    return SDBS__FAIL(&reader->error, SDBS_ERR_INVALID,
                      "%s is cut short: it stops after %" PRIu64
                      " item%s, with no end line" USE_ANOTHER_COPY,
                      reader->name, reader->item_count, reader->item_count == 1 ? "" : "s");
}

static sdbs_status read_chunk(sdbs__backup_reader *reader)
{
    size_t count = 0;

    sdbs__buffer_clear(&reader->chunk);
    reader->taken = 0;
    if (!sdbs__buffer_reserve(&reader->chunk, CHUNK_BYTES))
        return SDBS__NO_MEMORY(&reader->error);
    if (!reader->read(&count, reader->chunk.data, CHUNK_BYTES, reader->offset, reader->stream) ||
        count > CHUNK_BYTES)
        return SDBS__FAIL(&reader->error, SDBS_ERR_CANCELLED, "cannot read %s", reader->name);
    sdbs__buffer_commit(&reader->chunk, count);
    reader->offset += count;
    return count > 0 ? SDBS_OK : SDBS_DONE;
}

static bool ends_with(const sdbs__buffer *line, char c)
{
    return line->length > 0 && line->data[line->length - 1] == c;
}

static bool is_whole(const sdbs__buffer *line)
{
    return ends_with(line, '\n') || ends_with(line, '\r');
}

/* Reads through the next CR or LF, or gives up on a line that is too long. */
static sdbs_status read_line(sdbs__backup_reader *reader)
{
    const size_t mark_length = strlen(BYTE_ORDER_MARK);
    sdbs__buffer *line = &reader->line;
    bool after_cr = ends_with(line, '\r');

    sdbs__buffer_clear(line);
    while (!is_whole(line) && line->length <= MAX_LINE_BYTES) {
        sdbs_status status = reader->taken < reader->chunk.length ? SDBS_OK : read_chunk(reader);

        if (status == SDBS_DONE && line->length > 0)
            break;
        if (status != SDBS_OK)
            return status;

        const char *from = reader->chunk.data + reader->taken;
        size_t count = SDBS__MIN(strcspn(from, "\r\n") + 1, reader->chunk.length - reader->taken);

        sdbs__buffer_append(line, from, count);
        if (line->failed)
            return SDBS__NO_MEMORY(&reader->error);
        reader->taken += count;
    }
    if (reader->line_number == 0 && strncmp(line->data, BYTE_ORDER_MARK, mark_length) == 0) {
        line->length -= mark_length;
        memmove(line->data, line->data + mark_length, line->length + 1);
    }
    reader->line_number += !after_cr || line->data[0] != '\n'; /* a CRLF ends one line */
    return SDBS_OK;
}

static size_t leading_blanks(const sdbs__buffer *line)
{
    return strspn(sdbs__buffer_text(line), " \t\r\n");
}

static sdbs_status read_nonblank_line(sdbs__backup_reader *reader)
{
    sdbs_status status;

    do
        status = read_line(reader);
    while (status == SDBS_OK && leading_blanks(&reader->line) == reader->line.length &&
           reader->line.length <= MAX_LINE_BYTES);
    return status;
}

static sdbs_status check_text(sdbs__backup_reader *reader)
{
    const sdbs__buffer *line = &reader->line;

    if (line->length > MAX_LINE_BYTES)
        return REFUSE_LINE(reader,
                           "the line is over %d bytes, more than an item can hold; put each item "
                           "on a line of its own",
                           MAX_LINE_BYTES);
    if (sdbs__utf8_valid_prefix(line->data, line->length) < line->length)
        return REFUSE_LINE(reader, "%s", "this is not UTF-8 text" CONVERT_FROM("WINDOWS-1252"));
    return SDBS_OK;
}

/* A syntax error is no failure here: it leaves `reader->json` NULL, and fills in `syntax`. */
static sdbs_status parse_line(sdbs__backup_reader *reader, size_t flags, json_error_t *syntax)
{
    if (check_text(reader) < 0)
        return reader->error.status;
    json_decref(reader->json);
    reader->json = json_loadb(reader->line.data, reader->line.length, flags, syntax);
    if (!reader->json && json_error_code(syntax) == json_error_out_of_memory)
        return SDBS__NO_MEMORY(&reader->error);
    return SDBS_OK;
}

static sdbs_status check_format(sdbs__backup_reader *reader, const json_t *format)
{
    if (json_integer_value(format) > SDBS__BACKUP_FORMAT)
        return REFUSE_LINE(reader,
                           "the backup has format %" JSON_INTEGER_FORMAT
                           ", but this release reads only up to %d; upgrade sdbshard",
                           json_integer_value(format), SDBS__BACKUP_FORMAT);
    return json_integer_value(format) > 0 ? SDBS_OK
                                          : damaged(reader, "its format is not a format number");
}

static sdbs_status read_header(sdbs__backup_reader *reader)
{
    sdbs_status status = read_nonblank_line(reader);
    const char *text = sdbs__buffer_text(&reader->line);
    json_error_t syntax;

    /* With or without a byte-order mark, UTF-16 has one of these in its first two bytes. */
    if (status == SDBS_OK && reader->line.length >= 2 &&
        (memchr(text, '\0', 2) || memchr(text, 0xFF, 2)))
        return REFUSE_LINE(reader, "%s",
                           "this is UTF-16 or binary data, not UTF-8" CONVERT_FROM("UTF-16"));
    if (status == SDBS_OK && text[leading_blanks(&reader->line)] == '{')
        status = parse_line(reader, 0, &syntax);
    if (status < 0)
        return status;

    const json_t *format = json_object_get(reader->json, "format");
    if (!json_is_number(format) || !json_is_string(json_object_get(reader->json, "backup_of")))
        return SDBS__FAIL(&reader->error, SDBS_ERR_INVALID,
                          "%s does not start with a backup's header; unpack it if it is "
                          "compressed, and read other files with \"sdbshard import\"",
                          reader->name);
    return check_format(reader, format);
}

static bool add_values(sdbs__backup_item *item, const char *name, size_t length,
                       const json_t *values)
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

static bool unpack_item(sdbs__backup_item *item, json_t *line)
{
    json_t *attributes, *values, *nul_names = NULL;
    const char *name;
    size_t length;

    item->attr_count = 0;
    if (json_unpack(line, "{s:s%, s:o, s?o !}", "id", &item->id, &item->id_length, "attributes",
                    &attributes, "nul_names", &nul_names) < 0)
        return false;
    json_object_keylen_foreach(attributes, name, length, values)
    {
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

static bool unpack_indexes(sdbs__backup_reader *reader, const json_t *names)
{
    size_t count = json_array_size(names);

    if (names && (!json_is_array(names) || count > SDBS_MAX_INDEXES))
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_array_get(names, i));
        size_t length = json_string_length(json_array_get(names, i));

        if (length == 0 || length > SDBS_MAX_TEXT_BYTES || strlen(name) != length)
            return false;
        reader->indexes[i] = name;
    }
    reader->shape.indexes = reader->indexes;
    reader->shape.index_count = count;
    return true;
}

static sdbs_status unpack_end(sdbs__backup_reader *reader)
{
    sdbs_table_shape *shape = &reader->shape;
    json_int_t items, lease_ms, margin_ms, auto_grow = 0;
    json_t *format = json_object_get(reader->json, "format");
    json_t *indexes = NULL;
    const char *next_number, *capacity;
    int random_ids = 0;
    json_error_t error;

    if (format && check_format(reader, format) < 0)
        return reader->error.status;
    if (json_unpack_ex(
            reader->json, &error, JSON_STRICT,
            "{s:I, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:I, s:I, s?b, s?s, s?I, s?o, s?o}",
            "items", &items, "kind", &shape->kind, "key", &shape->key, "active", &shape->active,
            "next_tag", &shape->next_tag, "locations", &shape->locations, "branches",
            &shape->branches, "next_number", &next_number, "capacity", &capacity, "lease_ms",
            &lease_ms, "margin_ms", &margin_ms, "random_ids", &random_ids, "domains",
            &shape->domains, "auto_grow", &auto_grow, "format", &format, "indexes", &indexes) < 0)
        return damaged(reader, error.text);
    if (!unpack_indexes(reader, indexes))
        return damaged(reader, "its indexes are not a list of attributes that a table can have");
    shape->size = sizeof(*shape);
    shape->random_ids = random_ids;
    shape->lease_ms = (uint32_t)lease_ms;
    shape->margin_ms = (uint32_t)margin_ms;
    shape->auto_grow = (size_t)auto_grow;
    if (shape->lease_ms != lease_ms || shape->margin_ms != margin_ms || auto_grow < 0 ||
        auto_grow > SDBS_MAX_TAGS ||
        !sdbs__parse_u64(&shape->next_number, next_number, SDBS_NUL_TERMINATED) ||
        !sdbs__parse_u64(&shape->capacity, capacity, SDBS_NUL_TERMINATED))
        return damaged(reader, "a number in its end line is out of range");
    if ((uint64_t)items != reader->item_count)
        return REFUSE_LINE(reader,
                           "the backup should hold %" JSON_INTEGER_FORMAT
                           " items, but has %" PRIu64 USE_ANOTHER_COPY,
                           items, reader->item_count);

    sdbs_status status = read_nonblank_line(reader);
    if (status == SDBS_OK)
        status = check_text(reader);
    return status == SDBS_OK ? damaged(reader, "more follows its end line") : status;
}

sdbs_status sdbs__backup_read(sdbs__backup_item *item, sdbs__backup_reader *reader)
{
    sdbs_status status = reader->json ? SDBS_OK : read_header(reader);
    json_error_t syntax;

    if (status == SDBS_OK)
        status = read_nonblank_line(reader);
    if (status == SDBS_OK)
        status = parse_line(reader, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &syntax);
    if (status != SDBS_OK)
        return status == SDBS_DONE ? cut_short(reader) : status;
    if (!reader->json)
        return is_whole(&reader->line) ? damaged(reader, syntax.text) : cut_short(reader);
    if (json_object_get(reader->json, "items"))
        return unpack_end(reader);
    if (!unpack_item(item, reader->json))
        return damaged(reader, "this line is not an item");
    reader->item_count++;
    return SDBS_OK;
}

void sdbs__backup_reader_close(sdbs__backup_reader *reader)
{
    json_decref(reader->json);
    sdbs__buffer_dispose(&reader->chunk);
    sdbs__buffer_dispose(&reader->line);
}
