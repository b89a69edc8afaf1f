/* A selection as a blocking cursor. */
#include "domain/cursor.h"

#include <stdio.h>

#include "client/client.h"
#include "select/selection.h"

typedef struct table_cursor {
    sdbs_cursor cursor;
    sdbs__selection selection;
} table_cursor;

static sdbs__selection *selection_of(sdbs_cursor *cursor)
{
    return &SDBS__OWNER(cursor, table_cursor, cursor)->selection;
}

static sdbs_status step(const sdbs_item **item, sdbs_cursor *cursor, sdbs_error *error)
{
    return sdbs__selection_next(item, selection_of(cursor), error);
}

static sdbs_status fetch(sdbs_cursor *cursor, sdbs__task *task)
{
    sdbs__selection_fetch(selection_of(cursor), task, SDBS__AWAITED);
    return sdbs__await(task);
}

static char *save(sdbs_cursor *cursor)
{
    return sdbs__selection_save(selection_of(cursor));
}

static void dispose(sdbs_cursor *cursor)
{
    sdbs__selection_dispose(selection_of(cursor));
}

bool sdbs__table_cursor_gave_misplaced(sdbs_cursor *cursor, const sdbs_item *item)
{
    const sdbs__selection *selection = selection_of(cursor);
    sdbs_id id;
    const sdbs__shard *home =
        sdbs__shard_of_name(&id, selection->layout, item->name, item->name_length);

    return !home || !sdbs__shard_equal(home, &selection->last_source->shard);
}

sdbs_status sdbs_table_query(sdbs_cursor **out, sdbs_table *table, const sdbs_query *query,
                             const sdbs_call_options *options, sdbs_error **err)
{
    static const sdbs__cursor_kind kind = {step, fetch, dispose, save};
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !table)
        return sdbs__report_null_argument(err);

    table_cursor *self = sdbs__cursor_new(sizeof(*self), &kind, table->client, options, &error);
    if (!self)
        return sdbs__report(error.status, &error, err);
    self->cursor.tally = sdbs__table_tally(table, SDBS__SELECT);

    sdbs_status status =
        sdbs__selection_init(&self->selection, table, query, self->cursor.consistency, &error);
    if (status == SDBS_OK)
        status = sdbs__plan_check_whole(&self->selection.plan, &error);
    if (status < 0)
        sdbs_cursor_close(&self->cursor);
    else
        *out = &self->cursor;
    return sdbs__report(status, &error, err);
}

sdbs_status sdbs_table_scan(sdbs_cursor **out, sdbs_table *table, const sdbs_call_options *options,
                            sdbs_error **err)
{
    char expression[SDBS_MAX_TABLE_NAME + 32];

    snprintf(expression, sizeof(expression), "select * from `%s`",
             table ? table->opened->table : "");
    return sdbs_table_query(out, table, SDBS_QUERY(expression), options, err);
}
