#include "net/meter.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "net/client.h"
#include "wire/reply.h"

enum {
    MOST_METERS = 20000
};

struct sdbs_stats {
    size_t count;
    sdbs__meter copies[];
};

static sdbs__meter **bucket_of(sdbs__meters *meters, const char *domain)
{
    size_t hash = 0;

    for (; *domain; domain++)
        hash = hash * 31 + (unsigned char)*domain;
    return &meters->buckets[hash % SDBS__COUNT(meters->buckets)];
}

sdbs__meter *sdbs__meter_find(sdbs__meters *meters, const char *location, const char *domain)
{
    sdbs__meter **slot = bucket_of(meters, domain);

    sdbs__lock();
    while (*slot && (strcmp((*slot)->place.domain, domain) != 0 ||
                     strcmp((*slot)->place.location, location) != 0))
        slot = &(*slot)->next;
    if (!*slot && *domain && meters->count < MOST_METERS && (*slot = calloc(1, sizeof(**slot)))) {
        sdbs_place *place = &(*slot)->place;

        snprintf(place->domain, sizeof(place->domain), "%s", domain);
        snprintf(place->location, sizeof(place->location), "%s", location);
        meters->count++;
    }
    sdbs__meter *found = *slot ? *slot : &meters->rest;
    sdbs__unlock();
    return found;
}

void sdbs__meters_dispose(sdbs__meters *meters)
{
    for (size_t i = 0; i < SDBS__COUNT(meters->buckets); i++) {
        while (meters->buckets[i]) {
            sdbs__meter *first = meters->buckets[i];

            meters->buckets[i] = first->next;
            free(first);
        }
    }
}

static sdbs_stats *copy_meters(const sdbs__meters *meters)
{
    sdbs__lock();
    sdbs_stats *stats = malloc(sizeof(*stats) + (meters->count + 1) * sizeof(sdbs__meter));

    if (stats) {
        stats->count = 0;
        for (size_t i = 0; i < SDBS__COUNT(meters->buckets); i++) {
            for (const sdbs__meter *meter = meters->buckets[i]; meter; meter = meter->next)
                stats->copies[stats->count++] = *meter;
        }
        if (meters->rest.counters.requests > 0)
            stats->copies[stats->count++] = meters->rest;
    }
    sdbs__unlock();
    return stats;
}

static int by_place(const void *first, const void *second)
{
    const sdbs_place *a = &((const sdbs__meter *)first)->place;
    const sdbs_place *b = &((const sdbs__meter *)second)->place;
    int order = strcmp(a->location, b->location);

    return order ? order : strcmp(a->domain, b->domain);
}

sdbs_status sdbs_client_stats(sdbs_stats **out, sdbs_client *client, sdbs_error **err)
{
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !client)
        return sdbs__report_null_argument(err);

    sdbs_stats *stats = copy_meters(&client->meters);
    if (!stats)
        return sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
    qsort(stats->copies, stats->count, sizeof(*stats->copies), by_place);
    for (sdbs__meter *copy = stats->copies; copy < stats->copies + stats->count; copy++) {
        copy->counters.domain = copy->place.domain;
        copy->counters.location = copy->place.location;
        copy->counters.box_usage = (double)copy->box_usage / (double)SDBS__USAGE_PER_HOUR;
        copy->counters.write_rate = copy->pace.rate;
    }
    *out = stats;
    return SDBS_OK;
}

size_t sdbs_stats_count(const sdbs_stats *stats)
{
    return stats ? stats->count : 0;
}

const sdbs_domain_stats *sdbs_stats_at(const sdbs_stats *stats, size_t index)
{
    return index < sdbs_stats_count(stats) ? &stats->copies[index].counters : NULL;
}

void sdbs_stats_free(sdbs_stats *stats)
{
    free(stats);
}
