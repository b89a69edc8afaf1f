#include "client/endpoint.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "config/profile.h"
#include "http/url.h"

static const char *const regions[] = {"us-east-1",      "us-west-1",      "us-west-2",
                                      "eu-west-1",      "ap-southeast-1", "ap-southeast-2",
                                      "ap-northeast-1", "sa-east-1"};

static sdbs_status url_of_region(sdbs__buffer *url, const char *region, sdbs_error *error)
{
    sdbs__buffer known = {0};

    for (size_t i = 0; i < SDBS__COUNT(regions); i++) {
        if (strcmp(region, regions[i]) == 0) {
            /* The first region is older than the naming scheme. */
            sdbs__buffer_printf(url, "https://sdb.%s%samazonaws.com", i ? region : "",
                                i ? "." : "");
            return SDBS_OK;
        }
    }

    for (size_t i = 0; i < SDBS__COUNT(regions); i++)
        sdbs__buffer_printf(&known, "%s, ", regions[i]);
    sdbs__error_set(error, SDBS_ERR_CONFIG,
                    "SimpleDB is not offered in region \"%s\"; choose one of %sor give an endpoint",
                    sdbs__excerpt(region, SDBS_NUL_TERMINATED).text, sdbs__buffer_text(&known));
    sdbs__buffer_dispose(&known);
    return SDBS_ERR_CONFIG;
}

static sdbs_status keep_address(sdbs__endpoint *endpoint, const sdbs__url *parts, sdbs_error *error)
{
    sdbs__buffer host = {0};
    sdbs__buffer url = {0};

    sdbs__buffer_printf(&host, "%s%s%s", parts->host, parts->port ? ":" : "",
                        parts->port ? parts->port : "");
    for (size_t i = 0; i < host.length; i++) {
        if (host.data[i] >= 'A' && host.data[i] <= 'Z')
            host.data[i] += 'a' - 'A';
    }
    sdbs__buffer_printf(&url, "%s://%s%s", parts->scheme, sdbs__buffer_text(&host), parts->path);
    endpoint->target.host = host.data;
    endpoint->target.url = url.data;
    endpoint->path = strdup(parts->path);
    return host.failed || url.failed || !endpoint->path ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

/* The messages do not quote the URL, which might hold a password. */
static sdbs_status set_address(sdbs__endpoint *endpoint, const char *url, sdbs_error *error)
{
    sdbs__url parts;
    sdbs_status status;

    if (!sdbs__url_parse(&parts, url))
        status = SDBS__NO_MEMORY(error);
    else if (!parts.scheme || !parts.host || !parts.path ||
             (strcmp(parts.scheme, "http") != 0 && strcmp(parts.scheme, "https") != 0))
        status = SDBS__FAIL(error, SDBS_ERR_CONFIG,
                            "the endpoint is not an http or https URL; write it like "
                            "http://127.0.0.1:8080");
    else if (parts.user || parts.query)
        status = SDBS__FAIL(error, SDBS_ERR_CONFIG,
                            "the endpoint's URL has a user name or a query; leave them out");
    else
        status = keep_address(endpoint, &parts, error);
    sdbs__url_dispose(&parts);
    return status;
}

/* A URL from the environment or the profile, or NULL. */
static sdbs_status find_configured_url(const char **out, const sdbs__sources *sources,
                                       sdbs_error *error)
{
    const char *ignore = sdbs__setting(sources, NULL, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
                                       "ignore_configured_endpoint_urls");

    *out = NULL;
    if (ignore && strcasecmp(ignore, "true") == 0)
        return SDBS_OK;
    *out = sdbs__first_set(sdbs__variable(sources, "AWS_ENDPOINT_URL_SIMPLEDB"),
                           sdbs__variable(sources, "AWS_ENDPOINT_URL"));
    return *out ? SDBS_OK : sdbs__profile_endpoint_url(out, sources->profile, error);
}

static sdbs_status set_regional_address(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                        sdbs_error *error)
{
    const char *preferred =
        sdbs__first_set(sources->options->region, sdbs__variable(sources, "AWS_REGION"));
    const char *region = sdbs__setting(sources, preferred, "AWS_DEFAULT_REGION", "region");
    sdbs__buffer regional = {0};

    if (!region)
        return SDBS__FAIL(
            error, SDBS_ERR_CONFIG,
            "neither an endpoint nor a region is set; %sput endpoint_url or region "
            "in profile \"%s\"",
            sources->use_environment ? "give one, set AWS_ENDPOINT_URL or AWS_REGION, or " : "",
            sources->profile->name);

    sdbs_status status = url_of_region(&regional, region, error);
    if (status == SDBS_OK)
        status =
            regional.failed ? SDBS__NO_MEMORY(error) : set_address(endpoint, regional.data, error);
    sdbs__buffer_dispose(&regional);
    return status;
}

static sdbs_status find_address(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const char *url = sdbs__first_set(sources->options->endpoint, NULL);
    sdbs_status status = url ? SDBS_OK : find_configured_url(&url, sources, error);

    if (status < 0)
        return status;
    return url ? set_address(endpoint, url, error) : set_regional_address(endpoint, sources, error);
}

sdbs_status sdbs__endpoint_init(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const sdbs_client_options *options = sources->options;
    sdbs_status status = sdbs__profile_check_exists(sources->profile, error);

    if (status < 0 || (status = find_address(endpoint, sources, error)) < 0 ||
        (status = sdbs__credential_chain_resolve(&endpoint->credentials, sources, error)) < 0)
        return status;
    if (!sdbs__setting_keep(
            &endpoint->target.ca_file,
            sdbs__setting(sources, options->ca_file, "AWS_CA_BUNDLE", "ca_bundle")) ||
        !sdbs__setting_keep(&endpoint->target.proxy, options->proxy))
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

void sdbs__endpoint_dispose(sdbs__endpoint *endpoint)
{
    free(endpoint->target.url);
    free(endpoint->target.host);
    free(endpoint->path);
    free(endpoint->target.ca_file);
    free(endpoint->target.proxy);
    sdbs__credential_cache_dispose(&endpoint->credentials);
}
