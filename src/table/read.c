#include "table/read.h"

#include "base/text.h"
#include "domain/build.h"
#include "route/split.h"
#include "table/router.h"

typedef struct read_task {
    sdbs__task task;
    sdbs__router router;
    sdbs__request request;
    sdbs__read *read;
    sdbs__shard asked;
    sdbs__time answered_at;
} read_task;

static void route(sdbs__task *task);

static read_task *read_of(sdbs__task *task)
{
    return SDBS__OWNER(task, read_task, task);
}

static void finish(read_task *self)
{
    sdbs__read *read = self->read;

    if (!sdbs__task_failed(&self->task)) {
        read->item = self->request.reply.item;
        self->request.reply.item = NULL;
        if (!read->item)
            sdbs__error_set(&self->task.error, SDBS_ERR_NOT_FOUND, "table %s has no item %s%s",
                            self->router.table->opened->table,
                            sdbs__excerpt(read->id->text, read->id->length).text,
                            read->wanted ? " with any of those attributes" : "");
    }
    sdbs__router_dispose(&self->router);
    sdbs__request_dispose(&self->request);
    sdbs__task_exit(&self->task);
}

static bool is_frozen(const read_task *self)
{
    return sdbs__split_phase_of_item(self->router.lease.layout, self->read->id) ==
           SDBS_SPLIT_FROZEN;
}

/* An old view of the destination could show it half copied, as the table never was. */
static bool is_freshly_moved(const read_task *self)
{
    return sdbs__split_phase_of_item(self->router.lease.layout, self->read->id) ==
           SDBS_SPLIT_SWITCHED;
}

/* An answer that its lease cannot vouch for counts only if a fresh one still points to its domain.
 */
static void confirm_route(sdbs__task *task)
{
    read_task *self = read_of(task);

    if (!sdbs__task_failed(task) &&
        !sdbs__router_find(&self->router, task, self->read->id, confirm_route))
        return;
    if (!sdbs__task_failed(task) && !sdbs__shard_equal(&self->router.shard, &self->asked))
        route(task);
    else if (sdbs__task_failed(task) || !is_frozen(self) ||
             sdbs__router_outlasts(&self->router, task, self->answered_at, confirm_route))
        finish(self);
}

static void on_answer(sdbs__task *task)
{
    read_task *self = read_of(task);

    self->answered_at = sdbs__now();
    if (sdbs__router_should_retry(&self->router, task, &self->request))
        route(task);
    else if (self->answered_at >= sdbs__lease_end(&self->router.lease) || is_frozen(self))
        confirm_route(task);
    else
        finish(self);
}

static void route(sdbs__task *task)
{
    read_task *self = read_of(task);
    const sdbs__read *read = self->read;

    if (sdbs__task_failed(task)) {
        finish(self);
    } else if (sdbs__router_find(&self->router, task, read->id, route)) {
        self->asked = self->router.shard;
        sdbs__build_get(&self->request, self->asked.place.domain, read->id->text, read->id->length,
                        read->wanted, read->consistent || is_freshly_moved(self));
        sdbs__request_send_to(&self->request, self->asked.place.location, task, on_answer);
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
