/* The client, which holds the endpoint, keys and connections, and the options of a single call. */
#ifndef SDBSHARD_CLIENT_H
#define SDBSHARD_CLIENT_H

#include "sdbshard/error.h"
#include "sdbshard/item.h"

SDBS_BEGIN_DECLS

typedef struct sdbs_client sdbs_client;

/*
 * Another region or account that holds some of a table's domains. A table stores only the name. Of
 * the options, those for the profile, endpoint, keys, certificates and proxy count. With `profile`,
 * the environment supplies none of them, and the proxy and certificates default to the client's.
 * With no keys of its own, it takes the container's role, or the instance's if the client may.
 * A location that the client is not given is the AWS profile of its name, read on first use.
 */
typedef struct sdbs_location {
    const char *name;
    const struct sdbs_client_options *options;
} sdbs_location;

typedef enum sdbs_log_level {
    SDBS_LOG_DEBUG = -1, /* every request, and every step of an operation */
    SDBS_LOG_INFO = 0,   /* a table's layout changed; a domain's writes are paced, or no longer */
    SDBS_LOG_WARNING = 1 /* a request failed, and will be sent again */
} sdbs_log_level;

/* It is borrowed until the callback returns, and holds no secret. The wording may change. */
typedef struct sdbs_log_event {
    sdbs_log_level level;
    const char *message; /* one line */
    const char *domain;  /* or "" */
} sdbs_log_event;

/* Any thread that uses the client may call it, several at once. It may not use the client. */
typedef void sdbs_log_fn(const sdbs_log_event *event, void *data);

typedef struct sdbs_keys_reply sdbs_credentials_reply;

/*
 * Your own source of credentials. It is called for the first request, and again before they
 * expire, and answers with one of the two functions below. It runs on the thread of a request,
 * whose loop waits meanwhile; several threads may be in it at once. It may not use the client.
 */
typedef void sdbs_credentials_fn(sdbs_credentials_reply *reply, void *data);

/*
 * These copy their text. The token may be NULL, and an expiry of 0 is never. After a refusal the
 * client keeps any credentials that are still good; without, the call fails with SDBS_ERR_CONFIG
 * and the reason. Cannot fail. Threads: only inside the callback.
 */
SDBS_API void sdbs_credentials_give(sdbs_credentials_reply *reply, const char *access_key_id,
                                    const char *secret_access_key, const char *session_token,
                                    int64_t expires_unix_s);
SDBS_API void sdbs_credentials_refuse(sdbs_credentials_reply *reply, const char *reason);

/* Other names for the same four, with the same ownership. Cannot fail. Threads: the same. */
typedef struct sdbs_keys_reply sdbs_keys_reply;
typedef void sdbs_keys_fn(sdbs_keys_reply *reply, void *data);
SDBS_API void sdbs_keys_give(sdbs_keys_reply *reply, const char *access_key_id,
                             const char *secret_access_key, const char *session_token,
                             int64_t expires_unix_s);
SDBS_API void sdbs_keys_refuse(sdbs_keys_reply *reply, const char *reason);

typedef struct sdbs_client_options {
    size_t size;
    /* An http or https URL. Default: $AWS_ENDPOINT_URL_SIMPLEDB, $AWS_ENDPOINT_URL, the
     * profile's, or else the region's endpoint. */
    const char *endpoint;
    const char *region; /* default: $AWS_REGION, $AWS_DEFAULT_REGION or the profile's */
    /* The keys come as a set: from here or `get_keys`; else from $AWS_ACCESS_KEY_ID,
     * $AWS_SECRET_ACCESS_KEY and $AWS_SESSION_TOKEN, a role through STS, the profile, the
     * container or `instance_role`. */
    const char *access_key_id;
    const char *secret_access_key;
    const char *session_token;
    /* Certificates to trust. Default: $AWS_CA_BUNDLE, the profile's, or the system's. */
    const char *ca_file;
    const char *proxy;           /* a proxy's URL, or "" for none; default: libcurl's variables */
    const char *catalog;         /* the domain that lists the tables; default "sdbshard" */
    uint32_t timeout_ms;         /* the deadline of a call that sets none; default 60,000 */
    uint32_t attempt_timeout_ms; /* when to give up on one attempt and retry; default 30,000 */
    /* Per request. Default: $AWS_MAX_ATTEMPTS, the profile's, or one for each kind of failure. */
    size_t max_attempts;
    size_t max_connections; /* requests in flight per loop; the rest queue. Default 512 */
    const sdbs_location *locations;
    size_t location_count;
    /* A profile in ~/.aws/config and ~/.aws/credentials. Given here, it outranks keys in the
     * environment. Default: $AWS_DEFAULT_PROFILE, $AWS_PROFILE, or "default" if that exists. */
    const char *profile;
    sdbs_log_fn *log;
    sdbs_log_level log_level; /* the lowest that it gets */
    void *log_data;
    sdbs_keys_fn *get_keys; /* an sdbs_credentials_fn */
    void *keys_data;
    /* If there are no other keys, take those of the EC2 instance's role. $SDBS_INSTANCE_ROLE=true
     * does the same. */
    bool instance_role;
    /* Where to ask for those. Given here, it outranks $AWS_EC2_METADATA_DISABLED. Default:
     * $AWS_EC2_METADATA_SERVICE_ENDPOINT, the profile's, or the usual address. */
    const char *metadata_endpoint;
    /* By default a get or select whose reply is unusually late is sent a second time, for at most
     * 4% more reads. This turns that off. */
    bool no_hedging;
    /* A domain limits requests, and a batch counts as one. With this, the unconditional puts or
     * deletes that wait on one loop for a throttled domain go as batches, each with its own result.
     * A loop then also starts each write to an item only when its earlier ones are over. */
    bool combine_writes;
    /* For all the client's loops together; requests queue beyond it. Each loop counts two of its
     * own, and may always have one connection. Default: 4,096 or what `max_connections` needs, but
     * at most 60% of RLIMIT_NOFILE as it is when the client is opened. */
    size_t max_sockets;
} sdbs_client_options;

