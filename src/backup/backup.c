/* Writing an item as JSON, and a table as a backup. docs/placement.md gives the format. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "backup/backup_reader.h"
#include "base/item.h"
#include "base/options.h"
#include "base/text.h"

#define INCOMPLETE ", so it is incomplete"

/* Jansson's parser, like others, refuses NUL in a key, so a backup lists such names apart. */
typedef enum nul_names {
    NUL_NAMES_AS_KEYS,
    NUL_NAMES_APART
} nul_names;

static int compare_text(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int order = memcmp(a, b, SDBS__MIN(a_length, b_length));

    return order ? order : (a_length > b_length) - (a_length < b_length);
}

static int compare_names(const sdbs_attr *a, const sdbs_attr *b)
{
    return compare_text(a->name, a->name_length, b->name, b->name_length);
}

static int compare_pairs(const void *left, const void *right)
{
    const sdbs_attr *a = left, *b = right;
    int order = compare_names(a, b);

    return order ? order : compare_text(a->value, a->value_length, b->value, b->value_length);
}

/* Resolves SDBS_NUL_TERMINATED, and returns whether the text is UTF-8. */
static bool measure_utf8(size_t *length, const char *text)
{
    *length = sdbs__text_length(text, *length);
    return sdbs__utf8_valid_prefix(text, *length) == *length;
}

/* Returns the array for the name's values, which the item owns, or NULL for lack of memory. */
static json_t *add_name(json_t *item, const sdbs_attr *attr, nul_names style)
{
    json_t *values = json_array();
    int result;

    if (style == NUL_NAMES_APART && memchr(attr->name, '\0', attr->name_length)) {
        if (!json_object_get(item, "nul_names"))
            json_object_set_new(item, "nul_names", json_array());
        result = json_array_append_new(json_object_get(item, "nul_names"),
                                       json_pack("[s%, o]", attr->name, attr->name_length, values));
    } else {
        result = json_object_setn_new(json_object_get(item, "attributes"), attr->name,
                                      attr->name_length, values);
    }
    return result == 0 ? values : NULL;
}

/* SimpleDB promises no order, so this sorts `attrs` to make equal items come out alike. */
static json_t *pack_item(const char *id, size_t id_length, sdbs_attr *attrs, size_t count,
                         nul_names style)
{
    json_t *item = json_pack("{s:s%, s:{}}", "id", id, id_length, "attributes");
    json_t *values = NULL;

    qsort(attrs, count, sizeof(*attrs), compare_pairs);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_names(&attrs[i - 1], &attrs[i]) != 0)
            values = add_name(item, &attrs[i], style);
        if (json_array_append_new(values, json_stringn(attrs[i].value, attrs[i].value_length)) <
            0) {
            json_decref(item);
            return NULL;
        }
    }
    return item;
}

/* Lack of memory leaves `*out` NULL, for dump() to report. */
static sdbs_status item_to_json(json_t **out, const char *id, size_t id_length,
                                const sdbs_attr *attrs, size_t count, nul_names style,
                                sdbs_error *error)
{
    sdbs_attr *copy = calloc(SDBS__MAX(count, 1), sizeof(*copy));
    bool is_utf8 = measure_utf8(&id_length, id);

    for (size_t i = 0; copy && is_utf8 && i < count; i++) {
        copy[i] = attrs[i];
        is_utf8 = measure_utf8(&copy[i].name_length, copy[i].name) &&
                  measure_utf8(&copy[i].value_length, copy[i].value);
    }
    *out = copy && is_utf8 ? pack_item(id, id_length, copy, count, style) : NULL;
    free(copy);
    if (is_utf8)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_BAD_UTF8,
                      "item %.*s holds text that is not UTF-8, so it cannot be printed",
                      (int)SDBS__MIN(id_length, 900), id);
}

static int append_dumped(const char *bytes, size_t count, void *text)
{
    sdbs__buffer_append(text, bytes, count);
    return 0;
}

