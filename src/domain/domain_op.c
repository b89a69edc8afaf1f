#include "domain/domain_op.h"

#include <stdlib.h>
#include <string.h>

#include "base/attrs.h"
#include "base/text.h"
#include "domain/actions.h"
#include "domain/call_options.h"

enum {
    MAX_LIST_PAGE = 100
};

typedef struct domain_op {
    sdbs__operation operation;
    sdbs_op_kind kind;
    sdbs_place place;
    char item_name[SDBS_MAX_TEXT_BYTES]; /* of a get */
    size_t item_name_length;
    sdbs_result result;
    sdbs_domain_info info;
    sdbs__uncertainty uncertainty;
} domain_op;

/* What an operation sends, once it is checked. */
typedef struct checked_args {
    sdbs_call_options options;
    sdbs__item_change items[SDBS_MAX_BATCH_ITEMS];
    sdbs_item *pairs[SDBS_MAX_BATCH_ITEMS]; /* of those items; for a get, the names that it wants */
    size_t count;
    sdbs_item *condition;
} checked_args;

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
        if (sdbs__text_equal(args->items[i].name, args->items[i].name_length, item->name, length))
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "\"%s\" is in the batch twice; merge the two, or send them apart",
                              sdbs__excerpt(item->name, length).text);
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
    if (!op->items || op->item_count == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "a batch needs at least one item");
    if (op->item_count > SDBS_MAX_BATCH_ITEMS)
        return SDBS__FAIL(
            error, SDBS_ERR_TOO_LONG,
            "a batch of %zu items is over SimpleDB's limit of %d; send fewer at a time",
            op->item_count, SDBS_MAX_BATCH_ITEMS);
    for (size_t i = 0; i < op->item_count; i++) {
        sdbs_status status = check_item(args, op->kind, &op->items[i], error);

        if (status < 0) {
            sdbs__error_reword(error, status, "at index %zu of the batch: %s", i, error->message);
            return status;
        }
    }
    return SDBS_OK;
}

static sdbs_status check_op(checked_args *args, const sdbs_op *op, sdbs_error *error)
{
    sdbs__action action = kinds[op->kind].action;

    if (sdbs__call_options_load(&args->options, op->options, kinds[op->kind].honours, error) < 0)
        return error->status;
    if (action == SDBS__SELECT)
        return sdbs__expression_check(op->expression, error);
    if (action == SDBS__LIST_DOMAINS)
        return op->page_size <= MAX_LIST_PAGE
                   ? SDBS_OK
                   : SDBS__FAIL(error, SDBS_ERR_INVALID,
                                "a page holds at most %d domain names; follow the token for more",
                                MAX_LIST_PAGE);
    if (sdbs__domain_name_check(op->domain, error) < 0)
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

static void on_answer(sdbs__task *task)
{
    domain_op *self = SDBS__STEP(task, domain_op);

    if (sdbs__task_failed(task)) {
        if (self->uncertainty.may_have_applied)
            sdbs__error_mark_uncertain(&task->error);
    } else if (self->kind == SDBS_OP_DOMAIN_GET && !self->result.item) {
        sdbs__error_set(&task->error, SDBS_ERR_NOT_FOUND, "item \"%s\" was not found in domain %s",
                        sdbs__excerpt(self->item_name, self->item_name_length).text,
                        self->place.domain);
    } else if (self->kind == SDBS_OP_DOMAIN_METADATA) {
        self->result.info = &self->info;
    }
    sdbs__operation_complete(&self->operation, &self->result);
    free(self);
}

static void send_action(domain_op *self, const sdbs_op *op, const checked_args *args)
{
    sdbs__task *task = &self->operation.task;
    sdbs_place *place = &self->place;
    bool consistent = args->options.consistency == SDBS_READ_CONSISTENT;

    self->kind = op->kind;
    if (op->kind != SDBS_OP_DOMAIN_LIST && op->kind != SDBS_OP_DOMAIN_SELECT)
        memcpy(place->domain, op->domain, strlen(op->domain));

    if (op->kind == SDBS_OP_DOMAIN_LIST) {
        sdbs__list_domains(&self->result.names, task, "", op->page_size, op->next_token, on_answer);
    } else if (op->kind == SDBS_OP_DOMAIN_SELECT) {
        sdbs__select(&self->result.page, task, place, op->expression, SDBS_NUL_TERMINATED,
                     op->next_token, consistent, on_answer);
    } else if (op->kind == SDBS_OP_DOMAIN_METADATA) {
        sdbs__domain_metadata(&self->info, task, place, on_answer);
    } else if (op->kind == SDBS_OP_DOMAIN_GET) {
        self->item_name_length = args->items->name_length;
        memcpy(self->item_name, op->item, self->item_name_length);
        sdbs__get_attributes(
            &self->result.item, task, place,
            &(sdbs__get){self->item_name, self->item_name_length, args->pairs[0], consistent},
            on_answer);
    } else {
        sdbs__send_change(task, place,
                          &(sdbs__change){kinds[op->kind].action, args->items, args->count,
                                          &self->uncertainty,
                                          args->condition ? args->condition->attrs : NULL},
                          on_answer);
    }
}

sdbs_status sdbs__domain_submit(sdbs_loop *loop, const sdbs_op *op, sdbs__completion completion,
                                sdbs_error *error)
{
    checked_args args = {0};
    sdbs_status status = check_op(&args, op, error);
    domain_op *self = status == SDBS_OK ? calloc(1, sizeof(*self)) : NULL;

    if (self) {
        sdbs__operation_start(&self->operation, loop, args.options.timeout_ms, completion);
        send_action(self, op, &args);
    } else if (status == SDBS_OK) {
        status = SDBS__NO_MEMORY(error);
    }
    for (size_t i = 0; i < args.count; i++)
        sdbs_item_free(args.pairs[i]);
    sdbs_item_free(args.condition);
    return status;
}
