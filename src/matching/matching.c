/* Deletes and puts by query: a count, and then a cursor whose rows are written round by round. */
#include <inttypes.h>

#include "base/attrs.h"
#include "base/item.h"
#include "base/options.h"
#include "base/text.h"
#include "base/version_attr.h"
#include "matching/recheck.h"
#include "route/id.h"
#include "route/indexes.h"
#include "sdbshard/bulk.h"
#include "select/selection.h"
#include "table/lease.h"

typedef struct walk {
    sdbs__pass pass;
    sdbs_cursor *cursor;
    sdbs_loop *loop; /* for guarded writes */
    sdbs_bulk *bulk; /* for the others, unless it is a dry run */
    sdbs_item *rows[SDBS__ROUND_ITEMS];
    size_t row_count;
} walk;

static bool count_matches(sdbs__pass *pass, const sdbs_call_options *options)
{
    sdbs_error *err = NULL;
    sdbs_query query;

    return sdbs__condition_count(&query, &pass->condition, &pass->failure) == SDBS_OK &&
           sdbs__pass_check(
               pass, sdbs_table_count(&pass->totals.counted, pass->table, &query, options, &err),
               &err);
}

/* The index would refuse all but one of the writes, and that one would be nobody's choice. */
static bool check_unique_values(sdbs__pass *pass)
{
    if (!pass->pairs || pass->totals.counted < 2)
        return true;

    sdbs__layout *layout = sdbs__lease_peek(pass->table);
    for (size_t i = 0; i < pass->pairs->attr_count && !sdbs__pass_failed(pass); i++) {
        const sdbs_attr *pair = &pass->pairs->attrs[i];
        const sdbs__index *index = sdbs__index_find(layout, pair->name, pair->name_length);

        if (index && sdbs__index_is_kept(index))
            sdbs__error_set(&pass->failure, SDBS_ERR_INVALID,
                            "\"%s\" has a unique index, so the %" PRIu64
                            " matching items cannot share a value of it; put to one of them",
                            sdbs__excerpt(pair->name, pair->name_length).text,
                            pass->totals.counted);
    }
    sdbs__layout_release(layout);
    return !sdbs__pass_failed(pass);
}

static void on_result(const sdbs_bulk_result *result, void *data)
{
    if (result->status == SDBS_OK)
        sdbs__pass_note_written(data, result->id->text);
    else
        sdbs__pass_fail(data, result->error);
}

static bool open_walk(walk *self, const sdbs_call_options *options)
{
    sdbs__pass *pass = &self->pass;
    const sdbs_bulk_options *batches =
        SDBS_BULK_OPTIONS(.on_result = on_result, .data = pass,
                          .timeout_ms = pass->given.timeout_ms, .settle = pass->given.settle);
    sdbs_error *err = NULL;
    sdbs_query query;

    if (sdbs__condition_list(&query, &pass->condition, &pass->failure) < 0)
        return false;

    sdbs_status status = sdbs_table_query(&self->cursor, pass->table, &query, options, &err);
    if (status == SDBS_OK && pass->condition.is_guarded)
        status = sdbs_loop_open(&self->loop, pass->table->client, &err);
    else if (status == SDBS_OK && !pass->given.dry_run)
        status = sdbs_bulk_open(&self->bulk, pass->table, batches, &err);
    return sdbs__pass_check(pass, status, &err);
}

/* Other code may have stored an item as "6d", and a write to that would go to the item 6D. */
static bool has_exact_id(const sdbs_item *row, const sdbs_table *table)
{
    sdbs_error ignored;
    sdbs_id id;

    return sdbs__id_parse(&id, table->opened->kind, row->name, row->name_length, &ignored) ==
               SDBS_OK &&
           sdbs__text_equal(id.text, id.length, row->name, row->name_length);
}

/* Returns whether more may follow. */
static bool read_round(walk *self)
{
    sdbs__pass *pass = &self->pass;

    for (size_t seen = 0; seen < SDBS__ROUND_ITEMS; seen++) {
        sdbs_error *err = NULL;
        const sdbs_item *row = NULL;
        sdbs_status status = sdbs_cursor_next(&row, self->cursor, &err);

        if (!sdbs__pass_check(pass, status, &err) || status == SDBS_DONE)
            return false;
        if (!has_exact_id(row, pass->table)) {
            sdbs__pass_note_refused(pass, row->name, "its name is no ID of this table");
        } else if (sdbs__table_cursor_gave_misplaced(self->cursor, row)) {
            sdbs__pass_note_refused(pass, row->name, "it is in the wrong domain; repair the table");
        } else if (!(self->rows[self->row_count++] = sdbs__item_copy(row))) {
            (void)SDBS__NO_MEMORY(&pass->failure);
            return false;
        }
    }
    return true;
}

