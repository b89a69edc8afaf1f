#include "credentials/exchange.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    HTTP_TOO_MANY_REQUESTS = 429
};

static void keep_answer(sdbs__exchange *self, const sdbs__transfer *transfer)
{
    self->http_status = transfer->http_status;
    sdbs__buffer_wipe(&self->answer);
    sdbs__buffer_append(&self->answer, sdbs__buffer_text(&transfer->reply), transfer->reply.length);
    if (self->answer.failed)
        (void)SDBS__NO_MEMORY(&self->task.error);
}

static void on_reply(const sdbs__transfer *transfer, void *data)
{
    sdbs__exchange *self = data;
    sdbs__task *task = &self->task;
    bool answered = transfer->result == SDBS__TRANSFER_OK;
    bool untrusted = transfer->result == SDBS__TRANSFER_BAD_CERTIFICATE;

    task->transfer = NULL;
    if ((answered ? transfer->http_status >= HTTP_TOO_MANY_REQUESTS : !untrusted) &&
        sdbs__exchange_retry(self))
        return;
    if (answered)
        keep_answer(self, transfer);
    else if (!sdbs__task_must_stop(task))
        sdbs__error_set(&task->error, SDBS_ERR_CONFIG,
                        "it gave no usable answer (%s); check its address%s", transfer->detail,
                        untrusted ? ", and the certificates that are trusted" : "");
    sdbs__task_continue(task, self->next);
}

static bool start_transfer(sdbs__exchange *self)
{
    sdbs__task *task = &self->task;
    sdbs__time limit =
        SDBS__MIN(sdbs__task_deadline(task) - sdbs__now(), SDBS__MS(self->attempt_ms));

    if (self->url.failed || self->header.failed || self->form.failed)
        return false;
    self->request.url = self->url.data;
    self->request.header = self->header.data;
    self->request.form = self->form.data;

    sdbs__transfer *transfer = sdbs__http_prepare_direct(task->loop->http, &self->request);
    if (!transfer ||
        !sdbs__http_start(task->loop->http, transfer, SDBS__MAX(limit, 0), on_reply, self))
        return false;
    task->transfer = transfer;
    return true;
}

static void attempt(sdbs__task *task)
{
    sdbs__exchange *self = SDBS__STEP(task, sdbs__exchange);

    self->attempts++;
    if (sdbs__task_failed(task) || sdbs__task_must_stop(task))
        sdbs__task_continue(task, self->next);
    else if (!start_transfer(self))
        sdbs__task_out_of_memory(task, self->next);
}

void sdbs__exchange_send(sdbs__exchange *self, sdbs__step *next)
{
    self->attempts = 0;
    self->next = next;
    attempt(&self->task);
}

bool sdbs__exchange_retry(sdbs__exchange *self)
{
    if (self->attempts >= self->max_attempts)
        return false;
    sdbs__task_back_off(&self->task, self->attempts, attempt);
    return true;
}

/* A file's last line break is no part of its token. Any other could start a header of its own. */
void sdbs__exchange_set_header(sdbs__exchange *self, const char *name, const char *token)
{
    size_t length = strcspn(token, "\r\n");

    sdbs__buffer_wipe(&self->header);
    sdbs__buffer_printf(&self->header, "%s: %.*s", name, (int)length, token);
    if (token[length + strspn(token + length, "\r\n")])
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG, "its token has a line break in it");
}

/* The file is read for each fetch, since the platform replaces it. */
void sdbs__exchange_read_token(sdbs__exchange *self, sdbs__buffer *out, const char *path,
                               const char *setting)
{
    char *room = sdbs__buffer_reserve(out, SDBS__MAX_CREDENTIALS_BYTES);
    char cause[128] = "it is empty, or holds 64 KiB or more";

    if (!room) {
        (void)SDBS__NO_MEMORY(&self->task.error);
        return;
    }

    FILE *file = fopen(path, "re");
    size_t length = 0;
    if (file) {
        setvbuf(file, NULL, _IONBF, 0);
        length = fread(room, 1, SDBS__MAX_CREDENTIALS_BYTES, file);
    }
    if (!file || ferror(file))
        strerror_r(errno, cause, sizeof(cause));
    if (file)
        fclose(file);
    if (length == SDBS__MAX_CREDENTIALS_BYTES)
        length = 0;
    while (length > 0 && strchr(" \t\r\n", room[length - 1]))
        length--;
    sdbs__buffer_commit(out, length);
    if (length == 0)
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG,
                        "cannot read a token from %s (%s); check %s", path, cause, setting);
}

void sdbs__exchange_exit(sdbs__exchange *self)
{
    sdbs__buffer_wipe(&self->url);
    sdbs__buffer_wipe(&self->header);
    sdbs__buffer_wipe(&self->form);
    sdbs__buffer_wipe(&self->answer);
    sdbs__task_exit(&self->task);
}
