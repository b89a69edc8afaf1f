/* Credentials over HTTP: from a container's endpoint, or an instance's metadata service (v2). */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "credentials/credentials.h"
#include "credentials/exchange.h"
#include "credentials/source.h"
#include "http/url.h"

#define CONTAINER_HOST "169.254.170.2"
#define ROLES_PATH "latest/meta-data/iam/security-credentials/"

enum {
    ATTEMPTS = 3,
    ATTEMPT_MS = 2000
};

typedef struct metadata_task {
    sdbs__exchange exchange;
    sdbs__credentials **out;
    const sdbs__credential_source *source;
    sdbs__step *on_success; /* of the request under way */
} metadata_task;

static void on_answer(sdbs__task *task)
{
    metadata_task *self = SDBS__STEP(task, metadata_task);

    if (!sdbs__task_failed(task) && self->exchange.http_status != SDBS__HTTP_OK)
        sdbs__error_set(
            &task->error, SDBS_ERR_CONFIG,
            "it answered with HTTP status %d; check that a role is attached, and any token",
            self->exchange.http_status);
    if (sdbs__task_failed(task))
        sdbs__exchange_exit(&self->exchange);
    else
        self->on_success(task);
}

static void ask(metadata_task *self, const char *method, const char *path, sdbs__step *on_success)
{
    sdbs__exchange *exchange = &self->exchange;
    const char *base = self->source->address;

    sdbs__buffer_clear(&exchange->url);
    sdbs__buffer_printf(&exchange->url, "%s%s%s", base,
                        *path && base[strlen(base) - 1] != '/' ? "/" : "", path);
    exchange->request = (sdbs__direct_request){method, .proxy = ""};
    self->on_success = on_success;
    sdbs__exchange_send(exchange, on_answer);
}

static void on_credentials(sdbs__task *task)
{
    metadata_task *self = SDBS__STEP(task, metadata_task);

    sdbs__credentials_parse(self->out, &self->exchange.answer, SDBS__FROM_ENDPOINT, &task->error);
    sdbs__exchange_exit(&self->exchange);
}

static metadata_task *spawn(sdbs__credentials **out, sdbs__task *parent,
                            const sdbs__credential_source *source, sdbs__step *next)
{
    metadata_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (self) {
        self->out = out;
        self->source = source;
        self->exchange.max_attempts = ATTEMPTS;
        self->exchange.attempt_ms = ATTEMPT_MS;
    }
    return self;
}

static void fetch_from_container(sdbs__credentials **out, sdbs__task *parent,
                                 const sdbs__credential_source *source, sdbs__step *next)
{
    metadata_task *self = spawn(out, parent, source, next);
    sdbs__buffer file = {0};

    if (!self)
        return;
    if (source->token_file)
        sdbs__exchange_read_token(&self->exchange, &file, source->token_file,
                                  "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");

    const char *token = source->token_file ? sdbs__buffer_text(&file) : source->token;
    if (token)
        sdbs__exchange_set_header(&self->exchange, "Authorization", token);
    sdbs__buffer_wipe(&file);
    ask(self, "GET", "", on_credentials);
}

static void on_role(sdbs__task *task)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+=,.@_-";
    metadata_task *self = SDBS__STEP(task, metadata_task);
    const char *role = sdbs__buffer_text(&self->exchange.answer);
    size_t length = strcspn(role, "\r\n");
    char path[sizeof(ROLES_PATH) + 128];

    if (length == 0 || length > sizeof(path) - sizeof(ROLES_PATH) || strspn(role, allowed) < length)
        sdbs__error_set(&task->error, SDBS_ERR_CONFIG,
                        "it names no role; attach one to the instance");
    snprintf(path, sizeof(path), ROLES_PATH "%.*s", (int)length, role);
    ask(self, "GET", path, on_credentials);
}

