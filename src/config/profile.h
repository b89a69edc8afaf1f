/* One AWS profile: its sections in the config and credentials files. */
#ifndef SDBS_CONFIG_PROFILE_H
#define SDBS_CONFIG_PROFILE_H

#include "config/aws_file.h"

typedef struct sdbs__profile_part {
    sdbs__aws_file file;
    const char *section; /* NULL if this file does not have the profile */
} sdbs__profile_part;

typedef struct sdbs__profile {
    const char *name; /* borrowed */
    bool named;       /* rather than the default, which need not exist */
    sdbs__profile_part credentials;
    sdbs__profile_part config;
} sdbs__profile;

/* The option, or else what the environment names, or NULL. */
const char *sdbs__profile_choose(const char *option);

/*
 * A NULL name means the default profile. A missing one loads as empty. Dispose of it even on
 * failure.
 */
sdbs_status sdbs__profile_load(sdbs__profile *out, const sdbs__aws_paths *paths, const char *name,
                               sdbs_error *error);

/* Fails if a named profile is in neither file. */
sdbs_status sdbs__profile_check_exists(const sdbs__profile *profile, sdbs_error *error);

/* Values are borrowed, and NULL if absent or empty. The credentials file outranks the other. */
const char *sdbs__profile_get(const sdbs__profile *profile, const char *key);
const char *sdbs__profile_part_get(const sdbs__profile_part *part, const char *key);

/* SimpleDB's URL in the profile's services section, or else its URL for all services, or NULL. */
sdbs_status sdbs__profile_endpoint_url(const char **out, const sdbs__profile *profile,
                                       sdbs_error *error);

/* Wipes it too. */
void sdbs__profile_dispose(sdbs__profile *profile);

#endif
