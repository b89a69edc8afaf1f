#include "route/shard.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "route/id.h"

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
