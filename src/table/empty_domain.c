#include "table/empty_domain.h"

#include "domain/actions.h"
#include "engine/parallel.h"

enum {
    LOOKS_PER_CREATION = 8
};

typedef struct empty_check {
    sdbs__task task;
    sdbs_page *page;
    sdbs_place place;
    sdbs__if_absent if_absent;
    size_t absences;
    bool was_created;
    bool at_quota;
    sdbs_error quota_error;
} empty_check;

static void on_selected(sdbs__task *task);

static void finish(empty_check *self)
{
    sdbs_page_free(self->page);
    sdbs__task_exit(&self->task);
}

static void select_one_name(empty_check *self, const char *next_token)
{
    sdbs__select_names(&self->page, &self->task, &self->place, 1, next_token, on_selected);
}

static void on_created(sdbs__task *task)
{
    empty_check *self = SDBS__STEP(task, empty_check);

    /* A rival may have used the last of the quota on this very domain, so look once more. */
    self->at_quota = task->error.status == SDBS_ERR_DOMAIN_QUOTA && !self->was_created;
    if (self->at_quota)
        self->quota_error = task->error;
    sdbs__task_catch(task, SDBS_ERR_DOMAIN_QUOTA);
    self->was_created = !self->at_quota;

    if (sdbs__task_failed(task))
        finish(self);
    else
        select_one_name(self, NULL);
}

static void create(empty_check *self)
{
    sdbs__send_change(&self->task, &self->place, &(sdbs__change){SDBS__CREATE_DOMAIN}, on_created);
}

/* It is created again now and then, in case a delete that was under way has taken it. */
static void look_again(sdbs__task *task)
{
    empty_check *self = SDBS__STEP(task, empty_check);

    if (task->error.status == SDBS_ERR_TIMEOUT)
        sdbs__error_set(&task->error, SDBS_ERR_TIMEOUT,
                        "out of time: domain %s was created, but the service still reports it "
                        "missing; try again, or raise the timeout",
                        self->place.domain);
    if (sdbs__task_failed(task))
        finish(self);
    else if (self->if_absent == SDBS__CREATE_ABSENT && self->absences % LOOKS_PER_CREATION == 0)
        create(self);
    else
        select_one_name(self, NULL);
}

static void on_absent(empty_check *self)
{
    sdbs__task_clear_error(&self->task);
    if (self->at_quota)
        self->task.error = self->quota_error;

    if (self->at_quota || self->if_absent == SDBS__LEAVE_ABSENT)
        finish(self);
    else if (self->if_absent == SDBS__CREATE_ABSENT && !self->was_created)
        create(self);
    else
        sdbs__task_back_off(&self->task, ++self->absences, look_again);
}

static void on_selected(sdbs__task *task)
{
    empty_check *self = SDBS__STEP(task, empty_check);
    const sdbs_page *page = self->page;

    if (task->error.status == SDBS_ERR_NO_SUCH_DOMAIN) {
        on_absent(self);
    } else if (!sdbs__task_failed(task) && sdbs_page_count(page) > 0) {
        sdbs__error_set(&task->error, SDBS_ERR_EXISTS,
                        "domain %s already holds items; move them and delete it (see \"sdbshard "
                        "domain --help\"), or use another "
                        "table name, or make a new table of such domains with: sdbshard adopt",
                        self->place.domain);
        finish(self);
    } else if (!sdbs__task_failed(task) && sdbs_page_next_token(page)) {
        select_one_name(self, sdbs_page_next_token(page));
    } else {
        finish(self);
    }
}

void sdbs__ensure_empty_domain(sdbs__task *parent, const sdbs_place *place,
                               sdbs__if_absent if_absent, sdbs__step *next)
{
    empty_check *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->place = *place;
    self->if_absent = if_absent;
    select_one_name(self, NULL);
}

static void check_one(sdbs__worker *worker, sdbs__step *next)
{
    const sdbs__shard_range *range = worker->data;

    sdbs__ensure_empty_domain(&worker->task, sdbs__range_place(range, worker->index),
                              range->if_absent, next);
}

void sdbs__ensure_empty_domains(sdbs__task *parent, sdbs__shard_range *range, sdbs__step *next)
{
    static const sdbs__work work = {check_one};

    sdbs__parallel(parent, range->count, &work, range, next);
}
