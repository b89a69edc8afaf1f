/* One pass of upkeep. Each change is conditional or harmless to repeat, so passes may overlap. */
#include "admin/index_health.h"
#include "admin/maintainer.h"
#include "admin/sample.h"
#include "admin/status.h"
#include "base/options.h"
#include "client/client.h"
#include "migrate/plan.h"
#include "table/auto_grow.h"
#include "table/empty_domain.h"
#include "table/layout_update.h"
#include "table/list_domains.h"

enum {
    PAIRS_PER_DOMAIN = 1000000000,
    NEARLY_FULL_PERCENT = 90,
    FULL_PERCENT = 97,
    MIN_HALF_PERCENT = 5
};

double sdbs__percent_full(const sdbs_table_info *table, const sdbs_shard_info *shard)
{
    return 100 * SDBS__MAX((double)shard->bytes / (double)table->capacity,
                           (double)shard->pairs / PAIRS_PER_DOMAIN);
}

static bool keeps_going(const sdbs__maintainer *self)
{
    return !self->options.keep_going || self->options.keep_going(self->options.data);
}

static bool on_progress(const sdbs_split_progress *progress, void *data)
{
    const sdbs__maintainer *self = data;

    return (!self->options.on_progress ||
            self->options.on_progress(progress, self->options.data)) &&
           keeps_going(self);
}

/* One step's failure is no reason to leave the others undone. False if the pass must stop. */
static bool may_go_on(sdbs__maintainer *self, sdbs_status status)
{
    sdbs__task *task = &self->migrator.task;

    if (status >= 0 && !keeps_going(self))
        status = SDBS__FAIL(&task->error, SDBS_ERR_CANCELLED, "maintenance was stopped on request");
    if (status < 0 && self->findings.first_failure.status == SDBS_OK)
        self->findings.first_failure = task->error;
    else if (status < 0)
        sdbs__findings_add(&self->findings, SDBS_FINDING_FAILED, "", "%s", task->error.message);
    sdbs__task_clear_error(task);
    return status != SDBS_ERR_CANCELLED && status != SDBS_ERR_NO_SUCH_TABLE;
}

static sdbs_status measure(sdbs__maintainer *self)
{
    sdbs__task *task = &self->migrator.task;

    sdbs__task_renew(task, self->options.timeout_ms);
    if (sdbs__status_take(&self->info, task, self->migrator.table) == SDBS_OK)
        sdbs__findings_add_unmeasured(&self->findings, self->info);
    return task->error.status;
}

static sdbs_status note_busy(sdbs__maintainer *self)
{
    sdbs__task *task = &self->migrator.task;

    sdbs__findings_add(&self->findings, SDBS_FINDING_BUSY,
                       self->migrator.plan ? sdbs__migrator_source(&self->migrator, 0)->place.domain
                                           : "",
                       "another process is splitting, so this pass starts no split");
    sdbs__task_clear_error(task);
    self->may_migrate = false;
    return SDBS_OK;
}

static sdbs_status clear_dead_split(sdbs__maintainer *self)
{
    sdbs__migrator *migrator = &self->migrator;
    sdbs_status status = sdbs__migration_find_dead(migrator);

    if (status != SDBS_OK)
        return status == SDBS_ERR_BUSY ? note_busy(self) : SDBS__MIN(status, SDBS_OK);
    sdbs__findings_add(&self->findings, SDBS_FINDING_CLEAR,
                       sdbs__migrator_source(migrator, 0)->place.domain, "%s the dead %s",
                       migrator->phase == SDBS_SPLIT_SWITCHED ? "finish" : "abort",
                       sdbs__migrator_title(migrator).text);
    return self->options.dry_run ? SDBS_OK : sdbs__migration_clear(migrator);
}

