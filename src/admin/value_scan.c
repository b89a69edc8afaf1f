#include "admin/value_scan.h"

#include <stdlib.h>
#include <string.h>

#include "engine/parallel.h"
#include "query/printer.h"
#include "route/id.h"
#include "table/claims.h"

enum {
    BATCH = 4 * SDBS__PARALLEL_WIDTH /* values, and also items to a page */
};

/* It has no condition, so that a page takes as long however few items have the attribute. */
static sdbs_status start(sdbs__value_scan *scan)
{
    const char *attribute = scan->index->link.attribute;
    sdbs_error *error = &scan->task->error;
    sdbs__buffer text = {0};

    sdbs__buffer_puts(&text, "select ");
    sdbs__print_quoted(&text, (sdbs__span){attribute, strlen(attribute)}, '`');
    sdbs__buffer_printf(&text, " from `%s`", scan->table->opened->table);
    scan->wanted = sdbs__item_new("", 0, &(sdbs_attr){attribute, strlen(attribute)}, 1);
    scan->values = calloc(BATCH, sizeof(*scan->values));

    sdbs_status status =
        text.failed || !scan->wanted || !scan->values
            ? SDBS__NO_MEMORY(error)
            : sdbs__selection_init(&scan->selection, scan->table, SDBS_QUERY(text.data),
                                   SDBS_READ_CONSISTENT, error);
    sdbs__buffer_dispose(&text);
    return status;
}

static sdbs_status read_page(sdbs__value_scan *scan)
{
    if (scan->is_over)
        return SDBS_DONE;
    if (!scan->values && start(scan) < 0)
        return scan->task->error.status;
    sdbs__page_clear(&scan->page);
    scan->next_item = 0;
    sdbs__task_renew(scan->task, scan->timeout_ms);
    sdbs__selection_collect(&scan->selection, &scan->page,
                            sdbs__selection_progress(&scan->selection) + BATCH, scan->task,
                            SDBS__AWAITED);
    sdbs__await(scan->task);
    scan->is_over = sdbs_page_count(&scan->page) == 0;
    return scan->task->error.status;
}

/* No ID leads to an item whose name is none, so no index can. */
static void add_value(sdbs__value_scan *scan, const sdbs_item *item, const sdbs_attr *pair)
{
    sdbs__item_value *value = &scan->values[scan->count];
    sdbs_error ignored;

    *value = (sdbs__item_value){.pair = pair,
                                .name = sdbs__claim_name_of(pair->value, pair->value_length)};
    if (sdbs__id_parse(&value->id, scan->table->opened->kind, item->name, item->name_length,
                       &ignored) == SDBS_OK)
        scan->count++;
}

sdbs_status sdbs__value_scan_next(sdbs__value_scan *scan)
{
    sdbs_status status = scan->next_item < sdbs_page_count(&scan->page) ? SDBS_OK : read_page(scan);

    scan->count = 0;
    while (status == SDBS_OK && scan->count < BATCH &&
           scan->next_item < sdbs_page_count(&scan->page)) {
        const sdbs_item *item = sdbs_page_item(&scan->page, scan->next_item);

        scan->last_pair = sdbs_item_find(item, scan->index->link.attribute, scan->last_pair);
        if (scan->last_pair) {
            add_value(scan, item, scan->last_pair);
        } else {
            scan->next_item++;
            scan->items_done++;
        }
    }
    return status;
}

static sdbs__item_value *value_of(const sdbs__worker *worker)
{
    return &((sdbs__value_scan *)worker->data)->values[worker->index];
}

/* A batch takes as long as its domains need, so each value has a deadline of its own. */
static sdbs__value_scan *begin_work(sdbs__worker *worker)
{
    sdbs__value_scan *scan = worker->data;

    sdbs__task_renew(&worker->task, scan->timeout_ms);
    return scan;
}

static void note_holder(sdbs__item_value *value, const sdbs_id *holder)
{
    value->is_settled = strcmp(holder->text, value->id.text) == 0;
    value->is_confirmed = value->was_probed && strcmp(holder->text, value->holder.text) == 0;
    value->was_probed = true;
    value->holder = *holder;
}

static void read_claim(sdbs__worker *worker, sdbs__step *next)
{
    const sdbs__value_scan *scan = begin_work(worker);
    sdbs__item_value *value = value_of(worker);

    sdbs__claim_read(&value->record, &worker->task, scan->table, scan->index, &value->name, true,
                     next);
}

static void on_claim_read(sdbs__worker *worker)
{
    note_holder(value_of(worker), &value_of(worker)->record.holder);
}

