#include "base/tickets.h"

#include <stdlib.h>

#include "base/macros.h"

enum {
    TICKETS_PER_BUCKET = 4,
    GROWTH = 8
};

static sdbs__ticket *ticket_at(sdbs__link *link)
{
    return SDBS__OWNER(link, sdbs__ticket, link);
}

/* A bucket is zeroed until its first use. */
static sdbs__link *bucket_of(const sdbs__tickets *tickets, uint64_t key)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    sdbs__link *bucket =
        &tickets->buckets[(key * golden_ratio >> 32) & (tickets->bucket_count - 1)];

    if (!bucket->next)
        sdbs__list_init(bucket);
    return bucket;
}

static void free_buckets(const sdbs__tickets *tickets, sdbs__link *buckets)
{
    if (buckets != &tickets->only_bucket)
        free(buckets);
}

/* Without memory, the buckets only get longer. */
static void grow(sdbs__tickets *tickets)
{
    sdbs__link *old = tickets->buckets;
    size_t old_count = tickets->bucket_count;
    sdbs__link *buckets = calloc(old_count * GROWTH, sizeof(*buckets));

    if (!buckets)
        return;
    tickets->buckets = buckets;
    tickets->bucket_count = old_count * GROWTH;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i].next && !sdbs__list_is_empty(&old[i])) {
            sdbs__link *link = sdbs__list_shift(&old[i]);

            sdbs__list_append(bucket_of(tickets, ticket_at(link)->key), link);
        }
    }
    free_buckets(tickets, old);
}

bool sdbs__ticket_take(sdbs__tickets *tickets, sdbs__ticket *ticket, uint64_t key)
{
    if (!tickets->buckets) {
        tickets->buckets = &tickets->only_bucket;
        tickets->bucket_count = 1;
    }
    if (++tickets->count > tickets->bucket_count * TICKETS_PER_BUCKET)
        grow(tickets);

    sdbs__link *bucket = bucket_of(tickets, key);
    sdbs__link *earlier = bucket->previous;

    while (earlier != bucket && ticket_at(earlier)->key != key)
        earlier = earlier->previous;
    ticket->key = key;
    ticket->is_first = earlier == bucket;
    sdbs__list_append(bucket, &ticket->link);
    return ticket->is_first;
}

sdbs__ticket *sdbs__ticket_return(sdbs__tickets *tickets, sdbs__ticket *ticket)
{
    sdbs__link *bucket = bucket_of(tickets, ticket->key);
    sdbs__link *later = ticket->is_first ? ticket->link.next : bucket;

    while (later != bucket && ticket_at(later)->key != ticket->key)
        later = later->next;
    sdbs__list_remove(&ticket->link);
    tickets->count--;
    if (later == bucket)
        return NULL;
    ticket_at(later)->is_first = true;
    return ticket_at(later);
}

void sdbs__tickets_dispose(sdbs__tickets *tickets)
{
    free_buckets(tickets, tickets->buckets);
    *tickets = (sdbs__tickets){0};
}
