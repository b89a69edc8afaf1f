/* Checking a table that may be in use. */
#include <inttypes.h>
#include <string.h>

#include "admin/index_health.h"
#include "admin/repair.h"
#include "admin/status.h"
#include "base/item.h"
#include "base/options.h"
#include "base/text.h"
#include "client/client.h"
#include "domain/walk.h"
#include "engine/parallel.h"
#include "route/migration_rules.h"
#include "route/timing.h"
#include "table/counter.h"
#include "table/empty_domain.h"
#include "table/grace.h"
#include "table/lease.h"
#include "table/list_domains.h"

typedef struct verifier {
    sdbs__task task;
    sdbs_table *table;
    sdbs_verify_options options;
    sdbs__findings findings;
    sdbs_table_info *info;      /* as at the start */
    const sdbs__layout *layout; /* likewise */
    sdbs__lease lease;
    sdbs__graces graces; /* that have been measured */
    sdbs_id highest;
} verifier;

static sdbs_status read_layout(verifier *self)
{
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    return sdbs__lease_await(&self->lease, &self->task, self->table, sdbs__now());
}

static void report_misplaced(verifier *self, const sdbs__shard *holder, const sdbs_id *id,
                             const char *sequel)
{
    const char *domain = holder->place.domain;

    sdbs__findings_add(&self->findings, SDBS_FINDING_MISPLACED, domain,
                       "%s holds \"%s\", which belongs in %s%s", domain,
                       sdbs__excerpt(id->text, id->length).text,
                       sdbs__shard_of(self->layout, id)->place.domain, sequel);
}

static void report_repair(verifier *self, const sdbs__shard *holder, const sdbs_id *id,
                          bool was_copy)
{
    const char *domain = holder->place.domain;
    const char *home = sdbs__shard_of(self->layout, id)->place.domain;
    bool is_dry = self->options.dry_run;

    if (was_copy)
        sdbs__findings_add(&self->findings, SDBS_FINDING_REPAIR, domain,
                           "%s \"%s\" from %s, since %s has the same item",
                           is_dry ? "would delete" : "deleted",
                           sdbs__excerpt(id->text, id->length).text, domain, home);
    else
        sdbs__findings_add(&self->findings, SDBS_FINDING_REPAIR, domain, "%s \"%s\" from %s to %s",
                           is_dry ? "would move" : "moved",
                           sdbs__excerpt(id->text, id->length).text, domain, home);
    self->findings.fault_count += is_dry;
}

/* The check goes on after a failure. An outage ends the repairs, or each would wait it out. */
static void repair_item(verifier *self, const sdbs__shard *holder, const sdbs_id *id)
{
    sdbs_error *error = &self->task.error;
    sdbs__repair_outcome outcome;

    sdbs__task_renew(&self->task, self->options.timeout_ms);
    if (sdbs__repair_item(&outcome, &self->task, self->table, holder, id, self->options.dry_run) ==
        SDBS_OK) {
        if (outcome != SDBS__STRAY_WAS_GONE)
            report_repair(self, holder, id, outcome == SDBS__STRAY_WAS_COPY);
        return;
    }
    if (error->status == SDBS_ERR_NO_MEMORY || error->status == SDBS_ERR_NO_SUCH_TABLE)
        return;
    if (sdbs__is_out_of_reach(error->status)) {
        self->options.repair = false;
        if (self->findings.first_failure.status == SDBS_OK)
            self->findings.first_failure = *error;
    }
    sdbs__error_reword(error, error->status, "; it stays there, since %s", error->message);
    report_misplaced(self, holder, id, error->message);
    sdbs__task_clear_error(&self->task);
}

static void check_item(verifier *self, const sdbs__shard *shard, const sdbs_item *item)
{
    const char *domain = shard->place.domain;
    sdbs_id id;
    const sdbs__shard *owner =
        sdbs__shard_of_name(&id, self->layout, item->name, item->name_length);

    if (!owner) {
        sdbs__findings_add(&self->findings, SDBS_FINDING_MISPLACED, domain,
                           "%s holds \"%s\", which is no ID of this table", domain,
                           sdbs__excerpt(item->name, item->name_length).text);
        return;
    }
    if (id.number > self->highest.number)
        self->highest = id;

    if (sdbs__shard_equal(owner, shard) || sdbs__is_old_copy(self->layout, shard, &id))
        return;
    if (self->options.repair)
        repair_item(self, shard, &id);
    else
        report_misplaced(self, shard, &id, "");
}

typedef void item_check(verifier *self, const sdbs__shard *shard, const sdbs_item *item);

/* A migration that starts meanwhile only takes items away, so the first layout still serves. */
static sdbs_status check_items(verifier *self, const sdbs__shard *shard, item_check *check)
{
    sdbs__task *task = &self->task;
    sdbs__walk walk = {&shard->place, "itemName()"};

    while (!sdbs__task_failed(task) &&
           sdbs__walk_next(&walk, task, self->options.timeout_ms) == SDBS_OK) {
        for (size_t i = 0; i < sdbs_page_count(walk.page) && !sdbs__task_failed(task); i++)
            check(self, shard, sdbs_page_item(walk.page, i));
    }
    sdbs__walk_dispose(&walk);
    /* A migration may have emptied and deleted it meanwhile. */
    if (sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN) && read_layout(self) == SDBS_OK &&
        sdbs__map_find_domain(&self->lease.layout->map, shard->place.domain))
        sdbs__findings_add(&self->findings, SDBS_FINDING_MISSING, shard->place.domain,
                           "%s is missing, with any items that it held", shard->place.domain);
    return task->error.status;
}