static void take_claim(sdbs__worker *worker, sdbs__step *next)
{
    const sdbs__value_scan *scan = begin_work(worker);
    const sdbs__item_value *value = value_of(worker);

    sdbs__claim_value(&worker->task, scan->table, scan->index, &value->id, value->pair->value,
                      value->pair->value_length, next);
}

static void on_claim_taken(sdbs__worker *worker)
{
    const sdbs__value_scan *scan = worker->data;
    sdbs__item_value *value = value_of(worker);
    sdbs__task *task = &worker->task;
    sdbs_id holder = value->id;

    if (task->error.status == SDBS_ERR_DUPLICATE &&
        sdbs__id_parse(&holder, scan->table->opened->kind, sdbs_error_holder(&task->error),
                       SDBS_NUL_TERMINATED, &task->error) == SDBS_OK)
        sdbs__task_clear_error(task);
    note_holder(value, &holder);
}

static void ask_for_item(sdbs__read *read, sdbs__task *task, const sdbs__value_scan *scan,
                         const sdbs_id *id, sdbs__step *next)
{
    *read = (sdbs__read){.id = id, .wanted = scan->wanted, .consistent = true};
    sdbs__read_item(task, scan->table, read, next);
}

/* It ends the read. */
static bool has_value(sdbs__read *read, sdbs__task *task, const sdbs__item_value *value)
{
    bool has = read->item && sdbs__item_has_pair(read->item, value->pair);

    sdbs__task_catch(task, SDBS_ERR_NOT_FOUND);
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TAG);
    sdbs_item_free(read->item);
    return has;
}

static void read_item(sdbs__worker *worker, sdbs__step *next)
{
    sdbs__item_value *value = value_of(worker);

    ask_for_item(&value->read, &worker->task, begin_work(worker), &value->id, next);
}

static void on_item_read(sdbs__worker *worker)
{
    sdbs__item_value *value = value_of(worker);

    value->is_settled = !has_value(&value->read, &worker->task, value);
}

/* Works on each value, drops those that are settled, and says whether any is still in doubt. */
static bool leaves_doubt(sdbs__value_scan *scan, const sdbs__work *work)
{
    size_t count = scan->count;
    bool is_in_doubt = false;

    sdbs__parallel(scan->task, count, work, scan, SDBS__AWAITED);
    if (sdbs__await(scan->task) < 0)
        return false;
    scan->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (scan->values[i].is_settled)
            continue;
        is_in_doubt = is_in_doubt || !scan->values[i].is_confirmed;
        memmove(&scan->values[scan->count++], &scan->values[i], sizeof(*scan->values));
    }
    return is_in_doubt;
}

/*
 * The page may be out of date. So a value counts against its item only if the item is seen to have
 * it between two probes that find the same holder.
 */
static sdbs_status sift(sdbs__value_scan *scan, const sdbs__work *probe)
{
    static const sdbs__work rereading = {read_item, on_item_read};
    bool is_in_doubt = leaves_doubt(scan, probe);

    while (is_in_doubt)
        is_in_doubt = leaves_doubt(scan, &rereading) && leaves_doubt(scan, probe);
    return scan->task->error.status;
}

sdbs_status sdbs__value_scan_check(sdbs__value_scan *scan)
{
    static const sdbs__work reading = {read_claim, on_claim_read};

    return sift(scan, &reading);
}

sdbs_status sdbs__value_scan_claim(sdbs__value_scan *scan)
{
    static const sdbs__work claiming = {take_claim, on_claim_taken};

    for (size_t i = 0; i < scan->count; i++)
        scan->values[i].was_probed = false;
    return sift(scan, &claiming);
}

sdbs_status sdbs__value_scan_is_shared(bool *out, sdbs__value_scan *scan,
                                       const sdbs__item_value *value)
{
    sdbs__read read;

    *out = false;
    if (value->holder.length == 0)
        return SDBS_OK;
    sdbs__task_renew(scan->task, scan->timeout_ms);
    ask_for_item(&read, scan->task, scan, &value->holder, SDBS__AWAITED);
    sdbs__await(scan->task);
    *out = has_value(&read, scan->task, value);
    return scan->task->error.status;
}

void sdbs__value_scan_dispose(sdbs__value_scan *scan)
{
    sdbs__page_clear(&scan->page);
    if (scan->selection.router.table)
        sdbs__selection_dispose(&scan->selection);
    sdbs_item_free(scan->wanted);
    free(scan->values);
}
