/* Making a table from a backup, which is read twice so that a bad one changes nothing. */
#include <inttypes.h>
#include <stdio.h>

#include "backup/backup_reader.h"
#include "base/options.h"
#include "base/text.h"
#include "base/version_attr.h"
#include "sdbshard/bulk.h"

typedef struct restore {
    sdbs_client *client;
    const char *name;
    sdbs_restore_options options;
    sdbs__backup_reader checked; /* the first reading, which leaves the shape and the count */
    sdbs__backup_reader reader;  /* the second */
    uint64_t bytes;              /* of the IDs and values; a domain counts at least those */
    char mark[48];               /* tells this backup from others, on a table that is not whole */
    bool was_stored;             /* by an earlier run, so only the indexes are left */
    sdbs_table *table;
    sdbs__buffer last_id;
    uint64_t stored, left_out;
    sdbs_error duplicates; /* that keep an index from being ready */
    sdbs_error error;      /* the first failure; its status is SDBS_OK until then */
} restore;

static sdbs_status fail(restore *self, const sdbs_error *error)
{
    if (self->error.status == SDBS_OK)
        self->error = *error;
    return self->error.status;
}

/* Keeps the error, if any, that a public call has left in `*err`, and frees it. */
static sdbs_status take_error(restore *self, sdbs_error **err)
{
    if (*err)
        fail(self, *err);
    sdbs_error_free(*err);
    *err = NULL;
    return self->error.status;
}

/* Returns whether to go on, which is not so after any failure. */
static bool report_progress(restore *self, sdbs_backup_step step, uint64_t items_done)
{
    const sdbs_backup_progress progress = {
        step, items_done, step == SDBS_RESTORE_CHECKING ? 0 : self->checked.item_count};

    if (self->error.status == SDBS_OK && self->options.on_progress &&
        !self->options.on_progress(&progress, self->options.data))
        sdbs__error_set(&self->error, SDBS_ERR_CANCELLED, "the restore was stopped");
    return self->error.status == SDBS_OK;
}

static bool read_item(sdbs__backup_item *item, restore *self, sdbs__backup_reader *reader)
{
    sdbs_status status = sdbs__backup_read(item, reader);

    if (status < 0)
        fail(self, &reader->error);
    return status == SDBS_OK;
}

/* FNV-1a. It has only to notice a wrong file. */
static uint64_t add_to_digest(uint64_t digest, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        digest = (digest ^ (unsigned char)text[i]) * UINT64_C(0x100000001B3);
    return digest;
}

/* Also raises the counter above any item that other code wrote ahead of it. */
static sdbs_status check_backup(restore *self)
{
    sdbs_table_shape *shape = &self->checked.shape;
    sdbs__backup_item item;
    uint64_t highest = 0;
    uint64_t digest = UINT64_C(0xCBF29CE484222325);
    sdbs_id id;

    while (report_progress(self, SDBS_RESTORE_CHECKING, self->checked.item_count) &&
           read_item(&item, self, &self->checked)) {
        if (sdbs_id_parse(&id, item.id, NULL) == SDBS_OK && id.number < UINT64_MAX)
            highest = SDBS__MAX(highest, id.number);
        digest = add_to_digest(digest, item.id, item.id_length + 1);
        self->bytes += item.id_length;
        for (size_t i = 0; i < item.attr_count; i++)
            self->bytes += item.attrs[i].value_length;
    }
    if (shape->next_number > 0 && shape->next_number <= highest)
        shape->next_number = highest + 1;
    snprintf(self->mark, sizeof(self->mark), "%" PRIu64 ":%016" PRIx64, self->checked.item_count,
             digest);
    shape->restoring = self->mark;
    return self->error.status;
}

static sdbs_status check_name(restore *self)
{
    if (self->checked.shape.index_count == 0 || strlen(self->name) <= SDBS_MAX_INDEXED_TABLE_NAME)
        return SDBS_OK;
    return SDBS__FAIL(
        &self->error, SDBS_ERR_TABLE_LIMIT,
        "%s has an index, so its table's name may have %d characters; use a shorter one",
        self->checked.name, SDBS_MAX_INDEXED_TABLE_NAME);
}