static void queue_write(walk *self, const char *id)
{
    const sdbs_item *pairs = self->pass.pairs;
    sdbs_error *err = NULL;
    sdbs_status status = pairs
                             ? sdbs_bulk_put(self->bulk, id, pairs->attrs, pairs->attr_count, &err)
                             : sdbs_bulk_delete_item(self->bulk, id, &err);

    sdbs__pass_check(&self->pass, status, &err);
}

static void write_round(walk *self)
{
    sdbs__pass *pass = &self->pass;

    if (self->loop) {
        sdbs__recheck_and_write(pass, self->loop, self->rows, self->row_count);
        return;
    }
    for (size_t i = 0; i < self->row_count && !sdbs__pass_failed(pass); i++) {
        if (self->bulk)
            queue_write(self, self->rows[i]->name);
        else
            sdbs__pass_note_written(pass, self->rows[i]->name);
    }
}

static bool report_progress(const sdbs__pass *pass)
{
    return !pass->given.on_progress || pass->given.on_progress(&pass->totals, pass->given.data);
}

static void run(walk *self)
{
    sdbs__pass *pass = &self->pass;
    const sdbs_call_options *options = SDBS_CALL_OPTIONS(.timeout_ms = pass->given.timeout_ms);
    sdbs_error *err = NULL;

    if (!count_matches(pass, options) || !check_unique_values(pass))
        return;

    bool has_more = open_walk(self, options);
    while (has_more && !sdbs__pass_failed(pass) && report_progress(pass)) {
        has_more = read_round(self);
        write_round(self);
        while (self->row_count > 0)
            sdbs_item_free(self->rows[--self->row_count]);
    }

    /* After a failure the queued writes are cancelled, or each batch might wait out a deadline. */
    if (self->bulk && !sdbs__pass_failed(pass))
        sdbs__pass_check(pass, sdbs_bulk_flush(self->bulk, &err), &err);
    sdbs_bulk_close(self->bulk);
    sdbs_loop_close(self->loop);
    sdbs_cursor_close(self->cursor);
    if (has_more && !sdbs__pass_failed(pass))
        sdbs__error_set(&pass->failure, SDBS_ERR_CANCELLED,
                        "stopped before the last matching item; run it again to do the rest");
    (void)report_progress(pass);
}

/* The pairs carry their mode from here on. */
static sdbs_status load_pairs(sdbs__pass *pass, const sdbs_attr *attrs, size_t count)
{
    const char *key = sdbs_table_key(pass->table);
    sdbs_put_mode mode = pass->given.mode ? pass->given.mode : SDBS_PUT_REPLACE;
    sdbs_error *error = &pass->failure;

    if ((unsigned)mode > SDBS_PUT_REPLACE)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "the options hold an unknown mode");
    if (sdbs__attrs_for_put(&pass->pairs, attrs, count, mode, error) < 0 ||
        sdbs__check_no_version(pass->pairs, error) < 0)
        return error->status;
    if (key && sdbs_item_find(pass->pairs, key, NULL))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "\"%s\" is the table's key and part of each ID, so a put by query cannot "
                          "set it; leave it out",
                          sdbs__excerpt(key, SDBS_NUL_TERMINATED).text);
    return SDBS_OK;
}

static sdbs_status write_matching(sdbs_matching_totals *out, sdbs_table *table,
                                  const sdbs_matching *matching, bool is_put,
                                  const sdbs_attr *attrs, size_t attr_count, sdbs_error **err)
{
    walk self = {.pass.table = table};
    sdbs__pass *pass = &self.pass;

    if (!table || !matching)
        (void)SDBS__NULL_ARGUMENT(&pass->failure);
    else if (sdbs__options_copy(&pass->given, sizeof(pass->given), matching, &pass->failure) ==
                 SDBS_OK &&
             (!is_put || load_pairs(pass, attrs, attr_count) == SDBS_OK) &&
             sdbs__condition_init(&pass->condition, table, &pass->given, is_put, &pass->failure) ==
                 SDBS_OK)
        run(&self);

    sdbs__condition_dispose(&pass->condition);
    sdbs_item_free(pass->pairs);
    if (out)
        *out = pass->totals;
    return sdbs__report(sdbs__pass_conclude(pass), &pass->failure, err);
}

sdbs_status sdbs_table_delete_matching(sdbs_matching_totals *out, sdbs_table *table,
                                       const sdbs_matching *matching, sdbs_error **err)
{
    return write_matching(out, table, matching, false, NULL, 0, err);
}

sdbs_status sdbs_table_put_matching(sdbs_matching_totals *out, sdbs_table *table,
                                    const sdbs_matching *matching, const sdbs_attr *attrs,
                                    size_t attr_count, sdbs_error **err)
{
    return write_matching(out, table, matching, true, attrs, attr_count, err);
}
