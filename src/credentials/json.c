/* The JSON in which processes and endpoints give credentials. */
#include "credentials/credentials.h"

#ifdef SDBS_HAVE_JANSSON

#include <string.h>

#include <jansson.h>
#include <openssl/crypto.h>

static const char *member(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));

    return text && *text ? text : NULL;
}

static sdbs_status read_object(sdbs__credentials **out, const json_t *object,
                               sdbs__credentials_dialect dialect, sdbs_error *error)
{
    const char *key_id = member(object, "AccessKeyId");
    const char *secret = member(object, "SecretAccessKey");
    const char *expiry = member(object, "Expiration");
    int64_t expires_s = 0;

    if (dialect == SDBS__FROM_PROCESS && json_number_value(json_object_get(object, "Version")) != 1)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "its JSON must have \"Version\": 1");
    if (!key_id || !secret)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "its JSON lacks AccessKeyId or SecretAccessKey");
    if (expiry ? !sdbs__parse_expiry(&expires_s, expiry)
               : json_is_number(json_object_get(object, "Expiration")))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "its Expiration is not a time like 2010-01-31T23:59:59Z");
    *out = sdbs__credentials_new(
        key_id, secret, member(object, dialect == SDBS__FROM_PROCESS ? "SessionToken" : "Token"),
        expires_s);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

static void wipe_strings(json_t *object)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        union {
            const char *lent;
            char *owned;
        } text = {json_string_value(json_object_iter_value(at))};

        if (text.lent)
            OPENSSL_cleanse(text.owned, strlen(text.lent));
    }
}

sdbs_status sdbs__credentials_parse(sdbs__credentials **out, const sdbs__buffer *text,
                                    sdbs__credentials_dialect dialect, sdbs_error *error)
{
    json_t *object = json_loadb(sdbs__buffer_text(text), text->length, 0, NULL);
    sdbs_status status = json_is_object(object) ? read_object(out, object, dialect, error)
                                                : SDBS__FAIL(error, SDBS_ERR_CONFIG,
                                                             "what it gave is not a JSON object");

    wipe_strings(object);
    json_decref(object);
    return status;
}

#else

sdbs_status sdbs__credentials_parse(sdbs__credentials **out, const sdbs__buffer *text,
                                    sdbs__credentials_dialect dialect, sdbs_error *error)
{
    (void)out, (void)text, (void)dialect;
    return SDBS__FAIL(
        error, SDBS_ERR_CONFIG,
        "this build of sdbshard reads no JSON; build it with Jansson, or give plain keys");
}

#endif
