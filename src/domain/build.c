#include "domain/build.h"

#include <stdio.h>

#include "wire/params.h"

static void add_token(sdbs__request *request, const char *next_token)
{
    if (next_token)
        sdbs__form_add_text(&request->form, "NextToken", next_token);
}

static void add_consistency(sdbs__request *request, bool consistent)
{
    if (consistent)
        sdbs__form_add_text(&request->form, "ConsistentRead", "true");
}

void sdbs__build_get(sdbs__request *request, const char *domain, const char *item,
                     size_t item_length, const sdbs_item *wanted, bool consistent)
{
    sdbs__request_begin(request, SDBS__GET_ATTRIBUTES, domain);
    request->item_name = item;
    request->item_name_length = item_length;
    sdbs__params_item(&request->form, item, item_length, NULL);
    if (wanted)
        sdbs__params_names(&request->form, wanted);
    add_consistency(request, consistent);
}

void sdbs__build_write(sdbs__request *request, sdbs__action action, const char *domain,
                       const char *item, size_t item_length, const sdbs_item *pairs,
                       const sdbs_attr *condition)
{
    sdbs__request_begin(request, action, domain);
    sdbs__params_item(&request->form, item, item_length, pairs);
    if (condition)
        sdbs__params_condition(&request->form, condition);
}

static void build_select(sdbs__request *request, const char *domain, const char *expression,
                         size_t length, const char *next_token, bool consistent)
{
    sdbs__request_begin(request, SDBS__SELECT, domain);
    sdbs__form_add(&request->form, "SelectExpression", expression, length);
    add_token(request, next_token);
    add_consistency(request, consistent);
}

void sdbs__build_select(sdbs__request *request, const char *expression, const char *next_token,
                        bool consistent)
{
    build_select(request, NULL, expression, SDBS_NUL_TERMINATED, next_token, consistent);
}

void sdbs__build_select_on(sdbs__request *request, const char *domain,
                           const sdbs__buffer *expression, const char *next_token, bool consistent)
{
    build_select(request, domain, sdbs__buffer_text(expression), expression->length, next_token,
                 consistent);
    request->form.text.failed = request->form.text.failed || expression->failed;
}

void sdbs__build_scan(sdbs__request *request, const char *output, const char *domain,
                      size_t page_size, const char *next_token, bool consistent)
{
    char expression[SDBS_MAX_DOMAIN_NAME + 64];

    /* A domain's name cannot hold a backtick. */
    snprintf(expression, sizeof(expression), "select %s from `%s` limit %zu", output, domain,
             page_size);
    build_select(request, domain, expression, SDBS_NUL_TERMINATED, next_token, consistent);
}

void sdbs__build_list(sdbs__request *request, size_t page_size, const char *next_token)
{
    char number[24];

    sdbs__request_begin(request, SDBS__LIST_DOMAINS, NULL);
    snprintf(number, sizeof(number), "%zu", page_size);
    if (page_size > 0)
        sdbs__form_add_text(&request->form, "MaxNumberOfDomains", number);
    add_token(request, next_token);
}