#define SDBS_CLIENT_OPTIONS(...) \
    (&(sdbs_client_options){.size = sizeof(sdbs_client_options), __VA_ARGS__})

/*
 * Makes a client, without contacting the service or fetching keys: a source of keys that fails
 * makes a later call fail with SDBS_ERR_CONFIG. Close it with sdbs_client_close().
 * Errors: SDBS_ERR_CONFIG, SDBS_ERR_INVALID, SDBS_ERR_NO_MEMORY.
 * Threads: safe, unless another thread is changing the environment. All threads may share the
 * client, and the child of a fork may go on using it.
 */
SDBS_API sdbs_status sdbs_client_open(sdbs_client **out, const sdbs_client_options *options,
                                      sdbs_error **err);

/*
 * Gives up your hold on the client. Its tables, loops and cursors keep working; the last to
 * close frees it and wipes the keys. Cannot fail.
 * Threads: no other thread may still be passing this pointer to a call.
 */
SDBS_API void sdbs_client_close(sdbs_client *client);

/* The URL that requests go to, borrowed from the client. Cannot fail; thread-safe. */
SDBS_API const char *sdbs_client_endpoint(const sdbs_client *client);

typedef enum sdbs_consistency {
    SDBS_READ_DEFAULT = 0, /* consistent for tables; eventual for plain domains, as in SimpleDB */
    SDBS_READ_CONSISTENT = 1,
    SDBS_READ_EVENTUAL = 2
} sdbs_consistency;

/*
 * Options for one call. A call refuses a condition, `names`, `settle` or `must_exist` that it
 * cannot honour.
 */
typedef struct sdbs_call_options {
    size_t size;
    uint32_t timeout_ms; /* the deadline, retries included; default: the client's */
    size_t item_length;  /* of the item's name; needed only if that holds NUL, which no ID does */

    /* Reads. */
    sdbs_consistency consistency;
    const char *const *names; /* a get returns only these attributes; default: all */
    size_t name_count;

    /* Writes. */
    sdbs_put_mode mode; /* for puts; an insert always replaces */
    /* Tables only: after a lost reply, do not return until that attempt can no longer apply.
     * Without this, it might land after your next write to the item. */
    bool settle;
    /* A put or delete of one item applies only if this is the one value of the name or, with a
     * NULL value, if the name is absent. */
    const sdbs_attr *condition;

    /* For a program that relays the requests of others, as sdbshard-gateway does. */

    /* Plain domains only: fail with SDBS_ERR_IS_TABLE if a table has the domain's name, and with
     * SDBS_ERR_IN_TABLE if it is the catalog or a table's. A listing leaves those domains out. No
     * such call is lost if a table adopts the domain meanwhile, and moves its items. Cursors and
     * counts refuse it. See domain.h. */
    bool outside_tables;
    /* A put to a tagged table that is refused as full first waits until no earlier write can apply,
     * whoever sent it, and succeeds if the item then holds the put. That takes up to 10 s and the
     * margin. */
    bool confirm_full;
    /* A delete may name an empty value, which SimpleDB may take for all the values of the name. */
    bool allow_empty_value;

    /* For the calls of update.h. */

    /* Fail with SDBS_ERR_NOT_FOUND, in place of creating the item. sdbs_table_put() takes it too.
     */
    bool must_exist;
    /* An increment takes and writes only the form of sdbs_encode_int64(), which sorts. */
    bool encoded;
    char reserved[3]; /* leave it zero */
} sdbs_call_options;

/*
 * Like each SDBS_ macro that gives a pointer, this makes an object that ends with its block, and
 * the body of an `if` or a loop is a block even without braces. So this leaves `options` dangling:
 *
 *     if (hurry)
 *         options = SDBS_CALL_OPTIONS(.timeout_ms = 500);
 *
 * Write the macro in the call itself, or declare the options first and then set their fields.
 */
#define SDBS_CALL_OPTIONS(...) \
    (&(sdbs_call_options){.size = sizeof(sdbs_call_options), __VA_ARGS__})

/*
 * Values for `condition`, from C strings. Prefer SDBS_IF_VALUE, with which a NULL value makes the
 * call fail with SDBS_ERR_INVALID. SDBS_IF_EQUAL takes NULL to mean "if absent", and NULL is what
 * sdbs_item_value() gives for a misspelt name, so such a put can revive a deleted item.
 */
#define SDBS_IF_VALUE(name, value)                                                 \
    (&(const sdbs_attr){(name), SDBS_NUL_TERMINATED, (value), SDBS_NUL_TERMINATED, \
                        SDBS_NEEDS_VALUE})
#define SDBS_IF_EQUAL(name, value) (&(const sdbs_attr)SDBS_ATTR(name, value))
#define SDBS_IF_ABSENT(name) SDBS_IF_EQUAL(name, NULL)

/* As the `mode` of a condition: refuse a NULL value. */
#define SDBS_NEEDS_VALUE ((sdbs_put_mode)3)

SDBS_END_DECLS

#endif
