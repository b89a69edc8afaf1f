/* What every kind of cursor shares. */
#ifndef SDBS_DOMAIN_CURSOR_H
#define SDBS_DOMAIN_CURSOR_H

#include "engine/tally.h"
#include "engine/task.h"

typedef struct sdbs__cursor_kind {
    /* Gives the next item, or NULL if it needs a fetch first, or returns SDBS_DONE. */
    sdbs_status (*step)(const sdbs_item **item, sdbs_cursor *cursor, sdbs_error *error);
    /* Awaits more items. A failure leaves the cursor in its place. */
    sdbs_status (*fetch)(sdbs_cursor *cursor, sdbs__task *task);
    /* Releases what the kind has added. */
    void (*dispose)(sdbs_cursor *cursor);
    /* Its place as text, or NULL for lack of memory. May itself be NULL. */
    char *(*save)(sdbs_cursor *cursor);
} sdbs__cursor_kind;

/* Each kind has a struct that starts with this one. */
struct sdbs_cursor {
    const sdbs__cursor_kind *kind;
    sdbs_client *client;
    uint32_t timeout_ms;
    sdbs_consistency consistency;
    sdbs__tally *tally; /* that counts its fetches, or NULL */
};

/* Makes a cursor at the start of a zeroed struct of `size` bytes; NULL if that fails. */
void *sdbs__cursor_new(size_t size, const sdbs__cursor_kind *kind, sdbs_client *client,
                       const sdbs_call_options *options, sdbs_error *error);

/* Fetches as its kind does, and counts that as one operation. */
sdbs_status sdbs__cursor_fetch(sdbs_cursor *cursor, sdbs__task *task);

#endif
