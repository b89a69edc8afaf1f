/*
 * Making an index on a table in use (U5): creating, building, ready. Each step may be made again,
 * or by several builders at once, and none outlives the index that it began with.
 */
#include <inttypes.h>

#include "admin/index_table.h"
#include "admin/indexer.h"
#include "admin/value_scan.h"
#include "base/text.h"
#include "route/migration_rules.h"
#include "route/timing.h"
#include "table/grace.h"

enum {
    DOMAINS_PER_INDEX_DOMAIN = 4,
    MAX_NAMES = 10 /* that one call tries for the index's table */
};

typedef struct builder {
    sdbs__indexer indexer;
    sdbs_index_plan plan;
    sdbs__graces graces;
    uint64_t duplicate_count;
    sdbs_error first_duplicate;
} builder;

static sdbs__short_text name_of(const sdbs__indexer *indexer)
{
    return sdbs__excerpt(indexer->attribute, SDBS_NUL_TERMINATED);
}

static sdbs_status check_domain_count(sdbs__indexer *indexer)
{
    size_t count = indexer->options.domain_count;
    sdbs_error *error = &indexer->task.error;

    if ((count & (count - 1)) != 0 || count > SDBS_MAX_TAGS)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "an index starts with a power of two of domains, up to %d; reshard its "
                          "table afterwards for another number",
                          SDBS_MAX_TAGS);
    return SDBS_OK;
}

/* Claims rest on the fence, so the graces are recorded, unless a migration has just done that. */
static sdbs_status edit_to_add(const sdbs__edit *edit)
{
    builder *self = edit->data;
    sdbs__indexer *indexer = &self->indexer;
    sdbs__layout *next = edit->next;

    if (sdbs__index_find(next, indexer->attribute, SDBS_NUL_TERMINATED))
        return SDBS_DONE;
    if (sdbs__is_migrating(next) && next->format < 2)
        return SDBS__FAIL(edit->error, SDBS_ERR_BUSY,
                          "table %s is being split, so its format cannot change; wait for that, or "
                          "end it with: sdbshard split %s --abort",
                          next->table, next->table);
    if (!sdbs__is_migrating(next) &&
        sdbs__layout_record_graces(next, &self->graces, edit->error) < 0)
        return edit->error->status;
    next->format = 2;
    return sdbs__layout_add_index(next, indexer->attribute, edit->error);
}

/* So that a dry run is refused as the real one would be. */
static sdbs_status try_adding(builder *self)
{
    const sdbs__layout *layout = self->indexer.lease.layout;
    sdbs_error *error = &self->indexer.task.error;
    sdbs__layout *next = NULL;

    if (sdbs__layout_successor(&next, layout, error) == SDBS_OK)
        edit_to_add(&(sdbs__edit){layout, next, self, false, error});
    sdbs__layout_release(next);
    return error->status;
}

static size_t default_domain_count(size_t active_count)
{
    size_t count = 1;

    while (count * DOMAINS_PER_INDEX_DOMAIN < active_count)
        count *= 2;
    return count;
}

static sdbs_status make_plan(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    sdbs_index_plan *plan = &self->plan;
    sdbs_table *claims = NULL;

    if (sdbs__indexer_measure(plan, indexer, indexer->table) < 0 ||
        sdbs__indexer_read(indexer) < 0 || try_adding(self) < 0)
        return indexer->task.error.status;

    const sdbs__layout *layout = indexer->lease.layout;
    const sdbs__index *index = sdbs__index_find(layout, indexer->attribute, SDBS_NUL_TERMINATED);
    plan->exists = index && index->state != SDBS__INDEX_DROPPING;
    plan->changes_format = layout->format < 2;
    plan->domain_count = indexer->options.domain_count ? indexer->options.domain_count
                                                       : default_domain_count(plan->domain_count);
    if (index &&
        sdbs__index_table_open(&claims, &indexer->task, indexer->table, index) == SDBS_OK &&
        claims) {
        sdbs__layout *own = sdbs__lease_peek(claims);

        plan->domain_count = sdbs__shard_count(own);
        sdbs__layout_release(own);
        sdbs_table_close(claims);
    }
    return indexer->task.error.status;
}

static sdbs_status add_to_layout(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    const sdbs__layout *layout = indexer->lease.layout;

    sdbs__task_renew(&indexer->task, indexer->options.timeout_ms);
    if (sdbs__measure_locations(&self->graces, &indexer->task, layout, layout->margin_ms) < 0)
        return indexer->task.error.status;
    return sdbs__indexer_update(indexer, edit_to_add, self);
}

/* Takes up the attribute's index, once any that is being dropped has made way for a new one. */
static sdbs_status find_or_add(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    sdbs_status status = SDBS_OK;

    while (status == SDBS_OK) {
        const sdbs__index *index =
            sdbs__index_find(indexer->lease.layout, indexer->attribute, SDBS_NUL_TERMINATED);

        indexer->index = index ? *index : (sdbs__index){0};
        if (index && index->state != SDBS__INDEX_DROPPING)
            break;
        status = index ? sdbs__indexer_drop(indexer) : add_to_layout(self);
    }
    return status;
}

