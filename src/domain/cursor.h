/* What every kind of cursor shares: stepping through one page after another. */
#ifndef SDBS_DOMAIN_CURSOR_H
#define SDBS_DOMAIN_CURSOR_H

#include "net/request.h"

typedef struct sdbs__cursor_kind {
    /* Awaits the page after `cursor->page` as the request's reply, or returns SDBS_DONE. */
    sdbs_status (*fetch)(sdbs_cursor *cursor, sdbs__task *task);
    /* Releases what the kind has added. */
    void (*dispose)(sdbs_cursor *cursor);
} sdbs__cursor_kind;

/* Each kind has a struct that starts with this one. */
struct sdbs_cursor {
    const sdbs__cursor_kind *kind;
    sdbs_client *client;
    uint32_t timeout_ms;
    sdbs_consistency consistency;
    sdbs__request request;
    sdbs_page *page; /* NULL before the first */
    size_t position;
    bool done;
};

/* Makes a cursor at the start of a zeroed struct of `size` bytes; NULL if that fails. */
void *sdbs__cursor_new(size_t size, const sdbs__cursor_kind *kind, sdbs_client *client,
                       const sdbs_call_options *options, sdbs_error *error);

/* Replaces the page with the next, or returns SDBS_DONE. A failure leaves it as it was. */
sdbs_status sdbs__cursor_turn_page(sdbs_cursor *cursor, sdbs__task *task);

/* The current page's token, or NULL. */
const char *sdbs__cursor_token(const sdbs_cursor *cursor);

#endif
