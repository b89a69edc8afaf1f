#include "domain/domain_op.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/attrs.h"
#include "base/text.h"
#include "client/client.h"
#include "domain/actions.h"
#include "domain/call_options.h"
#include "query/query.h"
#include "route/leaf.h"

enum {
    MAX_LIST_PAGE = 100,
    BAD_REQUEST = 400
};

/* What an operation sends, once it is checked. Its text is the caller's until keep_text(). */
typedef struct checked_args {
    sdbs_call_options options; /* whose pointers do not outlast the submission */
    const char *expression;
    const char *next_token;
    size_t page_size;
    sdbs__item_change items[SDBS_MAX_BATCH_ITEMS];
    sdbs_item *pairs[SDBS_MAX_BATCH_ITEMS]; /* of those items; for a get, the names that it wants */
    size_t count;
    sdbs_item *condition;
    sdbs__buffer text;
} checked_args;

typedef struct domain_op {
    sdbs__operation operation;
    checked_args args;
    const sdbs__guard *guard; /* or NULL */
    sdbs__passage passage;
    sdbs_result result;
    sdbs_domain_info info;
    sdbs__uncertainty uncertainty;
} domain_op;

static const struct {
    sdbs__action action;
    sdbs__honours honours;
} kinds[] = {
    [SDBS_OP_DOMAIN_CREATE] = {SDBS__CREATE_DOMAIN},
    [SDBS_OP_DOMAIN_DROP] = {SDBS__DELETE_DOMAIN},
    [SDBS_OP_DOMAIN_LIST] = {SDBS__LIST_DOMAINS},
    [SDBS_OP_DOMAIN_METADATA] = {SDBS__DOMAIN_METADATA},
    [SDBS_OP_DOMAIN_PUT] = {SDBS__PUT_ATTRIBUTES, SDBS__HONOURS_CONDITION},
    [SDBS_OP_DOMAIN_GET] = {SDBS__GET_ATTRIBUTES, SDBS__HONOURS_NAMES},
    [SDBS_OP_DOMAIN_DELETE_ATTRS] = {SDBS__DELETE_ATTRIBUTES, SDBS__HONOURS_CONDITION},
    [SDBS_OP_DOMAIN_DELETE_ITEM] = {SDBS__DELETE_ATTRIBUTES, SDBS__HONOURS_CONDITION},
    [SDBS_OP_DOMAIN_BATCH_PUT] = {SDBS__BATCH_PUT_ATTRIBUTES},
    [SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS] = {SDBS__BATCH_DELETE_ATTRIBUTES},
    [SDBS_OP_DOMAIN_BATCH_DELETE_ITEMS] = {SDBS__BATCH_DELETE_ATTRIBUTES},
    [SDBS_OP_DOMAIN_SELECT] = {SDBS__SELECT},
    [SDBS_OP_DOMAIN_BATCH_DELETE] = {SDBS__BATCH_DELETE_ATTRIBUTES},
};

sdbs_status sdbs__expression_check(const char *expression, sdbs_error *error)
{
    size_t length = sdbs__text_length(expression, SDBS_NUL_TERMINATED);

    if (length == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "the select expression is missing or empty");

    size_t valid = sdbs__utf8_valid_prefix(expression, length);
    if (valid < length)
        return SDBS__FAIL(error, SDBS_ERR_BAD_UTF8,
                          "the select expression is not valid UTF-8 at offset %zu; convert it",
                          valid);
    return SDBS_OK;
}

/* The pairs that one item of this kind of write carries; NULL to delete it whole. */
static sdbs_status pairs_of(sdbs_item **out, sdbs_op_kind kind, const sdbs_attr *attrs,
                            size_t count, const sdbs_call_options *options, sdbs_error *error)
{
    *out = NULL;
    if (kind == SDBS_OP_DOMAIN_PUT || kind == SDBS_OP_DOMAIN_BATCH_PUT)
        return sdbs__attrs_for_put(out, attrs, count, options->mode ? options->mode : SDBS_PUT_ADD,
                                   error);
    if (kind == SDBS_OP_DOMAIN_DELETE_ATTRS || kind == SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS ||
        (kind == SDBS_OP_DOMAIN_BATCH_DELETE && count > 0))
        return sdbs__attrs_for_delete(out, attrs, count, options->allow_empty_value, error);
    return sdbs__attrs_check_none(count, error);
}

static sdbs_status check_item(checked_args *args, sdbs_op_kind kind, const sdbs_batch_item *item,
                              sdbs_error *error)
{
    size_t length = sdbs__text_length(item->name, item->name_length);
    sdbs_item **pairs = &args->pairs[args->count];

    if (sdbs__name_check("the item name", item->name, length, error) < 0)
        return error->status;
    for (size_t i = 0; i < args->count; i++) {
        const sdbs__item_change *earlier = &args->items[i];

        if (sdbs__batch_check_distinct(item->name, length, earlier->name, earlier->name_length,
                                       error) < 0)
            return error->status;
    }

    sdbs_status status =
        kind == SDBS_OP_DOMAIN_GET
            ? sdbs__options_names(pairs, &args->options, error)
            : pairs_of(pairs, kind, item->attrs, item->attr_count, &args->options, error);
    if (status == SDBS_OK)
        args->items[args->count++] = (sdbs__item_change){item->name, length, *pairs};
    return status;
}

