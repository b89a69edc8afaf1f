#include "config/sources.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <openssl/crypto.h>

static const char *const machine_names[SDBS__MACHINE_VARIABLE_COUNT] = {
    [SDBS__ENV_ACCESS_KEY_ID] = "AWS_ACCESS_KEY_ID",
    [SDBS__ENV_SECRET_ACCESS_KEY] = "AWS_SECRET_ACCESS_KEY",
    [SDBS__ENV_SECURITY_TOKEN] = "AWS_SECURITY_TOKEN",
    [SDBS__ENV_SESSION_TOKEN] = "AWS_SESSION_TOKEN",
    [SDBS__ENV_CONTAINER_RELATIVE_URI] = "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    [SDBS__ENV_CONTAINER_FULL_URI] = "AWS_CONTAINER_CREDENTIALS_FULL_URI",
    [SDBS__ENV_CONTAINER_TOKEN] = "AWS_CONTAINER_AUTHORIZATION_TOKEN",
    [SDBS__ENV_CONTAINER_TOKEN_FILE] = "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
    [SDBS__ENV_INSTANCE_ROLE] = "SDBS_INSTANCE_ROLE",
    [SDBS__ENV_METADATA_DISABLED] = "AWS_EC2_METADATA_DISABLED",
    [SDBS__ENV_METADATA_ENDPOINT] = "AWS_EC2_METADATA_SERVICE_ENDPOINT",
    [SDBS__ENV_METADATA_ENDPOINT_MODE] = "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE",
    [SDBS__ENV_STS_URL] = "AWS_ENDPOINT_URL_STS",
    [SDBS__ENV_STS_REGIONAL_ENDPOINTS] = "AWS_STS_REGIONAL_ENDPOINTS",
    [SDBS__ENV_USE_FIPS] = "AWS_USE_FIPS_ENDPOINT",
};

sdbs_status sdbs__machine_init(sdbs__machine *out, const sdbs_client_options *options,
                               sdbs_error *error)
{
    for (size_t i = 0; i < SDBS__COUNT(machine_names); i++) {
        const char *value = sdbs__first_set(getenv(machine_names[i]), NULL);

        if (!sdbs__setting_keep(&out->variables[i], value))
            return SDBS__NO_MEMORY(error);
    }
    out->instance_role = options->instance_role;
    return sdbs__setting_keep(&out->metadata_endpoint, options->metadata_endpoint)
               ? SDBS_OK
               : SDBS__NO_MEMORY(error);
}

void sdbs__machine_dispose(sdbs__machine *machine)
{
    for (size_t i = 0; i < SDBS__COUNT(machine->variables); i++) {
        if (machine->variables[i])
            OPENSSL_cleanse(machine->variables[i], strlen(machine->variables[i]));
        free(machine->variables[i]);
    }
    free(machine->metadata_endpoint);
}

const char *sdbs__variable(const sdbs__sources *sources, const char *name)
{
    return sources->use_environment ? sdbs__first_set(getenv(name), NULL) : NULL;
}

const char *sdbs__setting(const sdbs__sources *sources, const char *option, const char *variable,
                          const char *key)
{
    return sdbs__first_set(sdbs__first_set(option, sdbs__variable(sources, variable)),
                           sdbs__profile_get(sources->profile, key));
}

const char *sdbs__machine_setting(const sdbs__sources *sources, sdbs__machine_variable variable,
                                  const char *key)
{
    return sdbs__first_set(sources->machine->variables[variable],
                           sdbs__profile_get(sources->profile, key));
}

bool sdbs__setting_is_true(const char *text)
{
    return text && strcasecmp(text, "true") == 0;
}

bool sdbs__setting_keep(char **out, const char *text)
{
    *out = text ? strdup(text) : NULL;
    return *out || !text;
}

sdbs_status sdbs__setting_refuse_quotes(const char *name, const char *text, sdbs_error *error)
{
    if (!text || sdbs__ini_quote_length(text) == 0)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                      "%s has quotes round it, which count as part of it; remove the quotes", name);
}

const char *sdbs__region(const sdbs__sources *sources)
{
    const char *preferred =
        sdbs__first_set(sources->options->region, sdbs__variable(sources, "AWS_REGION"));

    return sdbs__setting(sources, preferred, "AWS_DEFAULT_REGION", "region");
}

sdbs_status sdbs__configured_url(const char **out, const sdbs__sources *sources,
                                 const char *own_url, const char *service, sdbs_error *error)
{
    *out = NULL;
    if (sdbs__setting_is_true(sdbs__setting(sources, NULL, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
                                            "ignore_configured_endpoint_urls")))
        return SDBS_OK;
    *out = sdbs__first_set(own_url, sdbs__variable(sources, "AWS_ENDPOINT_URL"));
    return *out ? SDBS_OK : sdbs__profile_endpoint_url(out, sources->profile, service, error);
}

const char *sdbs__region_fips_mark(const char *region)
{
    return sdbs__first_set(strstr(region, "fips-"), strstr(region, "-fips"));
}

sdbs_status sdbs__refuse_fips(const sdbs__sources *sources, const char *url_setting,
                              sdbs_error *error)
{
    const char *region = sdbs__region(sources);
    const char *asker;

    if (region && sdbs__region_fips_mark(region))
        asker = "the region's name";
    else if (!sdbs__setting_is_true(
                 sdbs__machine_setting(sources, SDBS__ENV_USE_FIPS, "use_fips_endpoint")))
        return SDBS_OK;
    else if (sources->machine->variables[SDBS__ENV_USE_FIPS])
        asker = machine_names[SDBS__ENV_USE_FIPS];
    else
        asker = "the profile's use_fips_endpoint";
    return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                      "%s asks for FIPS endpoints, which are not supported; change that, or give "
                      "the URL to use in %s",
                      asker, url_setting);
}
