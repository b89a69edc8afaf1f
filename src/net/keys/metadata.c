/* Keys over HTTP: from a container's endpoint, or from an instance's metadata service, version 2.
 */
#include <stdio.h>
#include <string.h>

#include "net/keys/json.h"
#include "net/keys/source.h"
#include "net/task.h"

#define ROLES_PATH "latest/meta-data/iam/security-credentials/"

enum {
    ATTEMPTS = 3,
    ATTEMPT_MS = 2000,
    HTTP_OK = 200,
    HTTP_TOO_MANY_REQUESTS = 429
};

typedef struct metadata_task {
    sdbs__task task;
    sdbs__keys **out;
    const sdbs__key_source *source;

    /* The request under way. */
    const char *method;
    sdbs__buffer url;
    sdbs__buffer header;
    struct curl_slist headers;
    size_t attempts;
    sdbs__step *on_answer;
    sdbs__buffer answer;
} metadata_task;

static metadata_task *metadata_of(sdbs__task *task)
{
    return SDBS__OWNER(task, metadata_task, task);
}

static void finish(sdbs__task *task)
{
    metadata_task *self = metadata_of(task);

    sdbs__wipe_buffer(&self->url);
    sdbs__wipe_buffer(&self->header);
    sdbs__wipe_buffer(&self->answer);
    sdbs__task_exit(task);
}

static void attempt(sdbs__task *task);

static void on_reply(const sdbs__transfer *transfer, void *data)
{
    metadata_task *self = data;
    sdbs__task *task = &self->task;
    bool answered = transfer->result == CURLE_OK;

    task->transfer = NULL;
    if (answered && transfer->http_status == HTTP_OK) {
        sdbs__wipe_buffer(&self->answer);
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
                        "it gave no usable answer (%s); check its address",
                        curl_easy_strerror(transfer->result));
    sdbs__task_continue(task, finish);
}

static void attempt(sdbs__task *task)
{
    metadata_task *self = metadata_of(task);
    sdbs__http *http = &task->loop->http;

    if (sdbs__task_failed(task) || sdbs__task_must_stop(task)) {
        finish(task);
        return;
    }
    self->headers.data = self->header.data;

    sdbs__time limit = SDBS__MIN(sdbs__task_deadline(task) - sdbs__now(), SDBS__MS(ATTEMPT_MS));
    sdbs__transfer *transfer =
        self->url.failed || self->header.failed
            ? NULL
            : sdbs__http_prepare_direct(http, self->method, self->url.data,
                                        self->header.length > 0 ? &self->headers : NULL);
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

/* A file's last line break is no part of its token, and any other could start a header of its own.
 */
static void set_header(metadata_task *self, const char *name, const char *token)
{
    size_t length = strcspn(token, "\r\n");

    sdbs__wipe_buffer(&self->header);
    sdbs__buffer_printf(&self->header, "%s: %.*s", name, (int)length, token);
    if (token[length + strspn(token + length, "\r\n")])
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG, "its token has a line break in it");
}

static void on_keys(sdbs__task *task)
{
    metadata_task *self = metadata_of(task);

    sdbs__keys_parse(self->out, &self->answer, SDBS__FROM_ENDPOINT, &task->error);
    finish(task);
}

static metadata_task *spawn(sdbs__keys **out, sdbs__task *parent, const sdbs__key_source *source,
                            sdbs__step *next)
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
    char *room = sdbs__buffer_reserve(&self->answer, SDBS__MAX_KEYS_BYTES);
    FILE *file = room ? fopen(self->source->token_file, "re") : NULL;

    if (file) {
        setvbuf(file, NULL, _IONBF, 0);
        sdbs__buffer_commit(&self->answer, fread(room, 1, SDBS__MAX_KEYS_BYTES, file));
        fclose(file);
    }
    if (!room)
        (void)SDBS__NO_MEMORY(&self->task.error);
    else if (self->answer.length == 0 || self->answer.length == SDBS__MAX_KEYS_BYTES)
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG,
                        "cannot read a token from %s; check AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
                        self->source->token_file);
    else
        set_header(self, "Authorization", room);
}

void sdbs__fetch_from_container(sdbs__keys **out, sdbs__task *parent,
                                const sdbs__key_source *source, sdbs__step *next)
{
    metadata_task *self = spawn(out, parent, source, next);

    if (!self)
        return;
    if (source->token_file)
        read_token_file(self);
    else if (source->token)
        set_header(self, "Authorization", source->token);
    ask(self, "GET", "", on_keys);
}

static void on_role(sdbs__task *task)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+=,.@_-";
    metadata_task *self = metadata_of(task);
    const char *role = sdbs__buffer_text(&self->answer);
    size_t length = strcspn(role, "\r\n");
    char path[sizeof(ROLES_PATH) + 128];

    if (length == 0 || length > sizeof(path) - sizeof(ROLES_PATH) || strspn(role, allowed) < length)
        sdbs__error_set(&task->error, SDBS_ERR_CONFIG,
                        "it names no role; attach one to the instance");
    snprintf(path, sizeof(path), ROLES_PATH "%.*s", (int)length, role);
    ask(self, "GET", path, on_keys);
}

static void on_session(sdbs__task *task)
{
    metadata_task *self = metadata_of(task);

    set_header(self, "X-aws-ec2-metadata-token", sdbs__buffer_text(&self->answer));
    ask(self, "GET", ROLES_PATH, on_role);
}

void sdbs__fetch_from_instance(sdbs__keys **out, sdbs__task *parent, const sdbs__key_source *source,
                               sdbs__step *next)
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
