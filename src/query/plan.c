#include "query/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/item.h"
#include "base/options.h"
#include "base/text.h"
#include "query/printer.h"

enum {
    MAX_EXPRESSION = 1000000,
    MAX_ARGUMENTS = SDBS__QUERY_MAX_LISTED + 2 * SDBS__QUERY_MAX_TESTS,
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

static sdbs_status check_arguments(sdbs__span *out, const sdbs_query *given, sdbs_error *error)
{
    for (size_t i = 0; i < given->argument_count; i++) {
        size_t length = given->argument_lengths ? given->argument_lengths[i] : SDBS_NUL_TERMINATED;

        if (check_text(&out[i], "an argument", given->arguments[i], length, SDBS_MAX_TEXT_BYTES,
                       error) < 0)
            return error->status;
    }
    return SDBS_OK;
}

static sdbs_status parse_with(parse_fn *parser, sdbs__query *out, const sdbs_query *given,
                              sdbs_error *error)
{
    sdbs__span text;

    if (given->argument_count > (given->arguments ? MAX_ARGUMENTS : 0))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "a select takes an array with one argument for each ?, and its lists "
                          "hold at most %d values",
                          SDBS__QUERY_MAX_LISTED);
    if (check_text(&text, "the expression", given->expression,
                   given->expression_length ? given->expression_length : SDBS_NUL_TERMINATED,
                   MAX_EXPRESSION, error) < 0)
        return error->status;

    sdbs__span *arguments = calloc(given->argument_count + 1, sizeof(*arguments));
    sdbs_status status =
        arguments ? check_arguments(arguments, given, error) : SDBS__NO_MEMORY(error);
    if (status == SDBS_OK)
        status = parser(out, text, arguments, given->argument_count, error);
    free(arguments);
    return status;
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

/* Going on from a position takes comparisons of its own, and dividing lists can make room. */
static sdbs_status choose_paging(sdbs__plan *plan, sdbs_error *error)
{
    sdbs__query *query = &plan->query;
    bool counts = query->output == SDBS__OUTPUT_COUNT;
    bool has_key = !counts && query->sort_key.bytes;
    bool fits = false;

    /* A count needs no position, unless it is divided and must tell its items apart. */
    if (counts && query->test_count <= SDBS__SAFE_TEST_COUNT)
        return SDBS_OK;
    if (sdbs__divide(&plan->division, &fits, query,
                     SDBS__SAFE_TEST_COUNT - (has_key ? SDBS__KEY_TEST_COUNT : 1), error) < 0)
        return error->status;
    plan->by_key = fits && has_key;
    plan->by_name = fits && !has_key && !counts;
    return SDBS_OK;
}

/* Whether the whole answer is one small page, which gets no token and is worth no second round. */
static bool is_one_page(const sdbs__query *query, const sdbs_query *given)
{
    return query->has_limit && query->limit <= SDBS__QUERY_USUAL_PAGE &&
           (given->page_size == 0 || query->limit <= given->page_size) &&
           !(given->resume && *given->resume);
}

sdbs_status sdbs__plan_init(sdbs__plan *plan, const sdbs_query *given, sdbs_error *error)
{
    sdbs__query *query = &plan->query;

    *plan = (sdbs__plan){0};
    if ((given->as_domain ? parse_as_domain(plan, given, error) : parse(query, given, error)) < 0)
        return error->status;
    if (query->has_limit && query->limit == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "the limit of a select must be at least 1");

    if (choose_paging(plan, error) < 0 ||
        (!plan->by_name && sdbs__query_check_sort(query, error) < 0))
        return error->status;

    plan->seeks_stragglers = plan->by_key && !given->single_valued && !is_one_page(query, given);
    plan->hides_sort_key = query->output != SDBS__OUTPUT_COUNT && query->sort_key.bytes &&
                           !is_output(query, query->sort_key);
    return SDBS_OK;
}

void sdbs__plan_keep_whole(sdbs__plan *plan)
{
    plan->by_name = plan->by_name && !sdbs__plan_is_divided(plan);
    plan->by_key = plan->seeks_stragglers = false;
    plan->division = (sdbs__division){0};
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
    sdbs__plan listing = {plan->query,
                          .by_name = plan->query.test_count < SDBS__SAFE_TEST_COUNT ||
                                     sdbs__plan_is_divided(plan),
                          .division = plan->division};

    listing.query.output = SDBS__OUTPUT_ITEM_NAME;
    listing.query.name_count = 0;
    listing.query.sort_key = (sdbs__span){0};
    listing.query.sorted = listing.query.descending = false;
    return listing;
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

sdbs__position sdbs__plan_position(const sdbs__plan *plan, const sdbs_item *item)
{
    return (sdbs__position){sdbs__plan_key(plan, item),
                            plan->by_key ? (sdbs__span){item->name, item->name_length}
                                         : (sdbs__span){"", 0}};
}

int sdbs__plan_compare_positions(const sdbs__plan *plan, sdbs__position a, sdbs__position b)
{
    int order = sdbs__plan_compare(plan, a.key, b.key);

    return order ? order : sdbs__plan_compare(plan, a.name, b.name);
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
