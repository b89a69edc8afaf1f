/* Where STS is, and the region that its requests are signed for. No I/O. */
#include <stdio.h>
#include <string.h>

#include "credentials/role.h"
#include "http/url.h"

#define GLOBAL_REGION "aws-global"
#define GLOBAL_URL "https://sts.amazonaws.com"
#define GLOBAL_SIGNING_REGION "us-east-1"
#define LABEL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

static const char *dns_suffix(const char *region)
{
    static const struct {
        const char *prefix;
        const char *suffix;
    } partitions[] = {{"cn-", "amazonaws.com.cn"},    {"eusc-", "amazonaws.eu"},
                      {"us-iso-", "c2s.ic.gov"},      {"us-isob-", "sc2s.sgov.gov"},
                      {"us-isof-", "csp.hci.ic.gov"}, {"eu-isoe-", "cloud.adc-e.uk"}};

    for (size_t i = 0; i < SDBS__COUNT(partitions); i++) {
        if (strncmp(region, partitions[i].prefix, strlen(partitions[i].prefix)) == 0)
            return partitions[i].suffix;
    }
    return "amazonaws.com";
}

/* On request, the regions that once shared a single endpoint still use it. */
static bool uses_legacy_endpoint(const char *region, const sdbs__sources *sources)
{
    static const char *const regions[] = {
        "ap-northeast-1", "ap-south-1", "ap-southeast-1", "ap-southeast-2", "ca-central-1",
        "eu-central-1",   "eu-north-1", "eu-west-1",      "eu-west-2",      "eu-west-3",
        "sa-east-1",      "us-east-1",  "us-east-2",      "us-west-1",      "us-west-2"};
    const char *mode =
        sdbs__machine_setting(sources, SDBS__ENV_STS_REGIONAL_ENDPOINTS, "sts_regional_endpoints");

    for (size_t i = 0; mode && i < SDBS__COUNT(regions); i++) {
        if (strcmp(region, regions[i]) == 0)
            return strcmp(mode, "legacy") == 0;
    }
    return false;
}

/* The region becomes part of a host's name, and of a header. */
static sdbs_status check_region(const char *region, sdbs_error *error)
{
    size_t length = strlen(region);

    if (sdbs__setting_refuse_quotes("the region", region, error) < 0)
        return SDBS_ERR_CONFIG;
    if (length <= SDBS__MAX_REGION_LENGTH && strspn(region, LABEL_CHARACTERS) == length)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                      "\"%s\" is not the name of a region; write it like us-east-1",
                      sdbs__excerpt(region, length).text);
}

static void set_signing_region(sdbs__role *role, const char *region)
{
    const char *mark = sdbs__region_fips_mark(region);

    snprintf(role->signing_region, sizeof(role->signing_region), "%.*s%s",
             (int)(mark ? (size_t)(mark - region) : strlen(region)), region,
             mark ? mark + strlen("-fips") : "");
}

sdbs_status sdbs__role_find_sts(sdbs__role *role, const sdbs__sources *sources, sdbs_error *error)
{
    const char *region = sdbs__first_set(sdbs__region(sources), GLOBAL_REGION);
    const char *url = NULL;
    char regional[128];
    sdbs_status status = sdbs__configured_url(
        &url, sources, sources->machine->variables[SDBS__ENV_STS_URL], "sts", error);

    if (status < 0 || (status = check_region(region, error)) < 0 ||
        (status = sdbs__setting_refuse_quotes("the URL of STS", url, error)) < 0 ||
        (!url && (status = sdbs__refuse_fips(sources, "AWS_ENDPOINT_URL_STS", error)) < 0))
        return status;

    bool is_global =
        strcmp(region, GLOBAL_REGION) == 0 || (!url && uses_legacy_endpoint(region, sources));
    set_signing_region(role, is_global ? GLOBAL_SIGNING_REGION : region);
    snprintf(regional, sizeof(regional), "https://sts.%s.%s", region, dns_suffix(region));
    if (!url)
        url = is_global ? GLOBAL_URL : regional;
    return sdbs__http_target_init(&role->sts, url, "the STS endpoint", error);
}
