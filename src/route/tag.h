/* Tags and the names made from them. A tag is held as its index: A is 0, Z is 25, AA is 26. */
#ifndef SDBS_ROUTE_TAG_H
#define SDBS_ROUTE_TAG_H

#include "base/error.h"
#include "sdbshard/id.h"

typedef uint32_t sdbs__tag;

typedef struct sdbs__tag_name {
    char text[SDBS_MAX_TAG_LETTERS + 1];
} sdbs__tag_name;

typedef struct sdbs__domain_name {
    char text[SDBS_MAX_DOMAIN_NAME + 1];
} sdbs__domain_name;

sdbs__tag_name sdbs__tag_spell(sdbs__tag tag);

/* Accepts either case. */
bool sdbs__tag_parse(sdbs__tag *out, const char *text, size_t length);

/* The same for a caller's argument, with an error that shows the right form. */
sdbs_status sdbs__tag_argument(sdbs__tag *out, const char *text, sdbs_error *error);

/* The tag's first domain: <table>_<tag>. */
sdbs__domain_name sdbs__tag_domain(const char *table, sdbs__tag tag);

/* What a domain's name says: <table>_<tag>[.<migration>[-<ordinal>][.log]]. */
typedef struct sdbs__label {
    sdbs__tag tag;
    uint64_t
        migration;    /* the version that began the one that made it; 0 for a tag's first domain */
    unsigned ordinal; /* from 1, where that migration made several */
    bool is_journal;
} sdbs__label;

sdbs__domain_name sdbs__label_domain(const char *table, sdbs__label label);

/* The reverse: whether `domain` has a name that the table could come to use. */
bool sdbs__label_of_domain(sdbs__label *out, const char *table, const char *domain);

#endif
