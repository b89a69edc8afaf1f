#include "route/split_rules.h"

#include <stdio.h>
#include <string.h>

#include "route/id.h"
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

/* The half that stays is the source's, before the switch and after. */
static void find_source(sdbs__shard *out, const sdbs__layout *layout)
{
    const sdbs__branch *branch = &layout->split.branch;
    uint64_t staying = branch->leaf.bits & ~(UINT64_C(1) << (branch->leaf.depth - 1));

    sdbs__shard_at(out, layout, sdbs__shard_index(layout, branch->tag, staying));
}

void sdbs__split_locate(sdbs__split_places *out, const sdbs__layout *layout)
{
    sdbs__shard source;

    find_source(&source, layout);
    out->source = source.place;
    out->journal = out->destination = sdbs__branch_place(layout, &layout->split.branch);

    size_t length = strlen(out->journal.domain);
    snprintf(out->journal.domain + length, sizeof(out->journal.domain) - length, "%s",
             SDBS__JOURNAL_SUFFIX);
}

sdbs_split_info sdbs__split_describe(const sdbs__split *split, const sdbs__split_places *places)
{
    return (sdbs_split_info){split->phase, split->round, places->source.domain,
                             places->destination.domain, places->destination.location};
}

/* The split's phase if the item is one that it moves. */
static sdbs_split_phase phase_of_item(const sdbs__layout *layout, const sdbs_id *id)
{
    const sdbs__branch *branch = &layout->split.branch;

    if (!sdbs__is_splitting(layout) ||
        (layout->kind == SDBS_TABLE_TAGGED && sdbs__id_tag(id) != branch->tag) ||
        !sdbs__leaf_holds(branch->leaf, sdbs__item_hash(layout, id->text, id->length)))
        return SDBS_SPLIT_NONE;
    return layout->split.phase;
}

/* The split's phase if the shard is its source. */
static sdbs_split_phase phase_of_source(const sdbs__layout *layout, const sdbs__shard *shard)
{
    sdbs__shard source;

    if (!sdbs__is_splitting(layout))
        return SDBS_SPLIT_NONE;
    find_source(&source, layout);
    return sdbs__shard_equal(&source, shard) ? layout->split.phase : SDBS_SPLIT_NONE;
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
            sdbs__split_is(layout, shard->split_id) || (shard->was_split && is_count),
        .needs_later_lease = phase == SDBS_SPLIT_FROZEN,
        .has_old_copies = phase == SDBS_SPLIT_SWITCHED,
    };
}

bool sdbs__is_old_copy(const sdbs__layout *layout, const sdbs__shard *shard, const sdbs_id *id)
{
    return phase_of_source(layout, shard) == SDBS_SPLIT_SWITCHED &&
           phase_of_item(layout, id) == SDBS_SPLIT_SWITCHED;
}

void sdbs__split_set(sdbs__layout *layout, const sdbs__split *split)
{
    layout->split = *split;
    if (layout->format >= 2)
        sdbs__layout_set_lease(layout, sdbs__is_splitting(layout) ? SDBS__MIN_LEASE_MS
                                                                  : layout->own_lease_ms);
}

bool sdbs__split_abort(sdbs__layout *layout, uint64_t split_id)
{
    if (!sdbs__split_is(layout, split_id) || layout->split.phase > SDBS_SPLIT_FROZEN)
        return false;
    layout->split.phase = SDBS_SPLIT_ABORTING;
    return true;
}
