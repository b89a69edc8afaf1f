#include "client/endpoint.h"

#include <string.h>

#include "base/text.h"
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

static sdbs_status set_address(sdbs__endpoint *endpoint, const char *url, sdbs_error *error)
{
    sdbs_status status = sdbs__setting_refuse_quotes("the endpoint", url, error);

    if (status < 0 ||
        (status = sdbs__http_target_init(&endpoint->target, url, "the endpoint", error)) < 0)
        return status;
    endpoint->path = sdbs__http_target_path(&endpoint->target);
    return SDBS_OK;
}

static sdbs_status set_regional_address(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                        sdbs_error *error)
{
    const char *region = sdbs__region(sources);
    const char *url_setting =
        sources->use_environment ? "AWS_ENDPOINT_URL_SIMPLEDB" : "the profile's endpoint_url";
    sdbs__buffer regional = {0};

    if (sdbs__refuse_fips(sources, url_setting, error) < 0 ||
        sdbs__setting_refuse_quotes("the region", region, error) < 0)
        return SDBS_ERR_CONFIG;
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
    const char *own_url = sdbs__variable(sources, "AWS_ENDPOINT_URL_SIMPLEDB");
    sdbs_status status =
        url ? SDBS_OK : sdbs__configured_url(&url, sources, own_url, "simpledb", error);

    if (status < 0)
        return status;
    return url ? set_address(endpoint, url, error) : set_regional_address(endpoint, sources, error);
}

sdbs_status sdbs__endpoint_init(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const sdbs_client_options *options = sources->options;
    const char *ca_file =
        sdbs__first_set(options->ca_file, sdbs__variable(sources, "AWS_CA_BUNDLE"));
    sdbs_status status = sdbs__profile_check_exists(sources->profile, error);

    if (status < 0 || (status = find_address(endpoint, sources, error)) < 0 ||
        (status = sdbs__credential_chain_resolve(&endpoint->credentials, sources, &endpoint->target,
                                                 error)) < 0)
        return status;
    if (!sdbs__setting_keep(
            &endpoint->target.ca_file,
            sdbs__first_set(ca_file, sdbs__profile_get_path(sources->profile, "ca_bundle"))) ||
        !sdbs__setting_keep(&endpoint->target.proxy, options->proxy))
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

void sdbs__endpoint_dispose(sdbs__endpoint *endpoint)
{
    sdbs__http_target_dispose(&endpoint->target);
    sdbs__credential_cache_dispose(&endpoint->credentials);
}
