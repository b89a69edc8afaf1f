#include "http/url.h"

#include <stdlib.h>
#include <string.h>

#include <curl/curl.h>

static bool get_part(char **out, CURLU *parsed, CURLUPart part)
{
    return curl_url_get(parsed, part, out, CURLU_NO_DEFAULT_PORT) != CURLUE_OUT_OF_MEMORY;
}

bool sdbs__url_parse(sdbs__url *out, const char *text)
{
    CURLU *parsed = curl_url();
    CURLUcode code = parsed ? curl_url_set(parsed, CURLUPART_URL, text, 0) : CURLUE_OUT_OF_MEMORY;

    *out = (sdbs__url){0};
    if (code == CURLUE_OK && !(get_part(&out->scheme, parsed, CURLUPART_SCHEME) &&
                               get_part(&out->user, parsed, CURLUPART_USER) &&
                               get_part(&out->host, parsed, CURLUPART_HOST) &&
                               get_part(&out->port, parsed, CURLUPART_PORT) &&
                               get_part(&out->path, parsed, CURLUPART_PATH) &&
                               get_part(&out->query, parsed, CURLUPART_QUERY)))
        code = CURLUE_OUT_OF_MEMORY;
    curl_url_cleanup(parsed);
    return code != CURLUE_OUT_OF_MEMORY;
}

void sdbs__url_dispose(sdbs__url *url)
{
    curl_free(url->scheme);
    curl_free(url->user);
    curl_free(url->host);
    curl_free(url->port);
    curl_free(url->path);
    curl_free(url->query);
}

static sdbs_status keep_address(sdbs__http_target *out, const sdbs__url *parts, sdbs_error *error)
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
    out->host = host.data;
    out->url = url.data;
    return host.failed || url.failed ? SDBS__NO_MEMORY(error) : SDBS_OK;
}

/* The messages do not quote the URL, which might hold a password. */
sdbs_status sdbs__http_target_init(sdbs__http_target *out, const char *url, const char *name,
                                   sdbs_error *error)
{
    sdbs__url parts;
    sdbs_status status;

    if (!sdbs__url_parse(&parts, url))
        status = SDBS__NO_MEMORY(error);
    else if (!parts.scheme || !parts.host || !parts.path ||
             (strcmp(parts.scheme, "http") != 0 && strcmp(parts.scheme, "https") != 0))
        status =
            SDBS__FAIL(error, SDBS_ERR_CONFIG,
                       "%s is not an http or https URL; write it like http://127.0.0.1:8080", name);
    else if (parts.user || parts.query)
        status = SDBS__FAIL(error, SDBS_ERR_CONFIG,
                            "%s's URL has a user name or a query; leave them out", name);
    else
        status = keep_address(out, &parts, error);
    sdbs__url_dispose(&parts);
    return status;
}

const char *sdbs__http_target_path(const sdbs__http_target *target)
{
    return strstr(target->url, "://") + strlen("://") + strlen(target->host);
}

void sdbs__http_target_dispose(sdbs__http_target *target)
{
    free(target->url);
    free(target->host);
    free(target->ca_file);
    free(target->proxy);
}
