/* Making sure that a domain is empty before a table takes it, or deletes it as unused. */
#ifndef SDBS_TABLE_VACANCY_H
#define SDBS_TABLE_VACANCY_H

#include "engine/task.h"
#include "route/shard.h"

typedef enum sdbs__if_absent {
    SDBS__LEAVE_ABSENT,
    SDBS__CREATE_ABSENT
} sdbs__if_absent;

/* Fails with SDBS_ERR_EXISTS if the domain holds items. A domain that it creates is usable on
 * return. */
void sdbs__vacancy_check(sdbs__task *parent, const sdbs_place *place, sdbs__if_absent if_absent,
                         sdbs__step *next);

/* The first domains of `count` tags from `first`. It is borrowed until the wait ends. */
typedef struct sdbs__tag_range {
    const sdbs__layout *layout;
    sdbs__tag first;
    size_t count;
    sdbs__if_absent if_absent;
} sdbs__tag_range;

void sdbs__vacancy_check_range(sdbs__task *parent, sdbs__tag_range *range, sdbs__step *next);

#endif
