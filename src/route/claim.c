#include "route/claim.h"

#include "route/shard.h"

/* Format 1 names no domains, so a salvaged layout has only its tags, or not even those. */
static bool is_first_domain(const sdbs__layout *layout, const char *domain)
{
    sdbs__label label;

    return layout->format < 2 && sdbs__label_of_domain(&label, layout->table, domain) &&
           label.migration == 0 && (layout->active.next == 0 || label.tag < layout->active.next);
}

bool sdbs__layout_uses(const sdbs__layout *layout, const char *domain)
{
    return sdbs__map_find_domain(&layout->map, domain) ||
           sdbs__map_find_domain(&layout->migration.sources, domain) ||
           is_first_domain(layout, domain);
}

/* A hashed table gains no tags, so the name of a tag's first domain is safe from it. */
bool sdbs__layout_could_make(const sdbs__layout *layout, const char *domain)
{
    sdbs__label label;
    uint16_t ignored = 0;

    return sdbs__scratch_of_domain(&ignored, layout, domain) ||
           (sdbs__label_of_domain(&label, layout->table, domain) &&
            (label.migration > 0 || layout->kind == SDBS_TABLE_TAGGED));
}

bool sdbs__layout_claims(const sdbs__layout *layout, const char *domain)
{
    return sdbs__layout_could_make(layout, domain) || sdbs__layout_uses(layout, domain);
}

const char *sdbs__claim_verb(const sdbs__layout *layout, const char *domain)
{
    return sdbs__layout_uses(layout, domain) ? "uses" : "could come to use";
}

/* All that a table adds to its name is an underscore, and then text that has none. */
sdbs__domain_name sdbs__maker_of(const char *domain)
{
    const char *end = strrchr(domain, '_');
    sdbs__domain_name table = {""};

    if (end && end - domain <= SDBS_MAX_TABLE_NAME)
        memcpy(table.text, domain, (size_t)(end - domain));
    return table;
}
