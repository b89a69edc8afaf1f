#include "table/list_domains.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "domain/actions.h"
#include "route/migration_rules.h"
#include "table/empty_domain.h"

sdbs_status sdbs__visit_domains(sdbs__task *task, const char *location, sdbs__domain_fn *visit,
                                void *data)
{
    sdbs_names *names = NULL;
    const char *token = NULL;
    sdbs_place place;

    snprintf(place.location, sizeof(place.location), "%s", location);
    do {
        sdbs__list_domains(&names, task, location, 0, token, SDBS__AWAITED);
        if (sdbs__await(task) < 0)
            break;
        for (size_t i = 0; i < sdbs_names_count(names); i++) {
            snprintf(place.domain, sizeof(place.domain), "%s", sdbs_names_at(names, i));
            visit(&place, data);
        }
    } while ((token = sdbs_names_next_token(names)));
    sdbs_names_free(names);
    return task->error.status;
}

typedef struct search {
    sdbs__domain_list *list;
    const sdbs__layout *layout;
} search;

static void add_if_named_like_ours(const sdbs_place *place, void *data)
{
    const search *self = data;
    const char *table = self->layout->table;
    uint16_t ignored = 0;
    sdbs__found_domain found = {
        *place, .is_scratch = sdbs__scratch_of_domain(&ignored, self->layout, place->domain)};
    const sdbs__shard *named = sdbs__map_find_domain(&self->layout->map, place->domain);

    if (!named)
        named = sdbs__map_find_domain(&self->layout->migration.sources, place->domain);
    if (named && strcmp(named->place.location, place->location) == 0) {
        found = (sdbs__found_domain){*place, named->label};
        sdbs__buffer_append(&self->list->storage, &found, sizeof(found));
    } else if (found.is_scratch ||
               (sdbs__label_of_domain(&found.label, table, place->domain) &&
                (found.label.migration > 0 ||
                 strcmp(place->location, sdbs__tag_place(self->layout, found.label.tag).location) ==
                     0)))
        sdbs__buffer_append(&self->list->storage, &found, sizeof(found));
}

/* Each mention of a location in the layout, then NULL. */
static const char *location_at(const sdbs__layout *layout, size_t index)
{
    const sdbs__map *maps[] = {&layout->map, &layout->migration.destinations,
                               &layout->migration.sources};

    if (index < layout->location_count)
        return layout->locations[index].text;
    index -= layout->location_count;
    for (size_t i = 0; i < SDBS__COUNT(maps); i++) {
        if (index < sdbs__map_shard_count(maps[i]))
            return sdbs__map_shard(maps[i], index)->place.location;
        index -= sdbs__map_shard_count(maps[i]);
    }
    return NULL;
}

static int by_tag(const void *first, const void *second)
{
    const sdbs__found_domain *a = first;
    const sdbs__found_domain *b = second;

    return (a->label.tag > b->label.tag) - (a->label.tag < b->label.tag);
}

/* The first index at which the layout mentions the location, or the end. */
static size_t first_mention(const sdbs__layout *layout, const char *location)
{
    size_t index = 0;

    while (location_at(layout, index) && strcmp(location_at(layout, index), location) != 0)
        index++;
    return index;
}

const char *sdbs__table_location(const sdbs__layout *layout, size_t index)
{
    const char *location;

    for (size_t i = 0; (location = location_at(layout, i)); i++) {
        if (first_mention(layout, location) == i && index-- == 0)
            break;
    }
    return location;
}

static sdbs_status sort_by_tag(sdbs__domain_list *out, sdbs_error *error)
{
    if (out->storage.failed)
        return SDBS__NO_MEMORY(error);
    out->domains = (sdbs__found_domain *)(void *)out->storage.data;
    out->count = out->storage.length / sizeof(*out->domains);
    if (out->count > 0)
        qsort(out->domains, out->count, sizeof(*out->domains), by_tag);
    return SDBS_OK;
}

sdbs_status sdbs__add_table_domains(sdbs__domain_list *out, sdbs__task *task,
                                    const sdbs__layout *layout, const char *location)
{
    sdbs__visit_domains(task, location, add_if_named_like_ours, &(search){out, layout});
    sort_by_tag(out, &task->error);
    return task->error.status;
}

sdbs_status sdbs__list_table_domains(sdbs__domain_list *out, sdbs__task *task,
                                     const sdbs__layout *layout)
{
    const char *location;

    out->count = 0;
    sdbs__buffer_clear(&out->storage);
    for (size_t i = 0; (location = sdbs__table_location(layout, i)); i++) {
        if (sdbs__add_table_domains(out, task, layout, location) < 0)
            break;
    }
    return task->error.status;
}

static void add_if_unlisted(const sdbs_place *place, search *self)
{
    const sdbs__buffer *storage = &self->list->storage;
    const sdbs__found_domain *listed = (const void *)storage->data;

    for (size_t i = 0; i < storage->length / sizeof(*listed); i++) {
        if (strcmp(listed[i].place.domain, place->domain) == 0 &&
            strcmp(listed[i].place.location, place->location) == 0)
            return;
    }
    add_if_named_like_ours(place, self);
}

static void add_unlisted_shards(const sdbs__map *map, search *self)
{
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++)
        add_if_unlisted(&sdbs__map_shard(map, i)->place, self);
}

sdbs_status sdbs__add_unlisted_domains(sdbs__domain_list *out, const sdbs__layout *layout,
                                       sdbs_error *error)
{
    search self = {out, layout};

    if (layout->state == SDBS__ABANDONING)
        add_unlisted_shards(&layout->map, &self);
    if (sdbs__is_migrating(layout)) {
        add_unlisted_shards(&layout->migration.destinations, &self);
        for (size_t i = 0; i < layout->migration.journal_count; i++) {
            const sdbs_place journal = sdbs__journal_at(layout, i);

            add_if_unlisted(&journal, &self);
        }
    }
    return sort_by_tag(out, error);
}

/* The location is not compared: two of its names may lead to one account. */
bool sdbs__is_in_use(const sdbs__found_domain *found, const sdbs__layout *layout)
{
    return sdbs__migration_is(layout, found->label.migration) ||
           sdbs__map_find_domain(&layout->map, found->place.domain) ||
           sdbs__map_find_domain(&layout->migration.sources, found->place.domain);
}

bool sdbs__is_left_by_split(const sdbs__found_domain *found, const sdbs__layout *layout)
{
    return found->label.migration > 0 && !sdbs__is_in_use(found, layout);
}

sdbs_status sdbs__check_no_foreign_domains(sdbs__task *task, const sdbs__layout *layout,
                                           const char *location)
{
    bool is_new = !location_at(layout, first_mention(layout, location));
    sdbs__domain_list list = {0};

    sdbs__add_table_domains(&list, task, layout, location);
    for (size_t i = 0; i < list.count && !sdbs__task_failed(task); i++) {
        const sdbs__found_domain *found = &list.domains[i];

        if (found->label.migration <= (is_new ? 0 : layout->version) ||
            sdbs__is_in_use(found, layout))
            continue;
        sdbs__ensure_empty_domain(task, &found->place, SDBS__LEAVE_ABSENT, SDBS__AWAITED);
        if (sdbs__await(task) == SDBS_ERR_EXISTS)
            sdbs__error_set(
                &task->error, SDBS_ERR_EXISTS,
                "domain %s holds items and is named like a split of table %s, but is none of "
                "its own; tables of one name cannot share an account and region",
                found->place.domain, layout->table);
    }
    sdbs__buffer_dispose(&list.storage);
    return task->error.status;
}
