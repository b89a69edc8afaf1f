#include "table/claim.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "route/id.h"
#include "route/migration_rules.h"
#include "table/freeze_wait.h"
#include "table/index_tables.h"
#include "table/journal.h"
#include "table/read.h"

typedef struct read_task {
    sdbs__task task;
    sdbs_table *table;
    const sdbs__index *index;
    sdbs_table *claims;
    sdbs_id name;
    sdbs__read read;
    sdbs__claim_record *out;
} read_task;

/* An inspection or a sweep. */
typedef struct judge_task {
    sdbs__task task;
    sdbs_table *table;
    sdbs__claim *claim;
    sdbs__claim_record record;
    sdbs__server_clock clock;
    sdbs_item *wanted;
    sdbs__time asked_at; /* the read of the holder was sent no earlier */
    sdbs__read read;
    sdbs__step *conclude;
    /* Of a sweep. */
    sdbs__claim swept;
    sdbs__claim_standing *out;
    bool dry_run;
} judge_task;

typedef struct write_task {
    sdbs__task task;
    sdbs_table *table;
    sdbs__claim *claim;
    sdbs__time term;
    bool has_lapsed; /* unsent */
    sdbs_table *claims;
    sdbs__router router;
    sdbs__write write;
} write_task;

static void name_as_id(sdbs_id *out, const sdbs__claim_name *name)
{
    sdbs_error cannot_fail;

    sdbs__id_parse(out, SDBS_TABLE_HASHED, name->text, SDBS_NUL_TERMINATED, &cannot_fail);
}

static void on_read(sdbs__task *task)
{
    read_task *self = SDBS__STEP(task, read_task);

    sdbs__task_catch(task, SDBS_ERR_NOT_FOUND);
    if (!sdbs__task_failed(task))
        sdbs__claim_decode(self->out, self->table->opened, self->index, self->read.item,
                           &task->error);
    sdbs_item_free(self->read.item);
    sdbs_table_close(self->claims);
    sdbs__index_explain_failure(task, self->table, self->index, sdbs__task_exit);
}

static void read_claim(sdbs__task *task)
{
    read_task *self = SDBS__STEP(task, read_task);

    if (sdbs__task_failed(task))
        on_read(task);
    else if (sdbs__index_table_take(&self->claims, task, self->table, self->index, read_claim))
        sdbs__read_item(task, self->claims, &self->read, on_read);
}

void sdbs__claim_read(sdbs__claim_record *out, sdbs__task *parent, sdbs_table *table,
                      const sdbs__index *index, const sdbs__claim_name *name, bool consistent,
                      sdbs__step *next)
{
    read_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->index = index;
    self->out = out;
    name_as_id(&self->name, name);
    self->read = (sdbs__read){.id = &self->name, .consistent = consistent};
    read_claim(&self->task);
}

static void route_write(sdbs__task *task);

static void finish_write(write_task *self)
{
    sdbs_error *error = &self->task.error;

    if (error->status == SDBS_ERR_DOMAIN_FULL)
        sdbs__error_reword(error, SDBS_ERR_DOMAIN_FULL,
                           "domain %s of an index is full; split it with: sdbshard maintain %s",
                           self->router.shard.place.domain, self->table->opened->table);
    error->may_have_applied = false; /* a claim that is left over is harmless (U4) */
    sdbs__write_dispose(&self->write);
    sdbs__router_dispose(&self->router);
    sdbs_table_close(self->claims);
    sdbs__index_explain_failure(&self->task, self->table, self->claim->index, sdbs__task_exit);
}

/* One lapse is normal in a queue, and the claim keeps its turn. More show that it needs longer. */
static void on_written(sdbs__task *task)
{
    write_task *self = SDBS__STEP(task, write_task);

    if (!sdbs__router_must_reroute(&self->router, task)) {
        finish_write(self);
        return;
    }
    if (sdbs__cutoff_has_come(&self->write.cutoff)) {
        if (self->has_lapsed)
            self->term = SDBS__MIN(2 * self->term, SDBS__MAX_CLAIM_TERM);
        self->has_lapsed = true;
    }
    route_write(task);
}

/* Whoever else comes to rely on the claim gives it a new token, and so removes the mark (U8). */
static void mark_token(sdbs__claim_token *token, sdbs__claim_mark *mark)
{
    if (*mark->digits)
        memcpy(token->text, mark->digits, sizeof(mark->digits));
    else
        memcpy(mark->digits, token->text, sizeof(mark->digits));
}

/* An insert changes its ID only while no attempt may have applied (R2), so this one can follow. */
static bool is_own(const sdbs__claim *claim)
{
    const sdbs__claim_mark *mark = claim->mark;

    return mark && *mark->digits &&
           memcmp(claim->token.text, mark->digits, sizeof(mark->digits)) == 0;
}

