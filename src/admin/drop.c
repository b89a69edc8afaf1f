/*
 * Dropping a table (G6). The next table of that name reuses its domains' names, so a delete must
 * never arrive late: each is fenced by a lease on the dropper's own version of the layout. A second
 * dropper takes over with a new version, and waits out the first one's lease like any other.
 */
#include "admin/index_table.h"
#include "base/text.h"
#include "domain/call_options.h"
#include "engine/parallel.h"
#include "route/migration_rules.h"
#include "sdbshard/admin.h"
#include "table/directory_lease.h"
#include "table/empty_domain.h"
#include "table/layout_update.h"
#include "table/list_domains.h"

enum {
    POLL_MS = 200
};

typedef struct dropper {
    sdbs__task task;
    sdbs_table *table;
    bool keeps_domains;
    uint32_t timeout_ms;
    /* If it drops the table of an index: that, and the layout that names it. */
    const sdbs__index *index;
    const sdbs__layout *owner;
    sdbs__layout *own; /* the version that we recorded */
    sdbs__lease lease;
    sdbs__domain_list to_delete;
    bool has_deleted_once; /* so those that were too new to be listed are gone */
    sdbs__uncertainty deletes;
    sdbs_error refusal; /* of a delete */
} dropper;

static sdbs_status sleep_until(dropper *self, sdbs__time until)
{
    sdbs__task_sleep(&self->task, until, SDBS__AWAITED);
    return sdbs__await(&self->task);
}

static sdbs_status edit_to_drop(const sdbs__edit *edit)
{
    dropper *self = edit->data;
    sdbs__layout *next = edit->next;
    bool was_stable = next->state == SDBS__STABLE || next->state == SDBS__DROPPING;

    /* Without the layout, nobody could tell a half-made copy from the domains that were in use. */
    if (self->keeps_domains && next->state == SDBS__STABLE && sdbs__is_migrating(next))
        return SDBS__FAIL(edit->error, SDBS_ERR_BUSY,
                          "table %s has a migration under way, so some items are in two domains; "
                          "wait for it, or end it with: sdbshard split %s --abort",
                          next->table, next->table);
    /* Whoever finishes the drop of an abandoned table deletes no domain that holds items. */
    next->state = was_stable && !self->keeps_domains ? SDBS__DROPPING : SDBS__ABANDONING;
    sdbs__layout_release(self->own);
    self->own = sdbs__layout_retain(next);
    return SDBS_OK;
}

/* Format 2 names every domain that is the table's. In format 1, the pattern of the names does. */
static bool may_hold_own_items(const dropper *self, const sdbs__found_domain *found)
{
    const sdbs__layout *own = self->own;
    const sdbs__shard *source = sdbs__map_find_domain(&own->migration.sources, found->place.domain);
    const sdbs__shard *shard = sdbs__map_find_domain(&own->map, found->place.domain);

    if (own->state == SDBS__ABANDONING || found->is_scratch)
        return false;
    if (own->format < 2)
        return found->label.tag < own->active.next;
    if (shard || source)
        return shard ? strcmp(shard->place.location, found->place.location) == 0
                     : !source->is_adopted;
    return sdbs__migration_is(own, found->label.migration);
}

/* A hashed table gains no tags, so another table may have adopted a domain with such a name. */
static bool could_have_made(const sdbs__layout *own, sdbs__label label)
{
    if (label.migration > 0)
        return label.migration <= own->version;
    return own->kind == SDBS_TABLE_TAGGED || label.tag < own->active.next;
}

/*
 * A rotation or grow that was cut short leaves empty domains just past the last tag. Any other
 * domain whose name merely looks like ours, and any that holds foreign items, stays.
 */
