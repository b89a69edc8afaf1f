#include "log.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    MOST_ENTRIES = 100000,
    MOST_BYTES = 32000000,
    SLAB_BYTES = 64000
};

/* Room for many entries. Allocated singly, they would pin the gaps that requests leave behind. */
typedef struct slab {
    size_t entry_count;
    size_t used;
    alignas(max_align_t) char room[];
} slab;

typedef struct entry {
    sdbs__link link;
    slab *home;
    uint64_t request_id;
    size_t size;
    sdbs_mock_request request;
    char text[]; /* of the request's strings, except `code`, which is static */
} entry;

typedef struct log_copy {
    sdbs_mock_log view;
    mock_log owned;
    const sdbs_mock_request *requests[];
} log_copy;

void sdbs__mock_log_init(mock_log *log)
{
    *log = (mock_log){0};
    sdbs__list_init(&log->entries);
}

static void forget_oldest(mock_log *log)
{
    entry *oldest = SDBS__OWNER(sdbs__list_shift(&log->entries), entry, link);

    log->count--;
    log->bytes -= oldest->size;
    if (--oldest->home->entry_count == 0)
        free(oldest->home);
}

void sdbs__mock_log_clear(mock_log *log)
{
    while (log->count > 0)
        forget_oldest(log);
}

static entry *allocate(mock_log *log, size_t size)
{
    slab *home = log->count > 0 ? SDBS__OWNER(log->entries.previous, entry, link)->home : NULL;

    if (!home || home->used + size > SLAB_BYTES) {
        home = malloc(sizeof(*home) + SDBS__MAX(size, SLAB_BYTES));
        if (!home)
            return NULL;
        *home = (slab){0};
    }

    entry *added = (entry *)(void *)(home->room + home->used);
    added->home = home;
    home->entry_count++;
    home->used += (size + alignof(entry) - 1) / alignof(entry) * alignof(entry);
    return added;
}

static const entry *append(mock_log *log, uint64_t request_id, const sdbs_mock_request *original)
{
    sdbs_mock_request request = *original;
    const char **strings[] = {&request.action,     &request.domain,    &request.item,
                              &request.expression, &request.timestamp, &request.expires};
    size_t size = sizeof(entry) + strings_size(strings, SDBS__COUNT(strings));
    entry *added = allocate(log, size);

    if (!added)
        return NULL;
    strings_move(added->text, strings, SDBS__COUNT(strings));
    added->request_id = request_id;
    added->size = size;
    added->request = request;
    sdbs__list_append(&log->entries, &added->link);
    log->count++;
    log->bytes += size;
    return added;
}

void sdbs__mock_log_add(mock_log *log, uint64_t request_id, const sdbs_mock_request *request)
{
    append(log, request_id, request);
    while (log->count > MOST_ENTRIES || log->bytes > MOST_BYTES)
        forget_oldest(log);
}

void sdbs__mock_log_late_outcome(mock_log *log, const server_reply *reply)
{
    for (sdbs__link *link = log->entries.previous; link != &log->entries; link = link->previous) {
        entry *candidate = SDBS__OWNER(link, entry, link);

        if (candidate->request_id == reply->request_id) {
            candidate->request.late_status = reply->http_status;
            candidate->request.code = reply->code ? reply->code : "";
            return;
        }
    }
}

sdbs_mock_log *sdbs__mock_log_copy(const mock_log *log)
{
    log_copy *copy = malloc(sizeof(*copy) + log->count * sizeof(const sdbs_mock_request *));

    if (!copy)
        return NULL;
    copy->view = (sdbs_mock_log){.requests = copy->requests};
    sdbs__mock_log_init(&copy->owned);
    for (sdbs__link *link = log->entries.next; link != &log->entries; link = link->next) {
        const entry *original = SDBS__OWNER(link, entry, link);
        const entry *added = append(&copy->owned, original->request_id, &original->request);

        if (!added) {
            sdbs_mock_log_free(&copy->view);
            return NULL;
        }
        copy->requests[copy->view.count++] = &added->request;
    }
    return &copy->view;
}

void sdbs_mock_log_free(sdbs_mock_log *log)
{
    if (!log)
        return;

    log_copy *copy = SDBS__OWNER(log, log_copy, view);
    sdbs__mock_log_clear(&copy->owned);
    free(copy);
}
