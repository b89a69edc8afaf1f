/* Reading many items by ID: sorted by domain, cut into lists of 20, and selected in parallel. */
#include "select/get_many.h"

#include <stdlib.h>
#include <string.h>

#include "base/item.h"
#include "domain/call_options.h"
#include "engine/parallel.h"
#include "query/printer.h"
#include "route/id.h"
#include "select/selection.h"
#include "table/item_op.h"

typedef struct wanted_id {
    size_t shard;  /* it only groups the IDs; each select is routed for itself */
    size_t index;  /* in the caller's arrays */
    size_t offset; /* of its spelling in `names` */
} wanted_id;

typedef struct id_list {
    const wanted_id *ids;
    size_t count;
    struct lookup {
        sdbs__selection selection;
        sdbs_page page;
    } * lookup; /* while it is being read */
} id_list;

typedef struct get_many {
    sdbs__operation operation;
    sdbs_table *table;
    sdbs_consistency consistency;
    sdbs_item *output; /* the attributes to read, or NULL for all */
    sdbs_item **items;
    size_t count;
    wanted_id *ids;
    sdbs__buffer names;
    sdbs__buffer lists; /* an array of id_list */
    sdbs__buffer expression;
} get_many;

static int by_shard(const void *first, const void *second)
{
    const wanted_id *a = first;
    const wanted_id *b = second;

    return (a->shard > b->shard) - (a->shard < b->shard);
}

static sdbs_status parse_ids(get_many *self, const char *const *texts, size_t count,
                             sdbs_error *error)
{
    sdbs__layout *layout = sdbs__lease_peek(self->table);
    sdbs_status status =
        (self->ids = calloc(count + 1, sizeof(*self->ids))) ? SDBS_OK : SDBS__NO_MEMORY(error);

    for (size_t i = 0; i < count && status == SDBS_OK; i++) {
        sdbs_id id;

        status = sdbs__id_parse(&id, layout->kind, texts[i], SDBS_NUL_TERMINATED, error);
        if (status != SDBS_OK)
            break;

        const sdbs__shard *owner = sdbs__shard_of(layout, &id);
        self->ids[i] = (wanted_id){owner ? owner->index : SIZE_MAX, i, self->names.length};
        sdbs__buffer_append(&self->names, id.text, id.length + 1);
    }
    sdbs__layout_release(layout);
    return status;
}

