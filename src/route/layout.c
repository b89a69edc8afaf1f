#include "route/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sdbs__layout *sdbs__layout_new(const char *table)
{
    sdbs__layout *layout = calloc(1, sizeof(*layout));

    if (layout) {
        atomic_init(&layout->references, 1);
        layout->format = 1;
        layout->location_count = 1;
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
    const size_t start =
        offsetof(sdbs__layout, table); /* other threads may be counting references */
    memcpy((char *)next + start, (const char *)layout + start, sizeof(*layout) - start);
    next->version++;
    next->active = (sdbs_active_list){0};
    next->branches = NULL;
    next->branch_count = 0;

    sdbs_status status = sdbs__active_copy(&next->active, &layout->active, error);
    for (size_t i = 0; i < layout->branch_count && status == SDBS_OK; i++) {
        if (!sdbs__layout_add_branch(next, &layout->branches[i]))
            status = SDBS__NO_MEMORY(error);
    }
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
        free(layout->branches);
        free(layout);
    }
}

bool sdbs__layout_add_branch(sdbs__layout *layout, const sdbs__branch *branch)
{
    sdbs__branch *branches =
        realloc(layout->branches, (layout->branch_count + 1) * sizeof(*branch));

    if (!branches)
        return false;
    layout->branches = branches;
    branches[layout->branch_count++] = *branch;
    return true;
}

bool sdbs__layout_same_table(const sdbs__layout *a, const sdbs__layout *b)
{
    return a && b && strcmp(a->identity, b->identity) == 0;
}

bool sdbs__layout_is_dropping(const sdbs__layout *layout)
{
    return layout->state == SDBS__DROPPING || layout->state == SDBS__ABANDONING;
}

sdbs_status sdbs__layout_no_such_tag(const sdbs__layout *layout, sdbs__tag tag, sdbs_error *error)
{
    return SDBS__FAIL(error, SDBS_ERR_NO_SUCH_TAG,
                      "table %s has no tag %s: its last is %s; check that this is the right table",
                      layout->table, sdbs__tag_spell(tag).text,
                      sdbs__tag_spell(layout->active.next - 1).text);
}
