/* The guard that keeps a call with `outside_tables` away from tables and their domains (W1, W5). */
#include "table/plain_op.h"

#include <stdlib.h>

#include "base/text.h"
#include "domain/domain_op.h"
#include "table/directory_lease.h"
#include "table/lease.h"

/* An answer that must wait for a word from the catalog. */
typedef struct review_task {
    sdbs__task task;
    sdbs__passage *passage;
    sdbs_error answer;
    sdbs__time not_before;
} review_task;

/* Gives the term for which the domain is known to be plain. If it is not, `retry` finds why. */
static bool take_term(sdbs__term *out, sdbs__task *task, const char *domain, sdbs__time not_before,
                      sdbs__step *retry)
{
    sdbs__directory_lease lease;

    if (!sdbs__directory_take(&lease, task, not_before, retry))
        return false;

    bool is_plain = sdbs__directory_check(lease.directory, domain, &task->error) == SDBS_OK;
    *out = sdbs__directory_term(&lease);
    sdbs__directory_release(lease.directory);
    if (!is_plain)
        sdbs__task_continue(task, retry);
    return is_plain;
}

static bool renew_fence(sdbs__fence *fence, sdbs__task *task, const sdbs_place *place,
                        sdbs__step *retry);

static bool set_fence(sdbs__fence *fence, sdbs__task *task, sdbs__term term, sdbs__step *retry)
{
    uint32_t grace_ms = 0;

    if (!sdbs__directory_grace(&grace_ms, task, sdbs__fence_shows_less_grace(fence), retry))
        return false;
    *fence = sdbs__term_fence(term, grace_ms);
    fence->renew = renew_fence;
    return true;
}

static bool renew_fence(sdbs__fence *fence, sdbs__task *task, const sdbs_place *place,
                        sdbs__step *retry)
{
    sdbs__term term;

    return take_term(&term, task, place->domain, 0, retry) && set_fence(fence, task, term, retry);
}

/* A name that is too short for a domain may yet be that of a table which has just been made. */
static void refuse_name(const sdbs__passage *passage, sdbs__task *task, const sdbs_error *flaw,
                        sdbs__step *retry)
{
    sdbs__term term;

    if (take_term(&term, task, passage->place.domain, passage->began_at, retry)) {
        task->error = *flaw;
        sdbs__task_continue(task, retry);
    }
}

static bool admit(sdbs__passage *passage, sdbs__task *task, sdbs__step *retry)
{
    const char *domain = passage->place.domain;
    /* These are rare, and a mistake would cost a whole domain. */
    bool needs_look =
        passage->action == SDBS__CREATE_DOMAIN || passage->action == SDBS__DELETE_DOMAIN;
    sdbs__term term;
    sdbs_error flaw;

    if (passage->action == SDBS__LIST_DOMAINS)
        return true;
    if (!take_term(&term, task, domain, needs_look ? passage->began_at : 0, retry))
        return false;
    if (sdbs__domain_name_check(domain, &flaw) < 0) {
        refuse_name(passage, task, &flaw, retry);
        return false;
    }
    passage->good_until = sdbs__term_time_left(term, 0);
    return !sdbs__action_writes(passage->action) || set_fence(&passage->fence, task, term, retry);
}

static void keep_plain_names(sdbs_names *names, const sdbs__directory *directory)
{
    char **array = (char **)(void *)names->names.data;
    size_t kept = 0;
    sdbs_error ignored;

    for (size_t i = 0; i < sdbs_names_count(names); i++) {
        if (sdbs__directory_check(directory, array[i], &ignored) == SDBS_OK)
            array[kept++] = array[i];
        else
            free(array[i]);
    }
    names->names.length = kept * sizeof(*array);
}

static void consult_directory(sdbs__task *task)
{
    review_task *self = SDBS__STEP(task, review_task);
    const sdbs__passage *passage = self->passage;
    sdbs__directory_lease lease;

    if (!sdbs__task_failed(task)) {
        if (!sdbs__directory_take(&lease, task, self->not_before, consult_directory))
            return;
        if (passage->action == SDBS__LIST_DOMAINS)
            keep_plain_names(*passage->names, lease.directory);
        else if (sdbs__directory_check(lease.directory, passage->place.domain, &task->error) ==
                 SDBS_OK)
            task->error = self->answer;
        sdbs__directory_release(lease.directory);
    }
    sdbs__task_exit(task);
}

static bool accept_answer(sdbs__passage *passage, sdbs__task *task, sdbs__step *next)
{
    bool succeeded = !sdbs__task_failed(task);
    /* Either could be wrong about a table that was made just before the call. */
    bool needs_look = task->error.status == SDBS_ERR_NO_SUCH_DOMAIN ||
                      (succeeded && passage->action == SDBS__LIST_DOMAINS);
    /* The items may have moved by the time that it was read (C3). A write has its fence. */
    bool is_late =
        succeeded && !sdbs__action_writes(passage->action) && sdbs__now() >= passage->good_until;

    if (!needs_look && !is_late)
        return true;

    const sdbs_error answer = task->error;
    review_task *self = sdbs__task_spawn(task, sizeof(*self), next);
    if (self) {
        self->passage = passage;
        self->answer = answer;
        self->not_before = needs_look ? passage->began_at : 0;
        sdbs__task_continue(&self->task, consult_directory);
    }
    return false;
}

sdbs_status sdbs__plain_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                               sdbs_error *error)
{
    static const sdbs__guard guard = {admit, accept_answer};

    return sdbs__domain_submit(loop, op, &guard, completion, error);
}
