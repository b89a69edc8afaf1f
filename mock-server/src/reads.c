/* GetAttributes and Select. */
#include <inttypes.h>

#include "actions.h"
#include "select_parser.h"
#include "token.h"
#include "xml.h"

enum {
    DEFAULT_PAGE_ITEMS = 100,
    MOST_PAGE_ITEMS = 2500,
    MOST_PAGE_BYTES = 1000000, /* of names and values; any one item fits */
    USAGE_PER_NAME_SQUARED = 20,
    USAGE_PER_SELECTED_ITEM = 80
};

/* The size of the attributes written for one item. */
typedef struct tally {
    size_t distinct_names;
    size_t bytes;
} tally;

static bool is_wanted(const mock_names *wanted, mock_text name)
{
    for (size_t i = 0; i < wanted->count; i++) {
        if (text_equal(wanted->names[i], name))
            return true;
    }
    return wanted->count == 0;
}

static tally write_attributes(const mock_call *call, int64_t item_id, const mock_names *wanted)
{
    sdbs__buffer *xml = &call->reply->body;
    mock_rows *pairs = sdbs__mock_item_pairs(call->db, item_id);
    char last_name[SDBS_MAX_TEXT_BYTES];
    mock_text last = {last_name, 0};
    tally written = {0};

    while (sdbs__mock_db_next(call->db, pairs)) {
        mock_text name = sdbs__mock_row_text(pairs, 0);
        mock_text value = sdbs__mock_row_text(pairs, 1);

        if (!is_wanted(wanted, name))
            continue;
        sdbs__buffer_puts(xml, "<Attribute>");
        sdbs__mock_xml_element(xml, "Name", name);
        sdbs__mock_xml_element(xml, "Value", value);
        sdbs__buffer_puts(xml, "</Attribute>");

        written.bytes += name.length + value.length;
        if (!text_equal(name, last)) {
            written.distinct_names++;
            last.length = SDBS__MIN(name.length, sizeof(last_name));
            memcpy(last_name, name.bytes, last.length);
        }
    }
    return written;
}

/* Every read sees the latest writes, so the flag needs only to be well formed. */
static bool check_consistent_read(const mock_call *call)
{
    bool consistent = false;

    return sdbs__mock_param_flag(&consistent, call->params, "ConsistentRead", call->reply);
}

static bool read_wanted_names(mock_names *out, const mock_call *call)
{
    mock_params numbered[SDBS_MAX_PAIRS];
    size_t count = sdbs__mock_param_list(numbered, SDBS_MAX_PAIRS, call->params, "AttributeName.");
    bool has_bare = sdbs__mock_param(call->params, "AttributeName").bytes != NULL;

    out->count = count + has_bare;
    if (out->count > SDBS_MAX_PAIRS)
        return REFUSE(call->reply, TooManyRequestedAttributes,
                      "A get may ask for at most %d attributes.", SDBS_MAX_PAIRS);
    for (size_t i = 0; i < count; i++) {
        if (!sdbs__mock_param_name(&out->names[i], &numbered[i], "", call->reply))
            return false;
    }
    return !has_bare ||
           sdbs__mock_param_name(&out->names[count], call->params, "AttributeName", call->reply);
}

bool sdbs__mock_get_attributes(const mock_call *call)
{
    mock_reply *reply = call->reply;
    mock_text item_name;
    mock_names wanted;
    mock_domain domain;

    if (!sdbs__mock_param_name(&item_name, call->params, "ItemName", reply) ||
        !read_wanted_names(&wanted, call) || !check_consistent_read(call) ||
        !sdbs__mock_open_domain(&domain, call))
        return false;

    mock_item item = sdbs__mock_item_find(call->db, &domain, item_name);
    sdbs__buffer_puts(&reply->body, "<GetAttributesResult>");
    size_t names = write_attributes(call, item.id, &wanted).distinct_names;
    sdbs__buffer_puts(&reply->body, "</GetAttributesResult>");

    reply->item_count = names > 0;
    reply->box_usage = USAGE_GET + USAGE_PER_NAME_SQUARED * names * names;
    return true;
}

