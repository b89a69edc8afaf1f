/* Text settings that come from an option, the environment or a profile. Empty means not set. */
#ifndef SDBS_CONFIG_SETTING_H
#define SDBS_CONFIG_SETTING_H

#include <stdbool.h>

#include "sdbshard/client.h"

/* Where an endpoint's settings come from. */
typedef struct sdbs__sources {
    const sdbs_client_options *options;
    const struct sdbs__profile *profile;
    bool use_environment;
    bool metadata_disabled; /* the one variable that always counts */
} sdbs__sources;

/* The first that is set, or NULL. Either may be NULL. */
const char *sdbs__first_set(const char *first, const char *second);

/* NULL if it is not set, or if the environment is not one of the sources. */
const char *sdbs__variable(const sdbs__sources *sources, const char *name);

/* The option, or else the variable, or else the profile's key, or NULL. */
const char *sdbs__setting(const sdbs__sources *sources, const char *option, const char *variable,
                          const char *key);

/* Copies text that may be NULL; false for lack of memory. */
bool sdbs__setting_keep(char **out, const char *text);

#endif