/* A name proves nothing, so only an empty domain that the table could have made is deleted (D1). */
static sdbs_status drop_if_unused(sdbs__maintainer *self, const sdbs__found_domain *found)
{
    sdbs__migrator *migrator = &self->migrator;
    const sdbs_place *place = &found->place;
    bool is_own = sdbs__could_be_own(found, migrator->lease.layout);
    bool has_its_tag = found->label.tag < migrator->lease.layout->active.next;

    sdbs__task_renew(&migrator->task, self->options.timeout_ms);
    sdbs__ensure_empty_domain(&migrator->task, place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);

    sdbs_status status = sdbs__await(&migrator->task);
    if (status == SDBS_OK && is_own) {
        sdbs__findings_add(&self->findings, SDBS_FINDING_DROP, place->domain,
                           "delete %s, which %s left behind", place->domain,
                           found->is_scratch ? "a trial of the quota" : "a split");
        status = self->options.dry_run ? SDBS_OK : sdbs__migrator_drop_if_empty(migrator, place);
    }
    if ((sdbs__task_catch(&migrator->task, SDBS_ERR_EXISTS) && !found->is_scratch) ||
        (status == SDBS_OK && !has_its_tag))
        sdbs__findings_add(
            &self->findings, SDBS_FINDING_LEFT_OVER, place->domain,
            "leave %s, which is named like a split's domain but %s", place->domain,
            status == SDBS_ERR_EXISTS
                ? "holds items; if the catalog was restored or edited, they may be the table's"
                : "has a tag that the table lacks");
    return migrator->task.error.status;
}

/* The layout is read after the listing, so it knows of every split that was listed (S9). */
static sdbs_status drop_leftovers(sdbs__maintainer *self)
{
    sdbs__migrator *migrator = &self->migrator;
    sdbs__domain_list list = {0};
    sdbs_status status = sdbs__findings_list_domains(&list, &self->findings, &migrator->task,
                                                     self->info, self->options.timeout_ms);

    if (status == SDBS_OK)
        status = sdbs__migrator_lease(migrator, sdbs__now());
    for (size_t i = 0; status == SDBS_OK && i < list.count; i++) {
        migrator->delete_was_refused = false;
        if (sdbs__looks_left_over(&list.domains[i], migrator->lease.layout))
            status = drop_if_unused(self, &list.domains[i]);
        if (migrator->delete_was_refused && may_go_on(self, status))
            status = SDBS_OK;
    }
    sdbs__buffer_dispose(&list.storage);
    return status;
}

static bool is_due_to_retire(const sdbs__maintainer *self, const sdbs_shard_info *shard)
{
    return sdbs__status_layout(self->info)->kind == SDBS_TABLE_TAGGED && shard->active &&
           sdbs__percent_full(self->info, shard) > NEARLY_FULL_PERCENT;
}

static sdbs_status retire_tags(sdbs__maintainer *self)
{
    sdbs__task *task = &self->migrator.task;
    const sdbs__shard *last = NULL;

    for (size_t i = 0; i < self->info->shard_count && !sdbs__task_failed(task); i++) {
        const sdbs_shard_info *info = self->info->shards[i];

        if (!is_due_to_retire(self, info) ||
            (last && last->label.tag == sdbs__status_shard(info)->label.tag))
            continue;
        last = sdbs__status_shard(info);
        sdbs__findings_add(&self->findings, SDBS_FINDING_RETIRE, info->domain,
                           "retire tag %s, since %s is %.1f%% full", info->tag, info->domain,
                           sdbs__percent_full(self->info, info));
        if (self->options.dry_run)
            continue;
        sdbs__task_renew(task, self->options.timeout_ms);
        sdbs__layout_update(task, self->migrator.table, sdbs__edit_to_retire,
                            &(sdbs__tag){last->label.tag}, SDBS__AWAITED);
        sdbs__await(task);
    }
    return task->error.status;
}

