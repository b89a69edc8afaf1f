/* Filling a request with one action, from arguments that are already checked. */
#ifndef SDBS_DOMAIN_BUILD_H
#define SDBS_DOMAIN_BUILD_H

#include "client/request.h"

/* The request borrows `item`. `wanted` is NULL for all the attributes. */
void sdbs__build_get(sdbs__request *request, const char *domain, const char *item,
                     size_t item_length, const sdbs_item *wanted, bool consistent);

/* A put or delete. `pairs` is NULL to delete the whole item; `condition` may be NULL. */
void sdbs__build_write(sdbs__request *request, sdbs__action action, const char *domain,
                       const char *item, size_t item_length, const sdbs_item *pairs,
                       const sdbs_attr *condition);

/* `next_token` may be NULL. */
void sdbs__build_select(sdbs__request *request, const char *expression, const char *next_token,
                        bool consistent);

/* The same for a known domain. If the expression ran out of memory, so does the request. */
void sdbs__build_select_on(sdbs__request *request, const char *domain,
                           const sdbs__buffer *expression, const char *next_token, bool consistent);

/* A select of `output`, such as "*", from a whole domain. */
void sdbs__build_scan(sdbs__request *request, const char *output, const char *domain,
                      size_t page_size, const char *next_token, bool consistent);

/* A `page_size` of 0 is the service's default. */
void sdbs__build_list(sdbs__request *request, size_t page_size, const char *next_token);

enum {
    SDBS__MAX_PAGE_SIZE = 2500
};

#endif
