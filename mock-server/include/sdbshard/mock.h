/*
 * A SimpleDB server for tests, on 127.0.0.1, in threads of the calling process. It follows the
 * conventions of sdbshard/common.h, and needs nothing else of the library.
 */
#ifndef SDBSHARD_MOCK_H
#define SDBSHARD_MOCK_H

#include "sdbshard/common.h"

SDBS_BEGIN_DECLS

typedef struct sdbs_mock sdbs_mock;

/* Why a call failed. A plain value; pass NULL if `false` is enough. */
typedef struct sdbs_mock_error {
    char message[256];
    bool bad_argument; /* the call was wrong, as opposed to a port in use or lack of memory */
} sdbs_mock_error;

/* The description of a setting. */
typedef struct sdbs_mock_setting {
    const char *name;
    const char *syntax;        /* of its value, such as "N" */
    const char *default_value; /* or NULL */
    const char *help;
} sdbs_mock_setting;

/* The settings in turn, from index 0, then NULL. They are static. Cannot fail; thread-safe. */
SDBS_API const sdbs_mock_setting *sdbs_mock_setting_at(size_t index);

/*
 * Starts a server, on a free port by default. `settings` is NULL, or a NULL-terminated list of the
 * executable's flags without their dashes, such as "domain-bytes=4096" or "fault=500=0.1". Stop
 * the server with sdbs_mock_stop().
 * Errors: a bad setting, or a port in use. Threads: safe.
 */
SDBS_API bool sdbs_mock_start(sdbs_mock **out, const char *const *settings, sdbs_mock_error *error);

#define SDBS_MOCK_SETTINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Stops and frees a server that no other thread is calling. Cannot fail. */
SDBS_API void sdbs_mock_stop(sdbs_mock *mock);

/* Such as "http://127.0.0.1:40123", borrowed from the server. Cannot fail; thread-safe. */
SDBS_API const char *sdbs_mock_url(const sdbs_mock *mock);

/*
 * Changes a setting of a running server.
 * Errors: a bad setting, or one that is fixed at the start. Threads: safe.
 */
SDBS_API bool sdbs_mock_set(sdbs_mock *mock, const char *setting, sdbs_mock_error *error);

/*
 * Deletes every domain, in a data file too; forgets the script, the log and late requests; and
 * brings back the settings that the server started with. Connections and held replies stay.
 * Errors: the data could not be deleted, and then nothing has changed. Threads: safe.
 */
SDBS_API bool sdbs_mock_reset(sdbs_mock *mock, sdbs_mock_error *error);

/*
 * Lowers a domain's quota to what it holds now, so that any put that grows it is refused as full.
 * Errors: no such domain. Threads: safe.
 */
SDBS_API bool sdbs_mock_fill_domain(sdbs_mock *mock, const char *domain, sdbs_mock_error *error);

/*
 * Gives one domain a quota of its own.
 * Errors: no such domain. Threads: safe.
 */
SDBS_API bool sdbs_mock_set_domain_bytes(sdbs_mock *mock, const char *domain, uint64_t bytes,
                                         sdbs_mock_error *error);

/*
 * Refuses to delete a domain for this long, as the service does while it exports one. Another call
 * replaces the time, so 0 ends the export.
 * Errors: no such domain, or lack of memory. Threads: safe.
 */
SDBS_API bool sdbs_mock_export_domain(sdbs_mock *mock, const char *domain, uint32_t duration_ms,
                                      sdbs_mock_error *error);

typedef enum sdbs_mock_fault_kind {
    SDBS_MOCK_FAULT_NONE = 0,
    SDBS_MOCK_FAULT_500 = 1,           /* InternalError; not applied */
    SDBS_MOCK_FAULT_503 = 2,           /* ServiceUnavailable; not applied */
    SDBS_MOCK_FAULT_DROP_REQUEST = 3,  /* the connection is cut; not applied */
    SDBS_MOCK_FAULT_DROP_REPLY = 4,    /* applied, then the connection is cut */
    SDBS_MOCK_FAULT_TRUNCATE = 5,      /* applied, then cut halfway through the reply */
    SDBS_MOCK_FAULT_LATE = 6,          /* cut, then applied after `delay_ms` if not expired */
    SDBS_MOCK_FAULT_REPLY = 7,         /* answered with `http_status` and `body`; not applied */
    SDBS_MOCK_FAULT_DELAY = 8,         /* applied, then answered as usual after `delay_ms` */
    SDBS_MOCK_FAULT_SLOW = 9,          /* the same, after the setting "slow-ms" as well */
    SDBS_MOCK_FAULT_THROTTLING = 10,   /* a 400 with the code Throttling; not applied */
    SDBS_MOCK_FAULT_EXPIRED_TOKEN = 11 /* a 400 with the code ExpiredToken; not applied */
} sdbs_mock_fault_kind;

/* A fault for the next requests that match. */
typedef struct sdbs_mock_fault {
    size_t size;
    sdbs_mock_fault_kind kind;
    int http_status;
    const char *body;
    const char *action; /* such as "PutAttributes"; default: any */
    const char *domain; /* default: any */
    uint64_t delay_ms;  /* before the reply or the cut; if late, before it is applied */
    size_t skip;        /* matching requests to let through first */
    size_t times;       /* default 1 */
} sdbs_mock_fault;

#define SDBS_MOCK_FAULT(...) (&(sdbs_mock_fault){.size = sizeof(sdbs_mock_fault), __VA_ARGS__})

/*
 * Queues a copy of a fault. A request meets only the oldest queued fault that matches it, and
 * then no random one.
 * Errors: a bad field, or lack of memory. Threads: safe.
 */
SDBS_API bool sdbs_mock_script(sdbs_mock *mock, const sdbs_mock_fault *fault,
                               sdbs_mock_error *error);

/* Forgets the faults that are still queued. Cannot fail; thread-safe. */
SDBS_API void sdbs_mock_clear_script(sdbs_mock *mock);

/* One request in the log. It holds no key, token or signature. Absent strings are "". */
typedef struct sdbs_mock_request {
    const char *action;
    const char *domain;
    const char *item;       /* the item's name; the first one's in a batch */
    const char *expression; /* of a select */
    const char *timestamp;  /* the Timestamp parameter, as sent */
    const char *expires;    /* the Expires parameter, as sent */
    const char *code;       /* the error code of the reply */
    size_t item_count;      /* items that a write named, or that a read returned */
    size_t body_bytes;
    bool consistent;
    bool expected_continue; /* it came with "Expect: 100-continue" */
    int http_status;        /* of the reply, even if that was then cut; 0 if there was none */
    sdbs_mock_fault_kind fault;
    uint64_t connection; /* the same number for requests on the same connection */
    uint64_t time_ms;    /* since the server started */
    int late_status;     /* how a late request ended, with `code`; 0 until it has run */
} sdbs_mock_request;

/* A copy of the most recent requests, oldest first. */
typedef struct sdbs_mock_log {
    size_t count;
    const sdbs_mock_request *const *requests;
} sdbs_mock_log;

/*
 * Copies the request log. Free the copy with sdbs_mock_log_free().
 * Errors: NULL for lack of memory. Threads: safe.
 */
SDBS_API sdbs_mock_log *sdbs_mock_read_log(sdbs_mock *mock);

/* Frees a copy that no other thread is reading. Cannot fail. */
SDBS_API void sdbs_mock_log_free(sdbs_mock_log *log);

/* Empties the request log. Cannot fail; thread-safe. */
SDBS_API void sdbs_mock_clear_log(sdbs_mock *mock);

SDBS_END_DECLS

#endif
