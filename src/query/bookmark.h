/* A cursor's place as a URL-safe string, sealed to its table and query. */
#ifndef SDBS_QUERY_BOOKMARK_H
#define SDBS_QUERY_BOOKMARK_H

#include "query/query.h"

/* The place in one domain's answer, in a query that does not run by name. */
typedef struct sdbs__mark {
    uint64_t tag;
    uint64_t born;
    uint64_t depth;    /* of the domain's leaf, which a split changes */
    sdbs__span token;  /* of the page to read again; empty for the first */
    uint64_t consumed; /* items of that page */
    uint64_t ties;     /* how many of those have a key that ties with `last` */
    uint64_t digest;   /* of their names and keys, in order */
} sdbs__mark;

typedef struct sdbs__bookmark {
    uint64_t delivered;
    uint64_t version;   /* of the layout */
    sdbs__span last;    /* the last key delivered or, unless the query runs by name, its start */
    sdbs__buffer marks; /* an array of sdbs__mark, for the domains that are not finished */
    sdbs__buffer storage;
} sdbs__bookmark;

/* `seal` is text that tells this table and query from any other. */
void sdbs__bookmark_write(sdbs__buffer *out, const sdbs__bookmark *bookmark, sdbs__span seal);

/* Fills a zeroed bookmark; dispose of it either way. SDBS_ERR_BAD_CURSOR unless the seal fits. */
sdbs_status sdbs__bookmark_read(sdbs__bookmark *out, const char *text, sdbs__span seal,
                                sdbs_error *error);

void sdbs__bookmark_dispose(sdbs__bookmark *bookmark);

#endif
