/*
 * The catalog domain: "table:<name>" is a layout, "counter:<identity>" a table's next number,
 * "heartbeat:<identity>" a number that its migrator keeps changing, and "throttling:<identity>"
 * what its writers have reported. Each function waits for one request. Reads are consistent, and
 * borrow their arguments until they end.
 */
#ifndef SDBS_TABLE_CATALOG_H
#define SDBS_TABLE_CATALOG_H

#include "client/client.h"
#include "domain/actions.h"
#include "route/layout.h"
#include "sdbshard/admin.h"

#define SDBS__LAYOUT_PREFIX "table:"
#define SDBS__COUNTER_PREFIX "counter:"

/* A layout, and when the consistent read that returned it was sent (G2). It holds a reference. */
typedef struct sdbs__lease {
    sdbs__layout *layout;
    sdbs__time read_at;
} sdbs__lease;

static inline void sdbs__lease_release(sdbs__lease *lease)
{
    sdbs__layout_release(lease->layout);
    lease->layout = NULL;
}

/* The timing of a lease, whether on a layout or on the directory. */
typedef struct sdbs__term {
    sdbs__time read_at;
    uint32_t lease_ms;
    uint32_t margin_ms;
} sdbs__term;

/* When the lease has this many quarters of its life left. It is not used in the last (G2). */
static inline sdbs__time sdbs__term_time_left(sdbs__term term, int quarters)
{
    return term.read_at + SDBS__MS(term.lease_ms) / 4 * (4 - quarters);
}

/* Makes the service refuse a request when the lease ends (G3), or in 10 s (L1). It is not renewed.
 */
sdbs__fence sdbs__term_fence(sdbs__term term, uint32_t grace_ms);

static inline sdbs__term sdbs__lease_term(const sdbs__lease *lease)
{
    return (sdbs__term){lease->read_at, lease->layout->lease_ms, lease->layout->margin_ms};
}

static inline sdbs__time sdbs__lease_time_left(const sdbs__lease *lease, int quarters)
{
    return sdbs__term_time_left(sdbs__lease_term(lease), quarters);
}

static inline sdbs__fence sdbs__lease_fence(const sdbs__lease *lease, uint32_t grace_ms)
{
    return sdbs__term_fence(sdbs__lease_term(lease), grace_ms);
}

/* Replaces `*out`, whose layout is NULL after a failure such as SDBS_ERR_NO_SUCH_TABLE. */
void sdbs__catalog_read_layout(sdbs__lease *out, sdbs__task *task, const char *table,
                               sdbs__step *next);

/* SDBS_ERR_CONDITION unless the stored layout is still `previous`. See layout_update.h. */
void sdbs__catalog_replace_layout(sdbs__task *task, const sdbs__layout *layout,
                                  const sdbs__layout *previous, sdbs__uncertainty *uncertainty,
                                  sdbs__step *next);

/*
 * SDBS_ERR_CONDITION unless the table is absent. It is absent again after a drop, so this write is
 * fenced too, and may fail with SDBS__LEASE_EXPIRED.
 */
void sdbs__catalog_add_layout(sdbs__task *task, sdbs__layout *layout,
                              sdbs__uncertainty *uncertainty, sdbs__step *next);

/* SDBS_ERR_CONDITION unless the stored layout is still this one. */
void sdbs__catalog_remove_layout(sdbs__task *task, const sdbs__layout *layout, sdbs__step *next);

/* The name of the table whose layout this item is, or NULL for any other item. */
const char *sdbs__catalog_table_of(const sdbs_item *item);

/* For a recovery: the layout's item, however damaged, or NULL if there is none. */
void sdbs__catalog_read_remains(sdbs_item **out, sdbs__task *task, const char *table,
                                sdbs__step *next);

/* Deletes the versions that `remains` has, of which there must be one, and no later version. */
void sdbs__catalog_remove_version(sdbs__task *task, const char *table, const sdbs_item *remains,
                                  sdbs__step *next);

/* SDBS_ERR_CONDITION if the stored layout has a version. */
void sdbs__catalog_remove_remains(sdbs__task *task, const char *table, sdbs__step *next);

void sdbs__catalog_read_counter(uint64_t *out, sdbs__task *task, const sdbs__layout *layout,
                                sdbs__step *next);

/*
 * SDBS_ERR_CONDITION unless the counter is still at `previous` or, if that is 0, absent. A change
 * that is throttled is not sent again, since `previous` is probably stale by then.
 */
void sdbs__catalog_write_counter(sdbs__task *task, const sdbs__layout *layout, uint64_t value,
                                 uint64_t previous, sdbs__step *next);

void sdbs__catalog_remove_counter(sdbs__task *task, const sdbs__layout *layout, sdbs__step *next);

/* Gives 0 if there is none. */
void sdbs__catalog_read_heartbeat(uint64_t *out, sdbs__task *task, const sdbs__layout *layout,
                                  sdbs__step *next);
void sdbs__catalog_write_heartbeat(sdbs__task *task, const sdbs__layout *layout, uint64_t beat,
                                   sdbs__step *next);
void sdbs__catalog_remove_heartbeat(sdbs__task *task, const sdbs__layout *layout, sdbs__step *next);

/* Gives a recent estimate of the catalog's clock, which all clients share. */
bool sdbs__catalog_clock(sdbs__server_clock *out, sdbs__task *task, const sdbs__layout *layout,
                         sdbs__step *retry);

/* Random hex digits, for a table's identity or a claim's token. */
sdbs_status sdbs__make_identity(char out[SDBS__IDENTITY_LENGTH + 1], sdbs_error *error);

/* The latest report of each cause. One that is absent or not understood has the cause 0. */
typedef struct sdbs__throttling_reports {
    sdbs_throttling by_cause[SDBS_THROTTLING_NOISE + 1];
} sdbs__throttling_reports;

void sdbs__catalog_read_throttling(sdbs__throttling_reports *out, sdbs__task *task,
                                   const sdbs__layout *layout, sdbs__step *next);

/* It is fenced by the lease, so that it cannot outlast a drop. */
void sdbs__catalog_write_throttling(sdbs__task *task, const sdbs__lease *lease,
                                    const sdbs_throttling *report, sdbs__step *next);
void sdbs__catalog_remove_throttling(sdbs__task *task, const sdbs__layout *layout,
                                     sdbs__step *next);

/* A read that is made only to see how its attempts fare. */
void sdbs__catalog_probe(sdbs__attempts *out, sdbs__task *task, const sdbs__layout *layout,
                         sdbs__step *next);

#endif