static sdbs_status check_batch(checked_args *args, const sdbs_op *op, sdbs_error *error)
{
    if (sdbs__batch_check_count(op->items, op->item_count, error) < 0)
        return error->status;
    for (size_t i = 0; i < op->item_count; i++) {
        sdbs_status status = check_item(args, op->kind, &op->items[i], error);

        if (status < 0) {
            sdbs__error_reword(error, status, "at index %zu of the batch: %s", i, error->message);
            return status;
        }
    }
    return SDBS_OK;
}

/* Under a guard, the name may turn out to be a table's, which can be shorter. */
static sdbs_status check_domain(domain_op *self, const char *domain, sdbs_error *error)
{
    if ((!self->guard || sdbs__table_name_check(domain, error) < 0) &&
        sdbs__domain_name_check(domain, error) < 0)
        return error->status;
    memcpy(self->passage.place.domain, domain, strlen(domain));
    return SDBS_OK;
}

/* What cannot be parsed might name any domain, so it is refused here, as SimpleDB would. */
static sdbs_status check_selected_domain(domain_op *self, const char *expression, sdbs_error *error)
{
    sdbs__query query;
    sdbs_status status =
        sdbs__query_parse(&query, (sdbs__span){expression, strlen(expression)}, NULL, 0, error);

    if (status == SDBS_OK && (status = check_domain(self, query.from.bytes, error)) < 0)
        snprintf(error->code, sizeof(error->code), "InvalidParameterValue");
    if (status == SDBS_ERR_INVALID)
        error->http_status = BAD_REQUEST;
    sdbs__query_dispose(&query);
    return status;
}

static sdbs_status check_select(domain_op *self, const sdbs_op *op, sdbs_error *error)
{
    self->args.expression = op->expression;
    self->args.next_token = op->next_token;
    if (sdbs__expression_check(op->expression, error) < 0)
        return error->status;
    return self->guard ? check_selected_domain(self, op->expression, error) : SDBS_OK;
}

static sdbs_status check_listing(checked_args *args, const sdbs_op *op, sdbs_error *error)
{
    args->page_size = op->page_size;
    args->next_token = op->next_token;
    if (op->page_size > MAX_LIST_PAGE)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a page holds at most %d domain names; follow the token for more",
                          MAX_LIST_PAGE);
    return SDBS_OK;
}

static sdbs_status check_op(domain_op *self, const sdbs_op *op, const sdbs__guard *guard,
                            sdbs_error *error)
{
    checked_args *args = &self->args;
    sdbs__action action = self->passage.action = kinds[op->kind].action;

    if (sdbs__plain_options_load(&args->options, op->options, kinds[op->kind].honours, error) < 0)
        return error->status;
    self->guard = args->options.outside_tables ? guard : NULL;
    if (action == SDBS__SELECT)
        return check_select(self, op, error);
    if (action == SDBS__LIST_DOMAINS)
        return check_listing(args, op, error);
    if (check_domain(self, op->domain, error) < 0)
        return error->status;
    if (sdbs__action_is_batch(action))
        return check_batch(args, op, error);
    if (action != SDBS__GET_ATTRIBUTES && !sdbs__action_writes_items(action))
        return SDBS_OK;

    const sdbs_batch_item item = {op->item, sdbs__op_item_length(op, &args->options), op->attrs,
                                  op->attr_count};
    sdbs_status status = check_item(args, op->kind, &item, error);
    return status < 0 ? status : sdbs__options_condition(&args->condition, &args->options, error);
}

