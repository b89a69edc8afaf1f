#include "admin/unclaimed.h"

#include <string.h>

#include "domain/walk.h"
#include "route/claim.h"
#include "route/layout_codec.h"

static sdbs_status check_wanted(const sdbs__map *wanted, const sdbs__layout *other,
                                sdbs_error *error)
{
    for (size_t i = 0; i < sdbs__map_shard_count(wanted); i++) {
        const char *domain = sdbs__map_shard(wanted, i)->place.domain;

        if (sdbs__layout_claims(other, domain))
            return SDBS__FAIL(error, SDBS_ERR_EXISTS,
                              "table %s %s domain %s, and two tables cannot share one; use "
                              "another, or free it with: sdbshard drop %s --yes --keep-domains",
                              other->table, sdbs__claim_verb(other, domain), domain, other->table);
    }
    return SDBS_OK;
}

static sdbs_status check_taken(const sdbs__layout *draft, const sdbs__layout *other,
                               const sdbs__map *taken, sdbs_error *error)
{
    for (size_t i = 0; i < sdbs__map_shard_count(taken); i++) {
        const char *domain = sdbs__map_shard(taken, i)->place.domain;

        if (sdbs__layout_could_make(draft, domain))
            return SDBS__FAIL(error, SDBS_ERR_EXISTS,
                              "table %s could come to make a domain named %s, which table %s has "
                              "adopted; choose another name for the table",
                              draft->table, domain, other->table);
    }
    return SDBS_OK;
}

/* A table whose layout is damaged keeps its claim, as far as that can be read. */
static void check_item(sdbs__creation *self, const sdbs__map *domains, const sdbs_item *item)
{
    const char *table = sdbs__catalog_table_of(item);
    sdbs_error *error = &self->task.error;
    sdbs__layout *other = NULL;

    if (table && strcmp(table, self->table) != 0 &&
        sdbs__layout_salvage(&other, table, item, error) == SDBS_OK &&
        check_wanted(domains, other, error) == SDBS_OK &&
        check_taken(self->draft, other, &other->map, error) == SDBS_OK)
        check_taken(self->draft, other, &other->migration.sources, error);
    sdbs__layout_release(other);
}

sdbs_status sdbs__check_unclaimed(sdbs__creation *self, const sdbs__map *domains)
{
    sdbs__task *task = &self->task;
    sdbs__walk walk = {&task->loop->client->catalog, "*"};

    sdbs__task_clear_error(task);
    while (!walk.is_over && !sdbs__task_failed(task)) {
        sdbs__walk_ask(&walk, task, SDBS__AWAITED);
        if (sdbs__await(task) < 0)
            break;
        sdbs__walk_accept(&walk);
        for (size_t i = 0; i < sdbs_page_count(walk.page) && !sdbs__task_failed(task); i++)
            check_item(self, domains, sdbs_page_item(walk.page, i));
    }
    sdbs__walk_dispose(&walk);
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN); /* the first table creates the catalog */
    return task->error.status;
}
