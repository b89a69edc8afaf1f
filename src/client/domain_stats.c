#include "client/domain_stats.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "client/client.h"
#include "wire/reply.h"

enum {
    MAX_DOMAINS = 20000,
    MAX_ON_TRUST = 1000
};

struct sdbs_stats {
    size_t count;
    sdbs__domain_stats copies[];
};

static sdbs__domain_stats **bucket_of(sdbs__stats_map *map, const char *domain)
{
    return &map->buckets[sdbs__name_hash(domain) % SDBS__COUNT(map->buckets)];
}

/* It adds a record only while there are fewer than `room`. */
static sdbs__domain_stats *find(sdbs__stats_map *map, const sdbs_place *place, size_t room)
{
    const char *domain = place->domain;
    sdbs__domain_stats **slot = bucket_of(map, domain);

    sdbs__lock();
    while (*slot && (strcmp((*slot)->place.domain, domain) != 0 ||
                     strcmp((*slot)->place.location, place->location) != 0))
        slot = &(*slot)->next;
    if (!*slot && *domain && map->count < room && (*slot = calloc(1, sizeof(**slot)))) {
        (*slot)->place = *place;
        map->count++;
    }
    sdbs__domain_stats *found = *slot ? *slot : &map->rest;
    sdbs__unlock();
    return found;
}

sdbs__domain_stats *sdbs__stats_map_find(sdbs__stats_map *map, const sdbs_place *place)
{
    return find(map, place, MAX_DOMAINS);
}

sdbs__domain_stats *sdbs__stats_map_find_on_trust(sdbs__stats_map *map, const sdbs_place *place)
{
    return find(map, place, MAX_ON_TRUST);
}

static bool is_known_to_exist(sdbs__stats_map *map, const char *domain)
{
    sdbs_place place = {0};

    snprintf(place.domain, sizeof(place.domain), "%s", domain);

    const sdbs__domain_stats *stats = find(map, &place, 0);
    sdbs__lock();
    bool exists = stats != &map->rest && stats->exists;
    sdbs__unlock();
    return exists;
}

sdbs__tally *sdbs__domain_tally(sdbs__stats_map *map, const char *domain, sdbs__action action)
{
    sdbs__table_stats *stats = sdbs__table_stats_find(&map->tables, SDBS__NAME_ON_TRUST, domain);

    if (stats == &map->tables.rest && domain && is_known_to_exist(map, domain))
        stats = sdbs__table_stats_find(&map->tables, SDBS__NAME_OF_DOMAIN, domain);
    return &stats->by_action[action];
}

static void count(sdbs__domain_stats *stats, const sdbs__attempt_report *attempt)
{
    sdbs_domain_stats *counters = &stats->counters;

    counters->requests++;
    counters->retries += attempt->is_retry;
    counters->throttles += attempt->throttled;
    counters->writes += sdbs__action_writes_items(attempt->action) && attempt->answered;
    counters->rows_read += attempt->rows;
    counters->bytes_sent += attempt->transfer->request.length * attempt->transfer->sends;
    counters->bytes_received += attempt->transfer->reply.length;
    counters->latency_us += (uint64_t)attempt->latency;
    counters->max_latency_us = SDBS__MAX(counters->max_latency_us, (uint64_t)attempt->latency);
    stats->box_usage += attempt->box_usage;
    stats->exists = stats->exists || attempt->shows_domain;
}

void sdbs__domain_stats_record(sdbs__domain_stats *stats, const sdbs__logger *logger,
                               const sdbs__attempt_report *attempt)
{
    const sdbs__transfer *transfer = attempt->transfer;
    const char *domain = stats->place.domain;

    sdbs__lock();
    double rate_before = stats->logged_rate;
    count(stats, attempt);
    if (attempt->answered)
        sdbs__retry_budget_earn(&stats->retry_budget);
    if (attempt->is_rate_limited)
        sdbs__rate_limit_record(&stats->rate_limit, attempt->throttled, sdbs__now());
    double rate = stats->logged_rate = stats->rate_limit.rate;
    sdbs__unlock();

    sdbs__log(logger, SDBS_LOG_DEBUG, domain,
              "%s%s%s: HTTP status %d, %zu bytes sent, %zu received, %lld us",
              sdbs__action_name(attempt->action), *domain ? " on " : "", domain,
              transfer->http_status, transfer->request.length, transfer->reply.length,
              (long long)attempt->latency);
    if (rate_before <= 0 && rate > 0)
        sdbs__log(logger, SDBS_LOG_INFO, domain,
                  "domain %s is throttling, so its writes are paced, at first to %.0f a second",
                  domain, rate);
    else if (rate_before > 0 && rate <= 0)
        sdbs__log(logger, SDBS_LOG_INFO, domain, "writes to domain %s are no longer paced", domain);
}

