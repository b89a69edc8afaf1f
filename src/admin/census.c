#include "admin/census.h"

#include <stdlib.h>

#include "engine/parallel.h"

#define WAIT_STEP SDBS__MS(500)

typedef struct domain_reader {
    sdbs_domain_info size;
    sdbs__walk walk;
} domain_reader;

typedef struct reading {
    const sdbs__map *domains;
    domain_reader *readers;
    size_t unfinished;
    sdbs_census_progress progress;
    sdbs__name_fn *visit;
    void *context;
} reading;

sdbs_status sdbs__census_report(const sdbs__census *census, const sdbs_census_progress *progress)
{
    if (!census->on_progress || census->on_progress(progress, census->data))
        return SDBS_OK;
    return SDBS__FAIL(&census->task->error, SDBS_ERR_CANCELLED,
                      "stopped on request while %s; run it again to start over", progress->step);
}

sdbs_status sdbs__census_wait(const sdbs__census *census, sdbs__time until)
{
    for (sdbs__time now; (now = sdbs__now()) < until;) {
        const sdbs_census_progress progress = {
            "waiting for leases", .seconds_left = (uint64_t)((until - now) / SDBS__MS(1000)) + 1};

        if (sdbs__census_report(census, &progress) < 0)
            return SDBS_ERR_CANCELLED;
        sdbs__pause(census->task, SDBS__MIN(until, now + WAIT_STEP));
    }
    return SDBS_OK;
}

static void measure(sdbs__worker *worker, sdbs__step *next)
{
    domain_reader *reader = &((reading *)worker->data)->readers[worker->index];

    sdbs__domain_metadata(&reader->size, &worker->task, reader->walk.place, next);
}

static void ask(sdbs__worker *worker, sdbs__step *next)
{
    sdbs__walk *walk = &((reading *)worker->data)->readers[worker->index].walk;

    if (walk->is_over)
        sdbs__task_continue(&worker->task, next);
    else
        sdbs__walk_ask(walk, &worker->task, next);
}

static void on_page(sdbs__worker *worker)
{
    reading *self = worker->data;
    sdbs__walk *walk = &self->readers[worker->index].walk;

    if (walk->is_over || sdbs__task_failed(&worker->task))
        return;
    sdbs__walk_accept(walk);
    for (size_t i = 0; i < sdbs_page_count(walk->page); i++)
        self->visit(sdbs__map_shard(self->domains, worker->index), sdbs_page_item(walk->page, i),
                    self->context);
    self->progress.items_done += sdbs_page_count(walk->page);
    self->unfinished -= walk->is_over;
    if (!walk->needs_token) { /* so only the domains that are being asked hold a page */
        sdbs_page_free(walk->page);
        walk->page = NULL;
    }
}

static sdbs_status for_each_domain(const sdbs__census *census, reading *self,
                                   const sdbs__work *work)
{
    sdbs__task_renew(census->task, census->timeout_ms);
    sdbs__parallel(census->task, sdbs__map_shard_count(self->domains), work, self, SDBS__AWAITED);
    return sdbs__await(census->task);
}

sdbs_status sdbs__census_take(const sdbs__census *census, const sdbs__map *domains,
                              sdbs_domain_info *sizes, sdbs__name_fn *visit, void *context)
{
    static const sdbs__work measuring = {measure};
    static const sdbs__work paging = {ask, on_page};
    const size_t count = sdbs__map_shard_count(domains);
    reading self = {domains, calloc(count, sizeof(domain_reader)), count, {"reading names"}, visit,
                    context};

    if (!self.readers)
        return SDBS__NO_MEMORY(&census->task->error);
    for (size_t i = 0; i < count; i++)
        self.readers[i].walk = (sdbs__walk){&sdbs__map_shard(domains, i)->place, "itemName()"};

    sdbs_status status = for_each_domain(census, &self, &measuring);
    for (size_t i = 0; i < count; i++) {
        self.progress.items_total += self.readers[i].size.item_count;
        if (sizes)
            sizes[i] = self.readers[i].size;
    }
    while (status == SDBS_OK && self.unfinished > 0 &&
           (status = for_each_domain(census, &self, &paging)) == SDBS_OK)
        status = sdbs__census_report(census, &self.progress);
    for (size_t i = 0; i < count; i++)
        sdbs__walk_dispose(&self.readers[i].walk);
    free(self.readers);
    sdbs__task_renew(census->task, census->timeout_ms);
    return status;
}
