/* The body of a success. */
#include "gateway/relay.h"
#include "server/xml.h"

void result_begin(relay_call *call)
{
    sdbs__server_reply_begin(&call->reply, sdbs__server_action_name(call->command.action));
}

static bool is_wanted(const sdbs_batch_item *asked, server_text name)
{
    for (size_t i = 0; i < asked->attr_count; i++) {
        if (text_equal(name_of(&asked->attrs[i]), name))
            return true;
    }
    return asked->attr_count == 0;
}

static void write_pairs(sdbs__buffer *xml, const sdbs_attr *pairs, size_t count,
                        const sdbs_batch_item *asked)
{
    for (size_t i = 0; i < count; i++) {
        if (!asked || is_wanted(asked, name_of(&pairs[i])))
            sdbs__server_xml_pair(xml, name_of(&pairs[i]), value_of(&pairs[i]));
    }
}

static void write_get(sdbs__buffer *xml, const sdbs_result *result, const sdbs_batch_item *asked)
{
    sdbs__buffer_puts(xml, "<GetAttributesResult>");
    if (result->item) {
        write_pairs(xml, sdbs_item_attrs(result->item), sdbs_item_attr_count(result->item), asked);
    } else if (result->id && result->status == SDBS_OK) {
        const sdbs_attr next_id = {"id", strlen("id"), result->id->text, result->id->length};

        write_pairs(xml, &next_id, 1, asked);
    }
    sdbs__buffer_puts(xml, "</GetAttributesResult>");
}

static void write_page(sdbs__buffer *xml, const sdbs_page *page)
{
    sdbs__buffer_puts(xml, "<SelectResult>");
    for (size_t i = 0; i < sdbs_page_count(page); i++) {
        const sdbs_item *item = sdbs_page_item(page, i);

        sdbs__buffer_puts(xml, "<Item>");
        sdbs__server_xml_element(xml, "Name",
                                 (server_text){sdbs_item_name(item), sdbs_item_name_length(item)});
        write_pairs(xml, sdbs_item_attrs(item), sdbs_item_attr_count(item), NULL);
        sdbs__buffer_puts(xml, "</Item>");
    }
    if (sdbs_page_next_token(page))
        sdbs__server_xml_element(xml, "NextToken", text_of(sdbs_page_next_token(page)));
    sdbs__buffer_puts(xml, "</SelectResult>");
}

void result_write(relay_call *call, const sdbs_result *result)
{
    result_begin(call);
    if (call->command.action == ACTION_GET)
        write_get(&call->reply.body, result, call->command.items);
    else if (call->command.action == ACTION_SELECT)
        write_page(&call->reply.body, result->page);
}
