#include "route/directory.h"

#include <stdlib.h>

#include "base/item.h"
#include "base/text.h"
#include "route/claim.h"
#include "route/indexes.h"
#include "route/layout_codec.h"

/* A name that leads to a table. */
typedef struct entry {
    const char *name; /* in the layout */
    sdbs__layout *layout;
    sdbs_item *remains; /* only in the list of the damaged */
} entry;

/* Each list is an array of entries. */
struct sdbs__directory {
    atomic_size_t references;
    const char *catalog;
    sdbs__buffer tables;  /* by name; these hold the layouts */
    sdbs__buffer owned;   /* by name: the domains whose names do not begin with their table's */
    sdbs__buffer damaged; /* the tables whose layouts could not be understood */
};

static entry *entries_of(const sdbs__buffer *list)
{
    return (entry *)(void *)list->data;
}

static size_t count_of(const sdbs__buffer *list)
{
    return list->length / sizeof(entry);
}

static bool append(sdbs__buffer *list, entry added)
{
    sdbs__buffer_append(list, &added, sizeof(added));
    return !list->failed;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const entry *)first)->name, ((const entry *)second)->name);
}

static void sort(sdbs__buffer *list)
{
    if (count_of(list) > 0)
        qsort(list->data, count_of(list), sizeof(entry), by_name);
}

static const sdbs__layout *find(const sdbs__buffer *list, const char *name)
{
    const entry *found = count_of(list) > 0 ? bsearch(&(entry){name}, list->data, count_of(list),
                                                      sizeof(entry), by_name)
                                            : NULL;

    return found ? found->layout : NULL;
}

sdbs__directory *sdbs__directory_new(const char *catalog)
{
    sdbs__directory *directory = calloc(1, sizeof(*directory));

    if (directory) {
        atomic_init(&directory->references, 1);
        directory->catalog = catalog;
    }
    return directory;
}

static void add_adopted(sdbs__directory *directory, sdbs__layout *layout, const sdbs__map *map)
{
    for (size_t i = 0; i < sdbs__map_shard_count(map); i++) {
        const sdbs__shard *shard = sdbs__map_shard(map, i);

        if (shard->is_adopted)
            append(&directory->owned, (entry){shard->place.domain, layout});
    }
}

/* Whatever a table owns under a name that is not made from its own is listed here. */
static bool add_owned(sdbs__directory *directory, sdbs__layout *layout)
{
    add_adopted(directory, layout, &layout->map);
    add_adopted(directory, layout, &layout->migration.sources);
    return !directory->owned.failed;
}

static bool add_damaged(sdbs__directory *directory, sdbs__layout *layout, const sdbs_item *item)
{
    sdbs_item *remains = sdbs__item_copy(item);

    /* A later release may let any kind of table gain tags. */
    if (sdbs__layout_is_from_later_release(item))
        layout->kind = SDBS_TABLE_TAGGED;
    if (remains && append(&directory->damaged, (entry){layout->table, layout, remains}))
        return true;
    sdbs_item_free(remains);
    return false;
}

sdbs_status sdbs__directory_add(sdbs__directory *directory, const char *table,
                                const sdbs_item *item, sdbs_error *error)
{
    sdbs__layout *layout = NULL;
    sdbs_error flaw;

    if (sdbs__table_name_check(table, &flaw) < 0)
        return SDBS_OK;

    bool is_damaged = sdbs__layout_decode(&layout, table, item, &flaw) == SDBS_ERR_BAD_LAYOUT;
    if (is_damaged)
        sdbs__layout_salvage(&layout, table, item, &flaw);
    if (!layout || !append(&directory->tables, (entry){layout->table, layout})) {
        sdbs__layout_release(layout);
        return SDBS__NO_MEMORY(error);
    }
    if (!add_owned(directory, layout) || (is_damaged && !add_damaged(directory, layout, item)))
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

void sdbs__directory_index(sdbs__directory *directory)
{
    sort(&directory->tables);
    sort(&directory->owned);
}

sdbs__directory *sdbs__directory_retain(sdbs__directory *directory)
{
    if (directory)
        atomic_fetch_add(&directory->references, 1);
    return directory;
}

void sdbs__directory_release(sdbs__directory *directory)
{
    if (!directory || atomic_fetch_sub(&directory->references, 1) > 1)
        return;
    for (size_t i = 0; i < count_of(&directory->tables); i++)
        sdbs__layout_release(entries_of(&directory->tables)[i].layout);
    for (size_t i = 0; i < count_of(&directory->damaged); i++)
        sdbs_item_free(entries_of(&directory->damaged)[i].remains);
    sdbs__buffer_dispose(&directory->tables);
    sdbs__buffer_dispose(&directory->owned);
    sdbs__buffer_dispose(&directory->damaged);
    free(directory);
}

const sdbs__layout *sdbs__directory_find(const sdbs__directory *directory, const char *table)
{
    return find(&directory->tables, table);
}

/* The table that has the domain or may come to, or NULL. */
static const sdbs__layout *find_claimant(const sdbs__directory *directory, const char *domain)
{
    const sdbs__layout *layout = find(&directory->owned, domain);

    if (layout)
        return layout;
    layout = find(&directory->tables, sdbs__maker_of(domain).text);
    return layout && sdbs__layout_claims(layout, domain) ? layout : NULL;
}

sdbs_status sdbs__directory_check(const sdbs__directory *directory, const char *domain,
                                  sdbs_error *error)
{
    const sdbs__layout *table = find(&directory->tables, domain);

    if (table && sdbs__layout_is_index(table))
        return SDBS__FAIL(error, SDBS_ERR_IN_TABLE,
                          "%s is an index of table %s, and is out of reach; use that table", domain,
                          table->index_of.table);
    if (table)
        return SDBS__FAIL(error, SDBS_ERR_IS_TABLE,
                          "%s is a table, which hides any plain domain of its name; use the table",
                          domain);
    if (strcmp(domain, directory->catalog) == 0)
        return SDBS__FAIL(error, SDBS_ERR_IN_TABLE,
                          "domain %s is the catalog of tables, and is out of reach; use another",
                          domain);

    const sdbs__layout *claimant = find_claimant(directory, domain);
    if (claimant)
        return SDBS__FAIL(error, SDBS_ERR_IN_TABLE,
                          "domain %s is out of reach, since table %s %s it; use the table, or a "
                          "domain of another name",
                          domain, claimant->table, sdbs__claim_verb(claimant, domain));

    for (size_t i = 0; i < count_of(&directory->damaged); i++) {
        const entry *damaged = &entries_of(&directory->damaged)[i];

        if (sdbs__layout_may_name(damaged->remains, domain))
            return SDBS__FAIL(error, SDBS_ERR_IN_TABLE,
                              "domain %s is out of reach, since table %s may use it, and its "
                              "layout cannot be read; upgrade sdbshard, or run sdbshard recover",
                              domain, damaged->name);
    }
    return SDBS_OK;
}
