#include "route/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "route/id.h"

sdbs__layout *sdbs__layout_new(const char *table)
{
    sdbs__layout *layout = calloc(1, sizeof(*layout));

    if (layout) {
        atomic_init(&layout->references, 1);
        snprintf(layout->table, sizeof(layout->table), "%s", table);
    }
    return layout;
}

sdbs_status sdbs__layout_successor(sdbs__layout **out, const sdbs__layout *layout,
                                   sdbs_error *error)
{
    sdbs__layout *next = *out = sdbs__layout_new(layout->table);

    if (!next)
        return SDBS__NO_MEMORY(error);
    memcpy(next->identity, layout->identity, sizeof(next->identity));
    next->version = layout->version + 1;
    next->state = layout->state;
    next->own_ids = layout->own_ids;
    next->lease_ms = layout->lease_ms;
    next->margin_ms = layout->margin_ms;
    next->capacity = layout->capacity;

    sdbs_status status = sdbs__active_copy(&next->active, &layout->active, error);
    if (status < 0) {
        sdbs__layout_release(next);
        *out = NULL;
    }
    return status;
}

sdbs__layout *sdbs__layout_retain(sdbs__layout *layout)
{
    atomic_fetch_add(&layout->references, 1);
    return layout;
}

void sdbs__layout_release(sdbs__layout *layout)
{
    if (layout && atomic_fetch_sub(&layout->references, 1) == 1) {
        sdbs__active_dispose(&layout->active);
        free(layout);
    }
}

bool sdbs__layout_same_table(const sdbs__layout *a, const sdbs__layout *b)
{
    return a && b && strcmp(a->identity, b->identity) == 0;
}

bool sdbs__layout_is_going(const sdbs__layout *layout)
{
    return layout->state == SDBS__DROPPING || layout->state == SDBS__ABANDONING;
}

size_t sdbs__layout_shard_count(const sdbs__layout *layout)
{
    return layout->active.next;
}

void sdbs__layout_shard(sdbs__shard *out, const sdbs__layout *layout, size_t index)
{
    out->index = index;
    out->tag = (sdbs__tag)index;
    out->domain = sdbs__tag_domain(layout->table, out->tag);
}

bool sdbs__layout_locate(sdbs__shard *out, const sdbs__layout *layout, const sdbs_id *id)
{
    sdbs__tag tag = sdbs__id_tag(id);

    if (tag >= layout->active.next)
        return false;
    sdbs__layout_shard(out, layout, tag);
    return true;
}

bool sdbs__shard_equal(const sdbs__shard *a, const sdbs__shard *b)
{
    return strcmp(a->domain.text, b->domain.text) == 0;
}

sdbs_status sdbs__layout_no_such_tag(const sdbs__layout *layout, sdbs__tag tag, sdbs_error *error)
{
    return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_TAG,
                      "table %s has no tag %s: its last is %s; check that this is the right table",
                      layout->table, sdbs__tag_spell(tag).text,
                      sdbs__tag_spell(layout->active.next - 1).text);
}
