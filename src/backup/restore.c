/* Making a table from a backup, which is read twice so that a bad one changes nothing. */
#include <inttypes.h>

#include "backup/backup_reader.h"
#include "base/options.h"
#include "sdbshard/bulk.h"

typedef struct restore {
    sdbs_client *client;
    const char *name;
    sdbs_restore_options options;
    sdbs__backup_reader checked; /* the first reading, which leaves the shape and the count */
    sdbs__backup_reader reader;  /* the second */
    sdbs_table *table;
    uint64_t stored, left_out;
    sdbs_error error; /* the first failure; its status is SDBS_OK until then */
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

/* Also raises the counter above any item that other code wrote ahead of it. */
static sdbs_status check_backup(restore *self)
{
    sdbs_table_shape *shape = &self->checked.shape;
    sdbs__backup_item item;
    uint64_t highest = 0;
    sdbs_id id;

    while (report_progress(self, SDBS_RESTORE_CHECKING, self->checked.item_count) &&
           read_item(&item, self, &self->checked)) {
        if (sdbs_id_parse(&id, item.id, NULL) == SDBS_OK && id.number < UINT64_MAX)
            highest = SDBS__MAX(highest, id.number);
    }
    if (shape->next_number > 0 && shape->next_number <= highest)
        shape->next_number = highest + 1;
    return self->error.status;
}

/*
 * A restore never moves the counter of a table that exists, so it must equal the backup's. If it
 * were lower, later inserts would write over restored items. If it is higher, the table has had
 * inserts, which the restore could write over.
 */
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
    if (strcmp(now->kind, saved->kind) != 0 || strcmp(now->key, saved->key) != 0 ||
        now->next_number != saved->next_number || now->random_ids != saved->random_ids)
        sdbs__error_set(&self->error, SDBS_ERR_EXISTS,
                        "table %s was not made from this backup, or has had inserts since; restore "
                        "under another name, or drop it",
                        self->name);
    sdbs_table_shape_free(now);
    return self->error.status;
}

static sdbs_status open_or_create_table(restore *self)
{
    const sdbs_table_options *opening = SDBS_TABLE_OPTIONS(.timeout_ms = self->options.timeout_ms);
    const sdbs_shape_options *creating =
        SDBS_SHAPE_OPTIONS(.timeout_ms = self->options.timeout_ms,
                           .ignore_locations = self->options.ignore_locations);
    sdbs_error *err = NULL;
    sdbs_status status = sdbs_table_open(&self->table, self->client, self->name, opening, &err);

    if (status != SDBS_ERR_NO_SUCH_TABLE)
        return status == SDBS_OK ? check_resumable(self) : take_error(self, &err);
    sdbs_error_free(err);
    err = NULL;
    if (report_progress(self, SDBS_RESTORE_CREATING, 0) &&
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
    bool left_out = result->status == SDBS_ERR_NO_SUCH_TAG || result->status == SDBS_ERR_BAD_ID;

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

/* Other code may have stored items that the table cannot address. They do not stop the others. */
static void submit_item(restore *self, sdbs_bulk *bulk, const sdbs__backup_item *item)
{
    static const sdbs_error not_an_id = {.status = SDBS_ERR_BAD_ID,
                                         .message = "its name is not an ID of this table"};
    sdbs_error *err = NULL;

    if (would_change_id(self, item))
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
    if (self->left_out > 0)
        return SDBS__FAIL(&self->error, SDBS_ERR_BAD_ID,
                          "restored %" PRIu64 " of %" PRIu64 " items; the table cannot hold the "
                          "others, which are still in the backup",
                          self->stored, total);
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
        status = open_or_create_table(&self);
    if (status == SDBS_OK)
        status = store_items(&self);
    sdbs_table_close(self.table);
    sdbs__backup_reader_close(&self.checked);
    sdbs__backup_reader_close(&self.reader);
    if (item_count)
        *item_count = self.stored;
    return sdbs__report(status, &self.error, err);
}
