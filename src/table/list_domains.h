/* Finding the domains that exist under a table's name, at every location that it uses. */
#ifndef SDBS_TABLE_LIST_DOMAINS_H
#define SDBS_TABLE_LIST_DOMAINS_H

#include "engine/task.h"
#include "route/shard.h"

typedef void sdbs__domain_fn(const sdbs_place *place, void *data);

/* Sequential code. Visits every domain of a location, whoever's it is. */
sdbs_status sdbs__visit_domains(sdbs__task *task, const char *location, sdbs__domain_fn *visit,
                                void *data);

/* Each location that the layout names, once, and then NULL. It is borrowed from the layout. */
const char *sdbs__table_location(const sdbs__layout *layout, size_t index);

typedef struct sdbs__found_domain {
    sdbs_place place;
    sdbs__label label; /* a tag's first domain counts only at that tag's location */
    bool is_scratch;   /* of a trial of the quota; its label is then zero */
} sdbs__found_domain;

/* Zeroed is empty. */
typedef struct sdbs__domain_list {
    sdbs__found_domain *domains; /* in tag order */
    size_t count;
    sdbs__buffer storage; /* to dispose of */
} sdbs__domain_list;

/* Sequential code. It replaces what the list held. */
sdbs_status sdbs__list_table_domains(sdbs__domain_list *out, sdbs__task *task,
                                     const sdbs__layout *layout);

/* Adds to the list those of one location. */
sdbs_status sdbs__add_table_domains(sdbs__domain_list *out, sdbs__task *task,
                                    const sdbs__layout *layout, const char *location);

/* Adds those of an abandoned creation or a migration, which may be too new to be listed (Q3). */
sdbs_status sdbs__add_unlisted_domains(sdbs__domain_list *out, const sdbs__layout *layout,
                                       sdbs_error *error);

/* Whether the layout names it: as a shard, or as part of its migration. */
bool sdbs__is_in_use(const sdbs__found_domain *found, const sdbs__layout *layout);

/* Whether it is named as a migration's domain, but is not in use under a layout that was read
 * later. */
bool sdbs__is_left_by_split(const sdbs__found_domain *found, const sdbs__layout *layout);

/* Whether it looks left over, from a migration or a trial of the quota (S9). */
static inline bool sdbs__looks_left_over(const sdbs__found_domain *found,
                                         const sdbs__layout *layout)
{
    return found->is_scratch || sdbs__is_left_by_split(found, layout);
}

/* Whether a split of this table could have made it. That proves nothing (D1). */
static inline bool sdbs__could_be_own(const sdbs__found_domain *found, const sdbs__layout *layout)
{
    return found->label.migration <= layout->version && found->label.tag < layout->active.next;
}

/*
 * Sequential code. SDBS_ERR_EXISTS if a split to this location would lead the table to take a
 * domain that holds items for one of its own, and so to delete it.
 */
sdbs_status sdbs__check_no_foreign_domains(sdbs__task *task, const sdbs__layout *layout,
                                           const char *location);

#endif
