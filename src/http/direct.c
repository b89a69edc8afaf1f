#include "http/direct.h"

#include <stdio.h>
#include <string.h>

#include <openssl/crypto.h>

#include "http/url.h"

#define FORM_TYPE "Content-Type: application/x-www-form-urlencoded; charset=utf-8"

static bool add_header(struct curl_slist **headers, const char *line)
{
    struct curl_slist *longer = curl_slist_append(*headers, line);

    if (longer)
        *headers = longer;
    return longer != NULL;
}

/* Before 7.86, libcurl signs the host's name without its port, so the header must lack it too. */
static bool send_host_as_signed(struct curl_slist **headers, const char *url)
{
    sdbs__url parts;
    sdbs__buffer line = {0};

    if (curl_version_info(CURLVERSION_NOW)->version_num >= CURL_VERSION_BITS(7, 86, 0))
        return true;

    bool added = sdbs__url_parse(&parts, url) && parts.host;
    if (added) {
        sdbs__buffer_printf(&line, "Host: %s", parts.host);
        added = !line.failed && add_header(headers, line.data);
    }
    sdbs__buffer_dispose(&line);
    sdbs__url_dispose(&parts);
    return added;
}

static bool sign(CURL *easy, const sdbs__sigv4 *sigv4)
{
    char scope[160];

    snprintf(scope, sizeof(scope), "aws:amz:%s:%s", sigv4->region, sigv4->service);
    return curl_easy_setopt(easy, CURLOPT_AWS_SIGV4, scope) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_USERNAME, sigv4->key_id) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_PASSWORD, sigv4->secret) == CURLE_OK;
}

bool sdbs__direct_configure(CURL *easy, struct curl_slist **headers,
                            const sdbs__direct_request *request)
{
    if ((request->header && !add_header(headers, request->header)) ||
        (request->form && !add_header(headers, FORM_TYPE)) ||
        (request->sigv4.region &&
         !(send_host_as_signed(headers, request->url) && sign(easy, &request->sigv4))))
        return false;
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, *headers);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    if (strcmp(request->method, "GET") != 0) /* even a PUT with no body needs a Content-Length */
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request->form ? request->form : "");
    return curl_easy_setopt(easy, CURLOPT_URL, request->url) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_USERAGENT, "sdbshard/" SDBS_VERSION) == CURLE_OK &&
           curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request->method) == CURLE_OK;
}

void sdbs__direct_free_headers(struct curl_slist **headers)
{
    for (const struct curl_slist *header = *headers; header; header = header->next)
        OPENSSL_cleanse(header->data, strlen(header->data));
    curl_slist_free_all(*headers);
    *headers = NULL;
}
