/* An IAM role, whose credentials STS gives in exchange for other credentials or for a token. */
#ifndef SDBS_CREDENTIALS_ROLE_H
#define SDBS_CREDENTIALS_ROLE_H

#include "credentials/cache.h"

enum {
    SDBS__MAX_REGION_LENGTH = 63 /* it is a label of a host's name */
};

/* It never changes after set-up, but for the cache in it. */
typedef struct sdbs__role {
    char name[256];    /* for messages */
    sdbs__buffer form; /* the request, but for any token */

    /* What proves the right to it: a file with a web identity token, or else other credentials. */
    char *token_file;
    sdbs__credential_cache base;

    sdbs__http_target sts;            /* its URL and host */
    const sdbs__http_target *service; /* borrowed, for its proxy and certificates */
    char signing_region[SDBS__MAX_REGION_LENGTH + 1];
} sdbs__role;

/* What to ask STS for. Text is borrowed, and all but the ARN may be NULL. */
typedef struct sdbs__role_settings {
    const char *profile; /* that names the role; NULL if the environment does */
    const char *arn;
    const char *session_name;
    const char *token_file;
    const char *external_id;
    const char *duration_seconds;
} sdbs__role_settings;

/*
 * Makes `out` a source of the role's credentials. Without a token file, the caller then fills
 * `out->role->base`. It sends nothing. Dispose of `out` even on failure.
 */
sdbs_status sdbs__role_init(sdbs__credential_source *out, const sdbs__role_settings *settings,
                            const sdbs__sources *sources, const sdbs__http_target *service,
                            sdbs_error *error);

/* It leaves `base` to the caller. */
void sdbs__role_free(sdbs__role *role);

/* sts_endpoint.c. Sets the role's URL and signing region, as botocore would. */
sdbs_status sdbs__role_find_sts(sdbs__role *role, const sdbs__sources *sources, sdbs_error *error);

sdbs__credential_fetch_fn sdbs__fetch_from_sts; /* sts.c */

#endif
