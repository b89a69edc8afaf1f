/* Settings from an option, the environment or an AWS profile. An empty one counts as not set. */
#ifndef SDBS_CONFIG_PROFILE_H
#define SDBS_CONFIG_PROFILE_H

#include "base/text.h"
#include "config/aws_file.h"
#include "sdbshard/client.h"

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

/* Where an endpoint's settings come from. */
typedef struct sdbs__sources {
    const sdbs_client_options *options;
    const sdbs__profile *profile;
    bool use_environment;
    bool metadata_disabled; /* the one variable that always counts */
} sdbs__sources;

/* NULL if it is not set, or if the environment is not one of the sources. */
const char *sdbs__variable(const sdbs__sources *sources, const char *name);

/* The option, or else the variable, or else the profile's key, or NULL. */
const char *sdbs__setting(const sdbs__sources *sources, const char *option, const char *variable,
                          const char *key);

/* Copies text that may be NULL; false for lack of memory. */
bool sdbs__setting_keep(char **out, const char *text);

#endif
