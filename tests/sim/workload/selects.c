/* Selects and counts. A walk takes its time, so that layouts change under it. */
#include <stdlib.h>

#include "kernel/random.h"
#include "workload/activities.h"
#include "workload/items.h"

enum {
    MAX_RETRIES = 3
};

typedef struct walk {
    const sim_actor *actor;
    sim_op *op;
    sdbs_query query;
    sdbs_error *err;
    int retries;
} walk;

static sim_op draw_question(sim_op_kind kind, sim_order order)
{
    static const char *const orders[] = {"", " order by " SIM_RANK, " order by " SIM_RANK " desc"};
    sim_op op = {kind, .order = order};
    const char *where = "";

    if (order != SIM_BY_ID || sim_percent(50)) {
        op.scope.least_rank = (unsigned)sim_below(SIM_RANKS);
        where = sim_format(" where " SIM_RANK " >= '%02u'", op.scope.least_rank);
    }
    if (*where && world.plan.kind == SDBS_TABLE_HASHED_BY && sim_percent(40)) {
        op.scope.has_owner = true;
        op.scope.owner = (unsigned)sim_below(SIM_OWNERS);
        where = sim_format("%s and " SIM_OWNER " = '%02u'", where, op.scope.owner);
    }
    op.name = sim_format("select %s from " SIM_TABLE "%s%s", kind == SIM_COUNT ? "count(*)" : "*",
                         where, orders[order]);
    return op;
}

static walk begin_walk(const sim_actor *actor)
{
    static const sim_order orders[] = {SIM_BY_ID, SIM_BY_ID, SIM_BY_RANK, SIM_BY_RANK_DESCENDING};
    sim_op *op = sim_op_begin(actor->table->history, draw_question(SIM_SELECT, SIM_PICK(orders)));

    return (walk){actor, op, {sizeof(sdbs_query), op->name}};
}

/* A walk takes a few pages, however large the table grows meanwhile. */
static void draw_page_size(walk *self)
{
    int64_t items = (int64_t)self->actor->table->known.count;

    self->query.page_size = (size_t)sim_between(items / 5 + 1, items + 1);
}

/* A cursor keeps its place through a failure. */
static bool may_retry(walk *self, sdbs_status status)
{
    bool passes = status == SDBS_ERR_TIMEOUT || status == SDBS_ERR_NETWORK ||
                  status == SDBS_ERR_THROTTLED || status == SDBS_ERR_BAD_REPLY;

    if (!passes || world.is_calm || self->retries++ == MAX_RETRIES)
        return false;
    sdbs_error_free(self->err);
    self->err = NULL;
    return true;
}

/* Returns SDBS_OK once it has taken a page's worth of items. */
static sdbs_status step_cursor(walk *self, sdbs_cursor *cursor, sim_moment opened_at)
{
    for (size_t taken = 0; taken < self->query.page_size;) {
        const sdbs_item *item = NULL;
        sdbs_status status = sdbs_cursor_next(&item, cursor, &self->err);

        if (status == SDBS_OK) {
            sim_note_row(self->op, sdbs_item_name(item), item, opened_at);
            taken++;
        } else if (!may_retry(self, status)) {
            return status;
        }
    }
    sim_think(self->actor, 1);
    draw_page_size(self);
    return SDBS_OK;
}

/* Returns SDBS_OK if it has saved the cursor, to go on with a new one. */
static sdbs_status run_cursor(walk *self)
{
    sim_moment opened_at = sim_moment_now();
    sdbs_cursor *cursor = NULL;
    char *saved = NULL;

    draw_page_size(self);

    sdbs_status status =
        sdbs_table_query(&cursor, self->actor->handle, &self->query, NULL, &self->err);

    while (status == SDBS_OK && !saved) {
        status = step_cursor(self, cursor, opened_at);
        if (status == SDBS_OK && sim_percent(30))
            status = sdbs_cursor_save(&saved, cursor, &self->err);
    }
    self->query.resume = saved ? sim_keep(saved) : NULL;
    free(saved);
    sdbs_cursor_close(cursor);
    return status;
}

void sim_walk_cursor(const sim_actor *actor)
{
    walk self = begin_walk(actor);
    sdbs_status status;

    do
        status = run_cursor(&self);
    while (status == SDBS_OK);
    sim_op_return(self.op, status, &self.err);
}

/* Returns SDBS_OK if there is more to ask for. */
static sdbs_status take_page(walk *self)
{
    sim_moment asked_at = sim_moment_now();
    sdbs_page *page = NULL;

    draw_page_size(self);

    sdbs_status status =
        sdbs_table_select(&page, self->actor->handle, &self->query, NULL, &self->err);

    if (status < 0)
        return may_retry(self, status) ? SDBS_OK : status;
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);

        sim_note_row(self->op, sdbs_item_name(item), item, asked_at);
    }

    const char *token = sdbs_page_next_token(page);
    self->query.resume = token ? sim_keep(token) : NULL;
    sdbs_page_free(page);
    return self->query.resume ? SDBS_OK : SDBS_DONE;
}

void sim_walk_pages(const sim_actor *actor)
{
    walk self = begin_walk(actor);
    sdbs_status status;

    while ((status = take_page(&self)) == SDBS_OK)
        sim_think(actor, 1);
    sim_op_return(self.op, status, &self.err);
}

void sim_count(const sim_actor *actor)
{
    sim_op *op = sim_op_begin(actor->table->history, draw_question(SIM_COUNT, SIM_BY_ID));
    sdbs_error *err = NULL;

    sim_op_return(op, sdbs_table_count(&op->count, actor->handle, SDBS_QUERY(op->name), NULL, &err),
                  &err);
}