/*
 * The end is rounded up by all that is unknown of the catalog's clock, and is never earlier than it
 * was (U2). A claim that waits to be sent is made anew, so that most of its term is left to use.
 */
static sdbs_status compose(write_task *self, const sdbs__server_clock *clock)
{
    sdbs__claim *claim = self->claim;
    sdbs_error *error = &self->task.error;
    sdbs__time now = sdbs__now();
    sdbs__time last_use = SDBS__MAX(sdbs__task_deadline(&self->task), now);
    sdbs__claim_token token;

    if (sdbs__make_identity(token.text, error) < 0)
        return error->status;
    if (claim->mark && !claim->is_shared)
        mark_token(&token, claim->mark);
    claim->held_until = SDBS__MIN(now + self->term, last_use + 2 * SDBS__TIME_TO_SEND);
    self->write.cutoff = (sdbs__cutoff){claim->held_until, now + (claim->held_until - now) / 3};
    self->write.claimed_version = self->router.lease.layout->version;

    uint64_t end_ms = (uint64_t)((claim->held_until + clock->most_offset) / SDBS__MS(1) + 1);
    sdbs_item_free(self->write.pairs);
    self->write.pairs = sdbs__claim_encode(claim->id, &token, SDBS__MAX(end_ms, claim->end_ms));
    return self->write.pairs ? SDBS_OK : SDBS__NO_MEMORY(error);
}

static void route_write(sdbs__task *task)
{
    write_task *self = SDBS__STEP(task, write_task);
    sdbs__router *router = &self->router;
    sdbs__write *write = &self->write;
    sdbs__server_clock clock;

    if (sdbs__task_failed(task)) {
        finish_write(self);
        return;
    }
    if (!sdbs__index_table_take(&self->claims, task, self->table, self->claim->index, route_write))
        return;
    router->table = self->claims;
    if (!sdbs__router_find(router, task, &write->id, route_write) ||
        !sdbs__catalog_clock(&clock, task, self->table->opened, route_write))
        return;

    if (sdbs__rule_for_write(router->lease.layout, &write->id) == SDBS__WAIT_FOR_SWITCH)
        sdbs__freeze_wait(task, self->claims, route_write);
    else if (write->kind == SDBS__DELETE)
        sdbs__send_journaled(task, router, SDBS__DELETE_ATTRIBUTES, &write, 1, on_written);
    else if (compose(self, &clock) == SDBS_OK)
        sdbs__send_journaled(task, router, SDBS__PUT_ATTRIBUTES, &write, 1, on_written);
    else
        finish_write(self);
}

/* Every change is conditional on the token that was seen. A removal has no use for `term`. */
static void change_claim(sdbs__task *parent, sdbs_table *table, sdbs__claim *claim,
                         sdbs__write_kind kind, sdbs__time term, sdbs__step *next)
{
    write_task *self = sdbs__task_spawn(parent, sizeof(*self), next);
    const char *token = claim->token.text;
    const sdbs_attr condition = {SDBS__TOKEN_FIELD, strlen(SDBS__TOKEN_FIELD),
                                 *token ? token : NULL, strlen(token)};

    if (!self)
        return;
    self->table = table;
    self->claim = claim;
    self->term = term;
    self->write.kind = kind;
    name_as_id(&self->write.id, &claim->name);
    sdbs__router_init(&self->router, NULL);
    if (!(self->write.condition = sdbs__item_new("", 0, &condition, 1)))
        (void)SDBS__NO_MEMORY(&self->task.error);
    route_write(&self->task);
}

void sdbs__claim_write(sdbs__task *parent, sdbs_table *table, sdbs__claim *claim, sdbs__time term,
                       sdbs__step *next)
{
    change_claim(parent, table, claim, SDBS__PUT, term, next);
}

static void finish_judging(judge_task *self)
{
    sdbs_item_free(self->wanted);
    sdbs_item_free(self->read.item);
    sdbs__task_exit(&self->task);
}

/* The clock's estimate is never ahead, so by then the end and the margin have surely passed. */
static sdbs__time stale_from(const judge_task *self)
{
    sdbs__layout *layout = sdbs__lease_peek(self->table);
    sdbs__time margin = SDBS__MS(layout->margin_ms);

    sdbs__layout_release(layout);
    return SDBS__MS(self->record.end_ms) + margin - self->clock.offset;
}

static const sdbs_attr *claimed_pair(const judge_task *self)
{
    return sdbs__find_claimed_pair(self->read.item, self->claim->index, &self->claim->name);
}

/* U3 */
static sdbs__claim_standing standing_of(const judge_task *self)
{
    if (claimed_pair(self))
        return SDBS__CLAIM_IN_USE;
    return self->asked_at > stale_from(self) ? SDBS__CLAIM_STALE : SDBS__CLAIM_LIVE;
}