static sdbs_status find_domains(dropper *self)
{
    sdbs__domain_list *list = &self->to_delete;
    sdbs__tag reach = self->own->active.next + SDBS__PARALLEL_WIDTH;
    sdbs_status status = sdbs__list_table_domains(list, &self->task, self->own);

    if (status == SDBS_OK && !self->has_deleted_once)
        status = sdbs__add_unlisted_domains(list, self->own, &self->task.error);

    size_t listed = list->count;
    list->count = 0;
    for (size_t i = 0; status == SDBS_OK && i < listed && list->domains[i].label.tag < reach; i++) {
        const sdbs__found_domain found = list->domains[i];

        if (!could_have_made(self->own, found.label))
            continue;
        if (!may_hold_own_items(self, &found)) {
            sdbs__ensure_empty_domain(&self->task, &found.place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);
            status = sdbs__await(&self->task);
            if (sdbs__task_catch(&self->task, SDBS_ERR_EXISTS)) {
                status = SDBS_OK;
                continue;
            }
            reach = SDBS__MAX(reach, found.label.tag + 1 + SDBS__PARALLEL_WIDTH);
        }
        list->domains[list->count++] = found;
    }
    return status;
}

static void delete_domain(sdbs__worker *worker, sdbs__step *next)
{
    dropper *self = worker->data;

    sdbs__send_fenced(&worker->task, self->table, &self->lease,
                      &self->to_delete.domains[worker->index].place,
                      (sdbs__change){SDBS__DELETE_DOMAIN, .uncertainty = &self->deletes}, next);
}

/* One domain that cannot go yet is no reason to keep the others. */
static void on_deleted(sdbs__worker *worker)
{
    dropper *self = worker->data;

    if (sdbs__task_failed(&worker->task) && sdbs__is_refused_delete(&worker->task.error)) {
        self->refusal = worker->task.error;
        sdbs__task_clear_error(&worker->task);
    }
}