static void on_session(sdbs__task *task)
{
    metadata_task *self = SDBS__STEP(task, metadata_task);

    sdbs__exchange_set_header(&self->exchange, "X-aws-ec2-metadata-token",
                              sdbs__buffer_text(&self->exchange.answer));
    ask(self, "GET", ROLES_PATH, on_role);
}

static void fetch_from_instance(sdbs__credentials **out, sdbs__task *parent,
                                const sdbs__credential_source *source, sdbs__step *next)
{
    metadata_task *self = spawn(out, parent, source, next);

    if (!self)
        return;
    sdbs__exchange_set_header(&self->exchange, "X-aws-ec2-metadata-token-ttl-seconds", "60");
    if (source->disabled)
        sdbs__error_set(&self->exchange.task.error, SDBS_ERR_CONFIG,
                        "AWS_EC2_METADATA_DISABLED is true; unset it, or give other keys");
    ask(self, "PUT", "latest/api/token", on_session);
}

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

/* The token and the credentials must not cross a network in the clear. */
static sdbs_status check_container_url(const char *url, sdbs_error *error)
{
    sdbs__url parts;
    bool parsed = sdbs__url_parse(&parts, url);
    bool safe = parts.scheme && parts.host &&
                (strcmp(parts.scheme, "https") == 0 ||
                 (strcmp(parts.scheme, "http") == 0 && is_local(parts.host)));

    sdbs__url_dispose(&parts);
    if (!parsed)
        return SDBS__NO_MEMORY(error);
    return safe ? SDBS_OK
                : SDBS__FAIL(
                      error, SDBS_ERR_CONFIG,
                      "AWS_CONTAINER_CREDENTIALS_FULL_URI must be an https URL, or an http URL of "
                      "this machine or of the container's agent; the RELATIVE_URI must be a path");
}

sdbs_status sdbs__find_container(sdbs__credential_source *out, const sdbs__sources *sources,
                                 sdbs_error *error)
{
    char *const *variables = sources->machine->variables;
    const char *path = variables[SDBS__ENV_CONTAINER_RELATIVE_URI];
    const char *full = variables[SDBS__ENV_CONTAINER_FULL_URI];
    sdbs__buffer url = {0};

    if (!path && !full)
        return SDBS_OK;
    sdbs__buffer_printf(&url, "%s%s", path ? "http://" CONTAINER_HOST : "", path ? path : full);
    *out = (sdbs__credential_source){fetch_from_container, "the container's endpoint",
                                     .address = url.data};
    if (url.failed || !sdbs__setting_keep(&out->token, variables[SDBS__ENV_CONTAINER_TOKEN]) ||
        !sdbs__setting_keep(&out->token_file, variables[SDBS__ENV_CONTAINER_TOKEN_FILE]))
        return SDBS__NO_MEMORY(error);
    return check_container_url(out->address, error);
}

sdbs_status sdbs__find_instance(sdbs__credential_source *out, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const sdbs__machine *machine = sources->machine;
    const char *own_url =
        sdbs__first_set(sources->options->metadata_endpoint, machine->metadata_endpoint);
    const char *url =
        sdbs__first_set(own_url, sdbs__machine_setting(sources, SDBS__ENV_METADATA_ENDPOINT,
                                                       "ec2_metadata_service_endpoint"));
    const char *mode = sdbs__machine_setting(sources, SDBS__ENV_METADATA_ENDPOINT_MODE,
                                             "ec2_metadata_service_endpoint_mode");
    bool disabled = sdbs__setting_is_true(machine->variables[SDBS__ENV_METADATA_DISABLED]);

    if (!url)
        url = mode && strcasecmp(mode, "ipv6") == 0 ? "http://[fd00:ec2::254]/"
                                                    : "http://169.254.169.254/";
    *out = (sdbs__credential_source){fetch_from_instance, "the instance's metadata service",
                                     .may_serve_expired = true, .disabled = disabled && !own_url};
    return sdbs__setting_keep(&out->address, url) ? SDBS_OK : SDBS__NO_MEMORY(error);
}
