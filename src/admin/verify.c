/* Checking a table that may be in use. */
#include <inttypes.h>
#include <string.h>

#include "admin/finding.h"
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
    uint32_t timeout_ms;
    sdbs__findings findings;
    sdbs_table_info *info; /* as at the start */
    sdbs__lease lease;
    sdbs__graces graces; /* that have been measured */
    sdbs_id highest;
} verifier;

static sdbs_status read_layout(verifier *self)
{
    sdbs__task_renew(&self->task, self->timeout_ms);
    return sdbs__lease_await(&self->lease, &self->task, self->table, sdbs__now());
}

static void check_item(verifier *self, const sdbs__shard *shard, const sdbs_item *item)
{
    const sdbs__layout *layout = sdbs__status_layout(self->info);
    const char *domain = shard->place.domain;
    sdbs_id id;
    const sdbs__shard *owner = sdbs__shard_of_name(&id, layout, item->name, item->name_length);

    if (!owner) {
        sdbs__findings_add(&self->findings, SDBS_FINDING_MISPLACED, domain,
                           "%s holds \"%s\", which is no ID of this table", domain,
                           sdbs__excerpt(item->name, item->name_length).text);
        return;
    }
    if (id.number > self->highest.number)
        self->highest = id;

    if (!sdbs__shard_equal(owner, shard) && !sdbs__is_old_copy(layout, shard, &id))
        sdbs__findings_add(&self->findings, SDBS_FINDING_MISPLACED, domain,
                           "%s holds \"%s\", which belongs in %s", domain,
                           sdbs__excerpt(id.text, id.length).text, owner->place.domain);
}

/* A split that starts meanwhile only takes items away, so the layout of the start still serves. */
static sdbs_status check_shard(verifier *self, const sdbs__shard *shard)
{
    sdbs__walk walk = {&shard->place, "itemName()"};

    while (sdbs__walk_next(&walk, &self->task, self->timeout_ms) == SDBS_OK) {
        for (size_t i = 0; i < sdbs_page_count(walk.page); i++)
            check_item(self, shard, sdbs_page_item(walk.page, i));
    }
    sdbs__walk_dispose(&walk);
    /* A migration may have emptied and deleted it meanwhile. */
    if (sdbs__task_catch(&self->task, SDBS_ERR_NO_SUCH_DOMAIN) && read_layout(self) == SDBS_OK &&
        sdbs__map_find_domain(&self->lease.layout->map, shard->place.domain))
        sdbs__findings_add(&self->findings, SDBS_FINDING_MISSING, shard->place.domain,
                           "%s is missing, with any items that it held", shard->place.domain);
    return self->task.error.status;
}

/* A grace that has shrunk is no fault, since clients notice that for themselves. */
static sdbs_status check_margin(verifier *self, const sdbs_place *place)
{
    const sdbs__layout *layout = sdbs__status_layout(self->info);
    const char *location = place->location;

    if (sdbs__grace_find(&self->graces, location))
        return SDBS_OK;
    sdbs__task_renew(&self->task, self->timeout_ms);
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
    const sdbs__layout *layout = sdbs__status_layout(self->info);
    const char *catalog = self->table->client->catalog.domain;
    uint64_t counter = 0;

    sdbs__task_renew(&self->task, self->timeout_ms);
    sdbs__counter_read(&counter, &self->task, self->table, SDBS__AWAITED);
    if (sdbs__await(&self->task) == SDBS_OK && self->highest.number >= counter)
        sdbs__findings_add(&self->findings, SDBS_FINDING_COUNTER, catalog,
                           "\"%s\" exists, but the counter is only at %" PRIu64 ", so an insert "
                           "could write over it; raise \"next\" of item " SDBS__COUNTER_PREFIX
                           "%s in domain %s",
                           sdbs__excerpt(self->highest.text, self->highest.length).text, counter,
                           layout->identity, catalog);
    return self->task.error.status;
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
        sdbs__findings_add(&self->findings, SDBS_FINDING_LEFT_OVER, domain,
                           "%s is named like a domain of the table, but is none; %s", domain,
                           holds_items ? "move its items and delete it, or a rotation will fail"
                                       : "it is empty, so delete it");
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
                                                     self->info, self->timeout_ms);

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

        if (self->info->shards[i]->error ||
            (check_shard(self, shard) == SDBS_OK && check_margin(self, &shard->place) == SDBS_OK))
            continue;
        if (!sdbs__is_out_of_reach(task->error.status))
            break;
        sdbs__findings_add_unreachable(&self->findings, &shard->place, &task->error);
        sdbs__task_clear_error(task);
    }
    return task->error.status;
}

static sdbs_status verify(verifier *self)
{
    if (sdbs__status_take(&self->info, &self->task, self->table) == SDBS_OK &&
        check_shards(self) == SDBS_OK &&
        (self->table->opened->ids != SDBS__COUNTER_IDS || check_counter(self) == SDBS_OK) &&
        check_leftovers(self) == SDBS_OK)
        self->task.error = self->findings.first_failure;
    return self->task.error.status;
}

sdbs_status sdbs_table_verify(uint64_t *fault_count, sdbs_table *table,
                              const sdbs_verify_options *options, sdbs_error **err)
{
    verifier self = {.table = table};
    sdbs_verify_options loaded;

    if (!fault_count || !table)
        return sdbs__report_null_argument(err);

    sdbs_status status = sdbs__options_copy(&loaded, sizeof(loaded), options, &self.task.error);
    if (status == SDBS_OK &&
        (status = sdbs__blocking_begin(&self.task, table->client, loaded.timeout_ms)) == SDBS_OK) {
        self.timeout_ms = loaded.timeout_ms;
        self.findings = (sdbs__findings){loaded.on_finding, loaded.data};
        status = verify(&self);
    }
    *fault_count = self.findings.fault_count;
    sdbs_table_info_free(self.info);
    sdbs__lease_release(&self.lease);
    return sdbs__blocking_end(&self.task, status, err);
}
