#include "check/scratch.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"

sdbs_status sdbs__scratch_name(sdbs__checker *self)
{
    const char *table = sdbs__first_set(self->options.table, "sdbshard");
    const char *location = self->options.location ? self->options.location : "";
    sdbs_error *error = &self->task.error;
    uint64_t random = 0;

    if (sdbs__table_name_check(table, error) < 0 ||
        (*location && sdbs__location_name_check(location, error) < 0))
        return error->status;
    if (!sdbs__random(&random, sizeof(random)))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "this system has no source of random numbers");
    snprintf(self->scratch.domain, sizeof(self->scratch.domain), "%s_check-%016" PRIx64, table,
             random);
    snprintf(self->scratch.location, sizeof(self->scratch.location), "%s", location);
    return SDBS_OK;
}

sdbs_status sdbs__scratch_check_absent(sdbs__checker *self)
{
    sdbs_page *page = NULL;

    sdbs__select_names(&page, &self->task, &self->scratch, 1, NULL, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        sdbs__error_set(&self->task.error, SDBS_ERR_EXISTS,
                        "the endpoint answers for domain %s, which this check did not make and "
                        "leaves alone; if that happens again, it does not report absent domains",
                        self->scratch.domain);
    sdbs_page_free(page);
    sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_DOMAIN);
    return self->task.error.status;
}

static sdbs_status change_domain(sdbs__checker *self, sdbs__action action, sdbs__uncertainty *lost)
{
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__send_change(&self->task, &self->scratch, &(sdbs__change){action, .uncertainty = lost},
                      SDBS__AWAITED);
    return sdbs__await(&self->task);
}

static sdbs_status delete_domain(sdbs__checker *self, sdbs__uncertainty *lost)
{
    change_domain(self, SDBS__DELETE_DOMAIN, lost);
    sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_DOMAIN);
    return self->task.error.status;
}

sdbs_status sdbs__scratch_try_deleting(sdbs__checker *self)
{
    sdbs__uncertainty lost = {0};

    if (delete_domain(self, &lost) < 0)
        return self->task.error.status;
    self->may_delete = true;
    /* A lost attempt could still apply in the middle of the check. */
    return lost.may_have_applied ? sdbs__scratch_name(self) : SDBS_OK;
}

sdbs_status sdbs__scratch_create(sdbs__checker *self)
{
    sdbs__task *task = &self->task;
    sdbs__uncertainty lost = {0};

    if (!self->may_delete)
        return sdbs__checker_skip(self, "no domain was made, since it could not be deleted again");

    sdbs_status status = change_domain(self, SDBS__CREATE_DOMAIN, &lost);
    self->may_exist = self->may_exist || status == SDBS_OK || lost.may_have_applied;
    if (status < 0 && lost.may_have_applied)
        sdbs__error_reword(&task->error, status,
                           "domain %s may yet appear, and is then yours to "
                           "delete: %s",
                           self->scratch.domain, task->error.message);
    if (status < 0)
        return status;

    if (lost.may_have_applied)
        self->consequence = "an attempt got no answer; if it applies after the check has ended, "
                            "the scratch domain is yours to delete";
    if (!self->exists) {
        self->exists = true;
        sdbs__task_renew(task, self->options.timeout_ms);
        self->appears_by = sdbs__task_deadline(task);
        snprintf(self->detail, sizeof(self->detail), "made %s", self->scratch.domain);
    }
    return SDBS_OK;
}

sdbs_status sdbs__scratch_delete(sdbs__checker *self)
{
    sdbs_error *error = &self->task.error;

    if (!self->may_exist || delete_domain(self, NULL) == SDBS_OK)
        return SDBS_OK;
    sdbs__error_reword(error, error->status,
                       "the scratch domain %s may be left, and is yours to delete: %s",
                       self->scratch.domain, error->message);
    return error->status;
}
