/* Credentials from the caller's own function. */
#include "base/text.h"
#include "credentials/source.h"

struct sdbs_keys_reply {
    sdbs__credentials *credentials;
    sdbs_error *error;
};

void sdbs_credentials_give(sdbs_credentials_reply *reply, const char *access_key_id,
                           const char *secret_access_key, const char *session_token,
                           int64_t expires_unix_s)
{
    if (!access_key_id || !*access_key_id || !secret_access_key || !*secret_access_key) {
        sdbs_credentials_refuse(reply, "it gave no access key ID, or no secret");
        return;
    }
    sdbs__credentials_release(reply->credentials);
    reply->credentials =
        sdbs__credentials_new(access_key_id, secret_access_key, session_token, expires_unix_s);
    if (!reply->credentials)
        (void)SDBS__NO_MEMORY(reply->error);
}

void sdbs_credentials_refuse(sdbs_credentials_reply *reply, const char *reason)
{
    char printable[512];

    sdbs__text_printable(printable, sizeof(printable), reason ? reason : "",
                         sdbs__text_length(reason, SDBS_NUL_TERMINATED));
    sdbs__credentials_release(reply->credentials);
    reply->credentials = NULL;
    sdbs__error_set(reply->error, SDBS_ERR_CONFIG, "%s", printable);
}

void sdbs_keys_give(sdbs_keys_reply *reply, const char *access_key_id,
                    const char *secret_access_key, const char *session_token,
                    int64_t expires_unix_s)
{
    sdbs_credentials_give(reply, access_key_id, secret_access_key, session_token, expires_unix_s);
}

void sdbs_keys_refuse(sdbs_keys_reply *reply, const char *reason)
{
    sdbs_credentials_refuse(reply, reason);
}

void sdbs__fetch_from_callback(sdbs__credentials **out, sdbs__task *parent,
                               const sdbs__credential_source *source, sdbs__step *next)
{
    sdbs_credentials_reply reply = {.error = &parent->error};

    sdbs_credentials_refuse(
        &reply, "it returned without calling sdbs_credentials_give() or sdbs_keys_give()");
    source->callback(&reply, source->data);
    *out = reply.credentials;
    if (*out)
        sdbs__task_clear_error(parent);
    sdbs__task_continue(parent, next);
}
