/*
 * All the claims are inspected before any is written, so a write that is a duplicate or has to wait
 * blocks no value. They are then written in order, so that two writers cannot wait for each other.
 */
#include "table/claims.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "engine/parallel.h"

/* A claim outlives a write that fails, so its term is short unless that has proved too short. */
#define FIRST_TERM SDBS__MS(3000)
#define TERM_PER_CLAIM SDBS__MS(20)
#define FIRST_POLL SDBS__MS(25)
#define MAX_POLL SDBS__MS(1000)

typedef struct claims_task {
    sdbs__task task;
    sdbs_table *table;
    sdbs__if_claimed if_claimed;
    sdbs__time term;
    sdbs__time poll;
    sdbs_error obstacle; /* that the last inspection met, if any */
    sdbs__time available_at;
    uint64_t version;
    sdbs__write *writes[SDBS_MAX_BATCH_ITEMS];
    size_t write_count;
    size_t written;
    size_t count;
    sdbs__claim claims[];
} claims_task;

static void inspect_claims(sdbs__task *task);

/* Counts the claims that the write needs, and lists them unless `out` is NULL. */
static size_t list_claims(sdbs__claim *out, sdbs__write *write, const sdbs__layout *layout)
{
    sdbs__claim_mark *mark = write->kind == SDBS__INSERT ? &write->claim_mark : NULL;
    size_t count = 0;

    if (write->kind == SDBS__DELETE || !write->pairs)
        return 0;
    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        const sdbs__index *index = sdbs__index_at(layout, i);
        const sdbs_attr *pair = NULL;

        for (; sdbs__index_is_kept(index) &&
               (pair = sdbs_item_find(write->pairs, index->link.attribute, pair));
             count++) {
            if (out)
                out[count] = (sdbs__claim){
                    index, sdbs__claim_name_of(pair->value, pair->value_length), &write->id, mark};
        }
    }
    return count;
}

bool sdbs__needs_claims(sdbs__write *const *writes, size_t count, const sdbs__layout *layout)
{
    for (size_t i = 0; sdbs__index_count(layout) > 0 && i < count; i++) {
        sdbs__write *write = writes[i];
        bool has_claims =
            write->claimed_version == layout->version && !sdbs__cutoff_has_come(&write->cutoff);

        if (!has_claims && list_claims(NULL, write, layout) > 0)
            return true;
    }
    return false;
}

/* They are sent together, so the claim that ends first bounds them all. */
static void grant_to_writes(claims_task *self)
{
    sdbs__time end = SDBS__NEVER;

    for (size_t i = 0; i < self->count; i++)
        end = SDBS__MIN(end, self->claims[i].held_until);
    for (size_t i = 0; i < self->write_count; i++) {
        sdbs__write *write = self->writes[i];

        write->cutoff = (sdbs__cutoff){end, end - SDBS__TIME_TO_SEND};
        write->claimed_version = self->version;
        write->claim_term = self->term;
    }
}

static void write_next_claim(claims_task *self);

static void on_claim_written(sdbs__task *task)
{
    claims_task *self = SDBS__STEP(task, claims_task);

    if (sdbs__task_catch(task, SDBS_ERR_CONDITION)) {
        self->claims[self->written].is_available = false;
        inspect_claims(task);
    } else if (sdbs__task_failed(task)) {
        sdbs__task_exit(task);
    } else {
        self->written++;
        write_next_claim(self);
    }
}

static void write_next_claim(claims_task *self)
{
    if (self->written < self->count) {
        sdbs__claim_write(&self->task, self->table, &self->claims[self->written], self->term,
                          on_claim_written);
        return;
    }
    grant_to_writes(self);
    sdbs__task_exit(&self->task);
}

static void give_up(claims_task *self)
{
    sdbs_error *error = &self->task.error;
    sdbs__time wait = SDBS__MAX(self->available_at - sdbs__now(), 0);

    if (error->status == SDBS_ERR_TIMEOUT && self->obstacle.status < 0)
        sdbs__error_set(error, SDBS_ERR_TIMEOUT,
                        "out of time, since %s; try again in %" PRId64 " s, or raise the timeout",
                        self->obstacle.message, wait / SDBS__MS(1000) + 1);
    sdbs__task_exit(&self->task);
}

/* A live claim usually becomes a duplicate within moments, so the first polls are quick. */
static void wait_for_claims(claims_task *self)
{
    sdbs__time pause = (sdbs__time)sdbs__jitter((uint64_t)self->poll / 2, (uint64_t)self->poll);

    self->poll = SDBS__MIN(2 * self->poll, MAX_POLL);
    sdbs__task_sleep(&self->task, SDBS__MIN(sdbs__now() + pause, self->available_at),
                     inspect_claims);
}

static void on_inspected(sdbs__task *task)
{
    claims_task *self = SDBS__STEP(task, claims_task);

    if (sdbs__task_failed(task)) {
        give_up(self);
    } else if (self->obstacle.status == SDBS_OK) {
        write_next_claim(self);
    } else if (self->if_claimed == SDBS__WAIT_IF_CLAIMED) {
        wait_for_claims(self);
    } else {
        task->error = self->obstacle;
        sdbs__task_exit(task);
    }
}

