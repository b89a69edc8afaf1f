#include "client.h"

#include <stdio.h>
#include <stdlib.h>

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "support/testing.h"

enum {
    FORM_SIZE = 1024,
    MOST_FIELDS = 32
};

int client_setup(void **state)
{
    client *c = calloc(1, sizeof(*c));

    *state = c;
    if (!c || !sdbs_mock_start(&c->mock, NULL, NULL))
        return -1;
    c->curl = curl_easy_init();
    assert_int_equal(call(c, "CreateDomain", "DomainName=abc"), 200);
    sdbs_mock_clear_log(c->mock);
    return 0;
}

int client_teardown(void **state)
{
    client *c = *state;

    sdbs_mock_stop(c->mock);
    sdbs_mock_log_free(c->log);
    curl_easy_cleanup(c->curl);
    free(c);
    return 0;
}

static void append(char *text, size_t size, const char *more)
{
    size_t length = strlen(text);

    snprintf(text + length, size - length, "%s", more);
}

/* Sorting whole fields is right as long as no name is the start of another. */
static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static void write_sorted_form(char form[FORM_SIZE], const char *action, const char *params,
                              time_t expires)
{
    char escaped_time[32];
    char unsorted[FORM_SIZE];
    char *fields[MOST_FIELDS];
    size_t count = 0;

    strftime(escaped_time, sizeof(escaped_time), "%FT%H%%3A%M%%3A%SZ",
             gmtime_r(&expires, &(struct tm){0}));
    snprintf(unsorted, sizeof(unsorted),
             "Action=%s&%s&AWSAccessKeyId=test&Expires=%s"
             "&SignatureMethod=HmacSHA256&SignatureVersion=2&Version=2009-04-15",
             action, params, escaped_time);
    for (char *rest = unsorted; rest && count < MOST_FIELDS;)
        fields[count++] = strsep(&rest, "&");
    qsort(fields, count, sizeof(*fields), by_text);

    *form = '\0';
    for (size_t i = 0; i < count; i++) {
        append(form, FORM_SIZE, *form ? "&" : "");
        append(form, FORM_SIZE, fields[i]);
    }
}

static void sign(char form[FORM_SIZE], const client *c)
{
    char text[2 * FORM_SIZE];
    unsigned char digest[32];
    unsigned char base64[45];
    int length = snprintf(text, sizeof(text), "POST\n%s\n/\n%s",
                          sdbs_mock_url(c->mock) + strlen("http://"), form);

    HMAC(EVP_sha256(), "test", 4, (const unsigned char *)text, (size_t)length, digest, NULL);
    EVP_EncodeBlock(base64, digest, sizeof(digest));

    char *escaped = curl_easy_escape(c->curl, (const char *)base64, 0);
    append(form, FORM_SIZE, "&Signature=");
    append(form, FORM_SIZE, escaped);
    curl_free(escaped);
}

long post(client *c, const char *form)
{
    struct curl_slist *headers =
        curl_slist_append(NULL, c->expect_continue ? "Expect: 100-continue" : "Expect:");
    FILE *body = fmemopen(memset(c->body, 0, sizeof(c->body)), sizeof(c->body) - 1, "w");
    long status = 0;

    curl_easy_setopt(c->curl, CURLOPT_URL, sdbs_mock_url(c->mock));
    curl_easy_setopt(c->curl, CURLOPT_PROXY, "");
    curl_easy_setopt(c->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(c->curl, CURLOPT_TIMEOUT, 60L);
    curl_easy_setopt(c->curl, CURLOPT_FORBID_REUSE, (long)!c->keep_alive);
    curl_easy_setopt(c->curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(c->curl, CURLOPT_POSTFIELDS, form);
    curl_easy_setopt(c->curl, CURLOPT_WRITEDATA, body);

    CURLcode result = curl_easy_perform(c->curl);
    curl_easy_getinfo(c->curl, CURLINFO_RESPONSE_CODE, &status);
    curl_slist_free_all(headers);
    fclose(body);
    if (result == CURLE_GOT_NOTHING)
        return CUT;
    return result == CURLE_PARTIAL_FILE ? TRUNCATED : status;
}

long call(client *c, const char *action, const char *params)
{
    char form[FORM_SIZE];

    write_sorted_form(form, action, params, c->expires ? c->expires : time(NULL) + 3600);
    sign(form, c);
    return post(c, form);
}

long put(client *c, const char *item, const char *value)
{
    char params[256];

    snprintf(params, sizeof(params),
             "DomainName=abc&ItemName=%s&Attribute.1.Name=a&Attribute.1.Value=%s"
             "&Attribute.1.Replace=true",
             item, value);
    return call(c, "PutAttributes", params);
}

bool has_item(client *c, const char *item)
{
    char params[256];

    snprintf(params, sizeof(params), "DomainName=abc&ItemName=%s", item);
    assert_int_equal(call(c, "GetAttributes", params), 200);
    return strstr(c->body, "<Attribute>") != NULL;
}

const sdbs_mock_log *read_log(client *c)
{
    sdbs_mock_log_free(c->log);
    c->log = sdbs_mock_read_log(c->mock);
    assert_non_null(c->log);
    return c->log;
}
