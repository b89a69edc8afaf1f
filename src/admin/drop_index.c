/*
 * Dropping an index, in the reverse order of making it. Look-ups stop first, while every write
 * still claims, or a look-up could miss an item. Then writes stop claiming, and then its table
 * goes.
 */
#include "admin/index_table.h"
#include "admin/indexer.h"
#include "base/text.h"

typedef struct retreat {
    sdbs__indexer *indexer;
    uint64_t published; /* a version in which the index was not ready, or 0 */
} retreat;

/* To be ready and then building again takes two changes, so one change hides no look-ups. */
static sdbs_status edit_to_retreat(const sdbs__edit *edit)
{
    const retreat *self = edit->data;
    const sdbs__index *index = sdbs__indexer_find(self->indexer, edit->current);
    bool is_unread = self->published > 0 && edit->current->version <= self->published + 1;

    if (!index || index->state == SDBS__INDEX_DROPPING ||
        (index->state == SDBS__INDEX_BUILDING && !is_unread))
        return SDBS_DONE;
    sdbs__index_edit(edit->next, index->link.attribute)->state =
        index->state == SDBS__INDEX_READY ? SDBS__INDEX_BUILDING : SDBS__INDEX_DROPPING;
    return SDBS_OK;
}

/* SDBS_DONE if a rival has finished the drop. */
static sdbs_status take_out_of_use(sdbs__indexer *self)
{
    retreat step = {self};

    do {
        if (sdbs__indexer_update(self, edit_to_retreat, &step) < 0)
            return self->task.error.status;

        const sdbs__layout *layout = self->lease.layout;
        const sdbs__index *index = sdbs__indexer_find(self, layout);
        if (!index)
            return SDBS_DONE;
        self->index = *index;
        step.published = index->state == SDBS__INDEX_READY ? 0 : layout->version;
        if (*index->link.identity && sdbs__indexer_publish(self) < 0)
            return self->task.error.status;
    } while (self->index.state != SDBS__INDEX_DROPPING);
    return SDBS_OK;
}

static sdbs_status edit_to_remove(const sdbs__edit *edit)
{
    const sdbs__index *index = sdbs__indexer_find(edit->data, edit->next);

    if (!index)
        return SDBS_DONE;
    sdbs__layout_remove_index(edit->next, index);
    return SDBS_OK;
}

sdbs_status sdbs__indexer_drop(sdbs__indexer *self)
{
    sdbs_status status = take_out_of_use(self);

    if (status != SDBS_OK)
        return SDBS__MIN(status, SDBS_OK);
    if (sdbs__census_report(&self->census, &(sdbs_census_progress){"deleting domains"}) < 0 ||
        sdbs__index_table_drop(&self->task, self->table->opened, &self->index,
                               self->options.timeout_ms) < 0)
        return self->task.error.status;
    return sdbs__indexer_update(self, edit_to_remove, self);
}

static sdbs_status show_plan(sdbs__indexer *self)
{
    sdbs_table *claims = NULL;
    sdbs_index_plan plan = {0};

    if (sdbs__index_table_open(&claims, &self->task, self->table, &self->index) == SDBS_OK)
        sdbs__indexer_measure(&plan, self, claims);
    sdbs_table_close(claims);
    sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_TABLE); /* of the claims */
    sdbs__task_catch(&self->task, SDBS_ERR_BAD_LAYOUT);
    plan.exists = true;
    if (!sdbs__task_failed(&self->task))
        self->options.on_plan(&plan, self->options.data);
    return self->task.error.status;
}

static sdbs_status drop_index(sdbs__indexer *self)
{
    const sdbs__short_text name = sdbs__excerpt(self->attribute, SDBS_NUL_TERMINATED);
    const char *table = self->table->opened->table;
    sdbs_error *error = &self->task.error;

    if (sdbs__indexer_read(self) < 0)
        return error->status;

    const sdbs__index *index =
        sdbs__index_find(self->lease.layout, self->attribute, SDBS_NUL_TERMINATED);
    if (!index)
        return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_INDEX,
                          "table %s has no index on \"%s\"; its status lists those that it has",
                          table, name.text);
    self->index = *index;
    if ((self->options.on_plan && show_plan(self) < 0) || self->options.dry_run ||
        sdbs__indexer_drop(self) == SDBS_OK || error->status == SDBS_ERR_NO_SUCH_TABLE)
        return error->status;
    sdbs__error_reword(error, error->status,
                       "the drop of the index on \"%s\" of table %s did not finish, so drop it "
                       "again: %s",
                       name.text, table, error->message);
    error->may_have_applied = true;
    return error->status;
}

sdbs_status sdbs_table_drop_index(sdbs_table *table, const char *attribute,
                                  const sdbs_index_options *options, sdbs_error **err)
{
    sdbs__indexer self;
    sdbs_status status = sdbs__indexer_begin(&self, table, attribute, options);

    return sdbs__indexer_end(&self, status < 0 ? status : drop_index(&self), err);
}