/* A domain that could not be measured keeps its last figures. */
static void note_shard(sdbs__stats_map *map, const sdbs__table_stats *table, uint64_t survey,
                       const sdbs_shard_info *shard, uint64_t capacity)
{
    uint64_t now_s = (uint64_t)(sdbs__wall_clock() / SDBS__MS(1000));
    sdbs_place place = {0};

    snprintf(place.domain, sizeof(place.domain), "%s", shard->domain);
    snprintf(place.location, sizeof(place.location), "%s", shard->location);

    sdbs__domain_stats *stats = sdbs__stats_map_find(map, &place);
    sdbs__lock();
    stats->survey = SDBS__MAX(stats->survey, survey);
    if (!shard->error && !shard->missing) {
        stats->table = table;
        stats->fill = (sdbs__fill){shard->bytes, shard->items, capacity, now_s};
    }
    sdbs__unlock();
}

void sdbs__stats_map_note_survey(sdbs__stats_map *map, const char *table,
                                 const sdbs_table_info *info)
{
    sdbs__table_stats *stats = sdbs__table_stats_find(&map->tables, SDBS__NAME_OF_TABLE, table);

    if (stats == &map->tables.rest)
        return;
    sdbs__lock();
    uint64_t survey = ++map->surveys;
    sdbs__unlock();

    for (size_t i = 0; info && i < info->shard_count; i++)
        note_shard(map, stats, survey, info->shards[i], info->capacity);
    sdbs__lock();
    stats->survey = SDBS__MAX(stats->survey, survey);
    sdbs__unlock();
}

void sdbs__stats_map_dispose(sdbs__stats_map *map)
{
    sdbs__table_stats_dispose(&map->tables);
    for (size_t i = 0; i < SDBS__COUNT(map->buckets); i++) {
        while (map->buckets[i]) {
            sdbs__domain_stats *first = map->buckets[i];

            map->buckets[i] = first->next;
            free(first);
        }
    }
}

static sdbs_stats *snapshot_of(const sdbs__stats_map *map)
{
    sdbs__lock();
    sdbs_stats *stats = malloc(sizeof(*stats) + (map->count + 1) * sizeof(sdbs__domain_stats));

    if (stats) {
        stats->count = 0;
        for (size_t i = 0; i < SDBS__COUNT(map->buckets); i++) {
            for (const sdbs__domain_stats *one = map->buckets[i]; one; one = one->next)
                stats->copies[stats->count++] = *one;
        }
        if (map->rest.counters.requests > 0)
            stats->copies[stats->count++] = map->rest;
    }
    sdbs__unlock();
    return stats;
}

int sdbs__domain_stats_by_place(const void *first, const void *second)
{
    const sdbs_place *a = &((const sdbs__domain_stats *)first)->place;
    const sdbs_place *b = &((const sdbs__domain_stats *)second)->place;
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

    sdbs_stats *stats = snapshot_of(&client->stats);
    if (!stats)
        return sdbs__report(SDBS__NO_MEMORY(&error), &error, err);
    qsort(stats->copies, stats->count, sizeof(*stats->copies), sdbs__domain_stats_by_place);
    for (sdbs__domain_stats *copy = stats->copies; copy < stats->copies + stats->count; copy++) {
        copy->counters.domain = copy->place.domain;
        copy->counters.location = copy->place.location;
        copy->counters.box_usage = (double)copy->box_usage / (double)SDBS__USAGE_PER_HOUR;
        copy->counters.write_rate = copy->rate_limit.rate;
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