/* Replaces `text` with the JSON and `ending`, and releases the JSON. NULL means no memory. */
static sdbs_status dump(sdbs__buffer *text, json_t *json, const char *ending, sdbs_error *error)
{
    sdbs__buffer_clear(text);

    bool dumped = json && json_dump_callback(json, append_dumped, text, JSON_COMPACT) == 0;
    json_decref(json);
    sdbs__buffer_puts(text, ending);
    return dumped && !text->failed ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs_attrs_to_json(char **out, const char *id, size_t id_length, const sdbs_attr *attrs,
                               size_t attr_count, sdbs_error **err)
{
    bool complete = out && id && (attrs || attr_count == 0);
    sdbs__buffer text = {0};
    sdbs_error error;
    json_t *json;

    if (out)
        *out = NULL;
    for (size_t i = 0; complete && i < attr_count; i++)
        complete = attrs[i].name && attrs[i].value;
    if (!complete)
        return sdbs__report_null_argument(err);
    if (item_to_json(&json, id, id_length, attrs, attr_count, NUL_NAMES_AS_KEYS, &error) < 0 ||
        dump(&text, json, "", &error) < 0) {
        sdbs__buffer_dispose(&text);
        return sdbs__report(error.status, &error, err);
    }
    *out = text.data;
    return SDBS_OK;
}

typedef struct backup {
    const char *name;
    sdbs_backup_write_fn *write;
    void *stream;
    sdbs_error **err; /* the caller's, for the failure of a public call */
    sdbs_error error; /* any other failure */
    sdbs_backup_options options;
    sdbs_backup_progress progress;
    sdbs_call_options call;
    sdbs_table *table;
    sdbs_table_shape *shape; /* the latest */
    int format;              /* in the header */
    sdbs_item *held;         /* read, but not yet written */
    uint64_t left_out;
    sdbs__buffer line;
} backup;

static sdbs_status report_progress(backup *self)
{
    if (self->options.on_progress &&
        !self->options.on_progress(&self->progress, self->options.data))
        return SDBS__FAIL(&self->error, SDBS_ERR_CANCELLED, "the backup was stopped" INCOMPLETE);
    return SDBS_OK;
}

/* Releases the JSON. */
static sdbs_status write_line(backup *self, json_t *json)
{
    if (dump(&self->line, json, "\n", &self->error) < 0)
        return self->error.status;
    if (!self->write(self->line.data, self->line.length, self->stream))
        return SDBS__FAIL(&self->error, SDBS_ERR_CANCELLED, "cannot write the backup" INCOMPLETE);
    return SDBS_OK;
}

/* A key that is left out keeps the backup readable by release 0.1. It releases `json` on failure.
 */
static json_t *with_indexes(json_t *json, const sdbs_table_shape *shape)
{
    bool is_whole =
        shape->index_count == 0 || json_object_set_new(json, "indexes", json_array()) == 0;

    for (size_t i = 0; is_whole && i < shape->index_count; i++)
        is_whole = json_array_append_new(json_object_get(json, "indexes"),
                                         json_string(shape->indexes[i])) == 0;
    if (!is_whole)
        json_decref(json);
    return is_whole ? json : NULL;
}

/* 64-bit numbers are strings, since many JSON tools would round them. */
static json_t *shape_to_json(const sdbs_table_shape *shape)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:s, s:s, s:o, s:o, s:I, s:I, s:o*, s:s*, s:o*}", "kind",
                     shape->kind, "key", shape->key, "active", shape->active, "next_tag",
                     shape->next_tag, "locations", shape->locations, "branches", shape->branches,
                     "next_number", json_sprintf("%" PRIu64, shape->next_number), "capacity",
                     json_sprintf("%" PRIu64, shape->capacity), "lease_ms",
                     (json_int_t)shape->lease_ms, "margin_ms", (json_int_t)shape->margin_ms,
                     "random_ids", shape->random_ids ? json_true() : NULL, "domains",
                     *shape->domains ? shape->domains : NULL, "auto_grow",
                     shape->auto_grow ? json_integer((json_int_t)shape->auto_grow) : NULL);
}

static int format_of(const sdbs_table_shape *shape)
{
    return shape->random_ids || *shape->domains || shape->auto_grow || shape->index_count ? 2 : 1;
}

static sdbs_status read_shape(backup *self)
{
    sdbs_table_shape_free(self->shape);

    sdbs_status status = sdbs_table_shape_of(&self->shape, self->table, &self->call, self->err);
    if (status < 0 || !*self->shape->restoring)
        return status;
    return SDBS__FAIL(
        &self->error, SDBS_ERR_BUSY,
        "table %s is only partly restored, so its backup would pass for whole; unless "
        "that restore is running, finish it with: sdbshard restore %s FILE --resume",
        self->name, self->name);
}

/* Writes a line of `fields`, which it releases, followed by the shape. */
static sdbs_status write_shape(backup *self, json_t *fields)
{
    bool added =
        json_object_update_new(fields, with_indexes(shape_to_json(self->shape), self->shape)) == 0;
    sdbs_status status = write_line(self, added ? json_incref(fields) : NULL);

    json_decref(fields);
    return status;
}

static sdbs_status write_header(backup *self)
{
    sdbs_status status = read_shape(self);

    if (status < 0)
        return status;
    self->format = format_of(self->shape);
    if (report_progress(self) < 0)
        return self->error.status;
    return write_shape(self,
                       json_pack("{s:i, s:s}", "format", self->format, "backup_of", self->name));
}

/* The shape is read again, for the numbers, tags and migrations that came meanwhile. */
static sdbs_status write_end(backup *self)
{
    json_int_t count = (json_int_t)self->progress.items_done;
    sdbs_status status = read_shape(self);

    if (status < 0)
        return status;
    if (format_of(self->shape) > self->format)
        return write_shape(
            self, json_pack("{s:I, s:i}", "items", count, "format", format_of(self->shape)));
    return write_shape(self, json_pack("{s:I}", "items", count));
}

