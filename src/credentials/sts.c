/* Credentials from STS: AssumeRole, which is signed, or AssumeRoleWithWebIdentity, which is not. */
#include <string.h>

#include "credentials/exchange.h"
#include "credentials/role.h"
#include "credentials/sts_reply.h"
#include "wire/form.h"

enum {
    ATTEMPTS = 5,
    ATTEMPT_MS = 10000
};

typedef struct sts_task {
    sdbs__exchange exchange;
    sdbs__credentials **out;
    sdbs__role *role;
    sdbs__credentials *signer; /* or NULL */
    bool has_replaced_signer;
    sdbs__buffer web_token;
} sts_task;

static void finish(sts_task *self)
{
    sdbs__credentials_release(self->signer);
    sdbs__buffer_wipe(&self->web_token);
    sdbs__exchange_exit(&self->exchange);
}

static bool is_one_of(const char *code, const char *const *codes)
{
    while (*codes && strcmp(code, *codes) != 0)
        codes++;
    return *codes != NULL;
}

/* STS sends these with status 400. The last two come when it cannot reach the token's issuer. */
static bool may_pass(const char *code)
{
    static const char *const codes[] = {"Throttling",           "ThrottlingException",
                                        "RequestLimitExceeded", "IDPCommunicationError",
                                        "InvalidIdentityToken", NULL};

    return is_one_of(code, codes);
}

static bool can_replace_signer(sts_task *self, const char *code)
{
    static const char *const codes[] = {"ExpiredToken", "InvalidClientTokenId", NULL};

    return self->signer && !self->has_replaced_signer && is_one_of(code, codes) &&
           sdbs__credential_cache_invalidate(&self->role->base, self->signer);
}

static void keep_credentials(sts_task *self, const sdbs__sts_reply *reply)
{
    const char *key_id = sdbs__sts_reply_get(reply, SDBS__STS_KEY_ID);
    const char *secret = sdbs__sts_reply_get(reply, SDBS__STS_SECRET);
    const char *token = sdbs__sts_reply_get(reply, SDBS__STS_TOKEN);
    sdbs_error *error = &self->exchange.task.error;
    int64_t expires_s = 0;

    if (!*key_id || !*secret || !*token ||
        !sdbs__parse_expiry(&expires_s, sdbs__sts_reply_get(reply, SDBS__STS_EXPIRATION)))
        sdbs__error_set(error, SDBS_ERR_CONFIG,
                        "its reply lacks a key, a token or a time of expiry; check its address");
    else if (!(*self->out = sdbs__credentials_new(key_id, secret, token, expires_s)))
        (void)SDBS__NO_MEMORY(error);
}

/* A complaint about a signature quotes the request, token and all. */
static const char *unless_secret(const sts_task *self, const char *text)
{
    bool has_secret = self->signer ? sdbs__credentials_appear_in(self->signer, text)
                                   : sdbs__secret_appears_in(self->web_token.data, text);

    return has_secret ? "(left out, as it quotes a secret)" : text;
}

static void explain_refusal(sts_task *self, const sdbs__sts_reply *reply)
{
    const char *code = unless_secret(self, sdbs__sts_reply_get(reply, SDBS__STS_ERROR_CODE));
    const char *message = unless_secret(self, sdbs__sts_reply_get(reply, SDBS__STS_ERROR_MESSAGE));
    bool is_other_service = strcmp(self->role->sts.url, self->role->service->url) == 0;
    char printable[400];

    sdbs__text_printable(printable, sizeof(printable), message, strlen(message));
    sdbs__error_set(&self->exchange.task.error, SDBS_ERR_CONFIG,
                    "it answered with HTTP status %d, %s%s%s%s", self->exchange.http_status,
                    *code ? sdbs__excerpt(code, SDBS_NUL_TERMINATED).text : "and not as STS does",
                    *printable ? ": " : "", printable,
                    is_other_service ? " (that address is SimpleDB's too, so give the URL of STS "
                                       "in AWS_ENDPOINT_URL_STS)"
                                     : "");
}

