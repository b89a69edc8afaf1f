#include "table/confirm_full.h"

#include "base/text.h"
#include "table/grace.h"
#include "table/read.h"

typedef struct confirm_task {
    sdbs__task task;
    sdbs__router *router;
    sdbs__write *const *puts;
    size_t count;
    size_t found; /* of the puts, in their items */
    sdbs__time refused_at;
    sdbs__uncertainty earlier; /* of whatever anyone sent before then */
    sdbs__read read;
} confirm_task;

static void read_next_item(sdbs__task *task);

static void fail_as_uncertain(confirm_task *self)
{
    sdbs_error *error = &self->task.error;

    for (size_t i = 0; i < self->count; i++)
        sdbs__uncertainty_add(&self->puts[i]->uncertainty, self->earlier);
    sdbs__error_reword(error, error->status,
                       "domain %s is full, and the call could not learn whether an earlier write "
                       "had stored this put to %s: %s",
                       self->router->shard.place.domain, self->puts[self->found]->id.text,
                       error->message);
    sdbs__task_exit(&self->task);
}

/* The pairs of `item` that have the name of `pair`. */
static size_t count_values(const sdbs_item *item, const sdbs_attr *pair)
{
    size_t count = 0;

    for (const sdbs_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++)
        count += sdbs__text_equal(attr->name, attr->name_length, pair->name, pair->name_length);
    return count;
}

/* Whether the put would leave the item as it is. A put has no pair twice. */
static bool holds(const sdbs_item *item, const sdbs_item *pairs)
{
    for (const sdbs_attr *pair = pairs->attrs; pair < pairs->attrs + pairs->attr_count; pair++) {
        if (pair->mode == SDBS_PUT_REPLACE && count_values(item, pair) > count_values(pairs, pair))
            return false;
    }
    return sdbs__item_includes(item, pairs);
}

static bool meets(const sdbs_item *item, const sdbs_attr *condition)
{
    if (!condition->value)
        return count_values(item, condition) == 0;
    return count_values(item, condition) == 1 && sdbs__item_has_pair(item, condition);
}

static void on_item_read(sdbs__task *task)
{
    confirm_task *self = SDBS__STEP(task, confirm_task);
    const sdbs__write *put = self->puts[self->found];
    sdbs_item *item = self->read.item;
    bool is_held = item && holds(item, put->pairs);

    /* A rival may have made the same change under the same condition, and only one can win. */
    if (is_held && put->condition && !meets(item, put->condition->attrs))
        sdbs__error_set(&task->error, SDBS_ERR_UNCERTAIN,
                        "the item now holds it, but a rival may have met the condition first");
    sdbs_item_free(item);
    sdbs__task_catch(task, SDBS_ERR_NOT_FOUND);

    if (sdbs__task_failed(task)) {
        fail_as_uncertain(self);
    } else if (!is_held) {
        /* A batch applies whole, so one item tells for all. */
        sdbs__error_set(&task->error, SDBS_ERR_DOMAIN_FULL, "no earlier write stored the put");
        sdbs__task_exit(task);
    } else if (++self->found < self->count) {
        read_next_item(task);
    } else {
        sdbs__task_exit(task);
    }
}

static void read_next_item(sdbs__task *task)
{
    confirm_task *self = SDBS__STEP(task, confirm_task);

    if (sdbs__task_failed(task)) {
        fail_as_uncertain(self);
        return;
    }
    self->read = (sdbs__read){&self->puts[self->found]->id, .consistent = true};
    sdbs__read_item(task, self->router->table, &self->read, on_item_read);
}

/* The record of a write that was sent at the refusal, under the longest lease there may be (L2). */
static sdbs__uncertainty latest_earlier_write(const confirm_task *self)
{
    const sdbs__router *router = self->router;
    sdbs__layout *layout = router->lease.layout;
    sdbs__time now = sdbs__now();
    const sdbs__lease longest = {layout,
                                 now + SDBS__MS(layout->wait_ms) - SDBS__MS(layout->lease_ms)};
    const sdbs__fence fence = sdbs__lease_fence(
        &longest, sdbs__table_grace(router->table, layout, router->shard.place.location));
    sdbs__time deadline = self->refused_at + (fence.expires_at - now);

    return (sdbs__uncertainty){true, deadline + fence.margin, deadline - fence.grace};
}

/* The lease may have been lengthened before the refusal, which only a later layout shows. */
static void wait_out_earlier_writes(sdbs__task *task)
{
    confirm_task *self = SDBS__STEP(task, confirm_task);
    sdbs__router *router = self->router;

    if (!sdbs__task_failed(task) && !sdbs__router_lease(router, task, wait_out_earlier_writes))
        return;

    self->earlier = latest_earlier_write(self);
    if (sdbs__task_failed(task))
        fail_as_uncertain(self);
    else if (sdbs__now() < self->earlier.settled_at)
        sdbs__task_sleep(task, self->earlier.settled_at, wait_out_earlier_writes);
    else
        sdbs__wait_until_settled(task, router->table, &router->shard.place, &self->earlier,
                                 read_next_item);
}

void sdbs__confirm_full(sdbs__task *parent, sdbs__router *router, sdbs__write *const *puts,
                        size_t count, sdbs__time refused_at, sdbs__step *next)
{
    confirm_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self) {
        for (size_t i = 0; i < count; i++)
            puts[i]->uncertainty.may_have_applied = true;
        return;
    }
    self->router = router;
    self->puts = puts;
    self->count = count;
    self->refused_at = refused_at;
    wait_out_earlier_writes(&self->task);
}
