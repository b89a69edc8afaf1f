/*
 * Finding out whether an account has room for many new domains, before any is made (Q1). No request
 * tells the quota, and a domain that is made for a tag stays for good (D3).
 */
#ifndef SDBS_TABLE_QUOTA_H
#define SDBS_TABLE_QUOTA_H

#include "table/empty_domain.h"

/*
 * Sequential code. SDBS_ERR_DOMAIN_QUOTA if a location is found to lack room for its share of the
 * range. Up to `assumed_quota` domains there is taken to be room. Success promises nothing. The
 * deadline moves on by the time that any trial takes.
 */
sdbs_status sdbs__check_quota(sdbs__task *task, const sdbs__shard_range *range,
                              size_t assumed_quota);

#endif
