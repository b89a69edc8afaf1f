#include "route/split.h"

#include <stdio.h>
#include <string.h>

#include "route/id.h"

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

sdbs_split_phase sdbs__split_phase_of_item(const sdbs__layout *layout, const sdbs_id *id)
{
    const sdbs__branch *branch = &layout->split.branch;

    if (layout->split.phase == SDBS_SPLIT_NONE ||
        (layout->kind == SDBS_TABLE_TAGGED && sdbs__id_tag(id) != branch->tag) ||
        !sdbs__leaf_holds(branch->leaf, sdbs__item_hash(layout, id->text, id->length)))
        return SDBS_SPLIT_NONE;
    return layout->split.phase;
}

sdbs_split_phase sdbs__split_phase_of_shard(const sdbs__layout *layout, const sdbs__shard *shard)
{
    sdbs__shard source;

    if (layout->split.phase == SDBS_SPLIT_NONE)
        return SDBS_SPLIT_NONE;
    find_source(&source, layout);
    return sdbs__shard_equal(&source, shard) ? layout->split.phase : SDBS_SPLIT_NONE;
}
