/* The Select action: filling one page, and saying where the next begins. */
#include <inttypes.h>

#include "reads.h"
#include "select_check.h"
#include "select_scan.h"
#include "server/xml.h"

enum {
    USAGE_PER_SELECTED_ITEM = 80
};

typedef struct page {
    const sdbs__query *query;
    sdbs__buffer *xml;
    uint64_t capacity;
    uint64_t items;
    size_t bytes;
    mock_position position;
} page;

static void describe_text(sdbs__buffer *out, server_text text)
{
    sdbs__buffer_printf(out, "%zu:", text.length);
    sdbs__buffer_append(out, text.bytes, text.length);
}

static void describe_expr(sdbs__buffer *out, const sdbs__expr *expr)
{
    if (!expr)
        return;
    sdbs__buffer_printf(out, "(%d,%d,", (int)expr->kind, expr->every);
    describe_text(out, expr->key);
    for (size_t i = 0; i < expr->value_count; i++)
        describe_text(out, expr->values[i]);
    describe_expr(out, expr->left);
    describe_expr(out, expr->right);
    sdbs__buffer_puts(out, ")");
}

/* What a token is sealed to. It leaves out the output and the limit, which may change. */
static void describe_listing(sdbs__buffer *out, const sdbs__query *query)
{
    describe_text(out, query->from);
    describe_expr(out, query->where);
    sdbs__buffer_printf(out, "%d,%d,", query->sorted, query->descending);
    describe_text(out, query->sort_key);
}

/* As if the service's five seconds ran out, and on every third page before any match. */
static void cut_short(page *current, uint64_t most)
{
    if (most > 0)
        current->capacity =
            current->position.page % 3 == 1 ? 0 : SDBS__MIN(current->capacity, most);
}

/* Appends an item, unless that would make the page too large. */
static bool write_item(page *current, const mock_item *item)
{
    const mock_names wanted = {current->query->names, current->query->name_count};
    sdbs__buffer *xml = current->xml;
    size_t start = xml->length;

    sdbs__buffer_puts(xml, "<Item>");
    sdbs__server_xml_element(xml, "Name", item->name);
    current->bytes += item->name.length;
    if (current->query->output != SDBS__OUTPUT_ITEM_NAME)
        current->bytes += sdbs__mock_write_attributes(xml, item, wanted).bytes;
    sdbs__buffer_puts(xml, "</Item>");

    if (current->bytes <= SDBS__QUERY_PAGE_BYTES)
        return true;
    xml->length = start;
    return false;
}

static bool take_item(void *context, const mock_item *item, server_text key)
{
    page *current = context;

    if (current->query->output != SDBS__OUTPUT_COUNT && !write_item(current, item))
        return false;
    current->position.last_id = item->id;
    current->position.key_length = key.length;
    memcpy(current->position.key, key.bytes, key.length);
    return ++current->items < current->capacity;
}

static bool write_page(const mock_call *call, const sdbs__query *query, server_text listing)
{
    server_reply *reply = call->reply;
    mock_domain domain;
    page current = {query, &reply->body};

    if (!sdbs__mock_query_page_size(&current.capacity, query, reply) ||
        !sdbs__mock_token_read(&current.position, call->command->next_token, listing, reply) ||
        !sdbs__mock_open_domain(&domain, call, query->from))
        return false;
    cut_short(&current, (uint64_t)call->settings->page_items);

    const mock_scan scan = {call->db, &domain, query, current.position, take_item, &current};
    sdbs__buffer_puts(&reply->body, "<SelectResult>");
    bool may_have_more = current.capacity == 0 || !sdbs__mock_scan(&scan);
    if (query->output == SDBS__OUTPUT_COUNT)
        sdbs__buffer_printf(&reply->body,
                            "<Item><Name>Domain</Name><Attribute><Name>Count</Name>"
                            "<Value>%" PRIu64 "</Value></Attribute></Item>",
                            current.items);
    current.position.page++;
    if (may_have_more)
        sdbs__mock_token_write(&reply->body, current.position, listing);
    sdbs__buffer_puts(&reply->body, "</SelectResult>");

    reply->item_count = query->output == SDBS__OUTPUT_COUNT ? 1 : (size_t)current.items;
    reply->box_usage = (query->output == SDBS__OUTPUT_COUNT ? USAGE_COUNT : USAGE_SELECT) +
                       USAGE_PER_SELECTED_ITEM * current.items;
    return true;
}

static bool run_query(const mock_call *call, const sdbs__query *query)
{
    sdbs__buffer listing = {0};

    describe_listing(&listing, query);
    bool ok = listing.failed
                  ? REFUSE(call->reply, InternalError, "The server failed: out of memory.")
                  : write_page(call, query, text_in(&listing));
    sdbs__buffer_dispose(&listing);
    return ok;
}

bool sdbs__mock_select(const mock_call *call)
{
    sdbs__query query;
    bool ok = sdbs__mock_query_read(&query, call->command->expression, call->reply) &&
              run_query(call, &query);

    sdbs__query_dispose(&query);
    return ok;
}
