#include "route/migration_rules.h"

#include "route/timing.h"

const char *sdbs_split_phase_name(sdbs_split_phase phase)
{
    static const char *const names[] = {
        [SDBS_SPLIT_NONE] = "none",         [SDBS_SPLIT_PREPARING] = "preparing",
        [SDBS_SPLIT_COPYING] = "copying",   [SDBS_SPLIT_FROZEN] = "frozen",
        [SDBS_SPLIT_SWITCHED] = "switched", [SDBS_SPLIT_ABORTING] = "aborting",
    };

    return (size_t)phase < SDBS__COUNT(names) ? names[phase] : "unknown";
}

bool sdbs__migration_is_split(const sdbs__layout *layout)
{
    const sdbs__migration *migration = &layout->migration;

    if (sdbs__map_shard_count(&migration->sources) != 1 ||
        sdbs__map_shard_count(&migration->destinations) != 1)
        return false;

    const sdbs__shard *source =
        sdbs__map_find_domain(&layout->map, sdbs__map_shard(&migration->sources, 0)->place.domain);
    return source && !sdbs__map_takes_all(&migration->destinations, &layout->map, source);
}

static unsigned ordinal_of(size_t index, size_t count)
{
    return count > 1 ? (unsigned)index + 1 : 0;
}

sdbs_place sdbs__journal_at(const sdbs__layout *layout, size_t index)
{
    const sdbs__migration *migration = &layout->migration;
    const sdbs__map *destinations = &migration->destinations;
    const sdbs__shard *neighbour =
        sdbs__map_shard(destinations, index % sdbs__map_shard_count(destinations));

    return sdbs__label_place(layout,
                             (sdbs__label){neighbour->label.tag, migration->id,
                                           ordinal_of(index, migration->journal_count), true},
                             neighbour->place.location);
}

static const sdbs__shard *as_source(const sdbs__layout *layout, const sdbs__shard *shard)
{
    return sdbs__map_find_domain(&layout->migration.sources, shard->place.domain);
}

sdbs_place sdbs__journal_of(const sdbs__layout *layout, const sdbs__shard *source)
{
    return sdbs__journal_at(layout,
                            as_source(layout, source)->index % layout->migration.journal_count);
}

sdbs_split_info sdbs__migration_describe(const sdbs__layout *layout)
{
    const sdbs__migration *migration = &layout->migration;
    const sdbs_place *destination = &sdbs__map_shard(&migration->destinations, 0)->place;

    return (sdbs_split_info){migration->phase,
                             migration->round,
                             sdbs__map_shard(&migration->sources, 0)->place.domain,
                             destination->domain,
                             destination->location,
                             sdbs__map_shard_count(&migration->sources),
                             sdbs__map_shard_count(&migration->destinations)};
}

/* The migration's phase if the item is one that it moves. */
static sdbs_split_phase phase_of_item(const sdbs__layout *layout, const sdbs_id *id)
{
    if (!sdbs__is_migrating(layout) ||
        !sdbs__map_find_id(&layout->migration.destinations, layout, id))
        return SDBS_SPLIT_NONE;
    return layout->migration.phase;
}

/* The migration's phase if the shard is one of its sources. */
static sdbs_split_phase phase_of_source(const sdbs__layout *layout, const sdbs__shard *shard)
{
    return as_source(layout, shard) ? layout->migration.phase : SDBS_SPLIT_NONE;
}

sdbs__write_rule sdbs__rule_for_write(const sdbs__layout *layout, const sdbs_id *id)
{
    switch (phase_of_item(layout, id)) {
    case SDBS_SPLIT_COPYING:
        return SDBS__JOURNAL_FIRST;
    case SDBS_SPLIT_FROZEN:
        return SDBS__WAIT_FOR_SWITCH;
    default:
        return SDBS__WRITE_DIRECTLY;
    }
}

bool sdbs__shard_is_frozen(const sdbs__layout *layout, const sdbs__shard *shard)
{
    return phase_of_source(layout, shard) == SDBS_SPLIT_FROZEN;
}

sdbs__read_rules sdbs__rules_for_get(const sdbs__layout *layout, const sdbs_id *id)
{
    sdbs_split_phase phase = phase_of_item(layout, id);

    return (sdbs__read_rules){.must_be_consistent = phase == SDBS_SPLIT_SWITCHED,
                              .needs_later_lease = phase == SDBS_SPLIT_FROZEN};
}

