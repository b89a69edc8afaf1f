#include "table/journal.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "route/migration_rules.h"
#include "table/auto_grow.h"
#include "table/layout_update.h"

typedef struct journal_task {
    sdbs__task task;
    sdbs__router *router;
    sdbs__action action;
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];
    size_t count;
    sdbs__uncertainty uncertainty; /* of the writes; a lost note is harmless */
    sdbs__attempts attempts;
} journal_task;

static bool needs_note(const sdbs__write *write, const sdbs__layout *layout)
{
    sdbs__write_rule rule = sdbs__rule_for_write(layout, &write->id);

    assert(rule != SDBS__WAIT_FOR_SWITCH);
    return rule == SDBS__JOURNAL_FIRST && (write->noted_migration != layout->migration.id ||
                                           write->noted_round != layout->migration.round);
}

static void on_written(sdbs__task *task)
{
    journal_task *self = SDBS__STEP(task, journal_task);

    self->router->write_has_send_slot = task->error.status == SDBS__LEASE_EXPIRED;
    for (size_t i = 0; i < self->count; i++)
        sdbs__uncertainty_add(&self->writes[i]->uncertainty, self->uncertainty);
    sdbs__auto_grow_after_write(self->router, task, self->writes[0], &self->attempts);
    sdbs__task_exit(task);
}

/* The earliest of the writes' (U2). One that is left from an index since dropped does not count. */
static sdbs__cutoff cutoff_of(const journal_task *self)
{
    sdbs__cutoff earliest = {0};

    for (size_t i = 0; i < self->count; i++) {
        const sdbs__write *write = self->writes[i];

        if (write->claimed_version == self->router->lease.layout->version &&
            (!earliest.expires_at || write->cutoff.expires_at < earliest.expires_at))
            earliest = write->cutoff;
    }
    return earliest;
}

static void send_writes(journal_task *self)
{
    const sdbs__router *router = self->router;
    const sdbs_item *condition = self->writes[0]->condition;
    sdbs__item_change items[SDBS_MAX_BATCH_ITEMS];

    for (size_t i = 0; i < self->count; i++) {
        const sdbs__write *write = self->writes[i];

        assert(!needs_note(write, router->lease.layout));
        items[i] = (sdbs__item_change){write->id.text, write->id.length, write->pairs};
    }
    sdbs__auto_grow_before_write(router);
    sdbs__send_fenced(
        &self->task, router->table, &router->lease, &router->shard.place,
        (sdbs__change){self->action, items, self->count, &self->uncertainty,
                       condition ? condition->attrs : NULL, .fence.cutoff = cutoff_of(self),
                       .resend = self->writes[0]->resend, .may_leave = router->may_leave,
                       .has_send_slot = router->write_has_send_slot, .attempts = &self->attempts},
        on_written);
}

static void on_split_aborted(sdbs__task *task)
{
    (void)SDBS__STEP(task, journal_task);
    if (!sdbs__task_failed(task))
        sdbs__error_set(&task->error, SDBS__LEASE_EXPIRED, "the table's layout has changed");
    sdbs__task_exit(task);
}

static void on_noted(sdbs__task *task)
{
    journal_task *self = SDBS__STEP(task, journal_task);
    sdbs__layout *layout = self->router->lease.layout;

    self->router->note_has_send_slot = task->error.status == SDBS__LEASE_EXPIRED;
    if (sdbs__task_catch(task, SDBS_ERR_DOMAIN_FULL)) {
        const sdbs_place journal = sdbs__journal_of(layout, &self->router->shard);

        sdbs__log(&task->loop->logger, SDBS_LOG_INFO, journal.domain,
                  "the journal %s is full, so its split is aborted", journal.domain);
        sdbs__layout_update(task, self->router->table, sdbs__edit_to_abort, &layout->migration.id,
                            on_split_aborted);
    } else if (sdbs__task_failed(task)) {
        sdbs__task_exit(task);
    } else {
        for (size_t i = 0; i < self->count; i++) {
            if (!needs_note(self->writes[i], layout))
                continue;
            self->writes[i]->noted_migration = layout->migration.id;
            self->writes[i]->noted_round = layout->migration.round;
        }
        send_writes(self);
    }
}

/* One note goes as a plain put, so that a client without a bulk writer needs no further right. */
static void send_notes(journal_task *self, sdbs__item_change *notes, size_t count)
{
    const sdbs__router *router = self->router;
    const sdbs__layout *layout = router->lease.layout;
    sdbs__action action = count > 1 ? SDBS__BATCH_PUT_ATTRIBUTES : SDBS__PUT_ATTRIBUTES;
    const sdbs_place journal = sdbs__journal_of(layout, &router->shard);
    char round[16];

    snprintf(round, sizeof(round), "%u", layout->migration.round);

    const sdbs_attr pair = {SDBS__JOURNAL_FIELD, strlen(SDBS__JOURNAL_FIELD), round, strlen(round),
                            SDBS_PUT_ADD};
    sdbs_item *pairs = sdbs__item_new("", 0, &pair, 1);
    if (!pairs) {
        sdbs__task_out_of_memory(&self->task, on_noted);
        return;
    }
    for (size_t i = 0; i < count; i++)
        notes[i].pairs = pairs;
    sdbs__send_fenced(
        &self->task, router->table, &router->lease, &journal,
        (sdbs__change){action, notes, count, .has_send_slot = router->note_has_send_slot},
        on_noted);
    sdbs_item_free(pairs);
}

void sdbs__send_journaled(sdbs__task *parent, sdbs__router *router, sdbs__action action,
                          sdbs__write *const *writes, size_t count, sdbs__step *next)
{
    journal_task *self = sdbs__task_spawn(parent, sizeof(*self), next);
    sdbs__item_change notes[SDBS_MAX_BATCH_ITEMS];
    size_t note_count = 0;

    assert(count > 0 && count <= SDBS_MAX_BATCH_ITEMS);
    if (!self)
        return;
    self->router = router;
    self->action = action;
    self->count = count;
    memcpy(self->writes, writes, count * sizeof(sdbs__write *));
    for (size_t i = 0; i < count; i++) {
        if (needs_note(writes[i], router->lease.layout))
            notes[note_count++] = (sdbs__item_change){writes[i]->id.text, writes[i]->id.length};
    }
    if (note_count > 0)
        send_notes(self, notes, note_count);
    else
        send_writes(self);
}
