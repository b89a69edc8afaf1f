#include "domain/prepare.h"

#include <string.h>

#include "base/attrs.h"
#include "base/text.h"
#include "domain/build.h"
#include "domain/options.h"
#include "engine/operation.h"
#include "wire/params.h"

enum {
    MAX_LIST_PAGE = 100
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
    if (kind == SDBS_OP_DOMAIN_DELETE_ATTRS || kind == SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS)
        return sdbs__attrs_for_delete(out, attrs, count, error);
    return sdbs__attrs_check_none(count, error);
}

static sdbs_status prepare_write(sdbs__request *request, sdbs__action action, const sdbs_op *op,
                                 const sdbs_call_options *options, sdbs_error *error)
{
    size_t length = sdbs__op_item_length(op, options);
    sdbs_item *pairs = NULL;
    sdbs_item *condition = NULL;
    sdbs_status status = sdbs__name_check("the item name", op->item, length, error);

    if (status == SDBS_OK)
        status = pairs_of(&pairs, op->kind, op->attrs, op->attr_count, options, error);
    if (status == SDBS_OK)
        status = sdbs__options_condition(&condition, options, error);
    if (status == SDBS_OK)
        sdbs__build_write(request, action, op->domain, op->item, length, pairs,
                          condition ? sdbs_item_attrs(condition) : NULL);
    sdbs_item_free(pairs);
    sdbs_item_free(condition);
    return status;
}

static size_t name_length_of(const sdbs_batch_item *item)
{
    return sdbs__text_length(item->name, item->name_length);
}

static sdbs_status add_batch_item(sdbs__request *request, const sdbs_op *op, size_t index,
                                  const sdbs_call_options *options, sdbs_error *error)
{
    const sdbs_batch_item *item = &op->items[index];
    size_t length = name_length_of(item);
    sdbs_item *pairs = NULL;
    sdbs_status status = sdbs__name_check("the item name", item->name, length, error);

    if (status < 0)
        return status;
    for (const sdbs_batch_item *earlier = op->items; earlier < item; earlier++) {
        if (sdbs__text_equal(earlier->name, name_length_of(earlier), item->name, length))
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "\"%s\" is in the batch twice; merge the two, or send them apart",
                              sdbs__excerpt(item->name, length).text);
    }
    if ((status = pairs_of(&pairs, op->kind, item->attrs, item->attr_count, options, error)) < 0)
        return status;
    sdbs__params_batch_item(&request->form, index, item->name, length, pairs);
    sdbs_item_free(pairs);
    return SDBS_OK;
}

static sdbs_status prepare_batch(sdbs__request *request, sdbs__action action, const sdbs_op *op,
                                 const sdbs_call_options *options, sdbs_error *error)
{
    if (!op->items || op->item_count == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "a batch needs at least one item");
    if (op->item_count > SDBS_MAX_BATCH_ITEMS)
        return SDBS__FAIL(
            error, SDBS_ERR_TOO_LONG,
            "a batch of %zu items is over SimpleDB's limit of %d; send fewer at a time",
            op->item_count, SDBS_MAX_BATCH_ITEMS);

    sdbs__request_begin(request, action, op->domain);
    for (size_t i = 0; i < op->item_count; i++) {
        sdbs_status status = add_batch_item(request, op, i, options, error);

        if (status < 0) {
            sdbs__error_reword(error, status, "at index %zu of the batch: %s", i, error->message);
            return status;
        }
    }
    return SDBS_OK;
}

static sdbs_status prepare_get(sdbs__request *request, const sdbs_op *op,
                               const sdbs_call_options *options, sdbs_error *error)
{
    size_t length = sdbs__op_item_length(op, options);
    sdbs_item *wanted = NULL;
    sdbs_status status = sdbs__name_check("the item name", op->item, length, error);

    if (status < 0 || (status = sdbs__options_names(&wanted, options, error)) < 0)
        return status;
    sdbs__build_get(request, op->domain, op->item, length, wanted,
                    options->consistency == SDBS_READ_CONSISTENT);
    sdbs_item_free(wanted);
    return SDBS_OK;
}

static sdbs_status prepare_list(sdbs__request *request, const sdbs_op *op, sdbs_error *error)
{
    if (op->page_size > MAX_LIST_PAGE)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a page holds at most %d domain names; follow the token for more",
                          MAX_LIST_PAGE);
    sdbs__build_list(request, op->page_size, op->next_token);
    return SDBS_OK;
}

static sdbs_status prepare_select(sdbs__request *request, const sdbs_op *op,
                                  const sdbs_call_options *options, sdbs_error *error)
{
    sdbs_status status = sdbs__expression_check(op->expression, error);

    if (status == SDBS_OK)
        sdbs__build_select(request, op->expression, op->next_token,
                           options->consistency == SDBS_READ_CONSISTENT);
    return status;
}

static sdbs_status prepare_bare(sdbs__request *request, sdbs__action action, const sdbs_op *op)
{
    sdbs__request_begin(request, action, op->domain);
    return SDBS_OK;
}

sdbs_status sdbs__prepare_action(sdbs__request *request, const sdbs_op *op,
                                 const sdbs_call_options *options, sdbs_error *error)
{
    bool names_domain = op->kind != SDBS_OP_DOMAIN_LIST && op->kind != SDBS_OP_DOMAIN_SELECT;

    if (names_domain && sdbs__domain_name_check(op->domain, error) < 0)
        return error->status;

    switch (op->kind) {
    case SDBS_OP_DOMAIN_CREATE:
        return prepare_bare(request, SDBS__CREATE_DOMAIN, op);
    case SDBS_OP_DOMAIN_DROP:
        return prepare_bare(request, SDBS__DELETE_DOMAIN, op);
    case SDBS_OP_DOMAIN_METADATA:
        return prepare_bare(request, SDBS__DOMAIN_METADATA, op);
    case SDBS_OP_DOMAIN_LIST:
        return prepare_list(request, op, error);
    case SDBS_OP_DOMAIN_PUT:
        return prepare_write(request, SDBS__PUT_ATTRIBUTES, op, options, error);
    case SDBS_OP_DOMAIN_GET:
        return prepare_get(request, op, options, error);
    case SDBS_OP_DOMAIN_DELETE_ATTRS:
    case SDBS_OP_DOMAIN_DELETE_ITEM:
        return prepare_write(request, SDBS__DELETE_ATTRIBUTES, op, options, error);
    case SDBS_OP_DOMAIN_BATCH_PUT:
        return prepare_batch(request, SDBS__BATCH_PUT_ATTRIBUTES, op, options, error);
    case SDBS_OP_DOMAIN_BATCH_DELETE_ATTRS:
    case SDBS_OP_DOMAIN_BATCH_DELETE_ITEMS:
        return prepare_batch(request, SDBS__BATCH_DELETE_ATTRIBUTES, op, options, error);
    default:
        return prepare_select(request, op, options, error);
    }
}
