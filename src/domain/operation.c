#include "domain/operation.h"

#include "base/text.h"
#include "net/client.h"
#include "route/id.h"

void sdbs__operation_start(sdbs__operation *operation, sdbs_loop *loop, uint32_t timeout_ms,
                           sdbs__completion completion, sdbs__step *first)
{
    operation->completion = completion;
    loop->pending++;
    sdbs__list_append(&loop->operations, &operation->task.root);
    sdbs__task_init(&operation->task, loop, timeout_ms);
    sdbs__task_continue(&operation->task, first);
}

static void cancel_all(sdbs__link *tasks)
{
    for (sdbs__link *link = tasks->next; link != tasks; link = link->next)
        sdbs__task_cancel(SDBS__OWNER(link, sdbs__task, root));
}

void sdbs__operation_complete(sdbs__operation *operation, sdbs_result *result)
{
    sdbs__task *task = &operation->task;

    result->status = task->error.status;
    result->error = sdbs__task_failed(task) ? &task->error : NULL;
    task->loop->pending--;
    sdbs__list_remove(&task->root);
    operation->completion.callback(result, operation->completion.data);
    /* Shared work that nobody waits for any more would keep the loop running. */
    if (task->cancelled && task->loop->pending == 0) {
        cancel_all(&task->loop->jobs);
        cancel_all(&task->loop->key_fetches);
    }

    sdbs_item_free(result->item);
    sdbs_page_free(result->page);
    sdbs_names_free(result->names);
}

size_t sdbs_loop_cancel(sdbs_loop *loop, const void *data)
{
    size_t count = 0;

    if (!loop || sdbs__loop_is_inherited(loop))
        return 0;
    for (sdbs__link *link = loop->operations.next; link != &loop->operations; link = link->next) {
        sdbs__operation *operation = SDBS__OWNER(link, sdbs__operation, task.root);

        if (operation->completion.data == data && !operation->task.cancelled) {
            sdbs__task_cancel(&operation->task);
            count++;
        }
    }
    sdbs__loop_tell_hooks(loop);
    return count;
}

typedef struct blocking_call {
    sdbs__outputs outputs;
    sdbs_status status;
    sdbs_error error;
} blocking_call;

static void move_results(const sdbs__outputs *outputs, sdbs_result *result)
{
    if (outputs->id && result->id)
        *outputs->id = *result->id;
    if (outputs->info && result->info)
        *outputs->info = *result->info;
    if (outputs->item) {
        *outputs->item = result->item;
        result->item = NULL;
    }
    if (outputs->page) {
        *outputs->page = result->page;
        result->page = NULL;
    }
    if (outputs->names) {
        *outputs->names = result->names;
        result->names = NULL;
    }
}

static void on_result(sdbs_result *result, void *data)
{
    blocking_call *call = data;

    move_results(&call->outputs, result);
    call->status = result->status;
    if (result->error)
        call->error = *result->error;
}

sdbs_status sdbs__submit_and_wait(const sdbs__outputs *outputs, sdbs_client *client,
                                  sdbs__submit_fn *submit, const sdbs_op *op, sdbs_error **err)
{
    blocking_call call;
    sdbs_loop *loop = NULL;

    call.outputs = outputs ? *outputs : (sdbs__outputs){0};
    move_results(&call.outputs, &(sdbs_result){0});
    if (call.outputs.id)
        sdbs__id_clear(call.outputs.id);

    call.status = sdbs__client_borrow_loop(&loop, client, &call.error);
    if (loop) {
        call.status = submit(loop, op, (sdbs__completion){on_result, &call}, &call.error);
        sdbs__client_return_loop(loop);
    }
    return sdbs__report(call.status, &call.error, err);
}

size_t sdbs__op_item_length(const sdbs_op *op, const sdbs_call_options *options)
{
    return sdbs__text_length(op->item,
                             options->item_length ? options->item_length : SDBS_NUL_TERMINATED);
}
