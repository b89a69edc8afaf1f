/*
 * SimpleDB's ten actions, for arguments that are already checked. No layer above builds a request.
 *
 * A result replaces and frees the one that `*out` held, and a failure leaves that as it was. The
 * arguments are copied, but for a get's name and the places that results go to.
 */
#ifndef SDBS_DOMAIN_ACTIONS_H
#define SDBS_DOMAIN_ACTIONS_H

#include "base/item.h"
#include "client/request.h"
#include "wire/params.h"

enum {
    SDBS__MAX_PAGE_SIZE = 2500
};

/* A `page_size` of 0 is the service's default. `next_token` may be NULL, here and below. */
void sdbs__list_domains(sdbs_names **out, sdbs__task *task, const char *location, size_t page_size,
                        const char *next_token, sdbs__step *next);

void sdbs__domain_metadata(sdbs_domain_info *out, sdbs__task *task, const sdbs_place *place,
                           sdbs__step *next);

/* As the quota counts them. */
static inline uint64_t sdbs__domain_bytes(const sdbs_domain_info *info)
{
    return info->item_name_bytes + info->attr_name_bytes + info->value_bytes;
}

typedef struct sdbs__get {
    const char *name;
    size_t name_length;
    const sdbs_item *wanted; /* the names of its pairs are the attributes to get; NULL for all */
    bool consistent;
    sdbs__fence fence;
    sdbs__attempts *attempts; /* or NULL */
} sdbs__get;

/* An absent item is a success, with NULL in `*out`. */
void sdbs__get_attributes(sdbs_item **out, sdbs__task *task, const sdbs_place *place,
                          const sdbs__get *get, sdbs__step *next);

/* A listing of one domain with the get's fence and attempts, to probe where there is no domain. */
void sdbs__probe_location(sdbs_names **out, sdbs__task *task, const char *location,
                          const sdbs__get *get, sdbs__step *next);

/* The place's domain, which may be "", serves only for counters and messages. */
void sdbs__select(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                  const char *expression, size_t length, const char *next_token, bool consistent,
                  sdbs__step *next);

/* The same, but a reply that is over `cap`, which may be NULL, gives a NULL page and no error. */
void sdbs__select_capped(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                         const char *expression, size_t length, const char *next_token,
                         bool consistent, sdbs__reply_cap *cap, sdbs__step *next);

/* A consistent select of a domain's item names, in no order. */
void sdbs__select_names(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                        size_t page_size, const char *next_token, sdbs__step *next);

typedef struct sdbs__item_change {
    const char *name;
    size_t name_length;
    const sdbs_item *pairs; /* NULL to delete the whole item */
} sdbs__item_change;

/* A consistent select of those of the items' names that exist. For `may_leave`, see sdbs__request.
 */
void sdbs__select_among(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                        const sdbs__item_change *items, size_t count, const char *next_token,
                        bool may_leave, sdbs__step *next);

/* Any of the six actions that write. */
typedef struct sdbs__change {
    sdbs__action action;
    const sdbs__item_change *items; /* none for a domain, one for an item, or a batch */
    size_t count;
    sdbs__uncertainty *uncertainty; /* NULL only if it is harmless for a lost attempt to apply */
    const sdbs_attr *condition;     /* or NULL */
    sdbs__fence fence;
    bool skips_rate_limit; /* sdbs__request explains this and the next five */
    bool has_send_slot;
    bool is_sent_once;
    bool goes_stale;
    bool may_leave;
    sdbs__resend resend;
    sdbs__attempts *attempts; /* or NULL */
} sdbs__change;

void sdbs__send_change(sdbs__task *task, const sdbs_place *place, const sdbs__change *change,
                       sdbs__step *next);

/* Whether a DeleteDomain that has failed so was turned down, as it is during an export (D5). */
static inline bool sdbs__is_refused_delete(const sdbs_error *error)
{
    return *error->code && error->status != SDBS_ERR_AUTH && error->status != SDBS__LEASE_EXPIRED;
}

/* Whether `count` items fit one batch, given the sum of their sdbs__params_batch_item_bound(). */
static inline bool sdbs__fits_batch(size_t count, size_t bytes)
{
    return count == 1 || (count <= SDBS_MAX_BATCH_ITEMS && bytes <= SDBS__ITEM_BYTES_PER_BATCH);
}

#endif
