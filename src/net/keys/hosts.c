#include "net/keys/hosts.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include <curl/curl.h>

#include "net/profile.h"

#define CONTAINER_HOST "169.254.170.2"

static bool is_local(const char *host)
{
    static const char *const known[] = {"localhost", "[::1]", CONTAINER_HOST, "169.254.170.23",
                                        "[fd00:ec2::23]"};
    unsigned char address[4];

    for (size_t i = 0; i < SDBS__COUNT(known); i++) {
        if (strcasecmp(host, known[i]) == 0)
            return true;
    }
    return inet_pton(AF_INET, host, address) == 1 && address[0] == 127;
}

/* The token and the keys must not cross a network in the clear. */
static sdbs_status check_container_url(const char *url, sdbs_error *error)
{
    CURLU *parsed = curl_url();
    char *scheme = NULL;
    char *host = NULL;
    CURLUcode code = parsed ? curl_url_set(parsed, CURLUPART_URL, url, 0) : CURLUE_OUT_OF_MEMORY;

    if (code == CURLUE_OK &&
        (code = curl_url_get(parsed, CURLUPART_SCHEME, &scheme, 0)) == CURLUE_OK)
        code = curl_url_get(parsed, CURLUPART_HOST, &host, 0);

    bool safe = code == CURLUE_OK &&
                (strcmp(scheme, "https") == 0 || (strcmp(scheme, "http") == 0 && is_local(host)));
    curl_free(scheme);
    curl_free(host);
    curl_url_cleanup(parsed);
    if (code == CURLUE_OUT_OF_MEMORY)
        return SDBS__NO_MEMORY(error);
    return safe ? SDBS_OK
                : SDBS__FAIL(
                      error, SDBS_ERR_CONFIG,
                      "AWS_CONTAINER_CREDENTIALS_FULL_URI must be an https URL, or an http URL of "
                      "this machine or of the container's agent; the RELATIVE_URI must be a path");
}

sdbs_status sdbs__find_container(sdbs__key_source *out, const sdbs__sources *sources,
                                 sdbs_error *error)
{
    const char *path = sdbs__variable(sources, "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *full = sdbs__variable(sources, "AWS_CONTAINER_CREDENTIALS_FULL_URI");
    sdbs__buffer url = {0};

    if (!path && !full)
        return SDBS_OK;
    sdbs__buffer_printf(&url, "%s%s", path ? "http://" CONTAINER_HOST : "", path ? path : full);
    *out = (sdbs__key_source){sdbs__fetch_from_container, "the container's endpoint",
                              .address = url.data};
    if (url.failed ||
        !sdbs__setting_keep(&out->token,
                            sdbs__variable(sources, "AWS_CONTAINER_AUTHORIZATION_TOKEN")) ||
        !sdbs__setting_keep(&out->token_file,
                            sdbs__variable(sources, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")))
        return SDBS__NO_MEMORY(error);
    return check_container_url(out->address, error);
}

/* Unlike in the AWS tools it is never a guess, which off EC2 would cost seconds and send a request.
 */
sdbs_status sdbs__find_instance(sdbs__key_source *out, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const char *asked = sdbs__profile_get(sources->profile, "credential_source");
    const char *own_url = sdbs__first_set(sources->options->metadata_endpoint, NULL);
    const char *url = sdbs__setting(sources, own_url, "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                                    "ec2_metadata_service_endpoint");
    const char *mode = sdbs__setting(sources, NULL, "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE",
                                     "ec2_metadata_service_endpoint_mode");

    if (!sources->options->instance_role && !(asked && strcmp(asked, "Ec2InstanceMetadata") == 0))
        return SDBS_OK;
    if (!url)
        url = mode && strcasecmp(mode, "ipv6") == 0 ? "http://[fd00:ec2::254]/"
                                                    : "http://169.254.169.254/";
    *out = (sdbs__key_source){sdbs__fetch_from_instance, "the instance's metadata service",
                              .may_serve_expired = true,
                              .disabled = sources->metadata_disabled && !own_url};
    return sdbs__setting_keep(&out->address, url) ? SDBS_OK : SDBS__NO_MEMORY(error);
}