/* A tagged table's items stay with their tags, however many are active. */
static sdbs_status check_room(restore *self)
{
    const sdbs_table_shape *shape = &self->checked.shape;
    size_t count = self->options.domain_count;

    if (count == 0 || strcmp(shape->kind, "tagged") == 0 || shape->capacity == 0 ||
        self->bytes / count <= shape->capacity)
        return SDBS_OK;
    return SDBS__FAIL(&self->error, SDBS_ERR_DOMAIN_FULL,
                      "%s holds over %" PRIu64 " bytes, and a domain of this table %" PRIu64
                      "; restore it to at least %" PRIu64 " domains",
                      self->checked.name, self->bytes, shape->capacity,
                      (self->bytes - 1) / shape->capacity + 1);
}

static sdbs_status mark_table(restore *self, const char *mark)
{
    sdbs_error *err = NULL;

    sdbs_table_mark_restoring(self->table, mark,
                              SDBS_CALL_OPTIONS(.timeout_ms = self->options.timeout_ms), &err);
    return take_error(self, &err);
}

/* Once every item is stored, the mark gains ":" and the count of those that were left out. */
static sdbs_status mark_as_stored(restore *self)
{
    char mark[sizeof(self->mark) + 24];

    snprintf(mark, sizeof(mark), "%s:%" PRIu64, self->mark, self->left_out);
    return mark_table(self, mark);
}

/* Returns whether the mark is this backup's, and takes up the counts of one that is stored. */
static bool read_mark(restore *self, const char *mark)
{
    size_t length = strlen(self->mark);

    if (strncmp(mark, self->mark, length) != 0)
        return false;
    self->was_stored = mark[length] == ':' &&
                       sdbs__parse_u64(&self->left_out, mark + length + 1, SDBS_NUL_TERMINATED) &&
                       self->left_out <= self->checked.item_count;
    if (self->was_stored)
        self->stored = self->checked.item_count - self->left_out;
    return self->was_stored || !mark[length];
}

/*
 * A restore never moves the counter of a table that exists, so it must equal the backup's. If it
 * were lower, later inserts would write over restored items. If it is higher, the table has had
 * inserts, which the restore could write over. Only in a table that was made from this backup do
 * those have numbers above all of the backup's.
 */
static bool has_fitting_counter(const sdbs_table_shape *now, const sdbs_table_shape *saved)
{
    return now->next_number == saved->next_number ||
           (*now->restoring && now->next_number > saved->next_number);
}

static sdbs_status check_resumable(restore *self)
{
    const sdbs_table_shape *saved = &self->checked.shape;
    sdbs_table_shape *now = NULL;
    sdbs_error *err = NULL;

    if (!self->options.resume)
        return SDBS__FAIL(&self->error, SDBS_ERR_EXISTS,
                          "table %s already exists; use another name or drop it, or if an earlier "
                          "restore was cut short, resume it",
                          self->name);
    if (sdbs_table_shape_of(&now, self->table,
                            SDBS_CALL_OPTIONS(.timeout_ms = self->options.timeout_ms), &err) < 0)
        return take_error(self, &err);
    if (*now->restoring && !read_mark(self, now->restoring))
        sdbs__error_set(&self->error, SDBS_ERR_EXISTS,
                        "table %s is partly restored from another backup; resume with that one, or "
                        "drop the table",
                        self->name);
    else if (strcmp(now->kind, saved->kind) != 0 || strcmp(now->key, saved->key) != 0 ||
             !has_fitting_counter(now, saved) || now->random_ids != saved->random_ids)
        sdbs__error_set(&self->error, SDBS_ERR_EXISTS,
                        "table %s was not made from this backup, or has had inserts since; restore "
                        "under another name, or drop it",
                        self->name);
    sdbs_table_shape_free(now);
    return self->error.status < 0 || self->was_stored ? self->error.status
                                                      : mark_table(self, self->mark);
}

static sdbs_status open_or_create_table(restore *self)
{
    const sdbs_table_options *opening = SDBS_TABLE_OPTIONS(.timeout_ms = self->options.timeout_ms);
    const sdbs_shape_options *creating =
        SDBS_SHAPE_OPTIONS(.timeout_ms = self->options.timeout_ms,
                           .ignore_locations = self->options.ignore_locations,
                           .domain_count = self->options.domain_count);
    sdbs_error *err = NULL;
    sdbs_status status = sdbs_table_open(&self->table, self->client, self->name, opening, &err);

    if (status != SDBS_ERR_NO_SUCH_TABLE)
        return status == SDBS_OK ? check_resumable(self) : take_error(self, &err);
    sdbs_error_free(err);
    err = NULL;
    if (check_room(self) == SDBS_OK && report_progress(self, SDBS_RESTORE_CREATING, 0) &&
        sdbs_table_create_shaped(self->client, self->name, &self->checked.shape, creating, &err) ==
            SDBS_OK)
        sdbs_table_open(&self->table, self->client, self->name, opening, &err);
    return take_error(self, &err);
}

