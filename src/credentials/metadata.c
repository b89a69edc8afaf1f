/* Credentials over HTTP: from a container's endpoint, or an instance's metadata service (v2). */
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "config/profile.h"
#include "credentials/credentials.h"
#include "credentials/source.h"
#include "http/url.h"

#define CONTAINER_HOST "169.254.170.2"
#define ROLES_PATH "latest/meta-data/iam/security-credentials/"

enum {
    ATTEMPTS = 3,
    ATTEMPT_MS = 2000,
    HTTP_OK = 200,
    HTTP_TOO_MANY_REQUESTS = 429
};

typedef struct metadata_task {
    sdbs__task task;
    sdbs__credentials **out;
    const sdbs__credential_source *source;

    /* The request under way. */
    const char *method;
    sdbs__buffer url;
    sdbs__buffer header;
    size_t attempts;
    sdbs__step *on_answer;
    sdbs__buffer answer;
} metadata_task;

static void finish(sdbs__task *task)
{
    metadata_task *self = SDBS__STEP(task, metadata_task);

    sdbs__buffer_wipe(&self->url);
    sdbs__buffer_wipe(&self->header);
    sdbs__buffer_wipe(&self->answer);
    sdbs__task_exit(task);
}

static void attempt(sdbs__task *task);

static void on_reply(const sdbs__transfer *transfer, void *data)
{
    metadata_task *self = data;
    sdbs__task *task = &self->task;
    bool answered = transfer->result == SDBS__TRANSFER_OK;

    task->transfer = NULL;
    if (answered && transfer->http_status == HTTP_OK) {
        sdbs__buffer_wipe(&self->answer);
        sdbs__buffer_append(&self->answer, sdbs__buffer_text(&transfer->reply),
                            transfer->reply.length);
        if (self->answer.failed)
            (void)SDBS__NO_MEMORY(&task->error);
        sdbs__task_continue(task, self->answer.failed ? finish : self->on_answer);
        return;
    }
    if (++self->attempts < ATTEMPTS &&
        (!answered || transfer->http_status >= HTTP_TOO_MANY_REQUESTS)) {
        sdbs__task_back_off(task, self->attempts, attempt);
        return;
    }
    if (answered)
        sdbs__error_set(
            &task->error, SDBS_ERR_CONFIG,
            "it answered with HTTP status %d; check that a role is attached, and any token",
            transfer->http_status);
    else if (!sdbs__task_must_stop(task))
        sdbs__error_set(&task->error, SDBS_ERR_CONFIG,
                        "it gave no usable answer (%s); check its address", transfer->detail);
    sdbs__task_continue(task, finish);
}

static void attempt(sdbs__task *task)
{
    metadata_task *self = SDBS__STEP(task, metadata_task);
    sdbs__http *http = task->loop->http;

    if (sdbs__task_failed(task) || sdbs__task_must_stop(task)) {
        finish(task);
        return;
    }

    sdbs__time limit = SDBS__MIN(sdbs__task_deadline(task) - sdbs__now(), SDBS__MS(ATTEMPT_MS));
    sdbs__transfer *transfer =
        self->url.failed || self->header.failed
            ? NULL
            : sdbs__http_prepare_direct(http, self->method, self->url.data,
                                        self->header.length > 0 ? self->header.data : NULL);
    if (transfer && sdbs__http_start(http, transfer, SDBS__MAX(limit, 0), on_reply, self)) {
        task->transfer = transfer;
    } else {
        (void)SDBS__NO_MEMORY(&task->error);
        finish(task);
    }
}

static void ask(metadata_task *self, const char *method, const char *path, sdbs__step *on_answer)
{
    const char *base = self->source->address;

    sdbs__buffer_clear(&self->url);
    sdbs__buffer_printf(&self->url, "%s%s%s", base,
                        *path && base[strlen(base) - 1] != '/' ? "/" : "", path);
    self->method = method;
    self->attempts = 0;
    self->on_answer = on_answer;
    attempt(&self->task);
}

/* A file's last line break is no part of its token. Any other could start a header of its own. */
static void set_header(metadata_task *self, const char *name, const char *token)
{
    size_t length = strcspn(token, "\r\n");

    sdbs__buffer_wipe(&self->header);
    sdbs__buffer_printf(&self->header, "%s: %.*s", name, (int)length, token);
    if (token[length + strspn(token + length, "\r\n")])
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG, "its token has a line break in it");
}

static void on_credentials(sdbs__task *task)
{
    metadata_task *self = SDBS__STEP(task, metadata_task);

    sdbs__credentials_parse(self->out, &self->answer, SDBS__FROM_ENDPOINT, &task->error);
    finish(task);
}