static size_t size_of(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

/* The buffer has room already, so what it holds does not move. `*text` may be NULL. */
static void keep(const char **text, size_t size, sdbs__buffer *buffer)
{
    if (!*text)
        return;
    sdbs__buffer_append(buffer, *text, size);
    *text = buffer->data + buffer->length - size;
}

static sdbs_status keep_text(checked_args *args, sdbs_error *error)
{
    size_t size = size_of(args->expression) + size_of(args->next_token);

    for (size_t i = 0; i < args->count; i++)
        size += args->items[i].name_length;
    if (!sdbs__buffer_reserve(&args->text, size))
        return SDBS__NO_MEMORY(error);
    keep(&args->expression, size_of(args->expression), &args->text);
    keep(&args->next_token, size_of(args->next_token), &args->text);
    for (size_t i = 0; i < args->count; i++)
        keep(&args->items[i].name, args->items[i].name_length, &args->text);
    return SDBS_OK;
}

static void free_op(domain_op *self)
{
    for (size_t i = 0; i < self->args.count; i++)
        sdbs_item_free(self->args.pairs[i]);
    sdbs_item_free(self->args.condition);
    sdbs__buffer_dispose(&self->args.text);
    free(self);
}

/* A guard may have turned down an answer that had come. */
static void discard_answer(sdbs_result *result)
{
    sdbs_item_free(result->item);
    sdbs_page_free(result->page);
    sdbs_names_free(result->names);
    *result = (sdbs_result){0};
}

/* A plain select is sent unparsed, and SimpleDB's answer does not say which domain is absent. */
static void name_selected_domain(const char *expression, sdbs_error *error)
{
    sdbs__query query;
    sdbs_error ignored;

    sdbs__query_parse(&query, (sdbs__span){expression, strlen(expression)}, NULL, 0, &ignored);
    if (query.from.bytes)
        sdbs__error_reword(error, error->status, "%s (domain %.255s)", error->message,
                           query.from.bytes);
    sdbs__query_dispose(&query);
}

static void finish(sdbs__task *task)
{
    domain_op *self = SDBS__STEP(task, domain_op);
    const sdbs__passage *passage = &self->passage;
    const sdbs__item_change *item = self->args.items;

    if (sdbs__task_failed(task)) {
        discard_answer(&self->result);
        if (task->error.status == SDBS_ERR_NO_SUCH_DOMAIN && passage->action == SDBS__SELECT &&
            !*passage->place.domain)
            name_selected_domain(self->args.expression, &task->error);
        if (self->uncertainty.may_have_applied)
            sdbs__error_mark_uncertain(&task->error);
    } else if (passage->action == SDBS__GET_ATTRIBUTES && !self->result.item) {
        sdbs__error_set(&task->error, SDBS_ERR_NOT_FOUND, "item \"%s\" was not found in domain %s",
                        sdbs__excerpt(item->name, item->name_length).text, passage->place.domain);
    } else if (passage->action == SDBS__DOMAIN_METADATA) {
        self->result.info = &self->info;
    }
    /* An attempt with no fence can apply at any time. */
    self->result.unsettled =
        self->uncertainty.may_have_applied &&
        (!passage->fence.expires_at || sdbs__now() < self->uncertainty.settled_at);
    sdbs__operation_complete(&self->operation, &self->result);
    free_op(self);
}

static void on_answer(sdbs__task *task)
{
    domain_op *self = SDBS__STEP(task, domain_op);

    if (!self->guard || self->guard->accept(&self->passage, task, finish))
        finish(task);
}

static void send_action(domain_op *self)
{
    sdbs__task *task = &self->operation.task;
    const checked_args *args = &self->args;
    const sdbs_place *place = &self->passage.place;
    sdbs__action action = self->passage.action;
    bool consistent = args->options.consistency == SDBS_READ_CONSISTENT;

    if (action == SDBS__LIST_DOMAINS) {
        sdbs__list_domains(&self->result.names, task, "", args->page_size, args->next_token,
                           on_answer);
    } else if (action == SDBS__SELECT) {
        sdbs__select(&self->result.page, task, place, args->expression, SDBS_NUL_TERMINATED,
                     args->next_token, consistent, on_answer);
    } else if (action == SDBS__DOMAIN_METADATA) {
        sdbs__domain_metadata(&self->info, task, place, on_answer);
    } else if (action == SDBS__GET_ATTRIBUTES) {
        sdbs__get_attributes(
            &self->result.item, task, place,
            &(sdbs__get){args->items->name, args->items->name_length, args->pairs[0], consistent},
            on_answer);
    } else {
        sdbs__send_change(task, place,
                          &(sdbs__change){action, args->items, args->count, &self->uncertainty,
                                          args->condition ? args->condition->attrs : NULL,
                                          self->passage.fence},
                          on_answer);
    }
}

/* An operation comes back here after each wait that must precede its request. */
static void send_when_ready(sdbs__task *task)
{
    domain_op *self = SDBS__STEP(task, domain_op);

    if (sdbs__task_failed(task))
        finish(task);
    else if (!self->guard || self->guard->admit(&self->passage, task, send_when_ready))
        send_action(self);
}

static bool take_turn(domain_op *self)
{
    sdbs__operation *operation = &self->operation;
    const checked_args *args = &self->args;
    uint64_t keys[SDBS_MAX_BATCH_ITEMS];

    if (!operation->task.loop->client->combines_writes ||
        !sdbs__action_writes_items(self->passage.action))
        return true;
    for (size_t i = 0; i < args->count; i++)
        keys[i] = sdbs__hash(args->items[i].name, args->items[i].name_length);
    return sdbs__turn_take(&operation->turn, &operation->task, self->passage.place.domain, keys,
                           args->count, send_when_ready);
}

sdbs_status sdbs__domain_submit(sdbs_loop *loop, const sdbs_op *op, const sdbs__guard *guard,
                                sdbs__completion completion, sdbs_error *error)
{
    domain_op *self = calloc(1, sizeof(*self));

    if (!self)
        return SDBS__NO_MEMORY(error);
    if (check_op(self, op, guard, error) < 0 || keep_text(&self->args, error) < 0) {
        free_op(self);
        return error->status;
    }
    self->passage.began_at = sdbs__now();
    self->passage.names = &self->result.names;
    sdbs__operation_start(&self->operation, loop, self->args.options.timeout_ms, completion);
    if (take_turn(self))
        send_when_ready(&self->operation.task);
    return SDBS_OK;
}