static void note_failure(restore *self, const sdbs_restore_failure *failure)
{
    if (failure->left_out)
        self->left_out++;
    else
        fail(self, failure->error);
    if (self->options.on_failure)
        self->options.on_failure(failure, self->options.data);
}

static void on_result(const sdbs_bulk_result *result, void *data)
{
    restore *self = data;
    bool left_out = result->status == SDBS_ERR_NO_SUCH_TAG || result->status == SDBS_ERR_BAD_ID ||
                    result->status == SDBS_ERR_DUPLICATE;

    if (result->status == SDBS_OK)
        self->stored++;
    else
        note_failure(self, &(sdbs_restore_failure){result->id->text, result->id->length,
                                                   result->error, left_out});
}

/* A put would read "6d" as "6D", and stop at a NUL: either could write over another item. */
static bool would_change_id(const restore *self, const sdbs__backup_item *item)
{
    sdbs_id id;

    return strlen(item->id) != item->id_length ||
           (sdbs_table_kind_of(self->table) == SDBS_TABLE_TAGGED &&
            sdbs_id_parse(&id, item->id, NULL) == SDBS_OK && strcmp(id.text, item->id) != 0);
}

/* Release 0.1 saved a misplaced item beside the table's own, and nothing tells which is which. */
static bool repeats_id(restore *self, const sdbs__backup_item *item)
{
    sdbs__buffer *last = &self->last_id;
    bool repeats =
        last->length > 0 && sdbs__text_equal(last->data, last->length, item->id, item->id_length);

    sdbs__buffer_clear(last);
    sdbs__buffer_append(last, item->id, item->id_length);
    if (last->failed && self->error.status == SDBS_OK)
        (void)SDBS__NO_MEMORY(&self->error);
    return repeats;
}

/* Release 0.1 saves the version of an updated item, which the next update starts anew (V2). */
static void leave_out_version(sdbs__backup_item *item)
{
    size_t count = item->attr_count;

    item->attr_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!sdbs__is_version_attr(&item->attrs[i]))
            item->attrs[item->attr_count++] = item->attrs[i];
    }
}

/* Other code may have stored items that the table cannot address. They do not stop the others. */
static void submit_item(restore *self, sdbs_bulk *bulk, sdbs__backup_item *item)
{
    static const sdbs_error not_an_id = {.status = SDBS_ERR_BAD_ID,
                                         .message = "its name is not an ID of this table"};
    static const sdbs_error twin = {.status = SDBS_ERR_BAD_ID,
                                    .message = "the backup has two items of this ID, of which one "
                                               "was misplaced; the first is restored, so check it"};
    sdbs_error *err = NULL;

    leave_out_version(item);
    if (item->attr_count == 0) /* it counts as absent, as it is already */
        self->stored++;
    else if (repeats_id(self, item))
        note_failure(self, &(sdbs_restore_failure){item->id, item->id_length, &twin, true});
    else if (would_change_id(self, item))
        note_failure(self, &(sdbs_restore_failure){item->id, item->id_length, &not_an_id, true});
    else if (sdbs_bulk_put(bulk, item->id, item->attrs, item->attr_count, &err) < 0)
        note_failure(self, &(sdbs_restore_failure){item->id, item->id_length, err,
                                                   err->status != SDBS_ERR_NO_MEMORY});
    sdbs_error_free(err);
}

