#include "table/journal.h"

#include <stdio.h>
#include <string.h>

#include "base/item.h"
#include "base/log.h"
#include "route/split.h"
#include "table/amend.h"
#include "wire/params.h"

typedef struct journal_task {
    sdbs__task task;
    sdbs__request request;
    sdbs__router *router;
    uint64_t split_id;
    size_t count;
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];
} journal_task;

static void send_notes(sdbs__task *task);

static journal_task *journal_of(sdbs__task *task)
{
    return SDBS__OWNER(task, journal_task, task);
}

static void finish(sdbs__task *task)
{
    sdbs__request_dispose(&journal_of(task)->request);
    sdbs__task_exit(task);
}

bool sdbs__journal_is_needed(const sdbs__write *write, const sdbs__layout *layout)
{
    return sdbs__split_phase_of_item(layout, &write->id) == SDBS_SPLIT_COPYING &&
           (write->noted_split != layout->split.branch.split_id ||
            write->noted_round != layout->split.round);
}

static void renew_lease(sdbs__task *task)
{
    journal_task *self = journal_of(task);

    if (!sdbs__task_failed(task) && !sdbs__router_lease(self->router, task, renew_lease))
        return;

    const sdbs__layout *layout = self->router->lease.layout;
    if (!sdbs__task_failed(task) && sdbs__split_is(layout, self->split_id) &&
        layout->split.phase == SDBS_SPLIT_COPYING)
        send_notes(task);
    else
        finish(task);
}

static void on_answer(sdbs__task *task)
{
    journal_task *self = journal_of(task);
    sdbs_table *table = self->router->table;

    if (sdbs__router_should_retry(self->router, task, &self->request)) {
        renew_lease(task);
        return;
    }
    if (task->error.status == SDBS_ERR_DOMAIN_FULL) {
        sdbs__log(&table->client->logger, SDBS_LOG_INFO, self->request.domain,
                  "the journal %s is full, so its split is aborted", self->request.domain);
        sdbs__amend(task, table, sdbs__edit_to_abort, &self->split_id, finish);
        return;
    }
    for (size_t i = 0; i < self->count && !sdbs__task_failed(task); i++) {
        self->writes[i]->noted_split = self->split_id;
        self->writes[i]->noted_round = self->router->lease.layout->split.round;
    }
    finish(task);
}

/* One note goes as a plain put, so that a client without a bulk writer needs no further right. */
static void send_notes(sdbs__task *task)
{
    journal_task *self = journal_of(task);
    const sdbs__lease *lease = &self->router->lease;
    sdbs__request *request = &self->request;
    sdbs__split_places places;
    char round[16];

    snprintf(round, sizeof(round), "%u", lease->layout->split.round);

    const sdbs_attr pair = {SDBS__JOURNAL_FIELD, strlen(SDBS__JOURNAL_FIELD), round, strlen(round),
                            SDBS_PUT_ADD};
    sdbs_item *note = sdbs__item_new("", 0, &pair, 1);
    if (!note) {
        (void)SDBS__NO_MEMORY(&task->error);
        finish(task);
        return;
    }

    sdbs__split_locate(&places, lease->layout);
    sdbs__request_begin(request,
                        self->count > 1 ? SDBS__BATCH_PUT_ATTRIBUTES : SDBS__PUT_ATTRIBUTES,
                        places.journal.domain);
    for (size_t i = 0; i < self->count; i++) {
        const sdbs_id *id = &self->writes[i]->id;

        if (self->count > 1)
            sdbs__params_batch_item(&request->form, i, id->text, id->length, note);
        else
            sdbs__params_item(&request->form, id->text, id->length, note);
    }
    sdbs_item_free(note);
    sdbs__lease_fence(lease, request);
    sdbs__request_send_to(request, places.journal.location, task, on_answer);
}

void sdbs__journal_note(sdbs__task *parent, sdbs__router *router, sdbs__write *const *writes,
                        size_t count, sdbs__step *next)
{
    journal_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->router = router;
    self->split_id = router->lease.layout->split.branch.split_id;
    self->count = count;
    memcpy(self->writes, writes, count * sizeof(sdbs__write *));
    send_notes(&self->task);
}