/* A grace that has shrunk is no fault, since clients notice that for themselves. */
static sdbs_status check_margin(verifier *self, const sdbs_place *place)
{
    const sdbs__layout *layout = self->layout;
    const char *location = place->location;

    if (sdbs__grace_find(&self->graces, location))
        return SDBS_OK;
    sdbs__task_renew(&self->task, self->options.timeout_ms);
    if (sdbs__measure_location(&self->graces, &self->task, layout, place, layout->margin_ms) ==
        SDBS_ERR_MARGIN) {
        sdbs__findings_add(&self->findings, SDBS_FINDING_MARGIN, place->domain, "%s",
                           self->task.error.message);
        sdbs__grace_set(&self->graces, location, 0);
        sdbs__task_clear_error(&self->task);
    } else if (sdbs__grace_at(&self->graces, location) >
               sdbs__grace_at(&layout->graces, location)) {
        sdbs__findings_add(
            &self->findings, SDBS_FINDING_MARGIN, place->domain,
            "%s takes requests about %" PRIu32 " ms after their Expires, which the "
            "table's margin of %" PRIu32 " ms does not cover; record that grace with: "
            "sdbshard set %s --margin-ms %" PRIu32,
            *location ? location : "the endpoint", sdbs__grace_at(&self->graces, location),
            layout->margin_ms, layout->table, layout->margin_ms);
    }
    return self->task.error.status;
}

static sdbs_status check_counter(verifier *self)
{
    const sdbs__layout *layout = self->layout;
    const char *catalog = self->table->client->catalog.domain;
    uint64_t counter = 0;

    sdbs__task_renew(&self->task, self->options.timeout_ms);
    sdbs__counter_read(&counter, &self->task, self->table, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK && self->highest.number >= counter)
        sdbs__findings_add(&self->findings, SDBS_FINDING_COUNTER, catalog,
                           "\"%s\" exists, but the counter is only at %" PRIu64 ", so an insert "
                           "could write over it; raise \"next\" of item " SDBS__COUNTER_PREFIX
                           "%s in domain %s, with \"sdbshard domain put\" and --force",
                           sdbs__excerpt(self->highest.text, self->highest.length).text, counter,
                           layout->identity, catalog);
    return self->task.error.status;
}

static const char *unused_tag_advice(const sdbs__layout *layout, bool holds_items)
{
    if (layout->kind != SDBS_TABLE_TAGGED)
        return holds_items ? "unless it is another table's, put its items in this one and delete it"
                           : "it is empty, so delete it unless it is another table's";
    return holds_items ? "move its items and delete it, or a rotation will fail"
                       : "it is empty, so delete it, or grow the table into it";
}

/* A name far past the last tag is taken for a foreign one, as it is by a drop. */
static sdbs_status check_unused_tag(verifier *self, const sdbs__found_domain *found)
{
    const char *domain = found->place.domain;
    sdbs__tag next = self->lease.layout->active.next;

    if (found->label.migration > 0 || found->label.tag < next ||
        found->label.tag >= next + SDBS__PARALLEL_WIDTH)
        return SDBS_OK;
    sdbs__ensure_empty_domain(&self->task, &found->place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);

    bool holds_items = sdbs__await(&self->task) == SDBS_ERR_EXISTS;
    if (holds_items)
        sdbs__task_clear_error(&self->task);
    /* A rotation may have taken it into use meanwhile. */
    if (sdbs__task_failed(&self->task) || read_layout(self) < 0)
        return self->task.error.status;

    next = self->lease.layout->active.next;
    if (found->label.tag > next || (found->label.tag == next && holds_items))
        sdbs__findings_add(
            &self->findings, SDBS_FINDING_LEFT_OVER, domain,
            "%s is named like a domain of the table, but is none; %s; see "
            "\"sdbshard domain export\", and \"sdbshard domain delete %s --yes --force\"",
            domain, unused_tag_advice(self->lease.layout, holds_items), domain);
    return SDBS_OK;
}

/* A split may have ended, and deleted it, since the listing. */
static sdbs_status check_still_there(verifier *self, const sdbs__found_domain *found)
{
    const sdbs_place *place = &found->place;
    sdbs_domain_info ignored;

    sdbs__domain_metadata(&ignored, &self->task, place, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK)
        sdbs__findings_add(
            &self->findings, SDBS_FINDING_LEFT_OVER, place->domain,
            "%s is left over from a split%s", place->domain,
            sdbs__could_be_own(found, self->lease.layout)
                ? "; maintain deletes it only if it is empty"
                : " of another table, or of this one before its catalog was restored");
    sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_DOMAIN);
    return self->task.error.status;
}

