#include "table/vacancy.h"

#include "domain/build.h"
#include "engine/parallel.h"

typedef struct vacancy_task {
    sdbs__task task;
    sdbs__request request;
    sdbs_place place;
    sdbs__if_absent if_absent;
    size_t creations;
    bool at_quota;
    sdbs_error quota_error;
} vacancy_task;

static void on_looked(sdbs__task *task);

static vacancy_task *vacancy_of(sdbs__task *task)
{
    return SDBS__OWNER(task, vacancy_task, task);
}

static void finish(vacancy_task *self)
{
    sdbs__request_dispose(&self->request);
    sdbs__task_exit(&self->task);
}

static void look_from(vacancy_task *self, const char *next_token)
{
    sdbs__build_scan(&self->request, "itemName()", self->place.domain, 1, next_token, true);
    sdbs__request_send_to(&self->request, self->place.location, &self->task, on_looked);
}

static void on_created(sdbs__task *task)
{
    vacancy_task *self = vacancy_of(task);

    /* A rival may have used the last of the quota on this very domain, so look once more. */
    self->at_quota = task->error.status == SDBS_ERR_DOMAIN_QUOTA;
    if (self->at_quota)
        self->quota_error = task->error;

    if (sdbs__task_failed(task) && !self->at_quota)
        finish(self);
    else
        look_from(self, NULL);
}

static void create(sdbs__task *task)
{
    vacancy_task *self = vacancy_of(task);

    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }
    self->creations++;
    sdbs__request_begin(&self->request, SDBS__CREATE_DOMAIN, self->place.domain);
    sdbs__request_send_to(&self->request, self->place.location, task, on_created);
}

static void on_absent(vacancy_task *self)
{
    sdbs__task_clear_error(&self->task);
    if (self->at_quota)
        self->task.error = self->quota_error;

    if (self->at_quota || self->if_absent == SDBS__LEAVE_ABSENT)
        finish(self);
    else if (self->creations == 0)
        create(&self->task);
    else /* a new domain can take a while to appear */
        sdbs__task_back_off(&self->task, self->creations, create);
}

static void on_looked(sdbs__task *task)
{
    vacancy_task *self = vacancy_of(task);
    const sdbs_page *page = self->request.reply.page;

    if (task->error.status == SDBS_ERR_NO_SUCH_DOMAIN) {
        on_absent(self);
    } else if (!sdbs__task_failed(task) && sdbs_page_count(page) > 0) {
        sdbs__error_set(&task->error, SDBS_ERR_EXISTS,
                        "domain %s already holds items; move them and delete it, or use another "
                        "table name, or make a new table of such domains with: sdbshard adopt",
                        self->place.domain);
        finish(self);
    } else if (!sdbs__task_failed(task) && sdbs_page_next_token(page)) {
        look_from(self, sdbs_page_next_token(page));
    } else {
        finish(self);
    }
}

void sdbs__vacancy_check(sdbs__task *parent, const sdbs_place *place, sdbs__if_absent if_absent,
                         sdbs__step *next)
{
    vacancy_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->place = *place;
    self->if_absent = if_absent;
    look_from(self, NULL);
}

static void check_one(sdbs__worker *worker, sdbs__step *next)
{
    const sdbs__tag_range *range = worker->data;
    sdbs_place place = sdbs__tag_place(range->layout, range->first + (sdbs__tag)worker->index);

    sdbs__vacancy_check(&worker->task, &place, range->if_absent, next);
}

void sdbs__vacancy_check_range(sdbs__task *parent, sdbs__tag_range *range, sdbs__step *next)
{
    static const sdbs__work work = {check_one};

    sdbs__parallel(parent, range->count, &work, range, next);
}
