/*
 * Dropping a table. Domain names are reused by the next table of that name, so a delete must never
 * arrive late: each is fenced by a lease on the dropper's own version of the layout. A second
 * dropper takes over with a new version, and waits out the first one's lease like any other.
 */
#include "admin/admin.h"
#include "domain/options.h"
#include "engine/parallel.h"
#include "migrate/survey.h"
#include "sdbshard/admin.h"
#include "table/vacancy.h"

enum {
    POLL_MS = 200
};

typedef struct drop_state {
    sdbs__admin admin;
    sdbs__layout *own; /* the version that we recorded */
    sdbs__survey doomed;
    sdbs__time settled_at; /* of our uncertain deletes */
} drop_state;

static sdbs_status pause_until(sdbs__admin *admin, sdbs__time until)
{
    sdbs__task_sleep(&admin->task, until, SDBS__AWAITED);
    return sdbs__await(&admin->task);
}

/* SDBS_DONE if the table is gone, whether or not a new one has its name. */
static sdbs_status read_again(drop_state *self)
{
    sdbs_status status = sdbs__admin_read(&self->admin);

    if (status == SDBS_ERR_NO_SUCH_TABLE ||
        (status == SDBS_OK && !sdbs__layout_same_table(self->admin.seen.layout, self->own)))
        return SDBS_DONE;
    return status;
}

static sdbs_status publish_drop(drop_state *self)
{
    sdbs__admin *admin = &self->admin;
    sdbs_status status = sdbs__admin_read(admin);

    while (status == SDBS_OK) {
        sdbs__table_state state = admin->seen.layout->state;
        bool was_stable = state == SDBS__STABLE || state == SDBS__DROPPING;

        status = sdbs__admin_set_state(admin, was_stable ? SDBS__DROPPING : SDBS__ABANDONING);
        sdbs__layout_release(self->own);
        self->own = sdbs__layout_retain(admin->seen.layout);
        if (status != SDBS_ERR_CONDITION)
            break;
        status = read_again(self);
    }
    if (status != SDBS_OK)
        return status;

    /* Allow for this wait, and for one more: a rival's, or that for a lost delete. */
    sdbs__time wait = sdbs__publish_time(self->own);
    admin->task.deadline += 2 * wait;
    return pause_until(admin, sdbs__now() + wait);
}

/*
 * A rotation or grow that was cut short leaves empty domains just past the last tag. Any other
 * domain whose name merely looks like ours, and any that holds a stranger's items, stays.
 */
static sdbs_status find_doomed(drop_state *self)
{
    sdbs__admin *admin = &self->admin;
    sdbs__survey *doomed = &self->doomed;
    sdbs__tag reach = self->own->active.next + SDBS__PARALLEL_WIDTH;
    sdbs_status status = sdbs__survey_take(doomed, &admin->task, self->own);
    size_t listed = doomed->count;

    doomed->count = 0;
    for (size_t i = 0; status == SDBS_OK && i < listed && doomed->domains[i].tag < reach; i++) {
        const sdbs__found_domain found = doomed->domains[i];

        if (found.split_id > self->own->version)
            continue;
        if (self->own->state == SDBS__ABANDONING || found.tag >= self->own->active.next) {
            sdbs__vacancy_check(&admin->task, &found.place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);
            if (sdbs__await(&admin->task) == SDBS_ERR_EXISTS)
                continue;
            status = admin->task.error.status;
            reach = SDBS__MAX(reach, found.tag + 1 + SDBS__PARALLEL_WIDTH);
        }
        doomed->domains[doomed->count++] = found;
    }
    return status;
}

static void start_delete(sdbs__worker *worker, sdbs__step *next)
{
    const drop_state *self = worker->data;
    const sdbs_place *place = &self->doomed.domains[worker->index].place;

    sdbs__request_begin(&worker->request, SDBS__DELETE_DOMAIN, place->domain);
    sdbs__lease_fence(&self->admin.seen, &worker->request);
    sdbs__request_send_to(&worker->request, place->location, &worker->task, next);
}

static void finish_delete(sdbs__worker *worker)
{
    drop_state *self = worker->data;

    if (worker->request.uncertain)
        self->settled_at = sdbs__lease_settled_at(&self->admin.seen);
    if (worker->request.postponed) /* the next round finds it again */
        sdbs__task_clear_error(&worker->task);
}

static sdbs_status remove_entry(drop_state *self)
{
    sdbs__admin *admin = &self->admin;

    if (pause_until(admin, self->settled_at) < 0)
        return admin->task.error.status;
    sdbs__catalog_remove_counter(&admin->call, &admin->task, self->own, SDBS__AWAITED);
    if (sdbs__await(&admin->task) < 0)
        return admin->task.error.status;
    sdbs__catalog_remove_beat(&admin->call, &admin->task, self->own, SDBS__AWAITED);
    if (sdbs__await(&admin->task) < 0)
        return admin->task.error.status;
    sdbs__catalog_remove_layout(&admin->call, &admin->task, self->own, SDBS__AWAITED);
    return sdbs__await(&admin->task) == SDBS_OK ? SDBS_DONE
                                                : sdbs__admin_await(admin, SDBS_ERR_CONDITION);
}

/* SDBS_OK asks for another round. */
static sdbs_status do_round(drop_state *self)
{
    static const sdbs__work deletion = {start_delete, finish_delete};
    sdbs__admin *admin = &self->admin;
    sdbs_status status = find_doomed(self);

    if (status != SDBS_OK || (status = read_again(self)) != SDBS_OK)
        return status;
    if (admin->seen.layout->version != self->own->version)
        return SDBS_OK;
    if (self->doomed.count == 0)
        return remove_entry(self);
    sdbs__parallel(&admin->task, self->doomed.count, &deletion, self, SDBS__AWAITED);
    return sdbs__await(&admin->task);
}

static sdbs_status drop(drop_state *self)
{
    sdbs_error *error = &self->admin.task.error;
    sdbs_status status = publish_drop(self);

    while (status == SDBS_OK && (status = do_round(self)) == SDBS_OK)
        status = pause_until(&self->admin, sdbs__now() + SDBS__MS(POLL_MS));
    if (status < 0 && self->own)
        sdbs__error_reword(error, status,
                           "the drop of table %s did not finish, so drop it again: %s",
                           self->admin.table, error->message);
    return status == SDBS_DONE ? SDBS_OK : status;
}

sdbs_status sdbs_table_drop(sdbs_client *client, const char *name, const sdbs_call_options *options,
                            sdbs_error **err)
{
    sdbs_call_options loaded;
    drop_state self = {0};
    sdbs_status status =
        sdbs__call_options_load(&loaded, options, SDBS__HONOURS_NONE, &self.admin.task.error);

    if (status == SDBS_OK &&
        (status = sdbs__admin_begin(&self.admin, client, name, loaded.timeout_ms)) == SDBS_OK)
        status = drop(&self);
    sdbs__layout_release(self.own);
    sdbs__buffer_dispose(&self.doomed.storage);
    return sdbs__admin_end(&self.admin, status, err);
}