static sdbs_status fail_as_dropped(const sdbs__indexer *indexer, sdbs_error *error)
{
    return SDBS__FAIL(error, SDBS_ERR_ABORTED,
                      "the index on \"%s\" of table %s was dropped while it was being made; make "
                      "it again if it is still wanted",
                      name_of(indexer).text, indexer->table->opened->table);
}

typedef struct advance {
    const sdbs__indexer *indexer;
    sdbs__index_state state;
} advance;

static sdbs_status edit_to_advance(const sdbs__edit *edit)
{
    const advance *self = edit->data;
    const sdbs__index_link *own = &self->indexer->index.link;
    const sdbs__index *index = sdbs__indexer_find(self->indexer, edit->current);

    if (!index || index->state == SDBS__INDEX_DROPPING ||
        (*index->link.identity && strcmp(index->link.identity, own->identity) != 0))
        return fail_as_dropped(self->indexer, edit->error);
    if (index->state >= self->state)
        return SDBS_DONE;
    *sdbs__index_edit(edit->next, own->attribute) = (sdbs__index){*own, self->state};
    return SDBS_OK;
}

static sdbs_status advance_to(sdbs__indexer *indexer, sdbs__index_state state)
{
    sdbs_status status = sdbs__indexer_update(indexer, edit_to_advance, &(advance){indexer, state});

    if (status == SDBS_OK)
        indexer->index.state = state;
    return status;
}

static sdbs_status edit_to_rename(const sdbs__edit *edit)
{
    const sdbs__indexer *indexer = edit->data;
    const sdbs__index *index = sdbs__indexer_find(indexer, edit->next);

    if (!index || index->state != SDBS__INDEX_CREATING)
        return SDBS_DONE;
    sdbs__layout_remove_index(edit->next, index);
    return sdbs__layout_add_index(edit->next, indexer->attribute, edit->error);
}

/*
 * An earlier table of the owner's name may have left an index's table behind. Nor can that be made
 * while it is being dropped.
 */
static sdbs_status take_another_name(sdbs__indexer *indexer)
{
    sdbs__task_clear_error(&indexer->task);
    if (sdbs__indexer_update(indexer, edit_to_rename, indexer) < 0)
        return indexer->task.error.status;

    const sdbs__index *index =
        sdbs__index_find(indexer->lease.layout, indexer->attribute, SDBS_NUL_TERMINATED);
    if (!index || index->state == SDBS__INDEX_DROPPING)
        return fail_as_dropped(indexer, &indexer->task.error);
    indexer->index = *index;
    return SDBS_OK;
}

/*
 * A drop that has overtaken the table's making may have found none to delete. But the owner also
 * seems gone once it has been recovered, and then it may still have the index.
 */
static void drop_table_if_unused(sdbs__indexer *indexer)
{
    sdbs__task *task = &indexer->task;
    const sdbs__layout *owner = indexer->table->opened;
    const sdbs__index_link *own = &indexer->index.link;
    const sdbs_error cause = task->error;
    sdbs__index user;

    sdbs__task_clear_error(task);
    if (sdbs__index_table_find_use(&user, task, owner->table, own->table) == SDBS_OK &&
        strcmp(user.link.identity, own->identity) != 0)
        sdbs__index_table_drop(task, owner, &indexer->index, indexer->options.timeout_ms);
    task->error = cause;
}

static sdbs_status create_table(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    sdbs__task *task = &indexer->task;
    uint32_t timeout_ms = indexer->options.timeout_ms;

    if (sdbs__census_report(&indexer->census, &(sdbs_census_progress){"creating domains"}) < 0 ||
        sdbs__index_table_create(&indexer->index, task, indexer->lease.layout,
                                 self->plan.domain_count, timeout_ms) < 0)
        return task->error.status;

    sdbs_status status = advance_to(indexer, SDBS__INDEX_BUILDING);
    if (status == SDBS_ERR_ABORTED || status == SDBS_ERR_NO_SUCH_TABLE)
        drop_table_if_unused(indexer);
    return status;
}

static sdbs_status reach_building(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    sdbs_status status = find_or_add(self);

    for (int names = 1; status == SDBS_OK && indexer->index.state == SDBS__INDEX_CREATING;
         names++) {
        status = create_table(self);
        if (status == SDBS_ERR_EXISTS && names < MAX_NAMES)
            status = take_another_name(indexer);
    }
    return status;
}

/* Nothing tells how long an index has been building, so each builder waits in full. */
static sdbs_status publish(sdbs__indexer *indexer)
{
    const sdbs__layout *layout = indexer->lease.layout;
    uint64_t timing_version = layout->timing_version;

    if (sdbs__indexer_publish(indexer) < 0)
        return indexer->task.error.status;
    return layout->wait_ms > layout->lease_ms && !sdbs__is_migrating(layout)
               ? sdbs__indexer_update(indexer, sdbs__edit_to_lower_wait, &timing_version)
               : SDBS_OK;
}

