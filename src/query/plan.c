#include "query/plan.h"

#include <stdio.h>
#include <string.h>

#include "base/item.h"
#include "base/options.h"
#include "base/text.h"
#include "query/printer.h"

enum {
    MAX_EXPRESSION = 1000000,
    HTTP_BAD_REQUEST = 400
};

static sdbs_status check_text(sdbs__span *out, const char *what, const char *text, size_t length,
                              size_t longest, sdbs_error *error)
{
    *out = (sdbs__span){text, sdbs__text_length(text, length)};
    if (!text)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "%s of the select is NULL", what);
    if (out->length > longest)
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG,
                          "%s of the select is %zu bytes, over the limit of %zu; shorten it", what,
                          out->length, longest);
    if (sdbs__utf8_valid_prefix(text, out->length) < out->length)
        return SDBS__FAIL(error, SDBS_ERR_BAD_UTF8,
                          "%s of the select is not valid UTF-8; convert it", what);
    return SDBS_OK;
}

typedef sdbs_status parse_fn(sdbs__query *out, sdbs__span text, const sdbs__span *arguments,
                             size_t argument_count, sdbs_error *error);

static sdbs_status parse_with(parse_fn *parser, sdbs__query *out, const sdbs_query *given,
                              sdbs_error *error)
{
    sdbs__span arguments[2 * SDBS__QUERY_MAX_TESTS];
    sdbs__span text;

    if (given->argument_count > (given->arguments ? SDBS__COUNT(arguments) : 0))
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "a select takes an array with one argument for each ?, in at most 20 comparisons");
    if (check_text(&text, "the expression", given->expression,
                   given->expression_length ? given->expression_length : SDBS_NUL_TERMINATED,
                   MAX_EXPRESSION, error) < 0)
        return error->status;
    for (size_t i = 0; i < given->argument_count; i++) {
        size_t length = given->argument_lengths ? given->argument_lengths[i] : SDBS_NUL_TERMINATED;

        if (check_text(&arguments[i], "an argument", given->arguments[i], length,
                       SDBS_MAX_TEXT_BYTES, error) < 0)
            return error->status;
    }
    return parser(out, text, arguments, given->argument_count, error);
}

static sdbs_status parse(sdbs__query *out, const sdbs_query *given, sdbs_error *error)
{
    return parse_with(sdbs__query_parse, out, given, error);
}

sdbs_status sdbs__plan_parse_condition(sdbs__query *out, const sdbs_query *given, sdbs_error *error)
{
    *out = (sdbs__query){0};
    return parse_with(sdbs__condition_parse, out, given, error);
}

static bool is_output(const sdbs__query *query, sdbs__span name)
{
    for (size_t i = 0; i < query->name_count; i++) {
        if (sdbs__span_compare(query->names[i], name) == 0)
            return true;
    }
    return query->output == SDBS__OUTPUT_ALL;
}

sdbs_status sdbs__refuse_as_domain(sdbs_error *error, const char *code)
{
    if (error->status == SDBS_ERR_NO_MEMORY)
        return error->status;
    if (!*error->code)
        snprintf(error->code, sizeof(error->code), "%s", code);
    error->http_status = HTTP_BAD_REQUEST;
    snprintf(error->service_message, sizeof(error->service_message), "%.*s",
             (int)sdbs__utf8_valid_prefix(
                 error->message, strnlen(error->message, sizeof(error->service_message) - 1)),
             error->message);
    return error->status;
}

static sdbs_status parse_as_domain(sdbs__plan *plan, const sdbs_query *given, sdbs_error *error)
{
    const sdbs_query text = {.expression = given->expression,
                             .expression_length = given->expression_length};
    sdbs__query *query = &plan->query;

    if (parse(query, &text, error) < 0 || sdbs__query_check(query, error) < 0 ||
        sdbs__query_page_size(&plan->page_size, query, error) < 0)
        return sdbs__refuse_as_domain(error, "InvalidParameterValue");
    plan->as_domain = true;
    plan->tallies = query->output == SDBS__OUTPUT_COUNT &&
                    (query->has_limit || (given->resume && *given->resume));
    if (plan->tallies)
        query->output = SDBS__OUTPUT_ITEM_NAME;
    query->has_limit = false;
    return SDBS_OK;
}

sdbs_status sdbs__plan_init(sdbs__plan *plan, const sdbs_query *given, sdbs_error *error)
{
    sdbs__query *query = &plan->query;

    *plan = (sdbs__plan){0};
    if ((given->as_domain ? parse_as_domain(plan, given, error) : parse(query, given, error)) < 0)
        return error->status;
    if (query->has_limit && query->limit == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "the limit of a select must be at least 1");

    bool counts = query->output == SDBS__OUTPUT_COUNT;
    plan->by_name = !counts && !query->sort_key.bytes && query->test_count < SDBS__SAFE_TEST_COUNT;
    if (!plan->by_name && sdbs__query_check_sort(query, error) < 0)
        return error->status;
    plan->hides_sort_key = !counts && query->sort_key.bytes && !is_output(query, query->sort_key);
    return SDBS_OK;
}

void sdbs__plan_print_fingerprint(sdbs__buffer *out, const sdbs__plan *plan)
{
    sdbs__query query = plan->query;
    sdbs__expr bare = query.where ? *query.where : (sdbs__expr){0};

    bare.parenthesised = false;
    if (plan->as_domain) {
        query.output = SDBS__OUTPUT_ALL;
        query.where = query.where ? &bare : NULL;
    }
    sdbs__query_print(out, &query);
}

