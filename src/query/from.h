#ifndef SDBS_QUERY_FROM_H
#define SDBS_QUERY_FROM_H

#include "sdbshard/common.h"

/*
 * Writes the name that follows a select's `from`, or "" if none fits. It checks nothing and
 * allocates nothing, so it suits only a label. `expression` may be NULL.
 */
void sdbs__skim_from(char out[SDBS_MAX_DOMAIN_NAME + 1], const char *expression);

#endif