static void sign_and_send(sdbs__task *task);

/* False if it has started another attempt. */
static bool conclude(sts_task *self, const sdbs__sts_reply *reply, bool is_whole)
{
    const char *code = sdbs__sts_reply_get(reply, SDBS__STS_ERROR_CODE);

    if (may_pass(code) && sdbs__exchange_retry(&self->exchange))
        return false;
    if (can_replace_signer(self, code)) {
        self->has_replaced_signer = true;
        sdbs__task_continue(&self->exchange.task, sign_and_send);
        return false;
    }
    if (is_whole && self->exchange.http_status == SDBS__HTTP_OK)
        keep_credentials(self, reply);
    else
        explain_refusal(self, reply);
    return true;
}

static void on_answer(sdbs__task *task)
{
    sts_task *self = SDBS__STEP(task, sts_task);
    bool is_over = true;

    if (!sdbs__task_failed(task)) {
        sdbs__sts_reply reply;
        sdbs__xml_status status = sdbs__sts_reply_parse(&reply, &self->exchange.answer);

        if (status == SDBS__XML_NO_MEMORY)
            (void)SDBS__NO_MEMORY(&task->error);
        else
            is_over = conclude(self, &reply, status == SDBS__XML_OK);
        sdbs__sts_reply_dispose(&reply);
    }
    if (is_over)
        finish(self);
}

static void sign_and_send(sdbs__task *task)
{
    sts_task *self = SDBS__STEP(task, sts_task);
    sdbs__exchange *exchange = &self->exchange;

    sdbs__credentials_release(self->signer);
    self->signer = NULL;
    if (sdbs__task_failed(task) || sdbs__task_must_stop(task)) {
        finish(self);
        return;
    }
    if (!sdbs__credential_cache_take(&self->signer, task, &self->role->base, sign_and_send))
        return;

    const sdbs__signing_key *key = &self->signer->key;
    exchange->request.sigv4 =
        (sdbs__sigv4){self->role->signing_region, "sts", key->key_id, key->secret};
    sdbs__buffer_wipe(&exchange->header);
    if (key->token)
        sdbs__exchange_set_header(exchange, "X-Amz-Security-Token", key->token);
    if (strpbrk(key->key_id, "\r\n")) /* it goes into a header too */
        sdbs__error_set(&task->error, SDBS_ERR_CONFIG, "the key's ID has a line break in it");
    sdbs__exchange_send(exchange, on_answer);
}

static void send_web_token(sts_task *self)
{
    sdbs__exchange *exchange = &self->exchange;

    sdbs__exchange_read_token(exchange, &self->web_token, self->role->token_file,
                              "AWS_WEB_IDENTITY_TOKEN_FILE, or web_identity_token_file");
    sdbs__buffer_puts(&exchange->form, "&WebIdentityToken=");
    sdbs__percent_encode(&exchange->form, sdbs__buffer_text(&self->web_token),
                         self->web_token.length);
    sdbs__exchange_send(exchange, on_answer);
}

void sdbs__fetch_from_sts(sdbs__credentials **out, sdbs__task *parent,
                          const sdbs__credential_source *source, sdbs__step *next)
{
    sts_task *self = sdbs__task_spawn(parent, sizeof(*self), next);
    sdbs__role *role = source->role;

    if (!self)
        return;

    sdbs__exchange *exchange = &self->exchange;
    self->out = out;
    self->role = role;
    exchange->max_attempts = ATTEMPTS;
    exchange->attempt_ms = ATTEMPT_MS;
    exchange->request = (sdbs__direct_request){"POST", .proxy = role->service->proxy,
                                               .ca_file = role->service->ca_file};
    sdbs__buffer_puts(&exchange->url, role->sts.url);
    sdbs__buffer_puts(&exchange->form, role->form.data);
    if (role->token_file)
        send_web_token(self);
    else
        sdbs__task_continue(&exchange->task, sign_and_send);
}
