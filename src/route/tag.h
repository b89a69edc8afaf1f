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

/* The reverse: whether `domain` is the first domain of a tag that the table could come to use. */
bool sdbs__tag_of_domain(sdbs__tag *out, const char *table, const char *domain);

#define SDBS__JOURNAL_SUFFIX ".log"

/* Whether `domain` is <table>_<tag>.<split_id>, which a split makes, or that split's journal. */
bool sdbs__branch_of_domain(sdbs__tag *tag, uint64_t *split_id, const char *table,
                            const char *domain);

#endif
