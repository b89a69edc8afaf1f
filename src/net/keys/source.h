/* A place that keys are fetched from, when they are first needed and again before they expire. */
#ifndef SDBS_NET_KEYS_SOURCE_H
#define SDBS_NET_KEYS_SOURCE_H

#include "net/keys/keys.h"
#include "sdbshard/client.h"

struct sdbs__task;
typedef struct sdbs__key_source sdbs__key_source;

/* Makes `parent` wait, then go on to `next`. On success `*out` has a reference. */
typedef void sdbs__key_fetch_fn(sdbs__keys **out, struct sdbs__task *parent,
                                const sdbs__key_source *source, void (*next)(struct sdbs__task *));

/* It never changes after set-up. */
struct sdbs__key_source {
    sdbs__key_fetch_fn *fetch; /* NULL if the keys are fixed */
    const char *name;          /* for messages */
    bool may_serve_expired;    /* keys that the service still takes */

    char *address; /* a command line, or a URL */
    char *token;   /* for the container's endpoint, or NULL */
    char *token_file;
    bool disabled;
    sdbs_keys_fn *callback;
    void *data;
};

enum {
    SDBS__MAX_KEYS_BYTES = 64 * 1024 /* of what a source prints or sends */
};

sdbs__key_fetch_fn sdbs__fetch_from_callback;
sdbs__key_fetch_fn sdbs__fetch_from_process;
sdbs__key_fetch_fn sdbs__fetch_from_container;
sdbs__key_fetch_fn sdbs__fetch_from_instance;

#endif
