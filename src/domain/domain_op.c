#include "domain/domain_op.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "domain/options.h"
#include "domain/prepare.h"

typedef struct action_op {
    sdbs__operation operation;
    sdbs__request request;
    char item_name[SDBS_MAX_TEXT_BYTES]; /* of a get */
} action_op;

static void free_action(action_op *self)
{
    sdbs__request_dispose(&self->request);
    free(self);
}

static void on_answer(sdbs__task *task)
{
    action_op *self = SDBS__OWNER(task, action_op, operation.task);
    sdbs__request *request = &self->request;
    sdbs__reply *reply = &request->reply;
    sdbs_result result = {0};

    if (sdbs__task_failed(task)) {
        if (request->uncertain)
            sdbs__error_mark_uncertain(&task->error);
    } else if (request->action == SDBS__GET_ATTRIBUTES && !reply->item) {
        sdbs__error_set(&task->error, SDBS_ERR_NOT_FOUND, "item \"%s\" was not found in domain %s",
                        sdbs__excerpt(request->item_name, request->item_name_length).text,
                        request->domain);
    } else {
        result =
            (sdbs_result){.item = reply->item,
                          .page = reply->page,
                          .names = reply->names,
                          .info = request->action == SDBS__DOMAIN_METADATA ? &reply->info : NULL};
        reply->item = NULL;
        reply->page = NULL;
        reply->names = NULL;
    }
    sdbs__operation_complete(&self->operation, &result);
    free_action(self);
}

static void send_request(sdbs__task *task)
{
    sdbs__request_send(&SDBS__OWNER(task, action_op, operation.task)->request, task, on_answer);
}

static sdbs__honours honoured_by(sdbs_op_kind kind)
{
    if (kind == SDBS_OP_DOMAIN_PUT || kind == SDBS_OP_DOMAIN_DELETE_ATTRS ||
        kind == SDBS_OP_DOMAIN_DELETE_ITEM)
        return SDBS__HONOURS_CONDITION;
    return kind == SDBS_OP_DOMAIN_GET ? SDBS__HONOURS_NAMES : SDBS__HONOURS_NONE;
}

sdbs_status sdbs__domain_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                sdbs_error *error)
{
    sdbs_call_options options;
    sdbs_status status =
        sdbs__call_options_load(&options, op->options, honoured_by(op->kind), error);
    if (status < 0)
        return status;

    action_op *self = calloc(1, sizeof(*self));
    if (!self)
        return SDBS__NO_MEMORY(error);
    if ((status = sdbs__prepare_action(&self->request, op, &options, error)) < 0) {
        free_action(self);
        return status;
    }
    if (self->request.item_name)
        self->request.item_name =
            memcpy(self->item_name, self->request.item_name, self->request.item_name_length);
    sdbs__operation_start(&self->operation, loop, options.timeout_ms, completion, send_request);
    return SDBS_OK;
}