static void start_inspection(sdbs__worker *worker, sdbs__step *next)
{
    claims_task *self = worker->data;
    sdbs__claim *claim = &self->claims[self->written + worker->index];

    if (claim->is_available)
        sdbs__task_continue(&worker->task, next);
    else
        sdbs__claim_inspect(&worker->task, self->table, claim, next);
}

/* A duplicate among the other claims must not wait behind this one. */
static void finish_inspection(sdbs__worker *worker)
{
    claims_task *self = worker->data;
    const sdbs__claim *claim = &self->claims[self->written + worker->index];

    if (worker->task.error.status != SDBS__CLAIMED)
        return;
    self->obstacle = worker->task.error;
    self->available_at = SDBS__MAX(self->available_at, claim->available_at);
    sdbs__task_clear_error(&worker->task);
}

static void inspect_claims(sdbs__task *task)
{
    static const sdbs__work work = {start_inspection, finish_inspection};
    claims_task *self = SDBS__STEP(task, claims_task);

    if (sdbs__task_failed(task)) {
        give_up(self);
        return;
    }
    self->obstacle.status = SDBS_OK;
    self->available_at = 0;
    sdbs__parallel(task, self->count - self->written, &work, self, on_inspected);
}

static claims_task *spawn(sdbs__task *parent, sdbs_table *table, size_t count, sdbs__step *next)
{
    claims_task *self = sdbs__task_spawn(parent, sizeof(*self) + count * sizeof(sdbs__claim), next);

    if (self) {
        self->table = table;
        self->term = FIRST_TERM + (sdbs__time)(count - 1) * TERM_PER_CLAIM;
        self->poll = FIRST_POLL;
    }
    return self;
}

/* The same order under every layout. */
static int compare_claims(const void *first, const void *second)
{
    const sdbs__claim *a = first;
    const sdbs__claim *b = second;
    int order = strcmp(a->index->link.identity, b->index->link.identity);

    return order ? order : strcmp(a->name.text, b->name.text);
}

/* Two items of a batch would wait for each other's claim for ever. */
static sdbs_status check_distinct(claims_task *self)
{
    for (size_t i = 1; i < self->count; i++) {
        const sdbs__claim *claim = &self->claims[i];

        if (compare_claims(claim - 1, claim) != 0)
            continue;

        const sdbs_id *first = SDBS__MIN(claim[-1].id, claim->id);
        const sdbs_id *second = SDBS__MAX(claim[-1].id, claim->id);
        sdbs__error_set(&self->task.error, SDBS_ERR_DUPLICATE,
                        "\"%s\" is unique in table %s, but the batch gives items %s and %s the "
                        "same value; change one of them",
                        sdbs__excerpt(claim->index->link.attribute, SDBS_NUL_TERMINATED).text,
                        self->table->opened->table, sdbs__excerpt(first->text, first->length).text,
                        sdbs__excerpt(second->text, second->length).text);
        sdbs__error_set_holder(&self->task.error, first->text);
        return SDBS_ERR_DUPLICATE;
    }
    return SDBS_OK;
}

static void add_write(claims_task *self, sdbs__write *write, const sdbs__layout *layout)
{
    bool has_lapsed = sdbs__cutoff_has_come(&write->cutoff);
    sdbs__time longer = SDBS__MIN(2 * write->claim_term, SDBS__MAX_CLAIM_TERM);
    size_t count = list_claims(&self->claims[self->count], write, layout);

    if (count == 0)
        return;
    self->term = SDBS__MAX(self->term, has_lapsed ? longer : write->claim_term);
    self->writes[self->write_count++] = write;
    self->count += count;
}

void sdbs__claim_for_writes(sdbs__task *parent, const sdbs__router *router,
                            sdbs__write *const *writes, size_t count, sdbs__if_claimed if_claimed,
                            sdbs__step *next)
{
    const sdbs__layout *layout = router->lease.layout;
    size_t claim_count = 0;

    for (size_t i = 0; i < count; i++)
        claim_count += list_claims(NULL, writes[i], layout);

    claims_task *self = spawn(parent, router->table, claim_count, next);
    if (!self)
        return;
    self->if_claimed = if_claimed;
    self->version = layout->version;
    for (size_t i = 0; i < count; i++)
        add_write(self, writes[i], layout);
    qsort(self->claims, self->count, sizeof(sdbs__claim), compare_claims);

    /* A new item's value is likely to be new too, and a lone claim that fails blocks nothing. */
    bool is_likely_absent =
        self->count == 1 && writes[0]->kind == SDBS__INSERT && writes[0]->claim_term == 0;
    if (check_distinct(self) < 0)
        sdbs__task_exit(&self->task);
    else if (is_likely_absent)
        write_next_claim(self);
    else
        inspect_claims(&self->task);
}

void sdbs__claim_value(sdbs__task *parent, sdbs_table *table, const sdbs__index *index,
                       const sdbs_id *id, const char *value, size_t length, sdbs__step *next)
{
    claims_task *self = spawn(parent, table, 1, next);

    if (!self)
        return;
    self->claims[self->count++] = (sdbs__claim){index, sdbs__claim_name_of(value, length), id};
    inspect_claims(&self->task);
}
