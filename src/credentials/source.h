/* A place that credentials are fetched from: when first needed, and again before they expire. */
#ifndef SDBS_CREDENTIALS_SOURCE_H
#define SDBS_CREDENTIALS_SOURCE_H

#include "config/sources.h"
#include "credentials/credentials.h"
#include "engine/task.h"

typedef struct sdbs__credential_source sdbs__credential_source;

/* On success `*out` has a reference. */
typedef void sdbs__credential_fetch_fn(sdbs__credentials **out, sdbs__task *parent,
                                       const sdbs__credential_source *source, sdbs__step *next);

/* It never changes after set-up. */
struct sdbs__credential_source {
    sdbs__credential_fetch_fn *fetch; /* NULL if the credentials are fixed */
    const char *name;                 /* for messages */
    bool may_serve_expired;           /* ones that the service still takes */

    char *address; /* a command line, or a URL */
    char *token;   /* for the container's endpoint, or NULL */
    char *token_file;
    bool disabled;
    struct sdbs__role *role;
    sdbs_credentials_fn *callback;
    void *data;
};

sdbs__credential_fetch_fn sdbs__fetch_from_callback; /* callback.c */
sdbs__credential_fetch_fn sdbs__fetch_from_process;  /* process.c */

/* metadata.c. Neither sends anything. Outside a container, the first leaves `out` as it is. */
sdbs_status sdbs__find_container(sdbs__credential_source *out, const sdbs__sources *sources,
                                 sdbs_error *error);
sdbs_status sdbs__find_instance(sdbs__credential_source *out, const sdbs__sources *sources,
                                sdbs_error *error);

#endif