static void report_duplicate(builder *self, const sdbs__item_value *value)
{
    const sdbs_index_options *options = &self->indexer.options;
    const sdbs_attr *pair = value->pair;

    if (self->duplicate_count++ == 0) {
        sdbs__error_set(&self->first_duplicate, SDBS_ERR_DUPLICATE, "items %s and %s share \"%s\"",
                        sdbs__excerpt(value->holder.text, value->holder.length).text,
                        sdbs__excerpt(value->id.text, value->id.length).text,
                        sdbs__excerpt(pair->value, pair->value_length).text);
        sdbs__error_set_holder(&self->first_duplicate, value->holder.text);
    }
    if (options->on_duplicate)
        options->on_duplicate(&(sdbs_duplicate){self->indexer.attribute, pair->value,
                                                pair->value_length, value->holder.text,
                                                value->id.text},
                              options->data);
}

/* Once the index is being dropped, writers share values freely, and its claims prove nothing. */
static sdbs_status check_still_kept(sdbs__indexer *indexer)
{
    if (sdbs__indexer_read(indexer) < 0)
        return indexer->task.error.status;

    const sdbs__index *index = sdbs__index_find_same(indexer->lease.layout, &indexer->index);
    return index && sdbs__index_is_kept(index) ? SDBS_OK
                                               : fail_as_dropped(indexer, &indexer->task.error);
}

static sdbs_status claim_values(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    sdbs__task *task = &indexer->task;
    sdbs__value_scan scan = {task, indexer->table, &indexer->index, indexer->options.timeout_ms};
    sdbs_census_progress progress = {"claiming values", .items_total = self->plan.items};

    while (sdbs__census_report(&indexer->census, &progress) == SDBS_OK &&
           sdbs__value_scan_next(&scan) == SDBS_OK && sdbs__value_scan_claim(&scan) == SDBS_OK &&
           (scan.count == 0 || check_still_kept(indexer) == SDBS_OK)) {
        for (size_t i = 0; i < scan.count; i++)
            report_duplicate(self, &scan.values[i]);
        progress.items_done = scan.items_done;
    }
    sdbs__value_scan_dispose(&scan);
    return task->error.status == SDBS__LEASE_EXPIRED ? fail_as_dropped(indexer, &task->error)
                                                     : task->error.status;
}

static sdbs_status fail_for_duplicates(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    sdbs_error *error = &indexer->task.error;

    *error = self->first_duplicate;
    sdbs__error_reword(error, SDBS_ERR_DUPLICATE,
                       "\"%s\" has %" PRIu64 " duplicate%s in table %s (%s), and no item was "
                       "changed; the index stays %s, and refuses new duplicates: change those "
                       "items and make it again, or drop it",
                       name_of(indexer).text, self->duplicate_count,
                       self->duplicate_count == 1 ? "" : "s", indexer->table->opened->table,
                       self->first_duplicate.message, sdbs__index_state_name(indexer->index.state));
    return SDBS_ERR_DUPLICATE;
}

/* Says what a failure has left, unless the index is gone or was ready all along. */
static sdbs_status explain(sdbs__indexer *indexer)
{
    sdbs_error *error = &indexer->task.error;
    const sdbs__index *index = &indexer->index;

    if (!*index->link.table || index->state == SDBS__INDEX_READY ||
        error->status == SDBS_ERR_ABORTED || error->status == SDBS_ERR_NO_SUCH_TABLE)
        return error->status;
    sdbs__error_reword(
        error, error->status,
        "the index on \"%s\" of table %s is not ready, so make it again or drop it: %s",
        name_of(indexer).text, indexer->table->opened->table, error->message);
    error->may_have_applied = true;
    return error->status;
}

static sdbs_status build(builder *self)
{
    sdbs__indexer *indexer = &self->indexer;
    const sdbs__index *index = &indexer->index;

    if (reach_building(self) < 0 ||
        (index->state == SDBS__INDEX_BUILDING && publish(indexer) < 0) || claim_values(self) < 0)
        return explain(indexer);
    if (self->duplicate_count > 0)
        return fail_for_duplicates(self);
    return advance_to(indexer, SDBS__INDEX_READY) < 0 ? explain(indexer) : SDBS_OK;
}

static sdbs_status create_index(builder *self)
{
    const sdbs_index_options *options = &self->indexer.options;

    if (check_domain_count(&self->indexer) < 0 || make_plan(self) < 0)
        return self->indexer.task.error.status;
    if (options->on_plan)
        options->on_plan(&self->plan, options->data);
    return options->dry_run ? SDBS_OK : build(self);
}

sdbs_status sdbs_table_create_index(sdbs_table *table, const char *attribute,
                                    const sdbs_index_options *options, sdbs_error **err)
{
    builder self = {0};
    sdbs_status status = sdbs__indexer_begin(&self.indexer, table, attribute, options);

    return sdbs__indexer_end(&self.indexer, status < 0 ? status : create_index(&self), err);
}
