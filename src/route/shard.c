#include "route/shard.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/item.h"
#include "base/text.h"
#include "route/id.h"

#define SCRATCH_INFIX "_room-"

sdbs_place sdbs__label_place(const sdbs__layout *layout, sdbs__label label, const char *location)
{
    sdbs_place place;

    memcpy(place.domain, sdbs__label_domain(layout->table, label).text, sizeof(place.domain));
    snprintf(place.location, sizeof(place.location), "%s", location);
    return place;
}

sdbs_place sdbs__tag_place(const sdbs__layout *layout, sdbs__tag tag)
{
    return sdbs__label_place(layout, (sdbs__label){tag},
                             layout->locations[tag % layout->location_count].text);
}

/* In a hashed table, the tags of the first domains are the values of the hash's lowest bits. */
sdbs_status sdbs__layout_map_tags(sdbs__layout *layout, sdbs_error *error)
{
    unsigned depth = 0;

    if (layout->mapped_tags == layout->active.next)
        return SDBS_OK;
    while (UINT64_C(1) << depth < layout->active.next)
        depth++;
    for (; layout->mapped_tags < layout->active.next; layout->mapped_tags++) {
        sdbs__tag tag = layout->mapped_tags;

        sdbs__map_add_shard(&layout->map, &(sdbs__shard){sdbs__tag_place(layout, tag), {tag}});
        if (layout->kind == SDBS_TABLE_TAGGED)
            sdbs__map_add_leaf(&layout->map, tag, (sdbs__leaf){0});
        else
            sdbs__map_add_leaf(&layout->map, 0, (sdbs__leaf){tag, depth});
    }
    return sdbs__map_index(&layout->map) < 0 ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

/* The locations that follow the tag's own in the list, each once, and then NULL. */
static const sdbs__location_name *other_location(const sdbs__layout *layout, sdbs__tag tag,
                                                 size_t choice)
{
    const size_t count = layout->location_count;

    for (size_t step = 1; step < count; step++) {
        const sdbs__location_name *name = &layout->locations[(tag + step) % count];
        size_t first = 0;

        while (strcmp(layout->locations[(tag + first) % count].text, name->text) != 0)
            first++;
        if (first == step && choice-- == 0)
            return name;
    }
    return NULL;
}

bool sdbs__tag_can_relocate(const sdbs__layout *layout, sdbs__tag tag, size_t choice)
{
    return tag < SDBS_MAX_TABLE_LOCATIONS && other_location(layout, tag, choice);
}

/* The list is repeated in whole turns, so that later tags are spread nearly as they were. */
void sdbs__tag_relocate(sdbs__layout *layout, sdbs__tag tag, size_t choice)
{
    const size_t turn = layout->location_count;
    const sdbs__location_name chosen = *other_location(layout, tag, choice);

    assert(tag < SDBS_MAX_TABLE_LOCATIONS);
    layout->location_count = SDBS__MAX(SDBS_MAX_TABLE_LOCATIONS / turn * turn, (size_t)tag + 1);
    for (size_t i = turn; i < layout->location_count; i++)
        layout->locations[i] = layout->locations[i - turn];
    layout->locations[tag] = chosen;
}

sdbs_place sdbs__scratch_place(const sdbs__layout *layout, const char *location, uint16_t number)
{
    sdbs_place place;

    snprintf(place.domain, sizeof(place.domain), "%s" SCRATCH_INFIX "%" PRIu16, layout->table,
             number);
    snprintf(place.location, sizeof(place.location), "%s", location);
    return place;
}

bool sdbs__scratch_of_domain(uint16_t *number, const sdbs__layout *layout, const char *domain)
{
    const char *dash = strrchr(domain, '-');
    uint64_t parsed = 0;

    if (!dash || !sdbs__parse_u64(&parsed, dash + 1, SDBS_NUL_TERMINATED))
        return false;
    *number = (uint16_t)parsed;
    return strcmp(domain, sdbs__scratch_place(layout, "", *number).domain) == 0;
}

const char *sdbs__item_key(const sdbs__layout *layout, const char *name, size_t length)
{
    const char *mark = layout->kind == SDBS_TABLE_HASHED_BY ? memchr(name, '@', length) : NULL;

    return mark ? mark + 1 : name;
}

uint64_t sdbs__item_hash(const sdbs__layout *layout, const char *name, size_t length)
{
    const char *key = sdbs__item_key(layout, name, length);

    return sdbs__hash(key, length - (size_t)(key - name));
}

/* Most tags are one leaf, and need no hash. */
static const sdbs__map_entry *find(const sdbs__map *map, const sdbs__layout *layout, sdbs__tag tag,
                                   const char *name, size_t length)
{
    const sdbs__map_entry *first = sdbs__map_find(map, tag, 0);

    return first && first->leaf.depth == 0
               ? first
               : sdbs__map_find(map, tag, sdbs__item_hash(layout, name, length));
}

const sdbs__map_entry *sdbs__map_find_id(const sdbs__map *map, const sdbs__layout *layout,
                                         const sdbs_id *id)
{
    return find(map, layout, sdbs__id_tag(id), id->text, id->length);
}

const sdbs__map_entry *sdbs__map_find_item(const sdbs__map *map, const sdbs__layout *layout,
                                           const sdbs__shard *holder, const sdbs_item *item)
{
    sdbs__tag tag = layout->kind == SDBS_TABLE_TAGGED ? holder->label.tag : 0;
    size_t digits = strspn(item->name, "0123456789");

    if (holder->spans_tags &&
        !sdbs__tag_parse(&tag, item->name + digits, item->name_length - digits))
        tag = holder->label.tag;
    return find(map, layout, tag, item->name, item->name_length);
}

bool sdbs__shard_shows(const sdbs__layout *layout, const sdbs__shard *holder, const sdbs_item *item)
{
    const sdbs__map_entry *entry = sdbs__map_find_item(&layout->map, layout, holder, item);

    return entry && entry->shard == holder->index;
}

const sdbs__shard *sdbs__shard_of(const sdbs__layout *layout, const sdbs_id *id)
{
    const sdbs__map_entry *entry = sdbs__map_find_id(&layout->map, layout, id);

    return entry ? sdbs__shard_at(layout, entry->shard) : NULL;
}

const sdbs__shard *sdbs__shard_of_name(sdbs_id *id, const sdbs__layout *layout, const char *name,
                                       size_t length)
{
    sdbs_error ignored;

    if (sdbs__id_parse(id, layout->kind, name, length, &ignored) < 0 ||
        !sdbs__text_equal(id->text, id->length, name, length))
        return NULL;
    return sdbs__shard_of(layout, id);
}

static bool is_known_as(const sdbs__shard *shard, sdbs__tag tag, uint64_t migration, uint64_t stamp)
{
    return shard->label.tag == tag && shard->label.migration == migration && shard->stamp == stamp;
}

const sdbs__shard *sdbs__shard_find(const sdbs__layout *layout, sdbs__tag tag, uint64_t migration,
                                    uint64_t stamp)
{
    for (size_t i = 0; i < sdbs__shard_count(layout); i++) {
        if (is_known_as(sdbs__shard_at(layout, i), tag, migration, stamp))
            return sdbs__shard_at(layout, i);
    }
    return NULL;
}

bool sdbs__shard_is_unchanged(const sdbs__layout *layout, const sdbs__shard *shard)
{
    const sdbs__label *label = &shard->label;

    return (shard->index < sdbs__shard_count(layout) &&
            is_known_as(sdbs__shard_at(layout, shard->index), label->tag, label->migration,
                        shard->stamp)) ||
           sdbs__shard_find(layout, label->tag, label->migration, shard->stamp);
}

sdbs_status sdbs__shard_argument(const sdbs__shard **out, const sdbs__layout *layout,
                                 const char *domain, sdbs_error *error)
{
    char whole[2 * sizeof(sdbs__domain_name)];

    if (!domain)
        return SDBS__NULL_ARGUMENT(error);
    snprintf(whole, sizeof(whole), "%s_%s", layout->table, domain);
    if ((*out = sdbs__map_find_domain(&layout->map, domain)) ||
        (*out = sdbs__map_find_domain(&layout->map, whole)))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "table %s has no domain \"%s\"; its status lists them, such as %s",
                      layout->table, sdbs__excerpt(domain, SDBS_NUL_TERMINATED).text,
                      sdbs__shard_at(layout, 0)->place.domain);
}

bool sdbs__shard_equal(const sdbs__shard *a, const sdbs__shard *b)
{
    return strcmp(a->place.domain, b->place.domain) == 0;
}

bool sdbs__shard_is_active(const sdbs__layout *layout, const sdbs__shard *shard)
{
    return layout->kind != SDBS_TABLE_TAGGED ||
           sdbs__active_contains(&layout->active, shard->label.tag);
}
