/* The bulk writer, flushed after every few writes. */
#include "history.h"
#include "ways.h"

enum {
    WRITES_PER_FLUSH = 40,
    WRITES_PER_PACE = 5
};

static void on_result(const sdbs_bulk_result *result, void *data)
{
    change **unfinished = data;

    change_finish(unfinished[result->index % WRITES_PER_FLUSH], result->status, result->id,
                  result->error);
}

static sdbs_status add(sdbs_bulk *bulk, const change *write, sdbs_error **err)
{
    const char *id = write->target.id;

    history_begin(write);
    if (write->kind == SDBS_OP_TABLE_INSERT)
        return sdbs_bulk_insert(bulk, write->attrs, write->attr_count, err);
    if (write->kind == SDBS_OP_TABLE_PUT)
        return sdbs_bulk_put(bulk, id, write->attrs, write->attr_count, err);
    if (write->kind == SDBS_OP_TABLE_DELETE_ATTRS)
        return sdbs_bulk_delete_attrs(bulk, id, write->attrs, write->attr_count, err);
    return sdbs_bulk_delete_item(bulk, id, err);
}

/* Mostly items in a row, since repeats cannot share a batch, and never the last third in that way,
 * so that those are seldom written over. */
static const target *choose_target(lane *self, size_t turn)
{
    if (lane_one_in(self, 8))
        return lane_target(self);
    return &self->worker->shared[turn % (self->worker->shared_count * 2 / 3)];
}

void *write_in_bulk(void *own_lane)
{
    lane *self = own_lane;
    change *unfinished[WRITES_PER_FLUSH];
    const sdbs_bulk_options *options =
        SDBS_BULK_OPTIONS(.on_result = on_result, .data = unfinished);
    sdbs_bulk *bulk = NULL;
    sdbs_error *err = NULL;

    require(sdbs_bulk_open(&bulk, self->worker->table, options, &err) == SDBS_OK,
            "opening a writer", &err);
    do {
        const size_t first = lane_below(self, self->worker->shared_count);

        for (size_t i = 0; i < WRITES_PER_FLUSH; i++) {
            unfinished[i] = change_at_random(self, choose_target(self, first + i));
            require(add(bulk, unfinished[i], &err) == SDBS_OK, "a bulk write", &err);
        }
        sdbs_bulk_flush(bulk, NULL); /* the callback has recorded any failure */
    } while (lane_rest(self, WRITES_PER_FLUSH / WRITES_PER_PACE));
    sdbs_bulk_close(bulk);
    return NULL;
}
