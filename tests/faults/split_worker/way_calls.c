/* Blocking calls. Reads have a lane of their own, so that they go on while a freeze holds writes.
 */
#include "history.h"
#include "ways.h"

enum {
    GETS_IN_A_ROW = 4,
    MANY = 24 /* more than one request takes */
};

static void perform(change *write)
{
    sdbs_table *table = write->lane->worker->table;
    const char *id = write->target.id;
    const sdbs_call_options *options = &write->options;
    sdbs_id new_id = {0};
    sdbs_error *err = NULL;
    sdbs_status status;

    change_vary_patience(write);
    history_begin(write);
    if (write->kind == SDBS_OP_TABLE_INSERT)
        status = sdbs_table_insert(&new_id, table, write->attrs, write->attr_count, options, &err);
    else if (write->kind == SDBS_OP_TABLE_PUT)
        status = sdbs_table_put(table, id, write->attrs, write->attr_count, options, &err);
    else if (write->kind == SDBS_OP_TABLE_DELETE_ATTRS)
        status = sdbs_table_delete_attrs(table, id, write->attrs, write->attr_count, options, &err);
    else
        status = sdbs_table_delete_item(table, id, options, &err);
    change_finish(write, status, &new_id, err);
    sdbs_error_free(err);
}

static sdbs_item *get(lane *self, const char *id)
{
    const int64_t start = now_ns();
    sdbs_item *item = NULL;
    sdbs_error *err = NULL;
    sdbs_status status = sdbs_table_get(&item, self->worker->table, id, NULL, &err);

    if (status == SDBS_OK || status == SDBS_ERR_NOT_FOUND)
        history_get(self, start, &id, &item, 1);
    else
        history_failed_read(self, err);
    sdbs_error_free(err);
    return item;
}

static void update(lane *self)
{
    const target *item = lane_target(self);
    sdbs_item *seen = get(self, item->id);

    /* A wait gives others the time to make the condition fail. */
    if (lane_one_in(self, 3))
        lane_rest(self, 2);
    perform(change_if_unchanged(self, item, seen));
    sdbs_item_free(seen);
}

void *write_by_calls(void *own_lane)
{
    lane *self = own_lane;

    while (lane_rest(self, 2)) {
        if (lane_one_in(self, 3))
            update(self);
        else
            perform(change_at_random(self, lane_target(self)));
    }
    return NULL;
}

static void get_many(lane *self)
{
    const int64_t start = now_ns();
    const char *ids[MANY];
    sdbs_item *items[MANY];
    sdbs_error *err = NULL;

    for (size_t i = 0; i < MANY; i++)
        ids[i] = lane_target(self)->id;
    if (sdbs_table_get_many(items, self->worker->table, ids, MANY, NULL, &err) == SDBS_OK)
        history_get(self, start, ids, items, MANY);
    else
        history_failed_read(self, err);
    for (size_t i = 0; i < MANY; i++)
        sdbs_item_free(items[i]);
    sdbs_error_free(err);
}

static void count(lane *self)
{
    const int64_t start = now_ns();
    question asked;
    uint64_t total = 0;
    sdbs_error *err = NULL;

    question_for_count(&asked, self);
    if (sdbs_table_count(&total, self->worker->table, SDBS_QUERY(asked.expression), NULL, &err) < 0)
        history_failed_read(self, err);
    else
        history_count(self, start, &asked, total);
    sdbs_error_free(err);
}

void *read_by_calls(void *own_lane)
{
    lane *self = own_lane;

    while (lane_rest(self, GETS_IN_A_ROW)) {
        for (size_t i = 0; i < GETS_IN_A_ROW; i++)
            sdbs_item_free(get(self, lane_target(self)->id));
        if (lane_one_in(self, 8))
            get_many(self);
        if (lane_one_in(self, 4))
            count(self);
    }
    return NULL;
}