sdbs__plan sdbs__plan_listing(const sdbs__plan *plan)
{
    sdbs__plan listing = {plan->query, plan->query.test_count < SDBS__SAFE_TEST_COUNT};

    listing.query.output = SDBS__OUTPUT_ITEM_NAME;
    listing.query.name_count = 0;
    listing.query.sort_key = (sdbs__span){0};
    listing.query.sorted = listing.query.descending = false;
    return listing;
}

void sdbs__plan_print(sdbs__buffer *out, const sdbs__plan *plan, const char *domain,
                      sdbs__span after, uint64_t limit)
{
    sdbs__query query = plan->query;
    sdbs__span names[SDBS_MAX_PAIRS];
    sdbs__expr own = query.where ? *query.where : (sdbs__expr){0};
    sdbs__expr place = {SDBS__IS_NOT_NULL};
    const sdbs__expr both = {SDBS__AND, .left = &own, .right = &place};

    query.from = (sdbs__span){domain, strlen(domain)};
    query.has_limit = limit > 0;
    query.limit = limit;
    query.sorted = plan->by_name || (query.sorted && query.output != SDBS__OUTPUT_COUNT);
    if (plan->by_name) {
        if (after.bytes)
            place = (sdbs__expr){query.descending ? SDBS__LESS : SDBS__GREATER, .values = &after,
                                 .value_count = 1};
        own.parenthesised = true;
        query.where = query.where ? &both : &place;
    }
    if (plan->hides_sort_key && query.name_count == SDBS__COUNT(names)) {
        query.output = SDBS__OUTPUT_ALL;
    } else if (plan->hides_sort_key) {
        for (size_t i = 0; i < query.name_count; i++)
            names[i] = query.names[i];
        names[query.name_count++] = query.sort_key;
        query.names = names;
        query.output = SDBS__OUTPUT_NAMED;
    }
    sdbs__query_print(out, &query);
}

int sdbs__plan_compare(const sdbs__plan *plan, sdbs__span a, sdbs__span b)
{
    return plan->query.descending ? sdbs__span_compare(b, a) : sdbs__span_compare(a, b);
}

static sdbs__span name_of(const sdbs_attr *attr)
{
    return (sdbs__span){attr->name, attr->name_length};
}

sdbs__span sdbs__plan_key(const sdbs__plan *plan, const sdbs_item *item)
{
    const sdbs__query *query = &plan->query;
    sdbs__span key = {0};

    if (!query->sort_key.bytes)
        return plan->by_name || query->sorted ? (sdbs__span){item->name, item->name_length} : key;
    for (const sdbs_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++) {
        sdbs__span value = {attr->value, attr->value_length};

        if (sdbs__span_compare(name_of(attr), query->sort_key) == 0 &&
            (!key.bytes || sdbs__plan_compare(plan, value, key) < 0))
            key = value;
    }
    return key;
}

sdbs_item *sdbs__plan_project(const sdbs__plan *plan, const sdbs_item *item)
{
    sdbs_attr kept[SDBS_MAX_PAIRS];
    size_t count = 0;

    for (const sdbs_attr *attr = item->attrs; attr < item->attrs + item->attr_count; attr++) {
        if (!plan->hides_sort_key || is_output(&plan->query, name_of(attr)))
            kept[count++] = *attr;
    }
    return sdbs__item_new(item->name, item->name_length, kept, count);
}

static sdbs_status plan_for(sdbs__plan *plan, const sdbs_query *query, sdbs_error *error)
{
    sdbs_query loaded;

    *plan = (sdbs__plan){0};
    if (sdbs__options_copy(&loaded, sizeof(loaded), query, error) < 0)
        return error->status;
    return sdbs__plan_init(plan, &loaded, error);
}

static sdbs_status check_from(const sdbs__plan *plan, sdbs_error *error)
{
    sdbs__span from = plan->query.from;
    const char *name = from.bytes && strlen(from.bytes) == from.length ? from.bytes : NULL;

    if (sdbs__table_name_check(name, error) == SDBS_OK)
        return SDBS_OK;
    if (plan->as_domain)
        error->status = SDBS_ERR_NO_SUCH_TABLE;
    return error->status;
}

sdbs_status sdbs_query_table(char out[SDBS_MAX_TABLE_NAME + 1], const sdbs_query *query,
                             sdbs_error **err)
{
    sdbs_error error;
    sdbs__plan plan;

    if (!out)
        return sdbs__report_null_argument(err);

    sdbs_status status = plan_for(&plan, query, &error);
    if (status == SDBS_OK)
        status = check_from(&plan, &error);
    snprintf(out, SDBS_MAX_TABLE_NAME + 1, "%s", status == SDBS_OK ? plan.query.from.bytes : "");
    sdbs__query_dispose(&plan.query);
    return sdbs__report(status, &error, err);
}

sdbs_status sdbs__plan_check_whole(const sdbs__plan *plan, sdbs_error *error)
{
    if (plan->as_domain)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a query with as_domain comes in pages; use sdbs_table_select()");
    return SDBS_OK;
}

sdbs_status sdbs__check_is_count(const sdbs_query *query, sdbs_error *error)
{
    sdbs__plan plan;
    sdbs_status status = plan_for(&plan, query, error);

    if (status == SDBS_OK)
        status = sdbs__plan_check_whole(&plan, error);
    if (status == SDBS_OK && plan.query.output != SDBS__OUTPUT_COUNT)
        status = SDBS__FAIL(error, SDBS_ERR_INVALID,
                            "this is not a count; start it with select count(*)");
    sdbs__query_dispose(&plan.query);
    return status;
}

bool sdbs_query_is_count(const sdbs_query *query)
{
    sdbs_error error;
    sdbs__plan plan;
    bool is_count = plan_for(&plan, query, &error) == SDBS_OK &&
                    (plan.query.output == SDBS__OUTPUT_COUNT || plan.tallies);

    sdbs__query_dispose(&plan.query);
    return is_count;
}