static sdbs_status write_held_item(backup *self)
{
    const sdbs_item *item = self->held;
    json_t *json;

    if (!item)
        return SDBS_OK;
    if (item_to_json(&json, item->name, item->name_length, item->attrs, item->attr_count,
                     NUL_NAMES_APART, &self->error) < 0 ||
        write_line(self, json) < 0)
        return self->error.status;
    self->progress.items_done++;
    return report_progress(self);
}

static void hold(backup *self, sdbs_item *item)
{
    sdbs_item_free(self->held);
    self->held = item;
}

static bool has_held_name(const backup *self, const sdbs_item *item)
{
    return self->held && sdbs__text_equal(self->held->name, self->held->name_length, item->name,
                                          item->name_length);
}

static void report_left_out(const sdbs_finding *finding, void *data)
{
    backup *self = data;

    self->left_out++;
    if (self->options.on_finding)
        self->options.on_finding(finding, self->options.data);
}

/* Of two items with one name, a get tells which is the table's. If neither is, the first stays. */
static sdbs_status drop_twin(backup *self)
{
    sdbs_item *own = NULL;
    sdbs_error *err = NULL;
    char message[sizeof(sdbs_error)];
    sdbs_status status = sdbs_table_get(&own, self->table, self->held->name, &self->call, &err);

    if (status < 0 && status != SDBS_ERR_NOT_FOUND && status != SDBS_ERR_BAD_ID &&
        status != SDBS_ERR_NO_SUCH_TAG)
        self->error = *err;
    sdbs_error_free(err);
    if (own && has_held_name(self, own))
        hold(self, own);
    else
        sdbs_item_free(own);
    if (self->error.status < 0)
        return self->error.status;
    snprintf(message, sizeof(message),
             "a second item named \"%s\" is in a domain where it does not belong",
             sdbs__excerpt(self->held->name, self->held->name_length).text);
    report_left_out(&(sdbs_finding){SDBS_FINDING_MISPLACED, "", message}, self);
    return SDBS_OK;
}

/* A scan goes in name order, so an item is held back until the next shows that it has no twin. */
static sdbs_status take_item(backup *self, const sdbs_item *item)
{
    if (has_held_name(self, item))
        return drop_twin(self);
    if (write_held_item(self) < 0)
        return self->error.status;
    hold(self, sdbs__item_copy(item));
    return self->held ? SDBS_OK : SDBS__NO_MEMORY(&self->error);
}

static sdbs_status write_items(backup *self)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item;
    sdbs_status status = sdbs_table_scan(&cursor, self->table, &self->call, self->err);

    while (status == SDBS_OK && (status = sdbs_cursor_next(&item, cursor, self->err)) == SDBS_OK)
        status = take_item(self, item);
    sdbs_cursor_close(cursor);
    return status < 0 ? status : write_held_item(self);
}

static sdbs_status write_table(backup *self)
{
    const sdbs_verify_options *search =
        SDBS_VERIFY_OPTIONS(.timeout_ms = self->options.timeout_ms, .on_finding = report_left_out,
                            .data = self);
    sdbs_status status = write_header(self);

    if (status < 0 || (status = write_items(self)) < 0 ||
        (status = sdbs_table_find_hidden(NULL, self->table, search, self->err)) < 0 ||
        (status = write_end(self)) < 0 || self->left_out == 0)
        return status;
    return SDBS__FAIL(&self->error, SDBS_ERR_BAD_ID,
                      "the backup can be restored, but lacks %" PRIu64 " misplaced item%s; "
                      "make it again after: sdbshard verify %s --repair",
                      self->left_out, self->left_out == 1 ? "" : "s", self->name);
}

sdbs_status sdbs_table_backup(uint64_t *item_count, sdbs_client *client, const char *name,
                              sdbs_backup_write_fn *writer, void *stream,
                              const sdbs_backup_options *options, sdbs_error **err)
{
    backup self = {name, writer, stream, err, .progress = {SDBS_BACKUP_SAVING}};
    sdbs_status status =
        client && name && writer
            ? sdbs__options_copy(&self.options, sizeof(self.options), options, &self.error)
            : SDBS__NULL_ARGUMENT(&self.error);

    self.call = *SDBS_CALL_OPTIONS(.timeout_ms = self.options.timeout_ms);
    if (status == SDBS_OK)
        status = sdbs_table_open(&self.table, client, name,
                                 SDBS_TABLE_OPTIONS(.timeout_ms = self.options.timeout_ms), err);
    if (status == SDBS_OK)
        status = write_table(&self);
    sdbs_item_free(self.held);
    sdbs_table_shape_free(self.shape);
    sdbs_table_close(self.table);
    sdbs__buffer_dispose(&self.line);
    if (item_count)
        *item_count = self.progress.items_done;
    return self.error.status < 0 ? sdbs__report(status, &self.error, err) : status;
}
