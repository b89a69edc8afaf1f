#include "http/url.h"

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
