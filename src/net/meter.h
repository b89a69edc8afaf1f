/* What a client knows of each domain that it has used: its counters and its pace. */
#ifndef SDBS_NET_METER_H
#define SDBS_NET_METER_H

#include "net/pace.h"
#include "sdbshard/stats.h"
#include "sdbshard/table.h"

/* It lasts as long as the client. Use its counters and pace under sdbs__lock(). */
typedef struct sdbs__meter {
    struct sdbs__meter *next; /* in its bucket */
    sdbs_place place;
    sdbs_domain_stats counters; /* but for the fields that a snapshot fills in */
    uint64_t box_usage;
    sdbs__pace pace;
    double logged_rate; /* at its last answer */
} sdbs__meter;

/* Zeroed is empty. */
typedef struct sdbs__meters {
    sdbs__meter *buckets[256];
    size_t count;
    sdbs__meter rest; /* for requests with no domain, and domains that there is no room for */
} sdbs__meters;

sdbs__meter *sdbs__meter_find(sdbs__meters *meters, const char *location, const char *domain);

void sdbs__meters_dispose(sdbs__meters *meters);

#endif
