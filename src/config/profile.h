/* One profile, as AWS's two files describe it. An empty value counts as not set. */
#ifndef SDBS_CONFIG_PROFILE_H
#define SDBS_CONFIG_PROFILE_H

#include "base/text.h"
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

/* The profile that `profile` names as its source_profile. It borrows the files: do not dispose. */
sdbs_status sdbs__profile_find_source(sdbs__profile *out, const sdbs__profile *profile,
                                      sdbs_error *error);

/* Fails if a named profile is in neither file. */
sdbs_status sdbs__profile_check_exists(const sdbs__profile *profile, sdbs_error *error);

/*
 * Values are borrowed, and NULL if absent or empty. The credentials file outranks the other. These
 * two are for values that can hold no blank, so they leave out a comment that follows one.
 */
const char *sdbs__profile_get(const sdbs__profile *profile, const char *key);
const char *sdbs__profile_part_get(const sdbs__profile_part *part, const char *key);

/* The whole value, as botocore reads it, in which # and ; are ordinary characters. */
const char *sdbs__profile_get_whole(const sdbs__profile *profile, const char *key);

/* The whole value too, unless it names a file only once a comment is left out. */
const char *sdbs__profile_get_path(const sdbs__profile *profile, const char *key);

/* Whether the profile has a setting whose name is `key` in quotes. */
bool sdbs__profile_has_quoted(const sdbs__profile *profile, const char *key);

/* The service's URL in the profile's services section, or else its URL for all, or NULL. */
sdbs_status sdbs__profile_endpoint_url(const char **out, const sdbs__profile *profile,
                                       const char *service, sdbs_error *error);

/* Wipes it too. */
void sdbs__profile_dispose(sdbs__profile *profile);

#endif
