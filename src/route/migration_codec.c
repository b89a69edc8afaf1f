#include "route/migration_codec.h"

#include <inttypes.h>
#include <limits.h>

#include "base/text.h"
#include "route/branch_codec.h"
#include "route/shard.h"

void sdbs__migration_print(sdbs__buffer *out, const sdbs__layout *layout)
{
    const sdbs__migration *migration = &layout->migration;

    if (migration->phase == SDBS_SPLIT_NONE)
        return;
    sdbs__buffer_printf(out, "%s:%u:%" PRIu64 ":", sdbs_split_phase_name(migration->phase),
                        migration->round, migration->owner);
    if (layout->format < 2)
        sdbs__split_print(out, layout);
    else
        sdbs__buffer_printf(out, "%" PRIu64 ":%u", migration->id, migration->journal_count);
}

/* Reads up to a colon, and moves past that. */
static bool take_number(uint64_t *out, const char **text)
{
    size_t length = strcspn(*text, ":");

    if (!(*text)[length] || !sdbs__parse_u64(out, *text, length))
        return false;
    *text += length + 1;
    return true;
}

/* Each is a new domain (M2), which joins the map at the switch. */
static bool has_sound_destinations(const sdbs__layout *layout)
{
    const sdbs__migration *migration = &layout->migration;
    const sdbs__map *destinations = &migration->destinations;
    bool has_switched = migration->phase == SDBS_SPLIT_SWITCHED;

    for (size_t i = 0; i < sdbs__map_shard_count(destinations); i++) {
        const sdbs__shard *shard = sdbs__map_shard(destinations, i);

        if (shard->label.migration != migration->id || shard->leaf_count == 0 ||
            !sdbs__map_takes_all(&layout->map, destinations, shard) ||
            (has_switched ? !sdbs__shard_is_unchanged(layout, shard)
                          : sdbs__map_find_domain(&layout->map, shard->place.domain) != NULL))
            return false;
    }
    return sdbs__map_shard_count(destinations) > 0;
}

/* Until the switch, they are just the shards that hold something that moves. */
static bool has_sound_sources(const sdbs__layout *layout)
{
    const sdbs__migration *migration = &layout->migration;
    size_t count = 0;

    if (migration->phase == SDBS_SPLIT_SWITCHED)
        return sdbs__map_shard_count(&migration->sources) > 0;
    for (size_t i = 0; i < sdbs__shard_count(layout); i++) {
        const sdbs__shard *shard = sdbs__shard_at(layout, i);

        if (!sdbs__map_overlaps(&migration->destinations, &layout->map, shard))
            continue;
        if (!sdbs__map_find_domain(&migration->sources, shard->place.domain))
            return false;
        count++;
    }
    return count == sdbs__map_shard_count(&migration->sources);
}

static bool parse_format_2(sdbs__layout *layout, const char *text)
{
    sdbs__migration *migration = &layout->migration;
    uint64_t journal_count = 0;

    if (!take_number(&migration->id, &text) ||
        !sdbs__parse_u64(&journal_count, text, SDBS_NUL_TERMINATED) || journal_count == 0 ||
        journal_count > SDBS__MAX_JOURNALS)
        return false;
    migration->journal_count = (unsigned)journal_count;
    return migration->id > 0 && has_sound_destinations(layout) && has_sound_sources(layout);
}

sdbs_status sdbs__migration_parse(sdbs__layout *layout, const char *text)
{
    sdbs__migration *migration = &layout->migration;
    size_t length = strcspn(text, ":");
    uint64_t round = 0;

    if (!*text)
        return migration->destinations.shards.length + migration->sources.shards.length == 0
                   ? SDBS_OK
                   : SDBS_ERR_INVALID;
    for (sdbs_split_phase phase = SDBS_SPLIT_PREPARING; phase <= SDBS_SPLIT_ABORTING; phase++) {
        const char *name = sdbs_split_phase_name(phase);

        if (text[length] && sdbs__text_equal(text, length, name, strlen(name)))
            migration->phase = phase;
    }
    if (migration->phase == SDBS_SPLIT_NONE)
        return SDBS_ERR_INVALID;
    text += length + 1;
    if (!take_number(&round, &text) || round > UINT_MAX || !take_number(&migration->owner, &text))
        return SDBS_ERR_INVALID;
    migration->round = (unsigned)round;
    if (layout->format < 2)
        return sdbs__split_parse(layout, text);
    return parse_format_2(layout, text) ? SDBS_OK : SDBS_ERR_INVALID;
}
