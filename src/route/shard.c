#include "route/shard.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "route/id.h"

#define SCRATCH_INFIX "_room-"

size_t sdbs__shard_count(const sdbs__layout *layout)
{
    return layout->active.next + layout->branch_count;
}

sdbs_place sdbs__tag_place(const sdbs__layout *layout, sdbs__tag tag)
{
    sdbs_place place;

    memcpy(place.domain, sdbs__tag_domain(layout->table, tag).text, sizeof(place.domain));
    memcpy(place.location, layout->locations[tag % layout->location_count].text,
           sizeof(place.location));
    return place;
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

sdbs_place sdbs__branch_place(const sdbs__layout *layout, const sdbs__branch *branch)
{
    sdbs_place place;

    snprintf(place.domain, sizeof(place.domain), "%s.%" PRIu64,
             sdbs__tag_domain(layout->table, branch->tag).text, branch->split_id);
    memcpy(place.location, branch->location.text, sizeof(place.location));
    return place;
}

/* In a hashed table, the tags of the first domains are the values of the hash's lowest bits. */
static sdbs__leaf first_leaf(const sdbs__layout *layout, sdbs__tag tag)
{
    sdbs__leaf leaf = {0};

    if (layout->kind != SDBS_TABLE_TAGGED) {
        leaf.bits = tag;
        while (UINT64_C(1) << leaf.depth < layout->active.next)
            leaf.depth++;
    }
    return leaf;
}

static bool is_half_of(const sdbs__branch *branch, const sdbs__shard *shard)
{
    return branch->tag == shard->tag && shard->leaf.depth < SDBS__MAX_LEAF_DEPTH &&
           sdbs__leaf_equal(branch->leaf, sdbs__leaf_moving(shard->leaf));
}

void sdbs__shard_at(sdbs__shard *out, const sdbs__layout *layout, size_t index)
{
    if (index < layout->active.next) {
        sdbs__tag tag = (sdbs__tag)index;

        *out = (sdbs__shard){index, tag, 0, first_leaf(layout, tag),
                             .place = sdbs__tag_place(layout, tag)};
    } else {
        const sdbs__branch *own = &layout->branches[index - layout->active.next];

        *out = (sdbs__shard){index, own->tag, own->split_id, own->leaf,
                             .place = sdbs__branch_place(layout, own)};
    }
    for (size_t i = 0; i < layout->branch_count; i++) {
        if (is_half_of(&layout->branches[i], out)) {
            out->leaf = sdbs__leaf_staying(out->leaf);
            out->was_split = true;
        }
    }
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

size_t sdbs__shard_index(const sdbs__layout *layout, sdbs__tag tag, uint64_t hash)
{
    if (layout->kind != SDBS_TABLE_TAGGED)
        tag = (sdbs__tag)(hash % layout->active.next);

    /* A branch is younger than any that it lies within, so the youngest match is the deepest. */
    for (size_t i = layout->branch_count; i-- > 0;) {
        if (layout->branches[i].tag == tag && sdbs__leaf_holds(layout->branches[i].leaf, hash))
            return layout->active.next + i;
    }
    return tag;
}

bool sdbs__shard_index_of(size_t *out, const sdbs__layout *layout, const sdbs_id *id)
{
    bool needs_hash = layout->kind != SDBS_TABLE_TAGGED || layout->branch_count > 0;
    sdbs__tag tag = sdbs__id_tag(id);

    if (tag >= layout->active.next)
        return false;
    *out = sdbs__shard_index(layout, tag,
                             needs_hash ? sdbs__item_hash(layout, id->text, id->length) : 0);
    return true;
}

bool sdbs__shard_of(sdbs__shard *out, const sdbs__layout *layout, const sdbs_id *id)
{
    size_t index = 0;

    if (!sdbs__shard_index_of(&index, layout, id))
        return false;
    sdbs__shard_at(out, layout, index);
    return true;
}

bool sdbs__shard_find(sdbs__shard *out, const sdbs__layout *layout, sdbs__tag tag,
                      uint64_t split_id)
{
    size_t at = 0;

    while (split_id > 0 && at < layout->branch_count && layout->branches[at].split_id != split_id)
        at++;
    if (tag >= layout->active.next || (split_id > 0 && at == layout->branch_count))
        return false;
    sdbs__shard_at(out, layout, split_id > 0 ? layout->active.next + at : tag);
    return out->tag == tag;
}

bool sdbs__shard_equal(const sdbs__shard *a, const sdbs__shard *b)
{
    return a->tag == b->tag && a->split_id == b->split_id;
}

bool sdbs__shard_to_split(sdbs__shard *out, const sdbs__layout *layout, const sdbs__branch *branch)
{
    if (branch->tag >= layout->active.next)
        return false;
    sdbs__shard_at(out, layout, sdbs__shard_index(layout, branch->tag, branch->leaf.bits));
    return is_half_of(branch, out);
}
