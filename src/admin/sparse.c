/* Giving back sparse retired domains: which of them to merge, and in how many migrations. */
#include <stdlib.h>
#include <string.h>

#include "admin/maintainer.h"
#include "admin/status.h"
#include "migrate/plan.h"

enum {
    /* A domain is split when it is nearly full, so its halves stay apart until much is deleted. */
    MOST_PERCENT = 60
};

typedef struct candidate {
    const sdbs__shard *shard; /* NULL once it has a group */
    double percent;
} candidate;

typedef struct group {
    const sdbs__shard **shards;
    size_t count;
    double percent;
} group;

/* Each array has room for all of the table's domains. */
typedef struct packing {
    candidate *candidates;
    size_t candidate_count;
    const sdbs__shard **members; /* of one group after another */
    group *groups;
    size_t group_count;
} packing;

static int fullest_first(const void *first, const void *second)
{
    const candidate *a = first;
    const candidate *b = second;

    if (a->percent > b->percent || a->percent < b->percent)
        return a->percent > b->percent ? -1 : 1;
    return a->shard->index < b->shard->index ? -1 : 1;
}

/* No migration deletes an adopted domain, so merging one would give nothing back. */
static void find_candidates(packing *self, const sdbs_table_info *table)
{
    for (size_t i = 0; i < table->shard_count; i++) {
        const sdbs_shard_info *info = table->shards[i];
        double percent = sdbs__percent_full(table, info);

        if (!info->active && !info->adopted && !info->missing && !info->error &&
            percent <= MOST_PERCENT)
            self->candidates[self->candidate_count++] =
                (candidate){sdbs__status_shard(info), percent};
    }
    qsort(self->candidates, self->candidate_count, sizeof(candidate), fullest_first);
}

/* Items stay at their location. */
static bool fits(const group *into, const candidate *one)
{
    return into->count == 0 ||
           (into->percent + one->percent <= MOST_PERCENT &&
            strcmp(into->shards[0]->place.location, one->shard->place.location) == 0);
}

/* Each group starts with the fullest that is left, and takes all that still fit. */
static void pack(packing *self)
{
    const sdbs__shard **unused = self->members;

    for (size_t first = 0; first < self->candidate_count; first++) {
        group next = {unused};

        for (size_t i = first; i < self->candidate_count; i++) {
            candidate *one = &self->candidates[i];

            if (!one->shard || !fits(&next, one))
                continue;
            next.shards[next.count++] = one->shard;
            next.percent += one->percent;
            one->shard = NULL;
        }
        if (next.count > 1) {
            self->groups[self->group_count++] = next;
            unused += next.count;
        }
    }
}

static sdbs_status merge(sdbs__maintainer *self, const group *groups, size_t count)
{
    sdbs__map destinations = {0};
    sdbs_status status = SDBS_OK;

    for (size_t i = 0; i < count && status == SDBS_OK; i++)
        status = sdbs__plan_join(&destinations, sdbs__status_layout(self->info), groups[i].shards,
                                 groups[i].count, NULL, &self->migrator.task.error);
    if (status == SDBS_OK)
        status = sdbs__maintainer_migrate(self, &destinations);
    sdbs__map_dispose(&destinations);
    return status;
}

/* New domains are made before old ones go. So at the quota, each merge makes room for the next. */
static sdbs_status merge_all(sdbs__maintainer *self, const packing *plan)
{
    sdbs_status status = merge(self, plan->groups, plan->group_count);

    if (status != SDBS_ERR_DOMAIN_QUOTA || plan->group_count == 1)
        return status;
    status = SDBS_OK;
    for (size_t i = 0; i < plan->group_count && status == SDBS_OK && self->may_migrate; i++)
        status = merge(self, &plan->groups[i], 1);
    return status;
}

static sdbs_status plan_and_merge(sdbs__maintainer *self, packing *plan)
{
    find_candidates(plan, self->info);
    pack(plan);
    for (const group *one = plan->groups; one < plan->groups + plan->group_count; one++)
        sdbs__findings_add(&self->findings, SDBS_FINDING_MERGE, one->shards[0]->place.domain,
                           "merge %s and %zu more into one domain, which will be %.1f%% full",
                           one->shards[0]->place.domain, one->count - 1, one->percent);
    return plan->group_count == 0 || self->options.dry_run ? SDBS_OK : merge_all(self, plan);
}

sdbs_status sdbs__merge_sparse_domains(sdbs__maintainer *self)
{
    size_t count = self->info->shard_count;
    packing plan = {.candidates = calloc(count, sizeof(candidate)),
                    .members = calloc(count, sizeof(const sdbs__shard *)),
                    .groups = calloc(count, sizeof(group))};
    sdbs_status status = plan.candidates && plan.members && plan.groups
                             ? plan_and_merge(self, &plan)
                             : SDBS__NO_MEMORY(&self->migrator.task.error);

    free(plan.candidates);
    free((void *)plan.members);
    free(plan.groups);
    return status;
}