static sdbs_status create_next_domain(sdbs__maintainer *self)
{
    sdbs__migrator *migrator = &self->migrator;
    sdbs__task *task = &migrator->task;
    sdbs_domain_info ignored;

    if (sdbs__migrator_lease(migrator, 0) < 0)
        return task->error.status;

    const sdbs__layout *layout = migrator->lease.layout;
    if (layout->kind != SDBS_TABLE_TAGGED || layout->active.next == SDBS_MAX_TAGS)
        return SDBS_OK;

    const sdbs_place place = sdbs__tag_place(layout, layout->active.next);
    if (sdbs__status_shows_down(self->info, place.location))
        return SDBS_OK;
    sdbs__domain_metadata(&ignored, task, &place, SDBS__AWAITED);
    if (sdbs__await(task) != SDBS_ERR_NO_SUCH_DOMAIN)
        return task->error.status;
    sdbs__findings_add(&self->findings, SDBS_FINDING_CREATE, place.domain,
                       "create %s, ready for the next rotation", place.domain);
    if (self->options.dry_run)
        return SDBS_OK;
    sdbs__send_change(task, &place, &(sdbs__change){SDBS__CREATE_DOMAIN}, SDBS__AWAITED);
    return sdbs__await(task);
}

sdbs_status sdbs__maintainer_migrate(sdbs__maintainer *self, const sdbs__map *destinations)
{
    sdbs__migrator *migrator = &self->migrator;
    const sdbs__layout *planned = sdbs__status_layout(self->info);
    sdbs_status status = sdbs__migrator_lease(migrator, 0);

    if (status == SDBS_OK) {
        /* An earlier step of this pass has changed the layout, but not these sources. */
        sdbs__layout *basis = sdbs__layout_retain(migrator->lease.layout);

        status = sdbs__sources_are_unchanged(basis, planned, destinations)
                     ? sdbs__migrate(migrator, basis, destinations)
                     : SDBS_ERR_BUSY;
        sdbs__layout_release(basis);
    }
    /* Every migration asks every location, so the next would only wait as long. */
    self->may_migrate = !sdbs__is_outage(status);
    return status == SDBS_ERR_BUSY ? note_busy(self) : status;
}

static sdbs_status split(sdbs__maintainer *self, const sdbs__shard *shard)
{
    sdbs__map destinations = {0};
    sdbs_status status = sdbs__plan_split(&destinations, sdbs__status_layout(self->info), shard,
                                          NULL, &self->migrator.task.error);

    if (status == SDBS_OK)
        status = sdbs__maintainer_migrate(self, &destinations);
    sdbs__map_dispose(&destinations);
    return status;
}

/* Each domain is about halved, so none is split in the same pass. */
static sdbs_status reshard_if_throttled(sdbs__maintainer *self)
{
    const sdbs__layout *layout = sdbs__status_layout(self->info);
    const sdbs_throttling *load = sdbs__status_load(self->info);
    size_t count = sdbs__auto_grow_target(layout, load);
    sdbs__map destinations = {0};

    if (layout->kind == SDBS_TABLE_TAGGED || count == 0 || !self->may_migrate)
        return SDBS_OK;
    sdbs__findings_add(
        &self->findings, SDBS_FINDING_RESHARD, "",
        "reshard from %zu to %zu domains, since %u%% of a writer's writes are throttled",
        load->domain_count, count, load->percent);

    sdbs_status status =
        sdbs__plan_reshard(&destinations, layout, count, NULL, &self->migrator.task.error);
    if (status == SDBS_OK && !self->options.dry_run)
        status = sdbs__maintainer_migrate(self, &destinations);
    if (status == SDBS_OK)
        self->may_migrate = false;
    sdbs__map_dispose(&destinations);
    return status;
}

static sdbs_status merge_if_asked(sdbs__maintainer *self)
{
    bool tagged = sdbs__status_layout(self->info)->kind == SDBS_TABLE_TAGGED;

    if (self->options.merge && !tagged)
        sdbs__findings_add(&self->findings, SDBS_FINDING_DECLINE, "",
                           "table %s is hashed, so it has no retired domains to merge; sdbshard "
                           "reshard gives it fewer",
                           self->info->name);
    return self->options.merge && tagged && self->may_migrate && !self->info->split
               ? sdbs__merge_sparse_domains(self)
               : SDBS_OK;
}