/* A stale view could show a destination half copied, or count what a source has since deleted. */
sdbs__read_rules sdbs__rules_for_select(const sdbs__layout *layout, const sdbs__shard *shard,
                                        bool is_count)
{
    sdbs_split_phase phase = phase_of_source(layout, shard);

    return (sdbs__read_rules){
        .must_be_consistent =
            sdbs__migration_is(layout, shard->label.migration) || (shard->was_split && is_count),
        .needs_later_lease = phase == SDBS_SPLIT_FROZEN,
        .has_old_copies = phase == SDBS_SPLIT_SWITCHED,
    };
}

bool sdbs__is_old_copy(const sdbs__layout *layout, const sdbs__shard *shard, const sdbs_id *id)
{
    return phase_of_source(layout, shard) == SDBS_SPLIT_SWITCHED &&
           phase_of_item(layout, id) == SDBS_SPLIT_SWITCHED;
}

static void follow_with_lease(sdbs__layout *layout)
{
    if (layout->format >= 2)
        sdbs__layout_set_lease(layout, sdbs__is_migrating(layout) ? SDBS__MIN_LEASE_MS
                                                                  : layout->own_lease_ms);
}

/* Journals take the account's quota, so sources that get no inserts share those of the others. */
static void find_sources(sdbs__layout *layout)
{
    sdbs__migration *migration = &layout->migration;
    unsigned busy_count = 0;

    for (int wants_active = 1; wants_active >= 0; wants_active--) {
        for (size_t i = 0; i < sdbs__shard_count(layout); i++) {
            const sdbs__shard *shard = sdbs__map_shard(&layout->map, i);

            if (sdbs__shard_is_active(layout, shard) != wants_active ||
                !sdbs__map_overlaps(&migration->destinations, &layout->map, shard))
                continue;
            sdbs__map_add_shard(&migration->sources, shard);
            busy_count += (unsigned)wants_active;
        }
    }
    migration->journal_count = SDBS__MAX(SDBS__MIN(busy_count, SDBS__MAX_JOURNALS), 1);
}

sdbs_status sdbs__migration_begin(sdbs__layout *layout, uint64_t owner, sdbs_error *error)
{
    sdbs__migration *migration = &layout->migration;
    size_t count = sdbs__map_shard_count(&migration->destinations);

    migration->phase = SDBS_SPLIT_PREPARING;
    migration->id = layout->version;
    migration->owner = owner;
    for (size_t i = 0; i < count; i++) {
        sdbs__shard *shard = sdbs__map_edit_shard(&migration->destinations, i);

        shard->label = (sdbs__label){shard->label.tag, migration->id, ordinal_of(i, count)};
        shard->place = sdbs__label_place(layout, shard->label, shard->place.location);
    }
    if (sdbs__map_index(&migration->destinations) < 0)
        return SDBS__NO_MEMORY(error);
    find_sources(layout);
    if (sdbs__map_index(&migration->sources) < 0)
        return SDBS__NO_MEMORY(error);
    if (!sdbs__migration_is_split(layout))
        layout->format = 2;
    follow_with_lease(layout);
    return SDBS_OK;
}

sdbs_status sdbs__migration_advance(sdbs__layout *layout, sdbs_split_phase phase, unsigned round,
                                    sdbs_error *error)
{
    sdbs__migration *migration = &layout->migration;

    migration->phase = phase;
    migration->round = round;
    if (phase == SDBS_SPLIT_SWITCHED &&
        sdbs__map_reassign(&layout->map, &migration->destinations) < 0)
        return SDBS__NO_MEMORY(error);
    if (phase == SDBS_SPLIT_NONE)
        sdbs__migration_dispose(migration);
    follow_with_lease(layout);
    return SDBS_OK;
}

bool sdbs__migration_abort(sdbs__layout *layout, uint64_t id)
{
    if (!sdbs__migration_is(layout, id) || layout->migration.phase > SDBS_SPLIT_FROZEN)
        return false;
    layout->migration.phase = SDBS_SPLIT_ABORTING;
    return true;
}
