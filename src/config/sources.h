/* Settings from an option, the environment or an AWS profile. An empty one counts as not set. */
#ifndef SDBS_CONFIG_SOURCES_H
#define SDBS_CONFIG_SOURCES_H

#include "config/profile.h"
#include "sdbshard/client.h"

/*
 * The variables that describe this machine rather than an endpoint, and so count for locations too.
 * They are copied when a client opens, since a location may first be used on any thread.
 */
typedef enum sdbs__machine_variable {
    SDBS__ENV_ACCESS_KEY_ID, /* these four, only for a role whose source is the environment */
    SDBS__ENV_SECRET_ACCESS_KEY,
    SDBS__ENV_SECURITY_TOKEN,
    SDBS__ENV_SESSION_TOKEN,
    SDBS__ENV_CONTAINER_RELATIVE_URI,
    SDBS__ENV_CONTAINER_FULL_URI,
    SDBS__ENV_CONTAINER_TOKEN,
    SDBS__ENV_CONTAINER_TOKEN_FILE,
    SDBS__ENV_INSTANCE_ROLE,
    SDBS__ENV_METADATA_DISABLED,
    SDBS__ENV_METADATA_ENDPOINT,
    SDBS__ENV_METADATA_ENDPOINT_MODE,
    SDBS__ENV_STS_URL,
    SDBS__ENV_STS_REGIONAL_ENDPOINTS,
    SDBS__ENV_USE_FIPS,
    SDBS__MACHINE_VARIABLE_COUNT
} sdbs__machine_variable;

typedef struct sdbs__machine {
    char *variables[SDBS__MACHINE_VARIABLE_COUNT]; /* NULL if not set */
    bool instance_role;                            /* the client's options of these names */
    char *metadata_endpoint;
} sdbs__machine;

/* Fills a zeroed one. Dispose of it even on failure. */
sdbs_status sdbs__machine_init(sdbs__machine *out, const sdbs_client_options *options,
                               sdbs_error *error);
void sdbs__machine_dispose(sdbs__machine *machine);

/* Where an endpoint's settings come from. */
typedef struct sdbs__sources {
    const sdbs_client_options *options;
    const sdbs__profile *profile;
    const sdbs__machine *machine;
    bool use_environment; /* beyond the machine's variables */
} sdbs__sources;

/* NULL if it is not set, or if the environment is not one of the sources. */
const char *sdbs__variable(const sdbs__sources *sources, const char *name);

/* The option, or else the variable, or else the profile's key, or NULL. */
const char *sdbs__setting(const sdbs__sources *sources, const char *option, const char *variable,
                          const char *key);

/* The machine's variable, or else the profile's key, or NULL. */
const char *sdbs__machine_setting(const sdbs__sources *sources, sdbs__machine_variable variable,
                                  const char *key);

/* As in the AWS tools, only "true" is, in either case. `text` may be NULL. */
bool sdbs__setting_is_true(const char *text);

/* Copies text that may be NULL; false for lack of memory. */
bool sdbs__setting_keep(char **out, const char *text);

/* Fails if `text`, which may be NULL, starts with a quote. The message gives only `name`. */
sdbs_status sdbs__setting_refuse_quotes(const char *name, const char *text, sdbs_error *error);

/* NULL if none is set. */
const char *sdbs__region(const sdbs__sources *sources);

/*
 * The URL that is set for a service, or for all services, or NULL. `own_url` is the value of the
 * service's variable, and `service` its key in a services section.
 */
sdbs_status sdbs__configured_url(const char **out, const sdbs__sources *sources,
                                 const char *own_url, const char *service, sdbs_error *error);

/* Where a region's name has "fips-" or "-fips", or NULL. */
const char *sdbs__region_fips_mark(const char *region);

/*
 * Fails if FIPS endpoints are asked for. As in botocore, that matters only where a URL is to be
 * made from the region. `url_setting` tells the user where to give a URL.
 */
sdbs_status sdbs__refuse_fips(const sdbs__sources *sources, const char *url_setting,
                              sdbs_error *error);

#endif
