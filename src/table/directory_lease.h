/*
 * A client holds its directory like a lease (W5). A table that adopts a domain waits that lease out
 * before it moves an item, so no write that is fenced by it can be left behind.
 */
#ifndef SDBS_TABLE_DIRECTORY_LEASE_H
#define SDBS_TABLE_DIRECTORY_LEASE_H

#include "table/catalog.h"

/* Gives one that was read at `not_before` or later, and is not in its last quarter. Release it. */
bool sdbs__directory_take(sdbs__directory_lease *out, sdbs__task *task, sdbs__time not_before,
                          sdbs__step *retry);

static inline sdbs__term sdbs__directory_term(const sdbs__directory_lease *lease)
{
    return (sdbs__term){lease->read_at, SDBS__DIRECTORY_LEASE_MS, SDBS__DEFAULT_MARGIN_MS};
}

/* The client has made or removed a table, or may have, so its directory must be read again. */
void sdbs__directory_expire(sdbs_client *client);

/* The same if it is at odds with a later read of one table, whose layout is NULL if absent. */
void sdbs__directory_compare(sdbs_client *client, const char *table, const sdbs__lease *seen);

/* The grace of the client's own endpoint (E1). `has_shrunk` has it measured anew. */
bool sdbs__directory_grace(uint32_t *out_ms, sdbs__task *task, bool has_shrunk, sdbs__step *retry);

#endif
