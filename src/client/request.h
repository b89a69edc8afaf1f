/* One SimpleDB action, from its first attempt to its answer: signing, sending and retrying. */
#ifndef SDBS_CLIENT_REQUEST_H
#define SDBS_CLIENT_REQUEST_H

#include "engine/task.h"
#include "sdbshard/table.h"
#include "wire/action.h"

/* The one record of whether a write's failed attempts may have applied (G4). Zeroed, none has. */
typedef struct sdbs__uncertainty {
    bool may_have_applied;
    sdbs__time settled_at;    /* from then on, no fenced attempt can still apply (G5) */
    sdbs__time signed_expiry; /* the latest Expires of those attempts, on our clock */
} sdbs__uncertainty;

static inline void sdbs__uncertainty_add(sdbs__uncertainty *record, sdbs__uncertainty more)
{
    record->may_have_applied = record->may_have_applied || more.may_have_applied;
    if (more.settled_at > record->settled_at) {
        record->settled_at = more.settled_at;
        record->signed_expiry = more.signed_expiry;
    }
}

/* Bounds that hold however often a fence is renewed, such as a claim's end (U2). Zeroed, none. */
typedef struct sdbs__cutoff {
    sdbs__time expires_at;
    sdbs__time send_by;
} sdbs__cutoff;

/* Makes the service refuse a request that comes late (G3). Zeroed, there is no fence. */
typedef struct sdbs__fence {
    sdbs__time expires_at;
    sdbs__time
        send_by; /* no attempt starts later; SDBS__NEVER for a probe, which is refused once */
    sdbs__time margin;
    sdbs__time grace; /* it is signed to expire this much earlier (E1) */
    bool was_refused; /* as expired */

    /* Moves the times on when they have run out, or fails with SDBS__LEASE_EXPIRED. May be NULL. */
    bool (*renew)(struct sdbs__fence *fence, sdbs__task *task, const sdbs_place *place,
                  sdbs__step *retry);
    sdbs_table *table; /* for `renew`, as is the layout's version */
    uint64_t version;
    sdbs__cutoff cutoff;
} sdbs__fence;

/* What a request's attempts went through, for the few callers that care. */
typedef struct sdbs__attempts {
    sdbs__time sent_at;     /* of the last */
    sdbs__time clock_error; /* how much earlier than meant its signed time may be */
    size_t failed;
    bool throttled;
    sdbs__time paced_for; /* waiting for turns under the rate limit */
    double pace;          /* that limit, in writes a second, after the last such wait */
} sdbs__attempts;

/* Whether a write is sent again by itself, or its caller would rather read the item first. */
typedef enum sdbs__resend {
    SDBS__RESEND_FREELY,
    SDBS__READ_BEFORE_RESEND, /* it ends at a 503, or at an attempt that may have applied (V1) */
    SDBS__NEVER_RESEND        /* the same, and libcurl may not resend it either (V2) */
} sdbs__resend;

typedef struct sdbs__request {
    sdbs__action action;
    sdbs_place place; /* its domain may be "" */
    sdbs__form form;
    const char *item_name; /* of a get; borrowed */
    size_t item_name_length;
    sdbs__fence fence;
    sdbs__reply_cap *reply_cap; /* or NULL; a reply over it succeeds, with no result */
    bool skips_rate_limit;
    bool has_send_slot; /* it has already waited its turn under the rate limit */
    bool is_sent_once;
    bool goes_stale; /* its condition will not last, so after a 503 the caller should read again */
    bool may_leave;  /* while it is certain, it ends as SDBS__DOMAIN_DOWN if its domain is down */
    sdbs__resend resend;

    /* Where the result goes, in place of an earlier one, which is freed. A failure leaves that. */
    sdbs_item **item;
    sdbs_page **page;
    sdbs_names **names;
    sdbs_domain_info *info;
    /* These are kept up to date whatever the outcome. Either may be NULL. */
    sdbs__uncertainty *uncertainty;
    sdbs__attempts *attempts;
} sdbs__request;

/* Takes over the request's form. Only domain/ calls this. */
void sdbs__request_send(sdbs__task *parent, sdbs__request *request, sdbs__step *next);

#endif
