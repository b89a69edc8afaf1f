#include "admin/index_health.h"

#include <string.h>

#include "admin/index_table.h"
#include "admin/status.h"
#include "base/item.h"
#include "base/text.h"
#include "migrate/migrator.h"
#include "route/claim.h"
#include "table/empty_domain.h"
#include "table/lease.h"

sdbs_status sdbs__take_error(sdbs__task *task, sdbs_error *error)
{
    if (error)
        task->error = *error;
    sdbs_error_free(error);
    return task->error.status;
}

void sdbs__report_unready_index(const sdbs__index_visit *visit, const sdbs__index *index)
{
    const sdbs__short_text name = sdbs__excerpt(index->link.attribute, SDBS_NUL_TERMINATED);

    sdbs__findings_add(visit->findings, SDBS_FINDING_BUILDING, visit->table->client->catalog.domain,
                       "the index on \"%s\" is %s; unless that is running, finish it with: "
                       "sdbshard index %s %s%s",
                       name.text, sdbs__index_state_name(index->state), visit->info->name,
                       name.text, index->state == SDBS__INDEX_DROPPING ? " --drop" : "");
}

static sdbs_status read_layout(sdbs__lease *out, const sdbs__index_visit *visit)
{
    sdbs__task_renew(visit->task, visit->timeout_ms);
    return sdbs__lease_await(out, visit->task, visit->table, sdbs__now());
}

sdbs_status sdbs__index_is_still_kept(bool *out, const sdbs__index_visit *visit,
                                      const sdbs__index *index)
{
    sdbs__lease lease = {0};
    sdbs_status status = read_layout(&lease, visit);
    const sdbs__index *same = status < 0 ? NULL : sdbs__index_find_same(lease.layout, index);

    *out = same && sdbs__index_is_kept(same);
    sdbs__lease_release(&lease);
    return status;
}

typedef struct search {
    const sdbs__index_visit *visit;
    const sdbs_maintain_options *options;
    sdbs__map domains; /* that are named like those of its indexes, with no leaves */
    sdbs__lease lease; /* read after the listing, so it knows of every index that was listed */
} search;

static void consider(const sdbs_place *place, void *data)
{
    search *self = data;

    if (sdbs__is_index_table_name(sdbs__maker_of(place->domain).text, self->visit->info->name))
        sdbs__map_add_shard(&self->domains, &(sdbs__shard){*place});
}

/* The search for other left-over domains has reported any location that is out of reach. */
static sdbs_status list_domains(search *self)
{
    const sdbs__index_visit *visit = self->visit;
    const char *location;

    for (size_t i = 0; (location = sdbs__table_location(sdbs__status_layout(visit->info), i));
         i++) {
        sdbs__task_renew(visit->task, visit->timeout_ms);
        if (!sdbs__status_shows_down(visit->info, location) &&
            sdbs__visit_domains(visit->task, location, consider, self) < 0 &&
            !sdbs__is_out_of_reach(visit->task->error.status))
            return visit->task->error.status;
        sdbs__task_clear_error(visit->task);
    }
    return self->domains.shards.failed ? SDBS__NO_MEMORY(&visit->task->error) : SDBS_OK;
}

/* Only a builder that a drop overtook, and that was then killed, leaves an empty one. */
static sdbs_status handle_left_table(search *self, const sdbs__layout *left, const char *domain)
{
    const sdbs__index_visit *visit = self->visit;
    sdbs__shard_range all = {left, 0, sdbs__shard_count(left), SDBS__LEAVE_ABSENT};
    sdbs_error *error = NULL;

    sdbs__ensure_empty_domains(visit->task, &all, SDBS__AWAITED);

    bool is_empty = sdbs__await(visit->task) == SDBS_OK;
    if (!is_empty && !sdbs__task_catch(visit->task, SDBS_ERR_EXISTS))
        return visit->task->error.status;
    if (!is_empty || !self->options) {
        sdbs__findings_add(visit->findings, SDBS_FINDING_LEFT_OVER, domain,
                           "%s is of an index on \"%s\" that table %s does not have; delete it "
                           "with: sdbshard drop %s --yes",
                           domain,
                           sdbs__excerpt(left->index_of.attribute, SDBS_NUL_TERMINATED).text,
                           visit->info->name, left->table);
        return SDBS_OK;
    }
    sdbs__findings_add(visit->findings, SDBS_FINDING_DROP, domain,
                       "delete %s, which the making of an index left behind", domain);
    if (!self->options->dry_run)
        sdbs_table_drop(visit->table->client, left->table,
                        SDBS_CALL_OPTIONS(.timeout_ms = visit->timeout_ms), &error);
    return sdbs__take_error(visit->task, error);
}