/* A select's page, while it is being filled. */
typedef struct page {
    uint64_t capacity;
    uint64_t items;
    size_t bytes;
    mock_position position;
} page;

static bool choose_capacity(page *out, const mock_call *call, const mock_query *query)
{
    uint64_t most = query->output == OUTPUT_COUNT ? UINT64_MAX : MOST_PAGE_ITEMS;
    uint64_t usual = query->output == OUTPUT_COUNT ? UINT64_MAX : DEFAULT_PAGE_ITEMS;
    uint64_t cut = (uint64_t)call->settings->page_items;

    out->capacity = query->has_limit ? query->limit : usual;
    if (out->capacity < 1 || out->capacity > most)
        return REFUSE(call->reply, InvalidParameterValue,
                      "The limit must be at least 1 and, unless counting, at most %d.",
                      MOST_PAGE_ITEMS);
    /* As if the service's five seconds ran out, and on every third page before any match. */
    if (cut > 0)
        out->capacity = out->position.page % 3 == 1 ? 0 : SDBS__MIN(out->capacity, cut);
    return true;
}

/* Appends an item, unless that would make the page too large. */
static bool write_item(page *current, const mock_call *call, const mock_query *query, int64_t id,
                       mock_text name)
{
    sdbs__buffer *xml = &call->reply->body;
    size_t start = xml->length;

    sdbs__buffer_puts(xml, "<Item>");
    sdbs__mock_xml_element(xml, "Name", name);
    current->bytes += name.length;
    if (query->output == OUTPUT_ATTRIBUTES)
        current->bytes += write_attributes(call, id, &query->wanted).bytes;
    sdbs__buffer_puts(xml, "</Item>");

    if (current->bytes <= MOST_PAGE_BYTES)
        return true;
    xml->length = start;
    return false;
}

/* Returns true if it stopped for lack of room, whether or not any item is left. */
static bool fill(page *current, const mock_call *call, const mock_query *query,
                 const mock_domain *domain)
{
    mock_rows *items = sdbs__mock_items_after(call->db, domain, current->position.last_id);

    for (; current->items < current->capacity; current->items++) {
        if (!sdbs__mock_db_next(call->db, items))
            return false;

        int64_t id = sdbs__mock_row_number(items, 0);
        if (query->output != OUTPUT_COUNT &&
            !write_item(current, call, query, id, sdbs__mock_row_text(items, 1)))
            break;
        current->position.last_id = id;
    }
    return true;
}

static bool run_query(const mock_call *call, const mock_query *query)
{
    mock_reply *reply = call->reply;
    mock_domain domain;
    page current = {0};

    if (!sdbs__mock_open_domain_named(&domain, call, query->domain) ||
        !sdbs__mock_token_read(&current.position, call->params, query->domain, reply) ||
        !choose_capacity(&current, call, query))
        return false;

    sdbs__buffer_puts(&reply->body, "<SelectResult>");
    bool may_have_more = fill(&current, call, query, &domain);
    if (query->output == OUTPUT_COUNT)
        sdbs__buffer_printf(&reply->body,
                            "<Item><Name>Domain</Name><Attribute><Name>Count</Name>"
                            "<Value>%" PRIu64 "</Value></Attribute></Item>",
                            current.items);
    current.position.page++;
    if (may_have_more)
        sdbs__mock_token_write(&reply->body, current.position, query->domain);
    sdbs__buffer_puts(&reply->body, "</SelectResult>");

    reply->item_count = query->output == OUTPUT_COUNT ? 1 : (size_t)current.items;
    reply->box_usage = USAGE_SELECT + USAGE_PER_SELECTED_ITEM * current.items;
    return true;
}

bool sdbs__mock_select(const mock_call *call)
{
    mock_text expression;
    mock_query query;

    if (!sdbs__mock_param_require(&expression, call->params, "SelectExpression", call->reply) ||
        !check_consistent_read(call))
        return false;

    bool ok = sdbs__mock_query_parse(&query, expression, call->reply) && run_query(call, &query);
    sdbs__mock_query_dispose(&query);
    return ok;
}
