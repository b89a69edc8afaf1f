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
    next->map = next->migration.destinations = next->migration.sources = (sdbs__map){0};
    next->indexes = (sdbs__buffer){0};
    if (layout->indexes.length > 0)
        sdbs__buffer_append(&next->indexes, layout->indexes.data, layout->indexes.length);

    sdbs_status status = sdbs__active_copy(&next->active, &layout->active, error);
    if (next->indexes.failed || !sdbs__map_copy(&next->map, &layout->map) ||
        !sdbs__map_copy(&next->migration.destinations, &layout->migration.destinations) ||
        !sdbs__map_copy(&next->migration.sources, &layout->migration.sources))
        status = SDBS__NO_MEMORY(error);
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
        sdbs__map_dispose(&layout->map);
        sdbs__migration_dispose(&layout->migration);
        sdbs__buffer_dispose(&layout->indexes);
        free(layout);
    }
}

void sdbs__migration_dispose(sdbs__migration *migration)
{
    sdbs__map_dispose(&migration->destinations);
    sdbs__map_dispose(&migration->sources);
    *migration = (sdbs__migration){0};
}

bool sdbs__starts_with_identity(const char *text)
{
    return strspn(text, "0123456789abcdef") == SDBS__IDENTITY_LENGTH;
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
