#include "net/endpoint.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <curl/curl.h>

#include "base/text.h"
#include "net/keys/chain.h"
#include "net/profile.h"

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

/* The parts of a URL; NULL where it has none. */
typedef struct url_parts {
    char *scheme;
    char *user;
    char *host;
    char *port;
    char *path;
    char *query;
} url_parts;

static CURLUcode split_url(url_parts *parts, const char *url)
{
    const struct {
        char **out;
        CURLUPart part;
    } wanted[] = {
        {&parts->scheme, CURLUPART_SCHEME}, {&parts->user, CURLUPART_USER},
        {&parts->host, CURLUPART_HOST},     {&parts->port, CURLUPART_PORT},
        {&parts->path, CURLUPART_PATH},     {&parts->query, CURLUPART_QUERY},
    };
    CURLU *parsed = curl_url();
    CURLUcode code = parsed ? curl_url_set(parsed, CURLUPART_URL, url, 0) : CURLUE_OUT_OF_MEMORY;

    for (size_t i = 0; i < SDBS__COUNT(wanted) && code == CURLUE_OK; i++) {
        if (curl_url_get(parsed, wanted[i].part, wanted[i].out, CURLU_NO_DEFAULT_PORT) ==
            CURLUE_OUT_OF_MEMORY)
            code = CURLUE_OUT_OF_MEMORY;
    }
    curl_url_cleanup(parsed);
    return code;
}

static void free_parts(url_parts *parts)
{
    curl_free(parts->scheme);
    curl_free(parts->user);
    curl_free(parts->host);
    curl_free(parts->port);
    curl_free(parts->path);
    curl_free(parts->query);
}

static sdbs_status keep_address(sdbs__endpoint *endpoint, const url_parts *parts, sdbs_error *error)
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
    endpoint->host = host.data;
    endpoint->url = url.data;
    endpoint->path = strdup(parts->path);
    return host.failed || url.failed || !endpoint->path ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

/* The messages do not quote the URL, which might hold a password. */
static sdbs_status set_address(sdbs__endpoint *endpoint, const char *url, sdbs_error *error)
{
    url_parts parts = {0};
    CURLUcode code = split_url(&parts, url);
    sdbs_status status;

    if (code == CURLUE_OUT_OF_MEMORY)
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
    free_parts(&parts);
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

static bool add_header(sdbs__endpoint *endpoint, const char *header)
{
    struct curl_slist *headers = curl_slist_append(endpoint->headers, header);

    if (headers)
        endpoint->headers = headers;
    return headers != NULL;
}

static bool make_headers(sdbs__endpoint *endpoint)
{
    sdbs__buffer host = {0};

    sdbs__buffer_printf(&host, "Host: %s", endpoint->host);
    /* A header with no value removes libcurl's own. Expect would stall each large batch. */
    bool made =
        !host.failed && add_header(endpoint, host.data) &&
        add_header(endpoint, "Content-Type: application/x-www-form-urlencoded; charset=utf-8") &&
        add_header(endpoint, "User-Agent: sdbshard/" SDBS_VERSION) &&
        add_header(endpoint, "Expect:") && add_header(endpoint, "Accept:");
    sdbs__buffer_dispose(&host);
    return made;
}

sdbs_status sdbs__endpoint_init(sdbs__endpoint *endpoint, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const sdbs_client_options *options = sources->options;
    sdbs_status status = sdbs__profile_check_exists(sources->profile, error);

    if (status < 0 || (status = find_address(endpoint, sources, error)) < 0 ||
        (status = sdbs__keyring_init(&endpoint->keyring, sources, error)) < 0)
        return status;
    if (!sdbs__setting_keep(&endpoint->ca_file, sdbs__setting(sources, options->ca_file,
                                                              "AWS_CA_BUNDLE", "ca_bundle")) ||
        !sdbs__setting_keep(&endpoint->proxy, options->proxy) || !make_headers(endpoint))
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

void sdbs__endpoint_dispose(sdbs__endpoint *endpoint)
{
    free(endpoint->url);
    free(endpoint->host);
    free(endpoint->path);
    free(endpoint->ca_file);
    free(endpoint->proxy);
    curl_slist_free_all(endpoint->headers);
    sdbs__keyring_dispose(&endpoint->keyring);
}
