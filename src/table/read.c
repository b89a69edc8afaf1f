#include "table/read.h"

#include "base/text.h"
#include "base/version_attr.h"
#include "route/migration_rules.h"
#include "table/router.h"

typedef struct read_task {
    sdbs__task task;
    sdbs__router router;
    sdbs_item *item;
    sdbs__read *read;
    sdbs__shard asked;
    sdbs__time answered_at;
} read_task;

static void route(sdbs__task *task);

static void finish(read_task *self)
{
    sdbs__read *read = self->read;
    bool exists = self->item && (read->shows_version || sdbs__item_hide_version(self->item));

    if (!sdbs__task_failed(&self->task) && !exists)
        sdbs__error_set(&self->task.error, SDBS_ERR_NOT_FOUND, "table %s has no item %s%s",
                        self->router.table->opened->table,
                        sdbs__excerpt(read->id->text, read->id->length).text,
                        read->wanted ? " with any of those attributes" : "");
    if (sdbs__task_failed(&self->task))
        sdbs_item_free(self->item);
    else
        read->item = self->item;
    sdbs__router_dispose(&self->router);
    sdbs__task_exit(&self->task);
}

static sdbs__read_rules rules_for(const read_task *self)
{
    return sdbs__rules_for_get(self->router.lease.layout, self->read->id);
}

/* A late answer, or a frozen source's, counts only if a fresh layout still routes there (C3). */
static void confirm_route(sdbs__task *task)
{
    read_task *self = SDBS__STEP(task, read_task);

    if (!sdbs__task_failed(task) &&
        !sdbs__router_find(&self->router, task, self->read->id, confirm_route))
        return;
    if (!sdbs__task_failed(task) && !sdbs__shard_equal(&self->router.shard, &self->asked))
        route(task);
    else if (sdbs__task_failed(task) || !rules_for(self).needs_later_lease ||
             sdbs__router_is_later_than(&self->router, task, self->answered_at, confirm_route))
        finish(self);
}

static void on_answer(sdbs__task *task)
{
    read_task *self = SDBS__STEP(task, read_task);

    self->answered_at = sdbs__now();
    if (sdbs__router_must_reroute(&self->router, task))
        route(task);
    else if (self->answered_at >= sdbs__lease_time_left(&self->router.lease, 0) ||
             rules_for(self).needs_later_lease)
        confirm_route(task);
    else
        finish(self);
}

static void route(sdbs__task *task)
{
    read_task *self = SDBS__STEP(task, read_task);
    const sdbs__read *read = self->read;

    if (sdbs__task_failed(task)) {
        finish(self);
    } else if (sdbs__router_find(&self->router, task, read->id, route)) {
        self->asked = self->router.shard;
        sdbs__get_attributes(&self->item, task, &self->asked.place,
                             &(sdbs__get){read->id->text, read->id->length, read->wanted,
                                          read->consistent || rules_for(self).must_be_consistent},
                             on_answer);
    }
}

void sdbs__read_item(sdbs__task *parent, sdbs_table *table, sdbs__read *read, sdbs__step *next)
{
    read_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->read = read;
    sdbs__router_init(&self->router, table);
    route(&self->task);
}
