#include "route/timing.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "route/directory.h"

const sdbs__grace *sdbs__grace_find(const sdbs__graces *graces, const char *location)
{
    for (size_t i = 0; i < graces->count; i++) {
        if (strcmp(graces->of[i].location.text, location) == 0)
            return &graces->of[i];
    }
    return NULL;
}

bool sdbs__grace_set(sdbs__graces *graces, const char *location, uint32_t ms)
{
    const sdbs__grace *found = sdbs__grace_find(graces, location);
    size_t at = found ? (size_t)(found - graces->of) : graces->count;

    if (at == SDBS__MAX_GRACES)
        return false;
    snprintf(graces->of[at].location.text, sizeof(graces->of[at].location.text), "%s", location);
    graces->of[at].ms = ms;
    graces->count += !found;
    return true;
}

void sdbs__graces_print(sdbs__buffer *out, const sdbs__graces *graces)
{
    for (size_t i = 0; i < graces->count; i++) {
        const char *location = graces->of[i].location.text;

        sdbs__buffer_printf(out, "%s%s=%" PRIu32, i > 0 ? "," : "", *location ? location : ".",
                            graces->of[i].ms);
    }
}

static bool parse_grace(sdbs__graces *out, const char *text, size_t length)
{
    size_t name_length = strcspn(text, "=,");
    sdbs__location_name name = {""};
    uint64_t ms = 0;

    if (name_length >= length || name_length >= sizeof(name.text))
        return false;
    if (!sdbs__text_equal(text, name_length, ".", 1) &&
        !sdbs__is_location_name(memcpy(name.text, text, name_length)))
        return false;
    return sdbs__parse_u64(&ms, text + name_length + 1, length - name_length - 1) &&
           ms <= SDBS__MAX_WAIT_MS && !sdbs__grace_find(out, name.text) &&
           sdbs__grace_set(out, name.text, (uint32_t)ms);
}

bool sdbs__graces_parse(sdbs__graces *out, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, ",");

        if (!parse_grace(out, text, length))
            return false;
        text += length + (text[length] && text[length + 1]);
    }
    return true;
}

sdbs_status sdbs__layout_record_graces(sdbs__layout *layout, const sdbs__graces *measured,
                                       sdbs_error *error)
{
    uint32_t most_added_ms = 0;

    for (const sdbs__grace *grace = measured->of; grace < measured->of + measured->count; grace++) {
        uint32_t recorded_ms = sdbs__grace_at(&layout->graces, grace->location.text);

        if (grace->ms == recorded_ms)
            continue;
        if (!sdbs__grace_set(&layout->graces, grace->location.text, grace->ms))
            return SDBS__FAIL(error, SDBS_ERR_TABLE_LIMIT,
                              "a table can record the grace of %d locations; use one that it has",
                              SDBS__MAX_GRACES);
        if (grace->ms > recorded_ms)
            most_added_ms = SDBS__MAX(most_added_ms, grace->ms - recorded_ms);
        layout->format = 2;
        layout->timing_version = layout->version;
    }
    /* No lease and no grace is over the limit, so nobody can hold more than twice that. */
    if (layout->state != SDBS__CREATING)
        layout->wait_ms = SDBS__MIN(layout->wait_ms + most_added_ms, 2 * SDBS__MAX_WAIT_MS);
    return SDBS_OK;
}

/* Those writes leave to the default margin whatever part of a grace they do not allow for. */
void sdbs__layout_allow_for_directories(sdbs__layout *layout)
{
    uint32_t wait_ms = SDBS__DIRECTORY_LEASE_MS;

    if (layout->graces.count > 0 && layout->margin_ms < SDBS__DEFAULT_MARGIN_MS)
        wait_ms += SDBS__DEFAULT_MARGIN_MS - layout->margin_ms;
    if (layout->format >= 2)
        layout->wait_ms = SDBS__MAX(layout->wait_ms, wait_ms);
}

void sdbs__layout_set_lease(sdbs__layout *layout, uint32_t lease_ms)
{
    assert(layout->format >= 2);
    if (lease_ms == layout->lease_ms)
        return;
    layout->lease_ms = lease_ms;
    layout->wait_ms = SDBS__MAX(layout->wait_ms, lease_ms);
    layout->timing_version = layout->version;
}

bool sdbs__layout_lower_wait(sdbs__layout *layout, uint64_t published_version)
{
    if (layout->timing_version != published_version || layout->wait_ms == layout->lease_ms)
        return false;
    layout->wait_ms = layout->lease_ms;
    return true;
}