static sdbs_status check_leftovers(verifier *self)
{
    sdbs__domain_list list = {0};
    sdbs_status status = sdbs__findings_list_domains(&list, &self->findings, &self->task,
                                                     self->info, self->options.timeout_ms);

    if (status == SDBS_OK)
        status = read_layout(self);
    for (size_t i = 0; status == SDBS_OK && i < list.count; i++) {
        const sdbs__found_domain *found = &list.domains[i];

        if (sdbs__is_left_by_split(found, self->lease.layout))
            status = check_still_there(self, found);
        else
            status = check_unused_tag(self, found);
    }
    sdbs__buffer_dispose(&list.storage);
    return status;
}

/* The status has asked all the domains at once, so those that are down share one deadline. */
static sdbs_status check_shards(verifier *self)
{
    sdbs__task *task = &self->task;

    sdbs__findings_add_unmeasured(&self->findings, self->info);
    for (size_t i = 0; i < self->info->shard_count; i++) {
        const sdbs__shard *shard = sdbs__status_shard(self->info->shards[i]);

        if (self->info->shards[i]->error || (check_items(self, shard, check_item) == SDBS_OK &&
                                             check_margin(self, &shard->place) == SDBS_OK))
            continue;
        if (!sdbs__is_out_of_reach(task->error.status))
            break;
        sdbs__findings_add_unreachable(&self->findings, &shard->place, &task->error);
        sdbs__task_clear_error(task);
    }
    return task->error.status;
}

static void check_restored(verifier *self)
{
    if (*self->layout->restoring)
        sdbs__findings_add(
            &self->findings, SDBS_FINDING_RESTORING, self->table->client->catalog.domain,
            "table %s is only partly restored; unless that restore is running, finish "
            "it with: sdbshard restore %s FILE --resume",
            self->layout->table, self->layout->table);
}

static sdbs_status check_indexes(verifier *self)
{
    const sdbs__index_visit visit = {&self->task, self->table, self->info, &self->findings,
                                     self->options.timeout_ms};

    for (size_t i = 0; i < sdbs__index_count(self->layout); i++) {
        if (sdbs__verify_index(&visit, sdbs__index_at(self->layout, i), &self->options) < 0)
            return self->task.error.status;
    }
    return sdbs__find_left_indexes(&visit, NULL);
}

static sdbs_status verify(verifier *self)
{
    if (sdbs__status_take(&self->info, &self->task, self->table) < 0)
        return self->task.error.status;
    self->layout = sdbs__status_layout(self->info);
    check_restored(self);
    if (check_shards(self) == SDBS_OK &&
        (self->table->opened->ids != SDBS__COUNTER_IDS || check_counter(self) == SDBS_OK) &&
        check_leftovers(self) == SDBS_OK)
        check_indexes(self);
    return self->task.error.status;
}

/* These are the rows that a query drops (C4). */
static void check_if_hidden(verifier *self, const sdbs__shard *shard, const sdbs_item *item)
{
    if (!sdbs__shard_shows(self->layout, shard, item))
        check_item(self, shard, item);
}

static sdbs_status find_hidden(verifier *self)
{
    sdbs__lease start = {0};
    sdbs_status status = sdbs__lease_await(&start, &self->task, self->table, sdbs__now());

    self->layout = start.layout;
    for (size_t i = 0; status == SDBS_OK && i < sdbs__shard_count(start.layout); i++) {
        if (sdbs__shard_at(start.layout, i)->was_split)
            status = check_items(self, sdbs__shard_at(start.layout, i), check_if_hidden);
    }
    sdbs__lease_release(&start);
    return status;
}

static sdbs_status run(uint64_t *fault_count, sdbs_status (*check)(verifier *self),
                       sdbs_table *table, const sdbs_verify_options *options, sdbs_error **err)
{
    verifier self = {.table = table};

    if (!fault_count || !table)
        return sdbs__report_null_argument(err);

    sdbs_status status =
        sdbs__options_copy(&self.options, sizeof(self.options), options, &self.task.error);
    self.findings = (sdbs__findings){self.options.on_finding, self.options.data};
    if (status == SDBS_OK &&
        (status = sdbs__blocking_begin(&self.task, table->client, self.options.timeout_ms)) ==
            SDBS_OK &&
        (status = check(&self)) == SDBS_OK) {
        self.task.error = self.findings.first_failure;
        status = self.task.error.status;
    }
    *fault_count = self.findings.fault_count;
    sdbs_table_info_free(self.info);
    sdbs__lease_release(&self.lease);
    return sdbs__blocking_end(&self.task, status, err);
}

sdbs_status sdbs_table_verify(uint64_t *fault_count, sdbs_table *table,
                              const sdbs_verify_options *options, sdbs_error **err)
{
    return run(fault_count, verify, table, options, err);
}

sdbs_status sdbs_table_find_hidden(uint64_t *fault_count, sdbs_table *table,
                                   const sdbs_verify_options *options, sdbs_error **err)
{
    return run(fault_count ? fault_count : &(uint64_t){0}, find_hidden, table, options, err);
}
