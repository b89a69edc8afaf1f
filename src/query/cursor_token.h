/* A cursor's place as a URL-safe string, tied to its table and query. */
#ifndef SDBS_QUERY_CURSOR_TOKEN_H
#define SDBS_QUERY_CURSOR_TOKEN_H

#include "query/query.h"

/* The place in one domain's answer, in a query that does not go by position. */
typedef struct sdbs__mark {
    uint64_t tag;
    uint64_t migration;
    uint64_t stamp;    /* with those two, of the shard; see route/map.h */
    sdbs__span token;  /* of the page to read again; empty for the first */
    uint64_t consumed; /* items of that page */
    uint64_t ties;     /* how many of those have a key that ties with `last` */
    uint64_t digest;   /* of their names and keys, in order */
} sdbs__mark;

typedef struct sdbs__cursor_token {
    uint64_t delivered;
    uint64_t version; /* of the layout */
    /* Its plan pages by key or divides a list. Release 0.1 did neither, and refuses such a token.
     */
    bool is_format_2;
    sdbs__span last;      /* the last key delivered or, if there can be marks, its start */
    sdbs__span last_name; /* of that item, if the plan pages by key */
    sdbs__buffer marks;   /* an array of sdbs__mark, for the domains that are not finished */
    sdbs__buffer storage;
} sdbs__cursor_token;

/* `fingerprint` is text that tells this table and query from any other. */
void sdbs__cursor_token_write(sdbs__buffer *out, const sdbs__cursor_token *cursor,
                              sdbs__span fingerprint);

/* Fills a zeroed struct, to dispose of. SDBS_ERR_BAD_CURSOR unless the fingerprint matches. */
sdbs_status sdbs__cursor_token_read(sdbs__cursor_token *out, const char *text,
                                    sdbs__span fingerprint, sdbs_error *error);

void sdbs__cursor_token_dispose(sdbs__cursor_token *cursor);

#endif