static sdbs_status split_if_even(sdbs__maintainer *self, const sdbs_shard_info *info)
{
    const sdbs__shard *shard = sdbs__status_shard(info);
    sdbs__task *task = &self->migrator.task;
    sdbs__balance balance;

    if (sdbs__sample(&balance, task, sdbs__status_layout(self->info), shard,
                     self->options.timeout_ms) < 0)
        return task->error.status;
    if (100 * balance.smaller_half < MIN_HALF_PERCENT) {
        sdbs__findings_add(
            &self->findings, SDBS_FINDING_DECLINE, info->domain,
            "%s is %.1f%% full, but one half would get only %.1f%% of it: key \"%s\" "
            "has %.0f%% of a sample; delete some of its data, or spread it over more "
            "keys",
            info->domain, sdbs__percent_full(self->info, info), 100 * balance.smaller_half,
            balance.heaviest_key.text, 100 * balance.heaviest_share);
        return SDBS_OK;
    }
    sdbs__findings_add(&self->findings, SDBS_FINDING_SPLIT, info->domain,
                       "split %s, which is %.1f%% full", info->domain,
                       sdbs__percent_full(self->info, info));
    return self->options.dry_run ? SDBS_OK : split(self, shard);
}

static sdbs_status split_domains(sdbs__maintainer *self)
{
    bool tagged = sdbs__status_layout(self->info)->kind == SDBS_TABLE_TAGGED;

    /* Until its split is over, a source still holds the half that has moved. */
    if (self->may_migrate && self->info->split && !self->options.dry_run)
        return note_busy(self);
    for (size_t i = 0; i < self->info->shard_count && self->may_migrate; i++) {
        const sdbs_shard_info *info = self->info->shards[i];

        if (sdbs__percent_full(self->info, info) <= (tagged ? FULL_PERCENT : NEARLY_FULL_PERCENT))
            continue;
        if (tagged && !self->options.split_tags)
            sdbs__findings_add(&self->findings, SDBS_FINDING_DECLINE, info->domain,
                               "%s is %.1f%% full, so its items may not grow; --split-tags would "
                               "split it",
                               info->domain, sdbs__percent_full(self->info, info));
        else if (!may_go_on(self, split_if_even(self, info)))
            return SDBS_ERR_CANCELLED;
    }
    return SDBS_OK;
}

static void maintain_indexes(sdbs__maintainer *self)
{
    const sdbs__layout *layout = sdbs__status_layout(self->info);
    const sdbs__index_visit visit = {
        &self->migrator.task, self->migrator.table,     self->info,
        &self->findings,      self->options.timeout_ms, &self->migrator};

    for (size_t i = 0; i < sdbs__index_count(layout); i++) {
        if (!may_go_on(self,
                       sdbs__maintain_index(&visit, sdbs__index_at(layout, i), &self->options)))
            return;
    }
    may_go_on(self, sdbs__find_left_indexes(&visit, &self->options));
}

static sdbs_status maintain(sdbs__maintainer *self)
{
    sdbs_status status = clear_dead_split(self);

    self->may_migrate = self->may_migrate && status == SDBS_OK;
    if (may_go_on(self, status) && may_go_on(self, measure(self)) && self->info &&
        may_go_on(self, drop_leftovers(self)) && may_go_on(self, retire_tags(self)) &&
        may_go_on(self, reshard_if_throttled(self)) && split_domains(self) == SDBS_OK &&
        may_go_on(self, merge_if_asked(self)) && may_go_on(self, create_next_domain(self)))
        maintain_indexes(self);
    self->migrator.task.error = self->findings.first_failure;
    return self->findings.first_failure.status;
}

sdbs_status sdbs_table_maintain(sdbs_table *table, const sdbs_maintain_options *options,
                                sdbs_error **err)
{
    sdbs__maintainer self = {.may_migrate = true};
    sdbs_error error;

    if (sdbs__options_copy(&self.options, sizeof(self.options), options, &error) < 0)
        return sdbs__report(error.status, &error, err);
    self.findings = (sdbs__findings){self.options.on_finding, self.options.data};

    sdbs_status status =
        sdbs__migrator_begin(&self.migrator, table,
                             SDBS_SPLIT_OPTIONS(.timeout_ms = self.options.timeout_ms,
                                                .on_progress = on_progress, .data = &self));
    if (status == SDBS_OK)
        status = maintain(&self);
    sdbs_table_info_free(self.info);
    return sdbs__migrator_end(&self.migrator, status, err);
}