static sdbs_status make_lists(get_many *self, size_t count, sdbs_error *error)
{
    qsort(self->ids, count, sizeof(*self->ids), by_shard);
    for (size_t at = 0; at < count;) {
        id_list list = {&self->ids[at]};

        while (at < count && list.count < SDBS__SAFE_TEST_COUNT &&
               self->ids[at].shard == list.ids->shard) {
            list.count++;
            at++;
        }
        sdbs__buffer_append(&self->lists, &list, sizeof(list));
    }
    return self->names.failed || self->lists.failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

static id_list *list_of(const sdbs__worker *worker)
{
    return &((id_list *)(void *)((get_many *)worker->data)->lists.data)[worker->index];
}

static sdbs_status open_lookup(id_list *list, get_many *self, sdbs_error *error)
{
    sdbs__buffer *text = &self->expression;
    const char *names[SDBS__SAFE_TEST_COUNT];

    sdbs__buffer_clear(text);
    sdbs__buffer_puts(text, self->output ? "select " : "select *");
    for (size_t i = 0; self->output && i < self->output->attr_count; i++) {
        sdbs__buffer_puts(text, i > 0 ? "," : "");
        sdbs__print_quoted(
            text, (sdbs__span){self->output->attrs[i].name, self->output->attrs[i].name_length},
            '`');
    }
    sdbs__buffer_printf(text, " from `%s` where itemName() in (", self->table->opened->table);
    for (size_t i = 0; i < list->count; i++) {
        names[i] = self->names.data + list->ids[i].offset;
        sdbs__buffer_puts(text, i + 1 < list->count ? "?," : "?)");
    }
    if (text->failed || !(list->lookup = calloc(1, sizeof(*list->lookup))))
        return SDBS__NO_MEMORY(error);
    if (sdbs__selection_init(&list->lookup->selection, self->table,
                             SDBS_QUERY(text->data, names, list->count), self->consistency,
                             error) < 0)
        return error->status;
    /* It needs no order, so a full list can stay one request. */
    sdbs__plan_keep_whole(&list->lookup->selection.plan);
    return SDBS_OK;
}

static void start_lookup(sdbs__worker *worker, sdbs__step *next)
{
    id_list *list = list_of(worker);

    if (open_lookup(list, worker->data, &worker->task.error) < 0)
        sdbs__task_continue(&worker->task, next);
    else
        sdbs__selection_collect(&list->lookup->selection, &list->lookup->page, SIZE_MAX,
                                &worker->task, next);
}

/* A copy for each time that it was asked for. As in a get, one with no attributes is absent. */
static bool hand_out(const get_many *self, const id_list *list, const sdbs_item *item)
{
    for (const wanted_id *id = list->ids; item->attr_count > 0 && id < list->ids + list->count;
         id++) {
        sdbs_item **out = &self->items[id->index];

        if (!*out && strcmp(item->name, self->names.data + id->offset) == 0 &&
            !(*out = sdbs__item_copy(item)))
            return false;
    }
    return true;
}

static void finish_lookup(sdbs__worker *worker)
{
    id_list *list = list_of(worker);
    struct lookup *lookup = list->lookup;

    if (!lookup)
        return;
    for (size_t i = 0; i < sdbs_page_count(&lookup->page); i++) {
        if (!hand_out(worker->data, list, sdbs_page_item(&lookup->page, i)))
            (void)SDBS__NO_MEMORY(&worker->task.error);
    }
    sdbs__page_clear(&lookup->page);
    sdbs__selection_dispose(&lookup->selection);
    free(lookup);
}

static void free_op(get_many *self)
{
    for (size_t i = 0; self->items && i < self->count; i++)
        sdbs_item_free(self->items[i]);
    free(self->items);
    sdbs_item_free(self->output);
    free(self->ids);
    sdbs__buffer_dispose(&self->names);
    sdbs__buffer_dispose(&self->lists);
    sdbs__buffer_dispose(&self->expression);
    sdbs_table_close(self->table);
    free(self);
}

static void on_looked_up(sdbs__task *task)
{
    get_many *self = SDBS__STEP(task, get_many);
    sdbs_result result = {0};

    if (!sdbs__task_failed(task))
        result = (sdbs_result){.items = self->items, .item_count = self->count};
    sdbs__operation_complete(&self->operation, &result);
    free_op(self);
}

static sdbs_status set_up(get_many *self, const sdbs_op *op, const sdbs_call_options *options,
                          sdbs_error *error)
{
    self->table = sdbs__table_retain(op->table);
    self->consistency = options->consistency;
    self->count = op->id_count;
    if (sdbs__options_names(&self->output, options, error) < 0 ||
        parse_ids(self, op->ids, self->count, error) < 0 ||
        make_lists(self, self->count, error) < 0)
        return error->status;
    self->items = calloc(self->count + 1, sizeof(sdbs_item *));
    return self->items ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs__get_many_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                  sdbs_error *error)
{
    static const sdbs__work work = {start_lookup, finish_lookup};
    sdbs_call_options options;

    if (op->id_count > 0 && !op->ids)
        return SDBS__NULL_ARGUMENT(error);
    if (sdbs__table_op_check(loop, op, error) < 0 ||
        sdbs__call_options_load(&options, op->options, SDBS__HONOURS_NAMES, error) < 0)
        return error->status;

    get_many *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);
    if (set_up(self, op, &options, error) < 0) {
        free_op(self);
        return error->status;
    }
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion);
    sdbs__parallel(&self->operation.task, self->lists.length / sizeof(id_list), &work, self,
                   on_looked_up);
    return SDBS_OK;
}
