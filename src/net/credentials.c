#include "net/credentials.h"

#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "net/setting.h"

/* Anything shorter is a dummy such as "test", which would match ordinary words. */
enum {
    SHORTEST_SECRET = 8
};

sdbs_status sdbs__credentials_find(sdbs__credentials *out, const sdbs_client_options *options,
                                   sdbs_error *error)
{
    bool given = options->access_key_id || options->secret_access_key || options->session_token;
    const char *key_id =
        sdbs__setting(options->access_key_id, given ? NULL : "AWS_ACCESS_KEY_ID", NULL);
    const char *secret =
        sdbs__setting(options->secret_access_key, given ? NULL : "AWS_SECRET_ACCESS_KEY", NULL);
    const char *token =
        sdbs__setting(options->session_token, given ? NULL : "AWS_SESSION_TOKEN", NULL);

    if (given && (!key_id || !secret))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "the options hold only part of the keys; set both access_key_id and "
                          "secret_access_key");
    if (!key_id || !secret)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "no AWS keys were found; set both AWS_ACCESS_KEY_ID and "
                          "AWS_SECRET_ACCESS_KEY");
    if (!sdbs__setting_keep(&out->key_id, key_id) || !sdbs__setting_keep(&out->secret, secret) ||
        !sdbs__setting_keep(&out->token, token))
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

static bool appears_in(const char *secret, const char *text)
{
    sdbs__buffer encoded = {0};

    if (!secret || strlen(secret) < SHORTEST_SECRET)
        return false;
    sdbs__percent_encode(&encoded, secret, strlen(secret));

    bool found = encoded.failed || strstr(text, secret) || strstr(text, encoded.data);
    OPENSSL_cleanse(encoded.data, encoded.length);
    sdbs__buffer_dispose(&encoded);
    return found;
}

bool sdbs__credentials_appear_in(const sdbs__credentials *credentials, const char *text)
{
    return appears_in(credentials->secret, text) || appears_in(credentials->token, text);
}

static void wipe_and_free(char *text)
{
    if (text)
        OPENSSL_cleanse(text, strlen(text));
    free(text);
}

void sdbs__credentials_dispose(sdbs__credentials *credentials)
{
    wipe_and_free(credentials->key_id);
    wipe_and_free(credentials->secret);
    wipe_and_free(credentials->token);
}
