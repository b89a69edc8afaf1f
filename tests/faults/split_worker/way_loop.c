/* Writes, gets and selects, many at once on a loop. */
#include <stdlib.h>

#include "history.h"
#include "ways.h"

enum {
    LOOP_WIDTH = 32,
    BURST = 4,
    WHOLE_ANSWER = 2500
};

typedef struct reading {
    lane *lane;
    sdbs_loop *loop;
    int64_t start;
    target target;  /* of a get */
    question asked; /* by a select */
} reading;

static void submit(sdbs_loop *loop, const sdbs_op *op, sdbs_result_fn *callback, void *data)
{
    sdbs_error *err = NULL;

    require(sdbs_loop_submit(loop, op, callback, data, &err) == SDBS_OK, "submit", &err);
}

static void on_written(sdbs_result *result, void *write)
{
    change_finish(write, result->status, result->id, result->error);
}

static void submit_write(sdbs_loop *loop, change *write)
{
    change_vary_patience(write);
    history_begin(write);
    submit(loop,
           SDBS_OP(.kind = write->kind, .table = write->lane->worker->table,
                   .item = write->kind == SDBS_OP_TABLE_INSERT ? NULL : write->target.id,
                   .attrs = write->attr_count ? write->attrs : NULL,
                   .attr_count = write->attr_count, .options = &write->options),
           on_written, write);
}

static void on_got(sdbs_result *result, void *data)
{
    reading *get = data;
    const char *id = get->target.id;

    if (result->status == SDBS_OK || result->status == SDBS_ERR_NOT_FOUND)
        history_get(get->lane, get->start, &id, &result->item, 1);
    else
        history_failed_read(get->lane, result->error);
    if (lane_one_in(get->lane, 2))
        submit_write(get->loop, change_if_unchanged(get->lane, &get->target, result->item));
    free(get);
}

static void on_selected(sdbs_result *result, void *data)
{
    reading *select = data;

    history_page(select->lane, select->start, &select->asked, result->status, result->page);
    free(select);
}

static void submit_read(sdbs_loop *loop, lane *self)
{
    sdbs_table *table = self->worker->table;
    reading *read = allocate(sizeof(*read));

    *read = (reading){self, loop, now_ns(), *lane_target(self)};
    if (lane_one_in(self, 25)) {
        question_for_rows(&read->asked, self);
        submit(loop,
               SDBS_OP(.kind = SDBS_OP_TABLE_SELECT, .table = table,
                       .query = SDBS_QUERY(read->asked.expression, .page_size = WHOLE_ANSWER)),
               on_selected, read);
    } else {
        submit(loop, SDBS_OP(.kind = SDBS_OP_TABLE_GET, .table = table, .item = read->target.id),
               on_got, read);
    }
}

void *work_on_a_loop(void *own_lane)
{
    lane *self = own_lane;
    sdbs_loop *loop = NULL;
    sdbs_error *err = NULL;

    require(sdbs_loop_open(&loop, self->worker->client, &err) == SDBS_OK, "opening a loop", &err);
    while (sdbs_loop_pending(loop) > 0 ? !self->worker->stopping : lane_rest(self, BURST)) {
        for (size_t i = 0; i < BURST && sdbs_loop_pending(loop) < LOOP_WIDTH; i++) {
            if (lane_one_in(self, 2))
                submit_read(loop, self);
            else
                submit_write(loop, change_at_random(self, lane_target(self)));
        }

        const int64_t until = lane_later(self, BURST);
        for (int64_t left; sdbs_loop_pending(loop) > 0 && (left = until - now_ns()) > 0;)
            require(sdbs_loop_poll(loop, (uint32_t)(left / 1000000) + 1, &err) == SDBS_OK, "poll",
                    &err);
    }
    require(sdbs_loop_run(loop, &err) == SDBS_OK, "run", &err);
    sdbs_loop_close(loop);
    return NULL;
}