static sdbs_status remove_from_catalog(dropper *self)
{
    sdbs__task *task = &self->task;

    if (sleep_until(self, self->deletes.settled_at) < 0)
        return task->error.status;
    sdbs__catalog_remove_counter(task, self->own, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    sdbs__catalog_remove_heartbeat(task, self->own, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    sdbs__catalog_remove_throttling(task, self->own, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    sdbs__catalog_remove_layout(task, self->own, SDBS__AWAITED);

    sdbs_status status = sdbs__await(task);
    sdbs__directory_expire(task->loop->client);
    return status == SDBS_OK ? SDBS_DONE : sdbs__await_unless(task, SDBS_ERR_CONDITION);
}

/* SDBS_OK asks for another round. */
static sdbs_status do_round(dropper *self)
{
    static const sdbs__work deletion = {delete_domain, on_deleted};

    if ((!self->keeps_domains && find_domains(self) < 0) ||
        sdbs__lease_await(&self->lease, &self->task, self->table, sdbs__now()) < 0)
        return self->task.error.status;
    if (self->lease.layout->version != self->own->version)
        return SDBS_OK;
    if (self->to_delete.count == 0)
        return remove_from_catalog(self);
    sdbs__parallel(&self->task, self->to_delete.count, &deletion, self, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        self->has_deleted_once = true;
    if (!sdbs__task_failed(&self->task) || sdbs__task_catch(&self->task, SDBS__LEASE_EXPIRED))
        self->task.error = self->refusal;
    return self->task.error.status;
}

/* They go while the layout still names them. Without that, nothing would keep their claims true. */
static sdbs_status drop_indexes(dropper *self)
{
    const sdbs__time start = sdbs__now();

    for (size_t i = 0; i < sdbs__index_count(self->own) && !sdbs__task_failed(&self->task); i++)
        sdbs__index_table_drop(&self->task, self->own, sdbs__index_at(self->own, i),
                               self->timeout_ms);
    self->task.deadline += sdbs__now() - start;
    return self->task.error.status;
}

static sdbs_status publish_and_delete(dropper *self)
{
    sdbs__layout_update(&self->task, self->table, edit_to_drop, self, SDBS__AWAITED);
    if (sdbs__await(&self->task) < 0)
        return self->task.error.status;

    /* Allow for this wait, and for one more: a rival's, or that for a lost delete. */
    sdbs__time wait = sdbs__publish_time(self->own);
    self->task.deadline += 2 * wait;

    sdbs_status status = sleep_until(self, sdbs__now() + wait);
    if (status == SDBS_OK)
        status = drop_indexes(self);
    while (status == SDBS_OK && (status = do_round(self)) == SDBS_OK)
        status = sleep_until(self, sdbs__now() + SDBS__MS(POLL_MS));
    self->task.error.may_have_applied = true; /* if it has failed, the table is half dropped */
    return status;
}

/* An index's table may be dropped by its name only once no table has that index. */
static sdbs_status check_not_in_use(dropper *self)
{
    const sdbs__layout *layout = self->lease.layout;
    const sdbs__index_link *mark = &layout->index_of;
    const sdbs__short_text attribute = sdbs__excerpt(mark->attribute, SDBS_NUL_TERMINATED);
    sdbs__lease owner = {0};

    sdbs__catalog_read_layout(&owner, &self->task, mark->table, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK &&
        sdbs__index_find_by_table(owner.layout, layout->table))
        sdbs__error_set(&self->task.error, SDBS_ERR_INVALID,
                        "table %s holds the index on \"%s\" of table %s; drop that with: sdbshard "
                        "index %s %s --drop",
                        layout->table, attribute.text, mark->table, mark->table, attribute.text);
    sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_TABLE);
    sdbs__lease_release(&owner);
    return self->task.error.status;
}

static sdbs_status drop(dropper *self, const char *name)
{
    sdbs__task *task = &self->task;

    sdbs__catalog_read_layout(&self->lease, task, name, SDBS__AWAITED);
    if (sdbs__await(task) < 0)
        return task->error.status;
    if (self->index && !sdbs__is_table_of_index(self->lease.layout, self->owner, self->index))
        return SDBS_OK;
    if (!self->index && sdbs__layout_is_index(self->lease.layout) && check_not_in_use(self) < 0)
        return task->error.status;
    if (!(self->table = sdbs__table_new(task->loop->client, &self->lease)))
        return SDBS__NO_MEMORY(&task->error);
    self->table->is_dropper = true;

    /* The table may be gone because a rival has finished the drop. */
    sdbs_status status = publish_and_delete(self);
    if (status >= 0 || status == SDBS_ERR_NO_SUCH_TABLE)
        return SDBS_OK;
    if (status == SDBS_ERR_BUSY || self->index)
        return status;
    sdbs__error_reword(&task->error, status,
                       "the drop of table %s did not finish, so drop it again%s: %s", name,
                       self->keeps_domains ? ", keeping its domains" : "", task->error.message);
    return status;
}

static sdbs_status end(dropper *self, sdbs_status status, sdbs_error **err)
{
    sdbs__layout_release(self->own);
    sdbs__lease_release(&self->lease);
    sdbs__buffer_dispose(&self->to_delete.storage);
    sdbs_table_close(self->table);
    return sdbs__blocking_end(&self->task, status, err);
}

sdbs_status sdbs__index_table_drop(sdbs__task *task, const sdbs__layout *owner,
                                   const sdbs__index *index, uint32_t timeout_ms)
{
    dropper self = {.index = index, .owner = owner};
    sdbs_status status = sdbs__blocking_begin(&self.task, task->loop->client, timeout_ms);

    if (status == SDBS_OK && (status = drop(&self, index->link.table)) == SDBS_ERR_NO_SUCH_TABLE)
        status = SDBS_OK;
    if (status < 0)
        task->error = self.task.error;
    return end(&self, status, NULL);
}

static sdbs_status run(sdbs_client *client, const char *name, bool keeps_domains,
                       const sdbs_call_options *options, sdbs_error **err)
{
    dropper self = {.keeps_domains = keeps_domains};
    sdbs_status status = sdbs__table_name_check(name, &self.task.error);

    if (status == SDBS_OK && (status = sdbs__call_begin(&self.task, client, options)) == SDBS_OK) {
        self.timeout_ms = options ? options->timeout_ms : 0;
        status = drop(&self, name);
    }
    return end(&self, status, err);
}

sdbs_status sdbs_table_drop(sdbs_client *client, const char *name, const sdbs_call_options *options,
                            sdbs_error **err)
{
    return run(client, name, false, options, err);
}

sdbs_status sdbs_table_forget(sdbs_client *client, const char *name,
                              const sdbs_call_options *options, sdbs_error **err)
{
    return run(client, name, true, options, err);
}