/* A drop may have deleted it since the listing. */
static sdbs_status report_if_there(const sdbs__index_visit *visit, const sdbs_place *place)
{
    sdbs_domain_info ignored;

    sdbs__domain_metadata(&ignored, visit->task, place, SDBS__AWAITED);
    if (sdbs__await(visit->task) == SDBS_OK)
        sdbs__findings_add(
            visit->findings, SDBS_FINDING_LEFT_OVER, place->domain,
            "%s is named like a domain of an index, but no layout has it; unless "
            "it is another's, delete it with: sdbshard domain delete %s --yes --force",
            place->domain, place->domain);
    sdbs__task_catch(visit->task, SDBS_ERR_NO_SUCH_DOMAIN);
    return visit->task->error.status;
}

/* An index is named after the version that adds it, so a later one may yet take a higher name. */
static bool is_of_a_past_index(const search *self, const char *table)
{
    uint64_t version;

    return sdbs__parse_u64(&version, strrchr(table, '-') + 1, SDBS_NUL_TERMINATED) &&
           version <= self->lease.layout->version;
}

/* A builder or a migration that the index's drop overtook may have made it afterwards. */
static sdbs_status handle_left_domain(search *self, const sdbs_place *place, const char *table)
{
    const sdbs__index_visit *visit = self->visit;

    if (!self->options || !is_of_a_past_index(self, table))
        return report_if_there(visit, place);
    sdbs__ensure_empty_domain(visit->task, place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);
    if (sdbs__await(visit->task) < 0)
        return sdbs__task_catch(visit->task, SDBS_ERR_EXISTS) ? report_if_there(visit, place)
                                                              : visit->task->error.status;
    sdbs__findings_add(visit->findings, SDBS_FINDING_DROP, place->domain,
                       "delete %s, which a dropped index left behind", place->domain);
    return self->options->dry_run ? SDBS_OK : sdbs__migrator_drop_if_empty(visit->migrator, place);
}

static sdbs_status check_domain(search *self, const sdbs_place *place)
{
    const sdbs__domain_name table = sdbs__maker_of(place->domain);
    sdbs__task *task = self->visit->task;
    sdbs__lease left = {0};

    if (sdbs__index_find_by_table(self->lease.layout, table.text))
        return SDBS_OK;
    sdbs__task_renew(task, self->visit->timeout_ms);
    sdbs__catalog_read_layout(&left, task, table.text, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK && sdbs__layout_is_index(left.layout))
        handle_left_table(self, left.layout, place->domain);
    else if (sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TABLE))
        handle_left_domain(self, place, table.text);
    else if (sdbs__task_catch(task, SDBS_ERR_BAD_LAYOUT))
        report_if_there(self->visit, place);
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_TABLE); /* a rival has dropped it */
    sdbs__lease_release(&left);
    return task->error.status;
}

sdbs_status sdbs__find_left_indexes(const sdbs__index_visit *visit,
                                    const sdbs_maintain_options *options)
{
    search self = {visit, options};

    if (visit->info->format < 2 || visit->info->index_of)
        return SDBS_OK;

    sdbs_status status = list_domains(&self);
    size_t count = sdbs__map_shard_count(&self.domains);
    if (status == SDBS_OK && count > 0)
        status = read_layout(&self.lease, visit);
    for (size_t i = 0; status == SDBS_OK && i < count; i++)
        status = check_domain(&self, &sdbs__map_shard(&self.domains, i)->place);
    sdbs__map_dispose(&self.domains);
    sdbs__lease_release(&self.lease);
    return status;
}
