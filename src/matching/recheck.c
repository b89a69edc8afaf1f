/*
 * A row holds the guard as it was when the item matched. So while the guard is unchanged the item
 * still matches, and SimpleDB can test that in the write itself. If it has changed, a select of
 * that one item says whether it matches now, and gives the new guard.
 */
#include "matching/recheck.h"

#include "base/item.h"
#include "base/text.h"

enum {
    MAX_WRITES = 10 /* of one item */
};

typedef struct match {
    sdbs__pass *pass;
    sdbs_loop *loop;
    const char *id;
    unsigned writes;
    bool may_be_written; /* by an attempt that got no reply */
} match;

static sdbs_result_fn on_written, on_tested, on_read_back;

static void give_up(match *self, const sdbs_error *error)
{
    self->pass->is_in_doubt = self->pass->is_in_doubt || self->may_be_written;
    sdbs__pass_fail(self->pass, error);
}

static void submit(match *self, sdbs_op op, sdbs_call_options options, sdbs_result_fn *callback)
{
    sdbs_error *err = NULL;

    options.size = sizeof(options);
    options.timeout_ms = self->pass->given.timeout_ms;
    op.size = sizeof(op);
    op.table = self->pass->table;
    op.options = &options;
    if (sdbs_loop_submit(self->loop, &op, callback, self, &err) < 0)
        give_up(self, err);
    sdbs_error_free(err);
}

static bool is_only_value(const sdbs_item *row, const sdbs_attr *pair)
{
    for (const sdbs_attr *other = row->attrs; other < row->attrs + row->attr_count; other++) {
        if (other != pair &&
            sdbs__text_equal(other->name, other->name_length, pair->name, pair->name_length))
            return false;
    }
    return true;
}

/* Gives the write's condition and returns NULL, or else says why there can be none. */
static const char *find_expected(sdbs_attr *out, const sdbs__pass *pass, const sdbs_item *row)
{
    const sdbs__span guard = pass->condition.guard;
    bool has_guard = false;

    for (const sdbs_attr *pair = row->attrs; pair < row->attrs + row->attr_count; pair++) {
        if (guard.bytes &&
            !sdbs__text_equal(pair->name, pair->name_length, guard.bytes, guard.length))
            continue;
        has_guard = true;
        *out = *pair;
        if (is_only_value(row, pair))
            return NULL;
    }
    if (!has_guard) {
        *out = (sdbs_attr){guard.bytes, guard.length};
        return pass->pairs ? "it lacks the guard, and so looks the same once it is deleted" : NULL;
    }
    return "its guard has several values, and SimpleDB's conditions take only one";
}

static void write_row(match *self, const sdbs_item *row)
{
    sdbs__pass *pass = self->pass;
    sdbs_op op = {.kind = SDBS_OP_TABLE_DELETE_ITEM, .item = self->id};
    sdbs_attr expected;
    const char *obstacle = self->writes++ < MAX_WRITES
                               ? find_expected(&expected, pass, row)
                               : "its guard changes faster than it can be read; try again";

    if (pass->pairs) {
        op.kind = SDBS_OP_TABLE_PUT;
        op.attrs = pass->pairs->attrs;
        op.attr_count = pass->pairs->attr_count;
    }
    if (obstacle) {
        pass->is_in_doubt = pass->is_in_doubt || self->may_be_written;
        sdbs__pass_note_refused(pass, self->id, obstacle);
    } else if (pass->given.dry_run) {
        sdbs__pass_note_written(pass, self->id);
    } else {
        submit(self, op, (sdbs_call_options){.settle = pass->given.settle, .condition = &expected},
               on_written);
    }
}

static void test_again(match *self)
{
    sdbs_query query;
    sdbs_error error;

    if (sdbs__condition_test(&query, &self->pass->condition, self->id, &error) < 0)
        give_up(self, &error);
    else
        submit(self, (sdbs_op){.kind = SDBS_OP_TABLE_SELECT, .query = &query},
               (sdbs_call_options){0}, on_tested);
}

static void on_written(sdbs_result *result, void *data)
{
    match *self = data;

    self->may_be_written = self->may_be_written || sdbs_error_may_have_applied(result->error);
    if (result->status == SDBS_OK)
        sdbs__pass_note_written(self->pass, self->id);
    else if (result->status == SDBS_ERR_CONDITION || result->status == SDBS_ERR_UNCERTAIN)
        test_again(self);
    else
        give_up(self, result->error);
}

static void on_tested(sdbs_result *result, void *data)
{
    match *self = data;

    if (result->status < 0)
        give_up(self, result->error);
    else if (sdbs_page_count(result->page) > 0)
        write_row(self, sdbs_page_item(result->page, 0));
    else if (self->may_be_written)
        submit(self, (sdbs_op){.kind = SDBS_OP_TABLE_GET, .item = self->id}, (sdbs_call_options){0},
               on_read_back);
    else
        self->pass->totals.spared++;
}

/* The item has stopped matching, perhaps because of our own write. */
static void on_read_back(sdbs_result *result, void *data)
{
    match *self = data;
    const sdbs_item *pairs = self->pass->pairs;

    if (result->status < 0 && result->status != SDBS_ERR_NOT_FOUND)
        give_up(self, result->error);
    else if (pairs ? result->item && sdbs__item_includes(result->item, pairs) : !result->item)
        sdbs__pass_note_written(self->pass, self->id);
    else
        self->pass->totals.spared++;
}

void sdbs__recheck_and_write(sdbs__pass *pass, sdbs_loop *loop, sdbs_item *const *rows,
                             size_t count)
{
    match matches[SDBS__ROUND_ITEMS];

    for (size_t i = 0; i < count && !sdbs__pass_failed(pass); i++) {
        matches[i] = (match){pass, loop, rows[i]->name};
        write_row(&matches[i], rows[i]);
    }
    /* It could fail only inside a callback, and there the count would have failed first. */
    (void)sdbs_loop_run(loop, NULL);
}