static sdbs_status store_items(restore *self)
{
    const sdbs_bulk_options *options = SDBS_BULK_OPTIONS(.on_result = on_result, .data = self,
                                                         .timeout_ms = self->options.timeout_ms);
    uint64_t total = self->checked.item_count;
    sdbs__backup_item item;
    sdbs_bulk *bulk = NULL;
    sdbs_error *err = NULL;

    if (sdbs_bulk_open(&bulk, self->table, options, &err) < 0)
        return take_error(self, &err);
    while (report_progress(self, SDBS_RESTORE_STORING, self->stored) &&
           read_item(&item, self, &self->reader))
        submit_item(self, bulk, &item);
    sdbs_bulk_flush(bulk, NULL); /* each failure reaches on_result() */
    sdbs_bulk_close(bulk);

    /* A stop that came after the last item has stopped nothing. */
    bool reached_end = self->stored + self->left_out == total;
    if (self->error.status < 0 && !(self->error.status == SDBS_ERR_CANCELLED && reached_end))
        return self->error.status;
    if (!reached_end)
        return SDBS__FAIL(&self->error, SDBS_ERR_INVALID, "%s changed while it was being restored",
                          self->reader.name);
    self->error = (sdbs_error){0};
    /* Stored again under an index, each item would need claims, and a duplicate be left out. */
    return self->checked.shape.index_count > 0 ? mark_as_stored(self) : SDBS_OK;
}

static bool on_index_progress(const sdbs_census_progress *progress, void *data)
{
    return report_progress(data, SDBS_RESTORE_INDEXING, progress->items_done);
}

static void on_duplicate(const sdbs_duplicate *duplicate, void *data)
{
    const restore *self = data;

    if (self->options.on_duplicate)
        self->options.on_duplicate(duplicate, self->options.data);
}

/* A backup of a table in use may have seen a value on one item, and later on another. */
static sdbs_status build_indexes(restore *self)
{
    const sdbs_table_shape *shape = &self->checked.shape;
    const sdbs_index_options *options =
        SDBS_INDEX_OPTIONS(.timeout_ms = self->options.timeout_ms, .on_progress = on_index_progress,
                           .on_duplicate = on_duplicate, .data = self);

    for (size_t i = 0; i < shape->index_count && self->error.status == SDBS_OK; i++) {
        sdbs_error *err = NULL;

        if (sdbs_table_create_index(self->table, shape->indexes[i], options, &err) ==
            SDBS_ERR_DUPLICATE) {
            self->duplicates = *err;
            sdbs_error_free(err);
        } else {
            take_error(self, &err);
        }
    }
    return self->error.status;
}

/* Resuming would neither store what was left out nor part duplicates, so the mark goes anyway. */
static sdbs_status finish(restore *self)
{
    if (mark_table(self, NULL) < 0)
        return self->error.status;
    if (self->duplicates.status < 0)
        return SDBS__FAIL(&self->error, SDBS_ERR_DUPLICATE,
                          "restored %" PRIu64 " of %" PRIu64 " items, but %s", self->stored,
                          self->checked.item_count, self->duplicates.message);
    if (self->left_out > 0)
        return SDBS__FAIL(&self->error, SDBS_ERR_BAD_ID,
                          "restored %" PRIu64 " of %" PRIu64 " items; the table cannot hold the "
                          "others, which are still in the backup",
                          self->stored, self->checked.item_count);
    return SDBS_OK;
}

sdbs_status sdbs_table_restore(uint64_t *item_count, sdbs_client *client, const char *name,
                               sdbs_restore_read_fn *reader, void *stream,
                               const sdbs_restore_options *options, sdbs_error **err)
{
    restore self = {client, name};
    sdbs_status status =
        client && name && reader
            ? sdbs__options_copy(&self.options, sizeof(self.options), options, &self.error)
            : SDBS__NULL_ARGUMENT(&self.error);

    self.checked = self.reader = (sdbs__backup_reader){
        reader, stream, self.options.input_name ? self.options.input_name : "the input"};
    if (status == SDBS_OK)
        status = check_backup(&self);
    if (status == SDBS_OK)
        status = check_name(&self);
    if (status == SDBS_OK)
        status = open_or_create_table(&self);
    if (status == SDBS_OK && !self.was_stored)
        status = store_items(&self);
    if (status == SDBS_OK)
        status = build_indexes(&self);
    if (status == SDBS_OK)
        status = finish(&self);
    sdbs_table_close(self.table);
    sdbs__buffer_dispose(&self.last_id);
    sdbs__backup_reader_close(&self.checked);
    sdbs__backup_reader_close(&self.reader);
    if (item_count)
        *item_count = self.stored;
    return sdbs__report(status, &self.error, err);
}