static metadata_task *spawn(sdbs__credentials **out, sdbs__task *parent,
                            const sdbs__credential_source *source, sdbs__step *next)
{
    metadata_task *self = sdbs__task_spawn(parent, sizeof(*self), next);

    if (self) {
        self->out = out;
        self->source = source;
    }
    return self;
}

/* It is read for each fetch, since the platform replaces it. */
static void read_token_file(metadata_task *self)
{
    char *room = sdbs__buffer_reserve(&self->answer, SDBS__MAX_CREDENTIALS_BYTES);
    FILE *file = room ? fopen(self->source->token_file, "re") : NULL;

    if (file) {
        setvbuf(file, NULL, _IONBF, 0);
        sdbs__buffer_commit(&self->answer, fread(room, 1, SDBS__MAX_CREDENTIALS_BYTES, file));
        fclose(file);
    }
    if (!room)
        (void)SDBS__NO_MEMORY(&self->task.error);
    else if (self->answer.length == 0 || self->answer.length == SDBS__MAX_CREDENTIALS_BYTES)
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG,
                        "cannot read a token from %s; check AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
                        self->source->token_file);
    else
        set_header(self, "Authorization", room);
}

static void fetch_from_container(sdbs__credentials **out, sdbs__task *parent,
                                 const sdbs__credential_source *source, sdbs__step *next)
{
    metadata_task *self = spawn(out, parent, source, next);

    if (!self)
        return;
    if (source->token_file)
        read_token_file(self);
    else if (source->token)
        set_header(self, "Authorization", source->token);
    ask(self, "GET", "", on_credentials);
}

static void on_role(sdbs__task *task)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+=,.@_-";
    metadata_task *self = SDBS__STEP(task, metadata_task);
    const char *role = sdbs__buffer_text(&self->answer);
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

    set_header(self, "X-aws-ec2-metadata-token", sdbs__buffer_text(&self->answer));
    ask(self, "GET", ROLES_PATH, on_role);
}

static void fetch_from_instance(sdbs__credentials **out, sdbs__task *parent,
                                const sdbs__credential_source *source, sdbs__step *next)
{
    metadata_task *self = spawn(out, parent, source, next);

    if (!self)
        return;
    set_header(self, "X-aws-ec2-metadata-token-ttl-seconds", "60");
    if (source->disabled)
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG,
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
    const char *path = sdbs__variable(sources, "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char *full = sdbs__variable(sources, "AWS_CONTAINER_CREDENTIALS_FULL_URI");
    sdbs__buffer url = {0};

    if (!path && !full)
        return SDBS_OK;
    sdbs__buffer_printf(&url, "%s%s", path ? "http://" CONTAINER_HOST : "", path ? path : full);
    *out = (sdbs__credential_source){fetch_from_container, "the container's endpoint",
                                     .address = url.data};
    if (url.failed ||
        !sdbs__setting_keep(&out->token,
                            sdbs__variable(sources, "AWS_CONTAINER_AUTHORIZATION_TOKEN")) ||
        !sdbs__setting_keep(&out->token_file,
                            sdbs__variable(sources, "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE")))
        return SDBS__NO_MEMORY(error);
    return check_container_url(out->address, error);
}

/* The AWS tools try this source unasked, which off EC2 costs seconds. Here it must be asked for. */
sdbs_status sdbs__find_instance(sdbs__credential_source *out, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const char *asked = sdbs__profile_get(sources->profile, "credential_source");
    const char *own_url = sdbs__first_set(sources->options->metadata_endpoint, NULL);
    const char *url = sdbs__setting(sources, own_url, "AWS_EC2_METADATA_SERVICE_ENDPOINT",
                                    "ec2_metadata_service_endpoint");
    const char *mode = sdbs__setting(sources, NULL, "AWS_EC2_METADATA_SERVICE_ENDPOINT_MODE",
                                     "ec2_metadata_service_endpoint_mode");

    if (!sources->options->instance_role && !(asked && strcmp(asked, "Ec2InstanceMetadata") == 0))
        return SDBS_OK;
    if (!url)
        url = mode && strcasecmp(mode, "ipv6") == 0 ? "http://[fd00:ec2::254]/"
                                                    : "http://169.254.169.254/";
    *out = (sdbs__credential_source){fetch_from_instance, "the instance's metadata service",
                                     .may_serve_expired = true,
                                     .disabled = sources->metadata_disabled && !own_url};
    return sdbs__setting_keep(&out->address, url) ? SDBS_OK : SDBS__NO_MEMORY(error);
}