static void on_holder_read(sdbs__task *task)
{
    judge_task *self = SDBS__STEP(task, judge_task);

    sdbs__task_catch(task, SDBS_ERR_NOT_FOUND);
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TAG);
    if (sdbs__task_failed(task))
        finish_judging(self);
    else
        self->conclude(task);
}

static void read_holder(sdbs__task *task)
{
    judge_task *self = SDBS__STEP(task, judge_task);
    const char *attribute = self->claim->index->link.attribute;

    if (sdbs__task_failed(task)) {
        finish_judging(self);
        return;
    }
    if (!sdbs__catalog_clock(&self->clock, task, self->table->opened, read_holder))
        return;
    self->wanted = sdbs__item_new("", 0, &(sdbs_attr){attribute, strlen(attribute)}, 1);
    self->read =
        (sdbs__read){.id = &self->record.holder, .wanted = self->wanted, .consistent = true};
    self->asked_at = sdbs__now();
    if (self->wanted)
        sdbs__read_item(task, self->table, &self->read, on_holder_read);
    else
        sdbs__task_out_of_memory(task, on_holder_read);
}

static void conclude_inspection(sdbs__task *task)
{
    judge_task *self = SDBS__STEP(task, judge_task);
    sdbs__claim *claim = self->claim;
    const sdbs_id *holder = &self->record.holder;
    const sdbs__short_text id = sdbs__excerpt(holder->text, holder->length);
    const sdbs__short_text name = sdbs__excerpt(claim->index->link.attribute, SDBS_NUL_TERMINATED);
    sdbs__claim_standing standing = standing_of(self);

    claim->is_available = standing == SDBS__CLAIM_STALE;
    claim->available_at = stale_from(self) + 1;
    if (standing == SDBS__CLAIM_IN_USE) {
        const sdbs_attr *pair = claimed_pair(self);

        sdbs__error_set(&task->error, SDBS_ERR_DUPLICATE,
                        "\"%s\" is unique in table %s, and item %s already has the value \"%s\"; "
                        "use another value, or change that item first",
                        name.text, self->table->opened->table, id.text,
                        sdbs__excerpt(pair->value, pair->value_length).text);
        sdbs__error_set_holder(&task->error, holder->text);
    } else if (standing == SDBS__CLAIM_LIVE) {
        sdbs__error_set(&task->error, SDBS__CLAIMED,
                        "a recent write to item %s of table %s has claimed this value of \"%s\", "
                        "and may yet apply",
                        id.text, self->table->opened->table, name.text);
    }
    finish_judging(self);
}

static void on_inspected_claim_read(sdbs__task *task)
{
    judge_task *self = SDBS__STEP(task, judge_task);
    const sdbs__claim_record *record = &self->record;
    sdbs__claim *claim = self->claim;

    claim->token = record->token;
    claim->end_ms = record->end_ms;
    claim->is_shared = !is_own(claim) && strcmp(record->holder.text, claim->id->text) == 0;
    claim->is_available =
        !sdbs__task_failed(task) && (!*record->token.text || claim->is_shared || is_own(claim));
    if (claim->is_available)
        finish_judging(self);
    else
        read_holder(task);
}

void sdbs__claim_inspect(sdbs__task *parent, sdbs_table *table, sdbs__claim *claim,
                         sdbs__step *next)
{
    judge_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->claim = claim;
    self->conclude = conclude_inspection;
    sdbs__claim_read(&self->record, &self->task, table, claim->index, &claim->name, true,
                     on_inspected_claim_read);
}

static void on_removed(sdbs__task *task)
{
    judge_task *self = SDBS__STEP(task, judge_task);

    if (sdbs__task_catch(task, SDBS_ERR_CONDITION))
        *self->out = SDBS__CLAIM_LIVE;
    finish_judging(self);
}

static void conclude_sweep(sdbs__task *task)
{
    judge_task *self = SDBS__STEP(task, judge_task);

    *self->out = standing_of(self);
    self->swept.token = self->record.token;
    if (*self->out == SDBS__CLAIM_STALE && !self->dry_run)
        change_claim(task, self->table, &self->swept, SDBS__DELETE, 0, on_removed);
    else
        finish_judging(self);
}

void sdbs__claim_sweep(sdbs__claim_standing *out, sdbs__task *parent, sdbs_table *table,
                       const sdbs__index *index, const sdbs_item *item, bool dry_run,
                       sdbs__step *next)
{
    judge_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (!self)
        return;
    self->table = table;
    self->claim = &self->swept;
    self->conclude = conclude_sweep;
    self->out = out;
    self->dry_run = dry_run;
    self->swept.index = index;
    snprintf(self->swept.name.text, sizeof(self->swept.name.text), "%s", item->name);
    sdbs__claim_decode(&self->record, table->opened, index, item, &self->task.error);
    read_holder(&self->task);
}
